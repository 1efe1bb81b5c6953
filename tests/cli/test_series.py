"""series.json: a run's pools, teams and services over time."""

import json

from fleet import on_ideal
from program import ProgramTest
from test_teams import of, team


def service(every, **rest):
    """Any iteration takes a second."""
    return {"name": "s", "chips": 1, **rest,
            "serve": {"iteration": {"fixed": "1s"}, "targets": {"ttft": "2s"},
                      "requests": {"every": every, "input": 1, "output": 1}}}


# The first request waits 5 s for the replica. The others, one in 10 s, wait for nothing.
SLOW_START = on_ideal("2", service("10s", startup="5s"), until="3min")


class SeriesTest(ProgramTest):
    def play(self, scenario):
        """Returns the summary, which recording must not change."""
        path = self.save("s.json", scenario)
        summary = self.ask("run", path, "--out", "out")
        self.assertEqual(summary, self.ask("run", path))
        self.stored = json.loads((self.folder / "out" / "series.json").read_text(encoding="utf-8"))
        return summary

    def series(self, group, metric):
        return next(it for it in self.stored["series"]
                    if (it["group"], it["metric"]) == (group, metric))

    def steps(self, group, metric):
        series = self.series(group, metric)
        return list(zip(series["from_s"], series["values"], strict=True))

    def total(self, group, metric):
        steps = self.steps(group, metric)
        ends = [from_s for from_s, _ in steps[1:]] + [self.stored["end_s"]]
        return sum((end_s - from_s) * value for (from_s, value), end_s in zip(steps, ends))

    def test_a_service_is_recorded_by_the_minute(self):
        self.play(SLOW_START)
        self.assertEqual(self.steps("service", "replicas"), [(0, 0), (5, 1)])
        self.assertEqual(self.steps("service", "requests_per_s"), [(0, 0.1)])
        self.assertEqual(self.steps("service", "within_targets"), [(0, 5 / 6), (60, 1)])
        self.assertEqual(self.steps("service", "tpot_p99_s"), [(0, None)])

    def test_a_minute_without_requests_has_no_latency(self):
        self.play(on_ideal("2", service("3min"), until="5min"))
        self.assertEqual(self.steps("service", "ttft_p99_s"),
                         [(0, 1), (60, None), (180, 1), (240, None)])

    def test_merging_keeps_the_totals_and_the_worst_minute(self):
        """Most minutes are not played. The first request waits 20 s, and 1 s for its token."""
        summary = self.play(on_ideal("2", service({"exponential": "0.2s"}, startup="20s"),
                                     until="4d"))
        serving = summary["by_job"]["s"]["serving"]
        self.assertLess(serving["played"], 0.9)
        self.assert_near(self.total("service", "requests_per_s"), serving["requests"]["submitted"],
                         1e-5)
        self.assertEqual(self.series("service", "ttft_p99_s")["merged"], "max")
        self.assert_near(self.steps("service", "ttft_p99_s")[0][1], 21, 0.1)

    def test_a_long_series_stays_short_and_keeps_its_mean(self):
        """Three chips for 7 s in every 10."""
        job = {**of("a", "j", 3, seconds=7), "every": "10s"}
        self.play(on_ideal("4", job, until="30000s", teams=[team("a", 2), team("b", 2)]))
        for group in ("pool", "team"):
            self.assertLessEqual(len(self.steps(group, "held_chips")), 1000)
            self.assert_near(self.total(group, "held_chips"), 3 * 7 * 3000)
        self.assertEqual(self.steps("team", "quota_chips"), [(0, 2)])
