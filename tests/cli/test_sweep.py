"""What a sweep varies, and the statistics that it gives."""

import json
import os
import pty
import statistics

from scenarios import JOB, ideal
from studies import ENDLESS, MIXED, SOMETIMES, STARVING, UNIFORM, WAIT, StudyTest

T_975_4, T_995_4 = 2.7764451, 4.6040949  # Student's t, from a table


def half_width(metric):
    return (metric["high"] - metric["low"]) / 2


class Values(StudyTest):
    def test_it_says_when_jobs_were_rejected(self):
        path = self.save("s.json", {"pod": {"device": "ideal", "shape": "2x2"},
                                    "jobs": [{"name": "j", "chips": 4, "duration": "1h"}]})
        for sizes, is_said in (("2,4", False), ("4,5", True)):
            shown = self.call("sweep", path, "--vary", f"jobs.j.chips={sizes}").stdout
            self.assertEqual("Some jobs were rejected" in shown, is_said, shown)

    def test_several_settings_give_every_combination(self):
        scenario = self.save("s.json", ideal(JOB))
        study = self.ask("sweep", scenario, "--vary", "pod.count=1..2", "--replications", 1,
                         "--vary", "jobs.a.duration=30min..1h:30min", "--set", "name=mine")
        self.assertEqual(study["varied"], [{"path": "pod.count", "values": [1, 2]},
                                           {"path": "jobs.a.duration",
                                            "values": ["30min", "60min"]}])
        self.assertEqual([(*point["settings"].values(), point["metrics"]["chip_s.total"]["mean"])
                          for point in study["points"]],
                         [(1, "30min", 7200), (1, "60min", 14400), (2, "30min", 14400),
                          (2, "60min", 28800)])
        self.assertEqual([study[key] for key in ("format", "kind", "name", "confidence", "set")],
                         [1, "sweep", "mine", 0.95, {"name": "mine"}])

    def test_values_may_be_json_and_stay_text_in_the_table(self):
        scenario = self.save("s.json", ideal({"name": "a", "duration": "1h"}))
        self.call("sweep", scenario, "--vary", "jobs.a.on=[0],[0,1,2]", "--replications", 1,
                  "--vary", 'jobs.a.user="=a,b"', "--out", "out")
        self.assertEqual([(row["jobs.a.on"], row["jobs.a.user"], row["utilization"])
                          for row in self.rows("out/runs.csv")],
                         [("[0]", "'=a,b", "0.25"), ("[0,1,2]", "'=a,b", "0.75")])

    def test_points_with_other_jobs_do_not_carry_each_others_metrics(self):
        """The document would otherwise grow as the square of the points."""
        study = self.ask("sweep", self.save("s.json", ideal(JOB)), "--vary",
                         "jobs.a.priority=0..100",
                         "--replications", 1, "--metric", "by_priority.7.completed", "--out", "out")
        self.assertEqual({path.split(".")[1] for path in study["points"][5]["metrics"]
                          if path.startswith("by_priority")}, {"5"})
        row = self.rows("out/runs.csv")[7]
        self.assertEqual({path: row[path] for path in row if path.startswith("by_priority")},
                         {"by_priority.7.completed": "1"})

    def test_a_mistake_at_any_point_is_found_before_any_run(self):
        self.assert_refused("sweep", self.save("s.json", ENDLESS), "--exact", "--out", "out",
                            "--vary", "scheduler.queue=fifo,easy,eesy",
                            saying="scheduler.queue=eesy: ")
        self.assertFalse((self.folder / "out").exists())

    def test_bad_options_are_refused(self):
        scenario = self.save("s.json", UNIFORM)
        for words, saying in (
                (("--vary", "pod.count"), "write PATH=A,B,C"),
                (("--vary", "pod.count=1..1000000000000"), "has over 10,000 values"),
                (("--vary", "pod.count=1..200", "--vary", "seed=1..200"), "over 10,000 points"),
                (("--vary", "pod.count=1..200", "--replications", 10**5), "limit is 1,000,000"),
                (("--vary", "seed=1,2", "--seed", 3), "--seed would override"),
                (("--replications", 0), "--replications"),
                (("--replications", 5, "--precision", 0.1), "not both"),
                (("--max-replications", 5), "needs --precision"),
                (("--precision", 0), "--precision: must be between 0 and 1"),
                (("--confidence", 95), "--confidence: must be between 0 and 1"),
                (("--workers", 0), "--workers"),
                (("--metric", "utilzation"), 'did you mean "utilization"?'),
                (("--metric", "seed"), "--metric: seed labels a run"),
                (("--shard", "2/2", "--out", "out"), "with I from 0"),
                (("--shard", "0/2"), "--shard needs --out"),
                (("--slurm",), "--slurm needs --out"),
                (("--slurm", "--shard", "0/2", "--out", "out"), "drop --shard"),
                (("--sbatch=--time=1",), "--sbatch needs --slurm")):
            with self.subTest(saying):
                self.assert_refused("sweep", scenario, *words, saying=saying)

    def test_slurm_needs_sbatch(self):
        done = self.call("sweep", self.save("s.json", UNIFORM), "--slurm", "--out", "out", status=2,
                         env=self.with_path(self.folder))
        self.assertIn("needs sbatch", done.stderr)

    def test_a_setting_that_a_later_one_replaces_draws_a_warning(self):
        sweep = ("sweep", self.save("s.json", ideal(JOB)), "--replications", 1)
        whole = ("--vary", 'pod={"device": "ideal", "shape": "2"}')
        for words, warning in ((("--set", "pod.count=5", "--vary", "pod.count=1,2"), "--set"),
                               (("--vary", "pod.count=1,2", *whole), "--vary")):
            self.assertRegex(self.call(*sweep, *words).stderr, f"{warning} pod.count=.* no effect")
        self.assertEqual(self.call(*sweep, *whole, "--vary", "pod.count=1,2").stderr, "")

    def test_a_family_of_metrics_shows_all_its_members_down_the_page(self):
        """A job holds one chip for one hour or two, of a pod of four."""
        scenario = self.save("s.json", ideal({"name": "j", "chips": 1, "duration": "1h"}))
        sweep = ("sweep", scenario, "--replications", 1, "--vary", "jobs.j.duration=1h,2h")
        for family in ("chip_s", "chip_s.*"):
            shown = self.call(*sweep, "--metric", family).stdout
            self.assertRegex(shown, r"jobs.j.duration +1h +2h\n +chip_s.total +4 chip-h +8 chip-h")
            self.assertRegex(shown, r"chip_s.idle +3 chip-h +6 chip-h")
        self.assertRegex(self.call(*sweep, "--metric", "by_job.j.wait_s").stdout,
                         r"by_job.j.wait_s.mean .*p50 .*p95 .*p99 .*max")
        self.assert_refused(*sweep, "--metric", "by_size.1.jobs.max_preemptions",
                            saying='did you mean "max_preemptions"')

    def test_rows_of_a_log_that_are_lost_draw_a_warning(self):
        """A job that never ran is no lost work."""
        self.save("jobs.csv", "submit,duration,chips\n0,9,1\n1,oops,1\n2,0,1\n3,9,1\n")
        self.save("faults.csv", "node,start,end\na,1,2\na,soon,4\na,5,6\n")
        scenario = ideal({"trace": "jobs.csv"}, events=[{"trace": "faults.csv"}])
        said = self.call("sweep", self.save("s.json", scenario), "--replications", 1).stderr
        self.assertIn("1 of its 4 rows cannot be read, which lightens the load", said)
        self.assertIn("1 of its 3 rows cannot be read, which leaves out faults", said)

    def test_a_warning_is_given_once(self):
        done = self.call("sweep", self.save("s.json", UNIFORM), "--replications", 2,
                         "--vary", "scheduler.placement=first_fit,best_fit")
        self.assertEqual(done.stderr.count("has no effect"), 1)

    def test_every_warning_is_stored(self):
        scenario = self.save("s.json", {**UNIFORM, "scheduler": {"backfill_depth": 5}})
        done = self.call("sweep", scenario, "--replications", 1, "--set", "scheduler.queue=easy",
                         "--vary", "scheduler.queue=easy,fifo", "--policy-timeout", "1s", "--json")
        stored = json.loads(done.stdout)["warnings"]
        printed = [line.removeprefix("podsim: warning: ") for line in done.stderr.splitlines()]
        self.assertEqual(len(printed), 3)
        only_stored, = set(stored) - set(printed)
        self.assertRegex(only_stored,
                         r"^scheduler.queue=fifo: s.json.*backfill_depth: has no effect")
        self.assertEqual(len(stored), 4)

    def test_so_are_those_of_runs(self):
        """The job never saves, and a fault undoes its first minute."""
        fault = {"at": "1min", "target": "chip:0", "do": "fail", "for": "1s"}
        scenario = self.save("s.json", ideal(JOB, shape="1", events=[fault]))
        sweep = ("sweep", scenario, "--vary", "until=30min,2h", "--replications", 3, "--out", "out")
        fresh, stored = (self.ask(*sweep)["warnings"] for _ in range(2))
        self.assertRegex("".join(fresh), r"^until=30min: job a: .* not saved .*\(in 3 runs\)$")
        self.assertEqual(stored, fresh)

    def test_jobs_that_are_never_served_do_not_pass_unseen(self):
        done = self.call("sweep", self.save("s.json", STARVING), "--replications", 2)
        self.assertRegex(done.stdout, r"starved jobs +2\n")
        self.assertIn("jobs starved", done.stderr)
        scenario = ideal(JOB, {"chips": 5, "duration": "1h"}, expect={WAIT: {"max": 0}})
        self.assertEqual(self.ask("sweep", self.save("s.json", scenario))["points"][0]["verdict"],
                         "missed")

    def test_nor_do_they_make_a_side_better(self):
        """Jobs of a minute wait for one of half an hour, unless that never starts."""
        scenario = self.save("s.json", {**STARVING, "events": []})
        compare = ("compare", scenario, "--set", "jobs.hard.duration=30min", "--metric", WAIT,
                   "--replications", 1, "--with")
        for change, caveat in ((f"events={json.dumps(STARVING['events'])}", "b starves more jobs"),
                               ("pod.shape=3", "b rejects more jobs")):
            self.assertIn(f"lower, but {caveat}", self.call(*compare, change).stdout)
            self.assertEqual(self.ask(*compare, change)["metrics"][WAIT]["caveat"], caveat)

    def test_nor_does_a_run_that_ends_early_because_it_is_stuck(self):
        fault = [{"at": "1min", "target": "chip:0", "do": "fail"}]
        done = self.call("compare", self.save("s.json", ideal(JOB, shape="1")), "--replications", 1,
                         "--with", f"events={json.dumps(fault)}")
        self.assertRegex(done.stdout, "end_s .* lower, but b gets stuck more often")


