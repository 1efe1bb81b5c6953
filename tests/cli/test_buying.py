"""Pools on demand, their dates and power caps, and demand over time. `ideal` costs $1 a chip-hour,
and draws 100 W idle and 200 W busy."""

import csv
import math

from fleet import FleetTest, event, job, on_ideal

HOUR = 3600


def pool(name, **keys):
    return {"name": name, "device": "ideal", "shape": "4", **keys}


RENTED = pool("rented", billing="on_demand", override={"price": 3})


class Pools(FleetTest):
    def test_reserved_pools_come_first_unless_the_job_says_otherwise(self):
        run = self.play({"pod": [RENTED, pool("own"), pool("far")], "jobs": [
            job("plain", 9, chips=1), job("listed", 9, chips=3, pools=["far", "rented"]),
            job("second", 9, chips=3, pools=["far", "rented"]),
            job("kept", 9, chips=3, pools="far")]})
        self.assertEqual([row["pool"] for row in run.jobs.values()],
                         ["own", "far", "rented", "far"])
        self.assert_starts(run, kept=9)

    def test_only_held_hours_on_demand_cost_and_draw(self):
        run = self.play({"pod": [pool("own"), RENTED], "until": "10h",
                         "jobs": [job("a", 10 * HOUR, chips=4), job("b", HOUR, chips=2)],
                         "events": [event(0, "chip:7", "fail")]})
        self.assert_accounts(run, absent=38 * HOUR, down=0)
        for key, want in (("cost_usd", 40 + 6), ("energy_j", 42 * HOUR * 200), ("utilization", 1),
                          ("fleet_goodput", 1), ("peak_power_w", 1200)):
            self.assert_near(run.summary[key], want)

    def test_a_job_bursts_after_its_own_wait_under_every_queue(self):
        for queue in ("fifo", "easy", "conservative", "fair_share", "best_effort"):
            with self.subTest(queue=queue):
                run = self.play({
                    "pod": [pool("own"), RENTED],
                    "scheduler": {"queue": queue, "burst_after": "60s"},
                    "jobs": [job("full", 999, chips=4), job("old", 999, chips=2, submit="1s"),
                             job("urgent", 999, chips=2, submit="30s", priority=9)]})
                self.assert_starts(run, old=61, urgent=90)

    def test_a_run_does_not_end_while_a_job_waits_to_burst(self):
        run = self.play({"pod": RENTED, "scheduler": {"burst_after": "60s"},
                         "jobs": [job("a", 5, chips=1)]})
        self.assert_finishes(run, a=65)
        self.assertTrue(run.jobs["a"]["reason"].startswith("burst"))

    def test_a_wait_to_burst_is_logged_once_and_ends_on_time(self):
        own = {"chips": 4, "pools": "own"}
        rented = {"chips": 4, "pools": "rented"}
        for queue in ("fifo", "easy", "conservative", "fair_share", "best_effort"):
            with self.subTest(queue=queue):
                run = self.play({
                    "pod": [pool("own"), RENTED],
                    "scheduler": {"queue": queue, "burst_after": "60s"},
                    "jobs": [job("a", 500, **rented), job("b", 5, submit="10s", **rented),
                             job("c", 65, **own), job("d", 5, **own)]})
                waits = [(line["time_s"], line["reason"].split(":")[0]) for line in run.log
                         if line["what"] == "wait" and line["job"] == "b"]
                self.assertEqual(waits, [(10, "burst"), (70, "capacity")])

    def test_spot_is_on_demand_with_drains(self):
        run = self.play({"pod": RENTED, "jobs": [job("a", HOUR, chips=4)],
                         "events": [event(HOUR // 2, "pod:0", "drain", grace=0, lasts=HOUR)]})
        self.assert_near(run.summary["cost_usd"], 1.5 * 4 * 3)
        self.assert_accounts(run, drained=0, absent=4 * HOUR)

    def test_a_retired_pool_evicts_with_notice_and_the_next_takes_over(self):
        saves = {"save": "10s", "restore": "5s", "on_notice": True}
        run = self.play({"pod": [pool("old", to="100s"), pool("new", **{"from": "300s"})],
                         "jobs": [job("a", 1000, chips=4, checkpoint=saves)]})
        self.assert_finishes(run, a=300 + 5 + 910)
        self.assert_near(run.summary["by_pool"]["old"]["cost_usd"], 4 * 100 / HOUR)
        self.assertIn("none of its pools is in service", run.jobs["a"]["reason"])

    def test_the_reason_for_a_wait_changes_as_its_pool_comes_and_goes(self):
        for queue in ("fifo", "easy", "conservative", "fair_share", "best_effort"):
            with self.subTest(queue=queue):
                run = self.play({"pod": pool("new", to="200s", **{"from": "100s"}),
                                 "scheduler": {"queue": queue},
                                 "jobs": [job(name, 500, chips=4) for name in "abc"]})
                waits = [(line["time_s"], "in service" in line["reason"]) for line in run.log
                         if line["what"] == "wait" and line["job"] == "c"]
                self.assertEqual(waits, [(0, True), (100, False), (200, True)])

    def test_backfill_expects_a_delivery(self):
        large = job("large", 10, slice="4", slices=2)
        run = self.play({"pod": [pool("old"), pool("new", **{"from": "100s"})],
                         "scheduler": {"queue": "easy"},
                         "jobs": [large, job("long", 200, chips=1), job("short", 50, chips=1)]})
        self.assert_starts(run, short=0, large=100, long=110)

    def test_a_job_left_without_a_pool_ends_the_run(self):
        run = self.play({"pod": pool("old", to="10s"), "jobs": [job("a", 99, chips=1)]})
        self.assertEqual((run.summary["end_reason"], run.summary["end_s"]), ("stuck", 10))


class PowerCaps(FleetTest):
    def test_every_queue_keeps_each_pod_under_its_cap(self):
        """Each pod may have 6 of its 8 chips busy."""
        for queue in ("fifo", "easy", "conservative", "best_effort"):
            run = self.play({"pod": pool("p", shape="8", count=2, power_cap="1.45kW"),
                             "scheduler": {"queue": queue},
                             "jobs": [job("j", 10, slice="2", count=7)]})
            self.assertEqual((run.summary["end_s"], run.summary["peak_power_w"]), (20, 2800))
            self.assertTrue(run.jobs["j#6"]["reason"].startswith("power"))
            self.assert_accounts(run, fragmented=0, reserved=4 * 10)

    def test_a_job_preempts_for_power(self):
        run = self.play({"pod": pool("p", power_cap="600W"), "scheduler": {"preemption": True},
                         "jobs": [job("low", 99, chips=2),
                                  job("high", 5, chips=1, priority=1, submit="1s")]})
        self.assert_finishes(run, high=6, low=105)

    def test_what_could_never_run_is_rejected_or_refused(self):
        run = self.play({"pod": pool("p", power_cap="600W"), "jobs": [job("a", 1, chips=3)]})
        self.assertTrue(run.jobs["a"]["reason"].startswith("power"))
        for keys, message in (({"power_cap": "450W"}, "pod.power_cap: lets no job start"),
                              ({"from": "2d", "to": "1d"}, "pod.to: must be later than from")):
            self.assert_refused("validate", self.save("s.json", {"pod": pool("p", **keys)}),
                                saying=message)


class Demand(FleetTest):
    def arrivals(self, until, **stream):
        run = self.play(on_ideal("4", job("s", 0, chips=1, **stream), until=until))
        return [float(row["submission_time"]) for row in run.jobs.values()]

    def test_a_cycle_pauses_at_a_level_of_zero(self):
        self.assertEqual(self.arrivals("61s", every="10s",
                                       cycle={"period": "30s", "levels": [0, 1, 2]}),
                         [10, 20, 25, 40, 50, 55])

    def test_growth_compounds_from_time_zero(self):
        for by, factor in (("100%", 2), (-0.5, 0.5)):
            times = self.arrivals("200s", every="1s", submit="100s",
                                  growth={"by": by, "per": "100s"})
            self.assertEqual(len(times), math.ceil(100 / math.log(factor) * (factor**2 - factor)))

    def test_growth_and_a_cycle_multiply(self):
        times = self.arrivals("400s", every="0.25s", growth={"by": "100%", "per": "100s"},
                              cycle={"period": "200s", "levels": [3, 1]})
        self.assertEqual(len(times), math.ceil(4 * 100 / math.log(2) * (3 * 1 + 2 + 3 * 4 + 8)))

    def test_a_faster_stream_has_the_same_draws(self):
        every = {"exponential": "10s"}
        plain = self.arrivals("300s", every=every)
        doubled = self.arrivals("150s", every=every, cycle={"period": "7s", "levels": [2]})
        self.assertEqual(len(doubled), len(plain))
        for got, want in zip(doubled, plain):
            self.assert_near(got, want / 2)

    def test_mistakes_are_refused(self):
        for stream, message in (
                ({"growth": {"by": "1%", "per": "1d"}}, "growth: changes the rate of a stream"),
                ({"every": "1s", "growth": {"by": 40, "per": "1y"}}, 'write "40%"'),
                ({"every": "1s", "growth": {"by": "100%", "per": "1min"}}, "more jobs than"),
                ({"every": "1s", "cycle": {"period": "1d", "levels": [0]}}, "a level above zero")):
            scenario = on_ideal("4", job("s", 1, chips=1, **stream), until="1d")
            self.assert_refused("validate", self.save("s.json", scenario), saying=message)


class Periods(FleetTest):
    def test_jobs_count_by_submission_and_chip_time_by_when_it_was_spent(self):
        """The first job works from 50 s, and loses that at 250 s. The last period is 50 s long."""
        run = self.play(on_ideal("2", job("a", 900, chips=2, submit="50s"),
                                 job("b", 9, chips=1, submit="100s"), period="100s", until="350s",
                                 events=[event(250, "pod:0", "fail", lasts=10)]))
        periods = run.summary["by_period"].values()
        for key, want in (("lost", [100, 200, 100, 0]), ("productive", [0, 0, 80, 100]),
                          ("total", [200, 200, 200, 100])):
            self.assertEqual([period["chip_s"][key] for period in periods], want)
        self.assertEqual([(it["submitted"], it["restarts"], it["wait_s"]["max"]) for it in periods],
                         [(1, 1, 10), (1, 0, 250), (0, 0, None), (0, 0, None)])

    def test_each_pool_has_its_periods(self):
        run = self.play({"pod": [pool("old"), pool("new", **{"from": "90min"})], "period": "1h",
                         "until": "2h", "jobs": [job("a", 1, chips=1)]})
        parts = run.summary["by_period_pool"]
        self.assertEqual({name: it["cost_usd"] for name, it in parts.items()},
                         {"0.old": 4, "0.new": 0, "1.old": 4, "1.new": 2})

    def test_too_many_periods_are_refused(self):
        for until in ("1d", None):
            scenario = on_ideal("1", job("a", 86400, chips=1), period="1s", until=until)
            self.assert_refused("run", self.save("s.json", scenario), saying="limit of 10,000")

    def test_the_timeline_has_the_repair_queue_and_the_mean_power(self):
        self.play(on_ideal("4", job("a", 30, on=[3], startup="20s"), repairs={"crews": 1},
                           events=[event(0, f"chip:{chip}", "fail", lasts=40) for chip in (0, 1)]))
        with open(self.folder / "out" / "timeline.csv", newline="", encoding="utf-8") as file:
            rows = [(row["down_chips"], row["waiting_repairs"], row["power_w"])
                    for row in csv.DictReader(file)]
        self.assertEqual(rows, [("2", "1", "450"), ("1", "0", "500"), ("1", "0", "")])
