"""--slurm against a real Slurm. `./dev test-slurm` starts one, and runs these."""

import json
import signal
import subprocess

from studies import ENDLESS, MIXED, UNIFORM, StudyTest


def slurm(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def running():
    return slurm("squeue", "--noheader", "--states=RUNNING", "--format=%i").split()


class Slurm(StudyTest):
    def tearDown(self):
        self.await_that(lambda: not slurm("squeue", "--noheader"))

    def test_an_array_gives_the_bytes_of_a_local_sweep(self):
        """The shell and Slurm must take nothing in these names for their own."""
        out = "it's 100%j $(done)"
        self.save("my $HOME.json", MIXED)
        sweep = ("sweep", "my $HOME.json", "--vary", "scheduler.queue=fifo,easy", "--seed", 7,
                 "--set", "jobs.s.user=\"a 'b' `c`\"", "--replications", 4)
        self.call(*sweep, "--out", "local")
        done = self.call(*sweep, "--out", out, "--slurm", "--workers", 3)
        self.assertRegex(done.stderr, r"submitted Slurm job \d+, of 3 tasks")
        self.assertEqual(self.results(out), self.results("local"))
        self.assertEqual(len(list((self.folder / out / "slurm").glob("*_[012].log"))), 3)

    def test_a_backslash_in_the_folders_name(self):
        self.call("sweep", self.save("s.json", MIXED), "--slurm", "--workers", 2, "--out", "a\\b%j")
        self.assertEqual(len(self.stored("a\\b%j")), 10)

    def test_only_what_is_missing_is_submitted(self):
        sweep = ("sweep", self.save("s.json", MIXED), "--replications", 4, "--out", "out")
        self.call(*sweep, "--shard", "0/2")
        before = self.stored()
        self.call(*sweep, "--slurm")
        self.assertLess(before.items(), self.stored().items())
        self.assertNotIn("submitted", self.call(*sweep, "--slurm").stderr)

    def test_a_plan_to_a_precision(self):
        scenario = self.save("s.json", {**UNIFORM, "expect": {"end_s": {"min": 70}}})
        plan = ("plan", scenario, "--vary", "jobs.u.startup=0s,50s", "--precision", "15%")
        self.assertEqual(self.ask(*plan, "--slurm", "--out", "out"), self.ask(*plan))

    def test_a_policy_reaches_the_tasks_and_its_failure_comes_back(self):
        done = self.call("sweep", self.save("s.json", MIXED), "--replications", 2, "--json",
                         "--policy-command", "exit 7", "--slurm", "--out", "out", status=4)
        failures = json.loads(done.stdout)["points"][0]["failures"]
        self.assertEqual([failure["replication"] for failure in failures], [0, 1])

    def endless(self):
        process = self.start("sweep", self.save("s.json", ENDLESS), "--exact", "--replications", 1,
                             "--slurm", "--sbatch=--job-name=mine", "--out", "out")
        self.assertIn("submitted", process.stderr.readline())
        return process, self.await_that(running)

    def test_a_killed_tasks_runs_have_failed(self):
        process, tasks = self.endless()
        self.assertEqual(slurm("squeue", "--noheader", "--format=%j"), "mine\n")
        slurm("scancel", *tasks)
        self.assertEqual(process.wait(), 3)
        self.assertIn("no task of Slurm job", self.rows("out/runs.csv")[0]["error"])

    def test_ctrl_c_cancels_the_array(self):
        process, _ = self.endless()
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), -signal.SIGINT)
        self.assertEqual(running(), [])

    def test_a_refusal_is_passed_on(self):
        done = self.call("sweep", self.save("s.json", MIXED), "--slurm", "--out", "out",
                         "--sbatch=--partition=nowhere", status=3)
        self.assertIn("nowhere", done.stderr)
        self.assertEqual(self.stored(), {})
