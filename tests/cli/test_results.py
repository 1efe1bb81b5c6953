"""The files of `run --out`."""

import csv
import json
import re
import resource
import signal
import subprocess
import time

from program import PODSIM, ROOT, ProgramTest
from scenarios import JOB, ideal
from test_report import BUSY

FILES = ["attempts.csv", "chips.csv", "events.jsonl", "jobs.csv", "report.html", "scenario.json",
         "series.json", "summary.json", "timeline.csv"]
COLUMNS = ("job_id,workload_name,submission_time,requested_number_of_resources,requested_time,"
           "success,final_state,starting_time,execution_time,finish_time,waiting_time,"
           "turnaround_time,stretch,allocated_resources,slice,restarts,step_time_s,reason,"
           "priority,user,preemptions,total_wait_s,productive_chip_s,")

# On two chips, a runs from 0 to 100 s, and then b, which needs both, until 150 s.
QUEUE = ideal({"name": "a", "chips": 1, "duration": "100s"},
              {"name": "b", "slice": "2", "duration": "50s", "submit": "10s", "user": "ann"},
              shape="2")
RANDOM = ideal({"chips": 2, "duration": {"exponential": "1h"}, "every": "20min", "count": 300},
               events=[{"each": "chip", "every": {"exponential": "3d"}, "do": "fail", "for": "1h"}])


