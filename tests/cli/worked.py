"""Follows a page of the manual: its commands must run, and print what it shows."""

import os
import re
import subprocess

from program import PODSIM, ROOT, ProgramTest

# A block of commands, and the sample of its output that may follow.
EXAMPLE = re.compile(r"```sh\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip() not in ("", "...")]


def fits(sample, line):
    """Three dots stand for any part of a line."""
    return re.fullmatch(".*".join(map(re.escape, sample.split("..."))), line)


class WorkedTest(ProgramTest):
    def follow(self, page):
        for name in ("scenarios", "examples"):
            (self.folder / name).symlink_to(ROOT / name)
        path = os.pathsep.join((str(PODSIM.parent), os.environ["PATH"]))
        examples = EXAMPLE.findall((ROOT / page).read_text(encoding="utf-8"))
        self.assertGreater(len(examples), 1)
        for commands, sample in examples:
            done = subprocess.run(["sh", "-ec", commands], cwd=self.folder, capture_output=True,
                                  encoding="utf-8", env={**os.environ, "PATH": path}, check=False)
            self.assertEqual(done.returncode, int("# exits 1" in commands), commands + done.stderr)
            for line in lines_of(sample):
                self.assertTrue(any(fits(line, shown) for shown in lines_of(done.stdout)),
                                f"{page} shows '{line}', but {commands}prints:\n{done.stdout}")
