"""The gate: expectations, baselines, and its files."""

import json
import xml.etree.ElementTree as xml

from scenarios import JOB, ideal
from studies import MIXED, SOMETIMES, UNIFORM, WAIT, StudyTest

# The second job waits 100 s, and each works for 100 s on the only chip.
TWO = ideal({**JOB, "duration": "100s"}, {**JOB, "name": "b", "duration": "100s"}, shape="1")
SLOWER = ("--set", "jobs.a.duration=110s")
WAITS = ["jobs.wait_s.mean", "jobs.wait_s.p95", "jobs.wait_s.max"]


class GateTest(StudyTest):
    def misses(self, *words, name="s.json"):
        """What is missed, having checked that the exit status agrees."""
        process = self.start("check", name, *words, "--json")
        printed, said = process.communicate()
        self.assertIn(process.returncode, (0, 1), said)
        missed = [it["metric"] or it["kind"] for scenario in json.loads(printed)["scenarios"]
                  for it in scenario["checks"] if not it["met"]]
        self.assertEqual(process.returncode, int(bool(missed)))
        return missed

    def record(self, scenario, replications=2):
        self.save("s.json", scenario)
        self.call("check", "s.json", "--baseline", "b.json", "--update", "--replications",
                  replications)

    def against(self, *words, **options):
        return self.misses("--baseline", "b.json", *words, **options)


class Expectations(GateTest):
    def test_the_mean_or_a_share_is_judged(self):
        """A uniform time has a mean of 50 s, and is under 80 s four times in five."""
        for limits, missed in (({"max": 80}, []), ({"max": 30}, ["end_s"]),
                               ({"max": 80, "chance": 0.5}, []),
                               ({"max": 80, "chance": 0.99}, ["end_s"])):
            self.save("s.json", {**UNIFORM, "expect": {"end_s": limits}})
            self.assertEqual(self.misses("--replications", 30), missed, limits)

    def test_a_chance_needs_enough_replications(self):
        """0.9^36 is just under 0.025. A baseline with fewer is compared on those that it has."""
        self.record(UNIFORM)
        self.save("s.json", {**UNIFORM, "expect": {"jobs.wait_s.max": {"max": 0, "chance": 0.9}}})
        for words in ((), ("--baseline", "b.json")):
            self.assertEqual(self.ask("check", "s.json", *words)["scenarios"][0]["replications"],
                             36)
        self.assertIn("35 replications cannot show a chance of 90%; that takes 36",
                      self.call("check", "s.json", "--replications", 35, status=1).stderr)

    def test_a_metric_that_any_replication_lacks_fails(self):
        self.save("s.json",
                  {**UNIFORM, "until": "50s", "expect": {"jobs.turnaround_s.max": {"max": 100}}})
        self.assertEqual(self.misses(), ["jobs.turnaround_s.max"])

    def test_a_run_that_gets_stuck_is_said_never_to_end(self):
        self.save("s.json", ideal(JOB, shape="1", expect={"end_s": {"max": "2h"}},
                                  events=[{"at": "1min", "target": "chip:0", "do": "fail"}]))
        self.assertIn("end_s: 10 of 10 replications got stuck",
                      self.call("check", "s.json", status=1).stderr)

    def test_a_rejected_job_fails_unless_it_is_expected(self):
        self.save("s.json", ideal(JOB, {"chips": 5, "duration": "1h"}))
        self.assertEqual(self.misses(), ["jobs.rejected"])
        self.assertEqual(self.misses("--set", "expect.jobs.rejected.max=1"), [])

    def test_a_percentile_cannot_hide_jobs_that_never_start(self):
        """With a chip drained for good, backfill runs all but the job that needs the whole pod."""
        scenario = ideal({"name": "hard", "chips": 4, "duration": "1min"},
                         {"chips": 1, "duration": "1min", "every": "1min", "count": 50},
                         scheduler={"queue": "easy"}, expect={"jobs.wait_s.p95": {"max": 0}},
                         events=[{"at": 0, "target": "chip:0", "do": "drain"}])
        self.save("s.json", scenario)
        self.assertEqual(self.misses(), ["starvation"])
        self.assertEqual(self.misses("--set", "until=1h"), ["starvation"])
        self.assertEqual(self.misses("--set", "expect.jobs.unfinished.max=1"), [])

    def test_nor_can_a_hard_job_that_ran_early_hide_the_later_ones(self):
        hard = {"name": "hard", "chips": 4, "duration": "1min", "every": "10min", "count": 3}
        self.save("s.json", ideal(hard, {**JOB, "submit": "2min"}, until="1h"))
        self.assertEqual(self.misses(), ["starvation"])
        self.assertEqual(self.misses("--set", "jobs.a.duration=50min"), [])

    def test_a_job_that_is_evicted_in_a_loop_can_be_caught(self):
        """Each of three urgent jobs evicts both of the others."""
        urgent = {"chips": 2, "duration": "1min", "submit": "5min", "every": "5min", "count": 3,
                  "priority": 1}
        self.save("s.json", ideal({**JOB, "count": 2}, urgent, shape="2",
                                  scheduler={"preemption": True}))
        for most, missed in ((3, []), (2, ["jobs.max_preemptions"])):
            self.assertEqual(self.misses("--set", f"expect.jobs.max_preemptions.max={most}"),
                             missed)

    def test_run_leaves_tolerances_alone(self):
        scenario = self.save("s.json", {**TWO, "expect": {WAIT: {"worse_by": 0.1}}})
        self.assertEqual(self.ask("run", scenario)["expect"], {})
        self.assertIn("no effect without --baseline", self.call("check", scenario).stderr)