class ResultsTest(ProgramTest):
    def run_into(self, folder, scenario, *words):
        return self.call("run", self.save("s.json", scenario), "--out", folder, *words)

    def contents(self, folder):
        return {path.name: path.read_bytes() for path in (self.folder / folder).iterdir()}

    def rows(self, name):
        with open(self.folder / "out" / name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def log(self):
        return list(map(json.loads, self.contents("out")["events.jsonl"].splitlines()))

    def assert_has(self, row, **cells):
        self.assertEqual({key: row[key] for key in cells}, cells)

    def test_files_are_written_only_with_out(self):
        self.call("run", self.save("s.json", QUEUE))
        self.assertEqual(list(self.contents(".")), ["s.json"])
        printed = self.run_into("new/out", QUEUE, "--json").stdout
        self.assertEqual(sorted(self.contents("new/out")), FILES)
        self.assertEqual(self.contents("new/out")["summary.json"].decode(), printed)

    def test_the_files_agree(self):
        summary = json.loads(self.run_into("out", QUEUE, "--json").stdout)
        self.assert_has(summary, format=1, name="s", seed=1, end_s=150, chips=2)
        self.assert_has(summary["chip_s"], total=300, productive=200)
        self.assert_has(summary["jobs"]["wait_s"], mean=45, max=90)
        self.assertTrue(self.contents("out")["jobs.csv"].decode().startswith(COLUMNS))
        self.assert_has(self.rows("jobs.csv")[1], job_id="b", starting_time="100", stretch="2.8",
                        waiting_time="90", allocated_resources="0-1", slice="2", user="ann",
                        productive_chip_s="100")
        self.assertEqual([(row["held_s"], row["jobs"]) for row in self.rows("chips.csv")],
                         [("150", "2"), ("50", "1")])
        self.assert_has(self.rows("timeline.csv")[1], time_s="10", queued_jobs="1", busy_chips="1")
        self.assertEqual([(it["time_s"], it["what"]) for it in self.log() if it["job"] == "b"],
                         [(10, "submit"), (10, "wait"), (100, "start"), (150, "finish")])

    def test_the_manual_names_every_key_and_column(self):
        def keys_of(value):
            if isinstance(value, list):
                return {key for item in value for key in keys_of(item)}
            return {*value, *keys_of(list(value.values()))} if isinstance(value, dict) else set()

        self.save("log.csv", b"submit,wait,duration,chips\n0,10,100,4\n")
        self.save("faults.csv", b"node,start,duration\nn1,500,5\n")
        self.run_into("out", {**BUSY, "jobs": [*BUSY["jobs"], {"trace": "log.csv"}],
                              "events": [*BUSY["events"], {"trace": "faults.csv"}]})
        summary = json.loads(self.contents("out")["summary.json"])
        for key in ("by_job", "by_size", "by_priority", "by_user", "by_pool", "by_device",
                    "expect"):
            summary[key] = list(summary[key].values())  # without the user's own names
        for log in summary["traces"]:
            log["columns"] = None  # its roles are keys of a scenario
        tables = [self.rows(name)[0] for name in FILES if name.endswith(".csv")]
        page = (ROOT / "packaging" / "podsim-results.5").read_text(encoding="utf-8")
        metrics = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8").split("## Metrics")
        marked = re.findall(r"(?m)(?<=^\.B ).*|(?<=\\fB)\w+|`.*?`", page + metrics[1])
        named = set(re.findall(r"\w+", " ".join(marked)))
        named |= {f"{account}_chip_s" for account in summary["chip_s"]}
        self.assertEqual(keys_of([summary, self.log(), tables]) - named, set())

    def test_a_run_says_what_is_stuck_and_why(self):
        scenario = ideal({**JOB, "chips": 4, "count": 3}, {**JOB, "name": "big", "chips": 5},
                         events=[{"at": 0, "target": "chip:0", "do": "fail"}])
        text = self.run_into("out", scenario).stdout
        summary = json.loads(self.contents("out")["summary.json"])
        self.assertEqual(summary["end_reason"], "stuck")
        self.assertEqual(sum(it["jobs"] for it in summary["not_completed"]), 4)
        for setback in summary["not_completed"]:
            self.assertTrue(setback["reason"])
            self.assertIn(setback["reason"], text)

    def test_names_stay_text(self):
        names = ["=1+1", 'a,"b"\nc', "-é\\", "\x1b[2J"]
        text = self.run_into("out", ideal(*({**JOB, "name": n, "user": n} for n in names))).stdout
        self.assertNotIn("\x1b", text)
        for column in ("job_id", "user"):
            self.assertEqual([row[column] for row in self.rows("jobs.csv")],
                             ["'=1+1", names[1], "'-é\\", names[3]])
        summary = json.loads(self.contents("out")["summary.json"])
        self.assertEqual(list(summary["by_job"]), names)
        self.assertEqual({it["job"] for it in self.log()}, set(names))

    def test_the_stored_scenario_repeats_the_run(self):
        self.run_into("first", RANDOM, "--seed", 7, "--set", "jobs[0].count=50")
        self.call("run", "first/scenario.json", "--out", "second")
        self.assertEqual(self.contents("first"), self.contents("second"))
        self.run_into("other", RANDOM, "--seed", 8, "--set", "jobs[0].count=50")
        self.assertNotEqual(self.contents("first")["jobs.csv"], self.contents("other")["jobs.csv"])

    def test_the_stored_scenario_needs_no_model_file(self):
        model = self.save("in/chip.json", {"base": "ideal", "flops": "50TFLOP/s"})
        self.save("in/s.json", {
            "pod": {"device": "chip.json", "shape": "4", "override": {"price": 2}},
            "jobs": [{"chips": 1, "device": "chip", "steps": 9, "step": [{"compute": "5PFLOP"}]}]})
        self.assert_has(self.ask("run", "in/s.json", "--out", "first"), end_s=900, cost_usd=2)
        model.unlink()
        self.call("run", "first/scenario.json", "--out", "second")
        self.assertEqual(self.contents("first"), self.contents("second"))

    def test_a_full_disk_leaves_earlier_results_whole(self):
        self.run_into("out", QUEUE)
        before = self.contents("out")
        done = self.call("run", self.save("s.json", RANDOM), "--out", "out", status=3,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000,) * 2))
        self.assertRegex(done.stderr, "cannot write out/.*: File too large")
        self.assertEqual(self.contents("out"), before)

    def test_an_interruption_leaves_earlier_results_whole(self):
        self.run_into("out", QUEUE)
        before = self.contents("out")
        self.save("long.json", ideal({"chips": 4, "steps": 10**7, "step": [
            {"collective": "all_reduce", "bytes": "1MiB"}]}))
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen([PODSIM, "run", "long.json", "--exact", "--out", "out"],
                                  cwd=self.folder, preexec_fn=restore_interrupts) as process:
                while process.poll() is None and files_open(process, "/out/") < len(FILES):
                    time.sleep(0.01)
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(self.contents("out"), before)

    def test_a_folder_that_cannot_be_written_is_refused_before_the_run(self):
        self.save("s.json", QUEUE)
        self.assert_refused("run", "s.json", "--out", "s.json", status=3, saying="Not a directory")


def files_open(process, part):
    """Those being written may have no name in their folder."""
    links = subprocess.getoutput(f"readlink /proc/{process.pid}/fd/*").splitlines()
    return sum(part in link for link in links)


def restore_interrupts():
    """A shell starts a background job, such as these tests, with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
