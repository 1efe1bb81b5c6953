"""What earlier formats stored still opens, and their commands, flags and keys are still there.

Values are not compared, since a corrected result is no break."""

import gzip
import json
import shutil

from program import ROOT, ProgramTest


def key_paths(value, path=()):
    if isinstance(value, list):
        return set().union(*(key_paths(item, path) for item in value))
    if not isinstance(value, dict):
        return {path}
    return {path}.union(*(key_paths(item, (*path, key)) for key, item in value.items()))


class FirstFormat(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "formats" / "1", self.folder, dirs_exist_ok=True)
        for packed in self.folder.glob("*/*.gz"):
            packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))

    def lines(self, name):
        return (self.folder / name).read_text(encoding="utf-8").splitlines()

    def assert_keeps_keys(self, stored, document):
        before = json.loads((self.folder / stored).read_text(encoding="utf-8"))
        self.assertEqual(key_paths(before) - key_paths(document), set())

    def test_commands_and_flags(self):
        for command, *flags in map(str.split, self.lines("commands.txt")):
            self.assertEqual(set(flags) - set(self.call("help", command).stdout.split()), set())

    def test_scenarios_run_and_give_the_same_keys_and_columns(self):
        for scenario in ("scenario.json", "run/scenario.json"):
            self.assert_keeps_keys("run/summary.json", self.ask("run", scenario, "--out", "new"))
        for table in ("jobs.csv", "timeline.csv", "chips.csv"):
            before, now = (self.lines(f"{folder}/{table}")[0] for folder in ("run", "new"))
            self.assertTrue(f"{now},".startswith(f"{before},"), table)
        self.assert_keeps_keys("step.json", self.ask("step", "scenario.json"))

    def test_studies_give_the_same_keys(self):
        for study, *flags in (("sweep", "--vary", "scheduler.detect=1min"),
                              ("compare", "--with", "scheduler.detect=5min")):
            self.assert_keeps_keys(f"{study}/study.json",
                                   self.ask(study, "scenario.json", *flags, "--replications", 2))

    def test_results_are_drawn(self):
        for folder in ("run", "sweep", "compare"):
            self.call("report", folder)
            self.assertIn("first-format", "".join(self.lines(f"{folder}/report.html")))

    def test_a_baseline_is_read_whole(self):
        """Fewer chips for the same work make sure that some check is missed."""
        stored = json.loads("".join(self.lines("baseline.json")))["scenarios"]["first-format"]
        checks = self.ask("check", "scenario.json", "--baseline", "baseline.json",
                          "--set", "pod.shape=2x2", status=1)["scenarios"][0]["checks"]
        read = {check["metric"]: check["baseline"] for check in checks
                if check["kind"] == "baseline"}
        for metric, values in stored["metrics"].items():
            self.assert_near(read[metric], sum(values) / len(values))
