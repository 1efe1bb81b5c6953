"""tests/layers.py must notice each kind of mistake, in a small tree of its own."""

import subprocess
import sys

from program import ROOT, ProgramTest


class LayersTest(ProgramTest):
    def check(self, files):
        """sim/high uses sim/middle, which uses sim/low."""
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        rows = ""
        for layer, uses in (("low", ""), ("middle", "sim/low"), ("high", "sim/middle")):
            subprocess.run(f"for c in sim/{layer}/*.c; do [ ! -e $c ] || cc -c $c -o $c.o; done; "
                           f"ar rc {layer}.a $(find . -path './sim/{layer}/*.o')",
                           shell=True, cwd=self.folder, check=True)
            rows += f"sim/{layer}\t{self.folder}/{layer}.a\t{uses}\n"
        (self.folder / "layers.tsv").write_text(rows)
        done = subprocess.run([sys.executable, ROOT / "tests/layers.py", self.folder,
                               self.folder / "layers.tsv"], capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines()

    def test_a_folder_may_include_what_it_uses_through_another(self):
        self.assertEqual(self.check({
            "sim/high/a.h": '#include "sim/low/a.h"\n#include "sim/high/internal/b.h"\n',
            "sim/low/a.c": "int b(void);\nint a(void) { return b(); }\n",
            "sim/low/b.c": "int b(void) { return 1; }\n",
        }), (0, ["3 folders are in order"]))

    def test_each_wrong_include_is_named_with_its_line(self):
        self.assertEqual(self.check({
            "sim/extra/a.h": "",
            "sim/high/a.h": '#include "sim/low/internal/b.h"\n#include <simgrid/s4u.hpp>\n',
            "sim/low/a.h": '\n#include "sim/high/a.h"\n#include "../high/a.h"\n',
            "src/queue/a.h": '#include "sim/low/a.h"\n',
        }), (1, [
            "sim/extra/a.h: sim/extra is not in cmake/Layers.cmake",
            "sim/high/a.h:1: includes sim/low/internal/b.h: it is internal to sim/low",
            "sim/high/a.h:2: includes simgrid/s4u.hpp: only sim/engine includes SimGrid",
            "sim/low/a.h:2: includes sim/high/a.h: sim/low does not use sim/high",
            "sim/low/a.h:3: includes ../high/a.h: name it from the root of the tree",
            "src/queue/a.h:1: includes sim/low/a.h: src does not use sim/low",
        ]))

    def test_files_that_call_each_other_are_named(self):
        status, lines = self.check({
            "sim/low/a.c": "int b(void);\nint a(void) { return b(); }\n",
            "sim/low/b.c": "int a(void);\nint b(void) { return a(); }\n",
        })
        self.assertEqual(status, 1)
        self.assertRegex(lines[0], r"^sim/low: a circle of calls: (a.c -> b.c|b.c -> a.c) -> ")