class Baselines(GateTest):
    def test_the_same_or_better_passes_and_worse_fails(self):
        self.record(TWO)
        self.assertEqual(self.against(), [])
        self.assertEqual(self.against("--set", "jobs.a.duration=90s"), [])
        self.assertEqual(self.against(*SLOWER), WAITS)
        self.assertEqual(self.against("--set", "jobs.b.startup=1s"),
                         ["runtime_goodput", "fleet_goodput", "job_goodput"])

    def test_the_larger_tolerance_holds(self):
        """The longest wait goes from 100 s to 110 s."""
        self.record(TWO)
        for limits, passes in (({"worse_by": "10%"}, True), ({"worse_by": 0.09}, False),
                               ({"worse_by": "250%"}, True), ({"worse_by_abs": "10s"}, True),
                               ({"worse_by_abs": 9, "worse_by": 0.09}, False),
                               ({"worse_by_abs": 1, "worse_by": 0.1}, True),
                               ({"better": "higher"}, True), ({"better": "neither"}, False)):
            missed = self.against(*SLOWER, "--set", f"expect.jobs.wait_s.max={json.dumps(limits)}")
            self.assertEqual("jobs.wait_s.max" not in missed, passes, limits)

    def test_without_a_tolerance_only_more_than_luck_fails(self):
        """The baseline is made to differ by 1 + d and 1 - d, so the interval is 1 ± 12.7 d."""
        self.record({**UNIFORM, "expect": {"end_s": {"better": "lower"}}})
        baseline = json.loads((self.folder / "b.json").read_text(encoding="utf-8"))
        metrics = baseline["scenarios"]["s"]["metrics"]
        first, second = metrics["end_s"]
        for d, words, missed in ((0.08, (), []), (0.078, (), ["end_s"]),
                                 (0.08, ("--confidence", 0.9), ["end_s"]),
                                 (0.08, ("--set", "expect.end_s.worse_by=0"), ["end_s"]),
                                 (0.08, ("--replications", 1), ["end_s"])):
            metrics["end_s"] = [first - 1 - d, second - 1 + d]
            self.save("b.json", baseline)
            self.assertEqual(self.against(*words), missed, (d, words))

    def test_utilisation_may_fall_by_the_work_that_is_no_longer_wasted(self):
        """In two hours, a job of one is done once, after half an hour that a failure undoes."""
        scenario = ideal({"name": "j", "chips": 1, "duration": "1h"}, shape="1", until="2h",
                         events=[{"name": "f", "at": "30min", "target": "chip:0", "do": "fail",
                                  "for": "1s"}])
        named = ["utilization", "by_device.ideal.utilization"]
        sooner = ("--set", "events.f.at=6min")
        for paths in ([], named):
            self.record({**scenario, "expect": {it: {"worse_by_abs": "1%"} for it in paths}})
            self.assertEqual(self.against(*sooner), [])
            # The useful work falls by 5% of the time, so only the other 20% is allowed for.
            self.assertLessEqual({"utilization", *paths},
                                 set(self.against(*sooner, "--set", "jobs.j.duration=54min")))
        checks = self.ask("check", "s.json", "--baseline", "b.json", *sooner)["scenarios"][0]
        self.assert_near(next(it["min"] for it in checks["checks"]
                              if it["metric"] == "utilization"), 0.75 - 0.2 - 0.01)

    def test_a_difference_of_rounding_is_no_change(self):
        self.record({**UNIFORM, "expect": {"end_s": {"better": "lower"}}})
        baseline = json.loads((self.folder / "b.json").read_text(encoding="utf-8"))
        baseline["scenarios"]["s"]["metrics"]["end_s"][0] *= 1 - 1e-15
        self.save("b.json", baseline)
        self.assertNotRegex(self.call("check", "s.json", "--baseline", "b.json").stdout, r"e-\d")

    def test_a_metric_that_is_newer_than_the_baseline_is_skipped_unless_it_is_named(self):
        self.record(TWO)
        baseline = json.loads((self.folder / "b.json").read_text(encoding="utf-8"))
        del baseline["scenarios"]["s"]["metrics"]["utilization"]
        self.save("b.json", baseline)
        gate = ("check", "s.json", "--baseline", "b.json")
        self.assertEqual(self.ask(*gate)["scenarios"][0]["skipped"], ["utilization"])
        self.assertIn("lacks them: utilization", self.call(*gate).stdout)
        self.assertEqual(self.against("--set", "expect.utilization.min=0"), ["utilization"])

    def test_a_mean_over_some_replications_and_a_warning_are_in_every_file(self):
        path = "jobs.turnaround_s.max"
        self.record({**SOMETIMES, "expect": {path: {"worse_by": 0}}}, replications=20)
        done = self.call("check", "s.json", "--baseline", "b.json", "--out", "out",
                         "--set", "jobs[0].startup=1s", status=1)
        completed = sum(bool(row[path]) for row in self.rows("out/runs.csv"))
        markdown, junit, document = ((self.folder / "out" / name).read_text(encoding="utf-8")
                                     for name in ("check.md", "junit.xml", "check.json"))
        for text in (done.stdout, markdown, junit, document):
            self.assertIn(f"over {completed} of 20 runs", text)
        for text in (done.stderr, markdown, document):
            self.assertIn("have changed since the baseline", text)

    def test_a_miss_says_if_it_had_no_tolerance(self):
        self.record({**TWO, "expect": {"jobs.wait_s.max": {"worse_by_abs": "1s"}}})
        lines = self.call("check", "s.json", "--baseline", "b.json", *SLOWER, status=1).stderr
        self.assertEqual([line.split()[2] for line in lines.splitlines() if "no worse_by" in line],
                         ["jobs.wait_s.mean", "jobs.wait_s.p95"])

    def test_a_check_gives_old_new_difference_and_limit(self):
        self.record({**TWO, "expect": {"end_s": {"worse_by": "2%"}}})
        scenario, = self.ask("check", "s.json", "--baseline", "b.json", *SLOWER,
                             status=1)["scenarios"]
        end, = (it for it in scenario["checks"] if it["metric"] == "end_s")
        self.assertEqual((end["baseline"], end["value"]["mean"], end["difference"]["mean"],
                          end["max"]),
                         (200, 210, 10, 204))
        self.assertEqual((scenario["changed"], scenario["replications"]), (["scenario"], 2))

    def test_small_jobs_cannot_make_up_for_large_ones(self):
        """One job of the two ends by `until`, and the order decides which."""
        scenario = ideal({"name": "large", "chips": 4, "duration": "100s", "priority": 1},
                         {"name": "small", "chips": 3, "duration": "100s"}, until="150s")
        self.record(scenario)
        missed = self.against("--set", "jobs.large.priority=-1")
        self.assertIn("by_size.4.unfinished", missed)
        self.assertNotIn("jobs.unfinished", missed)

    def test_a_missing_metric_or_scenario_fails(self):
        self.record({**TWO, "expect": {"by_size.1.completed": {"worse_by": 1}}})
        self.assertEqual(self.against("--set", "expect.end_s.worse_by=1"), ["end_s"])
        self.assertIn("by_size.1.completed", self.against("--set", "pod.shape=2", "--set",
                                                          "jobs.a.chips=2", "--set",
                                                          "jobs.b.chips=2"))
        self.save("other.json", UNIFORM)
        self.assertEqual(self.against(name="other.json"), ["baseline"])

    def test_a_renamed_scenario_keeps_its_entry(self):
        self.record(TWO)
        self.save("new.json", {**TWO, "scheduler": {"queue": "easy"}})
        self.assertEqual(self.against(name="new.json"), [])

    def test_other_replications_are_paired_and_another_seed_is_refused(self):
        self.record(MIXED)
        for replications in (1, 5):
            self.assertEqual(self.against("--replications", replications), [])
        self.assert_refused("check", "s.json", "--baseline", "b.json", "--seed", 2,
                            saying="recorded with seed 1")

    def test_it_is_the_same_in_any_folder_and_keeps_other_entries(self):
        for folder in ("here", "there"):
            self.save(f"{folder}/jobs.csv", "submit,duration,chips\n0,100,1\n")
            self.save(f"{folder}/log.json", ideal({"trace": "jobs.csv"}))
            self.save(f"{folder}/two.json", TWO)
        update = ("--update", "--replications", 1, "--baseline")
        self.call("check", "here/log.json", "here/two.json", *update, "a.json")
        for name in ("log", "two", "log"):
            self.call("check", f"there/{name}.json", *update, "b.json")
        self.assertEqual((self.folder / "a.json").read_bytes(),
                         (self.folder / "b.json").read_bytes())
        self.save("there/jobs.csv", "submit,duration,chips\n0,200,1\n")
        self.assertIn("have changed since the baseline",
                      self.call("check", "there/log.json", "--baseline", "b.json").stderr)
        self.assert_refused("check", "here/two.json", "there/two.json", "--baseline", "b.json",
                            saying="both named")

    def test_a_bad_baseline_is_refused_and_never_overwritten(self):
        self.record(TWO)
        good = json.loads((self.folder / "b.json").read_text(encoding="utf-8"))
        short = {"scenarios": {"s": {**good["scenarios"]["s"], "metrics": {"end_s": [1]}}}}
        for content, saying in (({**good, "format": 2}, "needs a newer podsim"),
                                (TWO, "is not a baseline"), ("<<<<<<< ours", "b.json:1:"),
                                ({**good, **short}, "scenarios.s.metrics.end_s: needs a value")):
            before = self.save("b.json", content).read_bytes()
            for words in ((), ("--update",)):
                self.assert_refused("check", "s.json", "--baseline", "b.json", *words,
                                    saying=saying)
            self.assertEqual((self.folder / "b.json").read_bytes(), before)
        self.assert_refused("check", "s.json", "--baseline", "none.json", saying="add --update")
        self.assert_refused("check", "s.json", "--update", saying="needs --baseline")

    def test_failed_runs_are_errors_and_update_nothing(self):
        self.record(TWO)
        before = (self.folder / "b.json").read_bytes()
        self.call("check", "s.json", "--baseline", "b.json", "--update", "--junit", "gate.xml",
                  "--set", "defaults.submit=2h", "--set", "until=1h", status=2)
        self.assertEqual((self.folder / "b.json").read_bytes(), before)
        self.assertIn("replication 0 failed",
                      xml.parse(self.folder / "gate.xml").find(".//error").text)

    def test_neither_a_scenario_nor_the_baseline_is_written_over(self):
        self.record(TWO)
        for flag, path in (("--junit", "./s.json"), ("--markdown", "./b.json")):
            self.assert_refused("check", "s.json", "--baseline", "b.json", flag, path,
                                saying=f"{flag}: would replace {path}")
        self.assertEqual(self.against(), [])


