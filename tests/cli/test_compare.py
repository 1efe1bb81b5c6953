"""Paired differences, the first decision that differs, and who is hit."""

from scenarios import JOB, ideal
from studies import MIXED, UNIFORM, WAIT, StudyTest

# `short` fits beside `first`, and ends before `wide` could start.
BACKFILL = ideal({"name": "first", "chips": 3, "duration": "100s"},
                 {"name": "wide", "chips": 4, "duration": "100s", "submit": "1s"},
                 {"name": "short", "chips": 1, "duration": "10s", "submit": "5s"})


class Compare(StudyTest):
    def compare(self, scenario, *words):
        return self.ask("compare", self.save("s.json", scenario), *words)

    def test_pairing_removes_the_noise(self):
        """The end varies by 100 s, and the start-up adds just one."""
        end = self.compare(UNIFORM, "--with", "jobs.u.startup=1s")["metrics"]["end_s"]
        for bound in end["difference"].values():
            self.assert_near(bound, 1)
        self.assert_near(end["b"] - end["a"], 1)

    def test_another_file_gets_the_same_seed(self):
        other = self.save("other.json", {**MIXED, "seed": 9})
        comparison = self.compare(MIXED, other, "--replications", 3)
        self.assertEqual(comparison["metrics"][WAIT]["difference"],
                         {"mean": 0, "low": 0, "high": 0})
        self.assertIsNone(comparison["first_divergence"])

    def test_the_first_decision_has_both_reasons(self):
        comparison = self.compare(BACKFILL, "--with", "scheduler.queue=easy", "--replications", 1)
        first = comparison["first_divergence"]
        self.assertEqual((first["time_s"], first["job"]), (5, "short"))
        self.assertEqual([(side["what"], side["chips"], side["busy_chips"],
                           side["largest_free_slice"])
                          for side in (first["a"], first["b"])],
                         [("wait", None, 3, 1), ("start", "3", 4, 0)])
        self.assertIn("other jobs are ahead", first["a"]["reason"])
        self.assertIn("goes ahead of wide", first["b"]["reason"])
        self.assert_near(comparison["metrics"][WAIT]["difference"]["mean"], -195 / 3)
        self.assertEqual(comparison["replay"]["queue_gap"],
                         {"jobs": -1, "opened_s": 5, "time_s": 5, "closed_s": 200})

    def test_a_gap_between_queues_outlasts_a_short_tie(self):
        """With one chip, jobs wait from 0 to 100 s, from 110 to 200 s, and from 1000 s on."""
        jobs = [{"chips": 1, "duration": "100s", "submit": f"{at}s"}
                for at in (0, 0, 110, 1000, 1000, 1000)]
        replay = self.compare(ideal(*jobs, shape="4"), "--with", "pod.shape=1",
                              "--replications", 1)["replay"]
        self.assertEqual(replay["first_queue_gap"],
                         {"jobs": 1, "opened_s": 0, "time_s": 0, "closed_s": 200})
        self.assertEqual(replay["queue_gap"],
                         {"jobs": 2, "opened_s": 1000, "time_s": 1000, "closed_s": 1200})

    def test_utilisation_from_wasted_work_is_not_better(self):
        """The failure makes the job do half an hour again. A longer job is more useful work."""
        scenario = ideal({"name": "j", "chips": 1, "duration": "1h"}, until="2h",
                         events=[{"name": "f", "at": "90min", "target": "chip:0", "do": "fail"}])
        for change, caveat in (("events.f.at=30min", "mostly from wasted work"),
                               ("jobs.j.duration=80min", None)):
            metrics = self.compare(scenario, "--with", change, "--replications", 1)["metrics"]
            self.assertGreater(metrics["utilization"]["difference"]["mean"], 0)
            self.assertEqual(metrics["utilization"].get("caveat"), caveat)
            self.assertEqual(metrics["by_device.ideal.utilization"].get("caveat"), caveat)

    def test_a_setting_that_only_one_side_uses_draws_no_warning(self):
        fault = 'events=[{"at": "1s", "target": "chip:0", "do": "fail", "for": "1s"}]'
        self.assertEqual(self.compare(ideal(JOB, scheduler={"detect": "1s"}), "--with", fault,
                                      "--replications", 1)["warnings"], [])

    def test_a_policy_that_decides_alike_does_not_diverge(self):
        comparison = self.compare(ideal(JOB), "--with", "scheduler.queue=easy", "--replications", 1)
        self.assertIsNone(comparison["first_divergence"])

    def test_other_chips_are_another_decision(self):
        scenario = ideal({"name": "a", "on": [0], "duration": "1h"})
        first = self.compare(scenario, "--with", "jobs.a.on=[2]", "--replications",
                             2)["first_divergence"]
        self.assertEqual((first["time_s"], first["a"]["chips"], first["b"]["chips"]), (0, "0", "2"))

    def test_it_finds_a_replication_in_which_the_sides_diverge(self):
        """Only a job of over 80 s meets the fault."""
        event = 'events=[{"at": "80s", "target": "chip:0", "do": "fail"}]'
        first = self.compare(UNIFORM, "--with", event, "--replications", 30,
                             "--out", "out")["first_divergence"]
        ends = [float(row["end_s"]) for row in self.rows("out/runs.csv") if row["side"] == "a"]
        self.assertEqual((first["replication"], first["time_s"], first["b"]["what"]),
                         ([end > 80 for end in ends].index(True), 80, "break"))

    def test_it_shows_what_a_fault_costs_each_job(self):
        """The save at 10 min is whole at 11, so a fault at 15 loses 4 minutes."""
        job = {**JOB, "checkpoint": {"every": "10min", "save": "1min", "restore": "2min"}}
        scenario = ideal(job, {**JOB, "name": "next"}, shape="1", scheduler={"detect": "3min"})
        words = ("--with",
                 'events=[{"at": "15min", "target": "chip:0", "do": "fail", "for": "10min"}]',
                 "--replications", 1)
        broken, held_up = self.compare(scenario, *words)["replay"]["jobs"]
        self.assertEqual((broken["job"], held_up["job"]), ("a", "next"))
        self.assertEqual({key: round(value - broken["a"][key]) for key,
                          value in broken["b"].items()},
                         {"finish_s": 960, "breaks": 1, "restarts": 1, "wait_s": 420,
                          "detect_s": 180,
                          "restore_s": 120, "lost_s": 240, "slowed_s": 0})
        self.assertRegex(self.call("compare", "s.json", *words).stdout, r"\n  next +\+16 min ")

    def test_a_metric_of_one_side_has_no_difference(self):
        metric = self.compare(ideal(JOB), "--with", "jobs.a.chips=2", "jobs.a.startup=1s",
                              "--replications", 2)["metrics"]["by_size.2.turnaround_s.max"]
        self.assertEqual((metric["a"], metric["b"], metric["difference"]["mean"]),
                         (None, 3601, None))

    def test_a_precision_holds_for_the_difference_on_any_workers(self):
        words = ("--with", "scheduler.queue=easy", "--precision", "15%", "--metric", WAIT)
        comparison = self.compare(MIXED, *words, "--workers", 1)
        wait = comparison["metrics"][WAIT]
        self.assertLessEqual(wait["difference"]["high"] - wait["difference"]["mean"],
                             0.15 * wait["a"])
        self.assertGreater(comparison["replications"], 10)
        self.assertEqual(self.compare(MIXED, *words, "--workers", 3), comparison)

    def test_it_needs_a_second_side_and_no_third(self):
        scenario = self.save("s.json", UNIFORM)
        self.assert_refused("compare", scenario, saying="needs another scenario")
        self.assert_refused("compare", scenario, scenario, scenario, saying="takes two scenarios")
        self.assert_refused("compare", scenario, "--with", "pod.cont=2",
                            saying='did you mean "count"')