class Statistics(StudyTest):
    def metrics(self, scenario, *words):
        return self.ask("sweep", self.save("s.json", scenario), *words)["points"][0]["metrics"]

    def test_a_one_chip_queue_waits_as_theory_says(self):
        """M/M/1 at a load of a half waits for one service time."""
        wait = self.metrics(ideal({"chips": 1, "duration": {"exponential": "50s"}, "count": 3000,
                                   "every": {"exponential": "100s"}}, shape="1"),
                            "--confidence", "99.9%")[WAIT]
        self.assertTrue(35 < wait["low"] < 50 < wait["high"] < 65, wait)

    def test_an_interval_is_students_over_the_rows_of_runs_csv(self):
        for confidence, t in ((0.95, T_975_4), (0.99, T_995_4)):
            end = self.metrics(UNIFORM, "--replications", 5, "--out", "out",
                               "--confidence", confidence)["end_s"]
            ends = [float(row["end_s"]) for row in self.rows("out/runs.csv")]
            self.assertEqual(len(set(ends)), 5)
            self.assert_near(end["mean"], statistics.mean(ends))
            self.assert_near(end["high"] - end["mean"], t * statistics.stdev(ends) / 5**0.5)

    def test_a_replication_has_one_seed_everywhere_and_run_repeats_it(self):
        scenario = self.save("s.json", MIXED)
        self.call("sweep", scenario, "--vary", "scheduler.queue=fifo,easy", "--replications", 3,
                  "--seed", 5, "--out", "out")
        rows = self.rows("out/runs.csv")
        self.assertEqual([row["seed"] for row in rows[:3]], [row["seed"] for row in rows[3:]])
        summary = self.ask("run", scenario, "--set", "scheduler.queue=easy", "--seed", 5,
                           "--replication", 2)
        self.assertEqual((summary["seed"], summary["jobs"]["wait_s"]["mean"]),
                         (int(rows[5]["seed"]), float(rows[5][WAIT])))

    def test_neighbouring_seeds_share_no_replication(self):
        seeds = set()
        for seed in (1, 2):
            self.metrics(UNIFORM, "--seed", seed, "--out", "out")
            seeds |= {row["seed"] for row in self.rows("out/runs.csv")}
        self.assertEqual(len(seeds), 20)

    def test_one_replication_has_an_interval_only_if_nothing_is_random(self):
        end = self.metrics(UNIFORM, "--replications", 1)["end_s"]
        self.assertEqual((end["low"], end["high"]), (None, None))
        self.assertEqual(self.metrics(ideal(JOB), "--replications", 1)["end_s"],
                         {"mean": 3600, "low": 3600, "high": 3600})

    def test_a_metric_that_replications_lack_is_over_the_others(self):
        words = ("--replications", 20, "--out", "out", "--metric", "jobs.turnaround_s.max")
        metrics = self.metrics(SOMETIMES, *words)
        small = sum(row["by_size.1.submitted"] == "1" for row in self.rows("out/runs.csv"))
        self.assertTrue(1 < small < 19)
        self.assertEqual(metrics["jobs.turnaround_s.max"],
                         {"mean": 10, "low": 10, "high": 10, "replications": small})
        self.assertEqual(metrics["by_size.2.submitted"]["replications"], 20 - small)
        self.assertEqual(metrics["by_size.2.turnaround_s.max"],
                         {"mean": None, "low": None, "high": None, "replications": 0})
        self.assertEqual(self.rows("out/points.csv")[0]["jobs.turnaround_s.max.replications"],
                         str(small))
        compare = ("compare", "s.json", "--with", "pod.count=2", *words)
        for shown in (self.call("sweep", "s.json", *words), self.call(*compare)):
            self.assertIn(f"10 s over {small} of 20 runs", shown.stdout)
        self.assertEqual(self.ask(*compare)["metrics"]["jobs.turnaround_s.max"]["replications"],
                         {"a": small, "b": small})

    def test_an_interval_keeps_to_what_is_possible(self):
        """With two degrees of freedom, 99.99% reaches 100 standard errors to each side."""
        job = {"chips": 4, "count": 20, "duration": {"exponential": "1h"}}
        words = ("--replications", 3, "--confidence", "99.99%", "--metric", "jobs.completed")
        short = {"chips": 1, "duration": {"exponential": "1h"}}
        for scenario, bounds in (
                (ideal(job, until="10h"), {"jobs.completed": 20, "jobs.wait_s.mean": 36000}),
                (ideal(short, until="10h"), {"utilization": 1, "chip_s.productive": 4 * 36000})):
            metrics = self.metrics(scenario, *words)
            self.assertEqual({path: (metrics[path]["low"], metrics[path]["high"])
                              for path in bounds},
                             {path: (0, most) for path, most in bounds.items()})
            self.assertGreaterEqual(min(it["low"] or 0 for it in metrics.values()), 0)
        self.assertIn("(0% to 100%)",
                      self.call("sweep", "s.json", *words, "--metric", "utilization").stdout)

    def test_a_precision_takes_about_as_many_replications_as_theory_says(self):
        """The spread of a uniform time is 0.577 of its mean, and (1.96 x 0.577 / 0.15)^2 is 57."""
        point = self.ask("sweep", self.save("s.json", UNIFORM), "--precision", "15%",
                         "--metric", "end_s")["points"][0]
        end = point["metrics"]["end_s"]
        self.assertLessEqual(half_width(end), 0.15 * end["mean"])
        self.assertTrue(point["precise"] and 30 < point["replications"] < 120,
                        point["replications"])

    def test_a_precision_that_is_out_of_reach_says_so(self):
        sweep = ("sweep", self.save("s.json", {**UNIFORM, "expect": {"end_s": {"min": 0}}}),
                 "--precision", 0.001, "--max-replications", 12)
        self.assertIn("short of the precision", self.call(*sweep).stderr)
        point = self.ask(*sweep)["points"][0]
        self.assertEqual((point["replications"], point["precise"]), (12, False))