class Files(GateTest):
    NAME = "<b>&\"a\"|_b_`\x01\n]]>"

    def setUp(self):
        super().setUp()
        expect = {f"by_job.{self.NAME}.completed": {"min": 2}, "end_s": {"max": "1h"}}
        self.save("odd.json", ideal({**JOB, "name": self.NAME}, name=self.NAME, expect=expect))
        self.save("s.json", TWO)
        self.call("check", "odd.json", "s.json", "--replications", 2, "--junit", "gate.xml",
                  "--markdown", "gate.md", "--out", "out", status=1)

    def test_junit_has_a_case_for_each_check(self):
        root = xml.parse(self.folder / "gate.xml").getroot()
        self.assertEqual([(suite.get("name"), suite.get("tests"), suite.get("failures"), len(suite))
                          for suite in root],
                         [("<b>&\"a\"|_b_`??]]>", "4", "1", 4), ("s", "2", "0", 2)])
        self.assertIn("is 1; expected at least 2", root.find(".//failure").get("message"))

    def test_markdown_keeps_text_as_text(self):
        text = (self.folder / "gate.md").read_text(encoding="utf-8")
        self.assertEqual({line.count("|") for line in text.splitlines()}, {0, 5})
        self.assertIn("| met | end_s | 1 h | at most 1 h |", text)
        self.assertNotRegex(text, "<b>|`|_b_")

    def test_out_has_them_too(self):
        for named, inside in (("gate.xml", "junit.xml"), ("gate.md", "check.md")):
            self.assertEqual((self.folder / named).read_bytes(),
                             (self.folder / "out" / inside).read_bytes())
        self.assertEqual([row["scenario"] for row in self.rows("out/runs.csv")],
                         ["odd.json", "odd.json", "s.json", "s.json"])


