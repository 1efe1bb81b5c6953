"""What is promised for good: the public headers, and the symbols that plug-ins see."""

import re
import subprocess
import unittest

from own_code import INCLUDE
from program import PODSIM, ProgramTest

HEADERS = sorted((INCLUDE / "podsim").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-I", INCLUDE]

# On a 64-bit machine, by adding up the members. A plug-in makes or copies these structs.
SIZES = {"plugin": 72, "strategy": 32, "placement": 40, "policy": 64, "algorithm": 56,
         "error": 1028, "shape": 16, "group": 40, "task": 64, "candidates": 32, "vacancies": 24,
         "range": 88, "tag": 8, "allocation": 24, "usage": 16, "chip_state": 32, "lengths": 16}
# The last member that version 1 has, of each struct that may grow.
OFFSETS = {("job", "allocation"): 64, ("request", "barred_kinds"): 56, ("rules", "seed"): 8,
           ("pod", "kind"): 44, ("call", "part"): 56, ("topology_spec", "network"): 48}
# The last value that version 1 has, of each enum.
VALUES = {"REMOTE_ABORT": 17, "WAIT_ON_POLICY": 5, "JOB_FINISHED": 3, "NEED_THESE": 3,
          "CHIP_OFFLINE": 4, "BARRIER": 10, "I64": 7, "BIT_XOR": 7, "SCRATCH": 2,
          "SAME_ALONG_RING": 2}


class Interface(ProgramTest):
    def test_each_header_compiles_alone_as_c11_and_as_cpp(self):
        for compiler in (["cc", "-std=c11", "-xc"], ["c++", "-std=c++11", "-xc++"]):
            sources = [self.save(f"{header.stem}.c", f"#include <podsim/{header.name}>\n"
                                 f"#include <podsim/{header.name}>\nint anything;\n")
                       for header in HEADERS]
            subprocess.run([*compiler, *STRICT, *sources], check=True)

    def test_the_program_exports_the_public_functions_and_no_other_of_its_own(self):
        text = re.sub(r"/\*.*?\*/", "", "".join(it.read_text() for it in HEADERS), flags=re.S)
        inline = set(re.findall(r"static inline .*?(podsim_\w+)\(", text))
        declared = set(re.findall(r"(podsim_\w+)\(", text)) - inline
        table = subprocess.run(["nm", "--dynamic", "--defined-only", PODSIM], check=True,
                               capture_output=True, text=True).stdout
        # Names that start with _ belong to the runtimes of C, C++ and the sanitizers.
        self.assertEqual(set(re.findall(r" [TW] ([a-z]\w+)$", table, flags=re.M)), declared)

    def test_compiled_plug_ins_of_version_1_still_fit(self):
        claims = [f"sizeof(struct podsim_{name}) == {size}" for name, size in SIZES.items()]
        claims += [f"offsetof(struct podsim_{name}, {member}) == {offset}"
                   for (name, member), offset in OFFSETS.items()]
        claims += [f"PODSIM_{name} == {value}" for name, value in VALUES.items()]
        lines = [f'_Static_assert(sizeof(void *) != 8 || {it}, "{it}");\n' for it in claims]
        source = self.save("fit.c", "".join(["#include <podsim/plugin.h>\n", *lines]))
        subprocess.run(["cc", "-std=c11", *STRICT, source], check=True)


if __name__ == "__main__":
    unittest.main()