class Progress(StudyTest):
    def test_a_bar_shows_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.start("sweep", self.save("s.json", ENDLESS), "--exact", "--workers", 1, stderr=theirs,
                   env={**os.environ, "TERM": "xterm"})
        self.assertIn("░ 0 of 10 runs", os.read(ours, 4096).decode(errors="replace"))

    def test_nothing_shows_elsewhere(self):
        self.assertEqual(self.call("sweep", self.save("s.json", MIXED)).stderr, "")


class EveryEntry(StudyTest):
    def test_a_metric_with_a_star_shows_each_entry_in_order(self):
        jobs = [{"chips": 1, "count": 2, "submit": f"{hour}h", "duration": f"{hour}min"}
                for hour in (2, 10)]
        self.save("s.json", ideal(*jobs, shape="1", period="1h"))
        words = ("s.json", "--metric", "by_period.*.wait_s.max", "--replications", 2)
        printed = self.call("sweep", *words, "--vary", "pod.count=1,2", "--out", "out").stdout
        self.assertRegex(printed, r"pod.count +1 +2\n +2 +2 min +0 s\n +10 +10 min +0 s\n")
        row = self.rows("out/points.csv")[0]
        self.assertEqual([row[f"by_period.{entry}.wait_s.max"] for entry in ("*", 2, 10)],
                         ["600", "120", "600"])
        self.assertRegex(self.call("compare", *words, "--with", "pod.count=2").stdout,
                         r"by_period.2.wait_s.max +2 min +0 s +-2 min +better\n +by_period.10")