class EveryEntry(GateTest):
    PATH = "by_job.*.turnaround_s.max"
    JOBS = ideal({**JOB, "duration": "100s"}, {**JOB, "name": "b", "duration": "1000s"})

    def first_misses(self, *words):
        checks = self.ask("check", "s.json", *words, status=1)["scenarios"][0]["checks"]
        return [it["first_miss"] for it in checks if it["metric"] == self.PATH and not it["met"]]

    def test_a_miss_names_the_entry(self):
        for limits in ({"max": 500}, {"max": 500, "chance": 0.9}):
            self.save("s.json", {**self.JOBS, "expect": {self.PATH: limits}})
            self.assertEqual(self.first_misses(), ["by_job.b.turnaround_s.max"])

    def test_each_entry_is_held_to_its_own_baseline_though_it_is_not_the_worst(self):
        self.record({**self.JOBS, "expect": {self.PATH: {"worse_by": "5%"}}})
        self.assertEqual(self.against("--set", "jobs.a.duration=104s"), [])
        self.assertEqual(self.first_misses("--baseline", "b.json", *SLOWER),
                         ["by_job.a.turnaround_s.max"])

    def test_a_new_entry_is_held_to_the_worst_of_the_baseline(self):
        self.record({**self.JOBS, "expect": {self.PATH: {"worse_by": "5%"}}})
        self.assertNotIn(self.PATH, self.against("--set", "jobs.b.name=c"))
        self.assertIn(self.PATH,
                      self.against("--set", "jobs.b.name=c", "--set", "jobs.c.duration=1h"))
