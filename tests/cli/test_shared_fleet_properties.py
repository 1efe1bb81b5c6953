"""Draws fleets with teams, bought and rented pools, and every way to survive a failure, and checks
from the log what must hold of each. Set PODSIM_DRAWS to try more than the usual few."""

import random
from collections import Counter, defaultdict

from fleet import FleetTest, chips_in
from test_properties import DRAWS, seconds

POD_CHIPS = 16  # 4x4, with hosts of 2x2
IDLE_W, BUSY_W = 10, 30
SLICES = ["1x2", "2x2", "2x4"]
DOMAINS = ["chip", "host", "pod", "anything"]
QUEUES = ["fifo", "best_effort", "easy", "conservative", "shortest_first", "fair_share"]


def maybe(draw, chance, keys):
    return keys if draw.random() < chance else {}


def draw_pool(draw, index):
    override = {"price": draw.randint(1, 9), "idle_power": f"{IDLE_W}W", "busy_power": f"{BUSY_W}W",
                "host": "2x2"}
    cap_w = POD_CHIPS * IDLE_W + draw.randint(8, 15) * (BUSY_W - IDLE_W)
    pool = {"name": f"p{index}", "device": "ideal", "shape": "4x4", "count": draw.randint(1, 2),
            "override": override, **maybe(draw, 0.3, {"power_cap": f"{cap_w}W"})}
    if index > 0:
        pool |= maybe(draw, 0.4, {"billing": "on_demand"})
        pool |= maybe(draw, 0.3, {"from": seconds(draw, 1, 15)})
        pool |= maybe(draw, 0.3, {"to": seconds(draw, 16, 60)})
    return pool


def draw_team(draw, name, pools):
    quota = {pool["name"]: draw.randint(0, POD_CHIPS * pool["count"] // 2) for pool in pools}
    return {"name": name, "quota": quota, "weight": draw.randint(1, 3),
            **maybe(draw, 0.3, {"borrow": {pool: draw.randint(0, 8) for pool in quota}}),
            **maybe(draw, 0.3, {"lend": {pool: draw.randint(0, it) for pool, it in quota.items()}}),
            **maybe(draw, 0.15, {"cohort": "apart"})}


def draw_tier(draw, survives):
    save_s = draw.randint(1, 3)
    tier = {"every": draw.choice([seconds(draw, 2, 9), "auto"]), "save": f"{save_s}s",
            "restore": seconds(draw, 0, 2), "survives": survives,
            **maybe(draw, 0.3, {"blocking": seconds(draw, 0, save_s)})}
    if survives == "anything":
        tier |= maybe(draw, 0.3, {"on_notice": True}) | maybe(draw, 0.3, {"bytes": "2GB"})
    return tier


def draw_job(draw, teams, pools):
    job = draw.choice([{"chips": draw.randint(1, 8)}, {"slice": draw.choice(SLICES)},
                       {"slice": draw.choice(SLICES[:2]), "slices": 3,
                        "min_slices": draw.randint(1, 2), "resize": seconds(draw, 0, 2)}])
    job |= {"team": draw.choice(teams), "priority": draw.randint(0, 2),
            "submit": seconds(draw, 0, 25), "startup": seconds(draw, 0, 1)}
    if draw.random() < 0.2:
        job |= {"steps": draw.randint(3, 9),
                "step": [{"compute": "1s"}, {"collective": "all_reduce", "bytes": "5GB"}]}
    else:
        job["duration"] = seconds(draw, 1, 30)
    names = [pool["name"] for pool in pools]
    tiers = [draw_tier(draw, it) for it in draw.sample(DOMAINS, draw.randint(1, 3))]
    return (job | maybe(draw, 0.5, {"recovery": "hold"}) | maybe(draw, 0.7, {"checkpoint": tiers})
            | maybe(draw, 0.2, {"pools": draw.sample(names, draw.randint(1, len(names)))}))


def draw_event(draw, chips):
    chips = draw.choice([chips, POD_CHIPS])  # jobs fill the first pod first
    target = draw.choice([f"chip:{draw.randrange(chips)}", f"host:{draw.randrange(chips // 4)}",
                          f"pod:{draw.randrange(chips // POD_CHIPS)}"])
    return {"target": target, "at": seconds(draw, 0, 50), **draw.choice([
        *[{"do": "fail", "for": seconds(draw, 1, 12)}] * 3,
        {"do": "drain", "for": seconds(draw, 5, 12), "grace": seconds(draw, 0, 4)},
        {"do": "corrupt", "value": seconds(draw, 0, 8)},
        {"do": "health", "value": 0.6, "for": seconds(draw, 1, 9)}])}


def draw_fleet(draw):
    pools = [draw_pool(draw, index) for index in range(draw.randint(1, 3))]
    names = ["a", "b", "c"][:draw.randint(1, 3)]
    chips = POD_CHIPS * sum(pool["count"] for pool in pools)
    return {
        "pod": pools, "until": draw.choice([None, seconds(draw, 30, 120)]),
        "period": seconds(draw, 7, 40),
        "scheduler": {"queue": draw.choice(QUEUES), "detect": seconds(draw, 0, 2),
                      "reclaim": draw.choice(["never", "lower_priority", "any"]),
                      "preemption": draw.random() < 0.4, "fair_sharing": draw.random() < 0.3,
                      "burst_after": seconds(draw, 0, 5)},
        "jobs": [draw_job(draw, names, pools) for _ in range(draw.randint(4, 20))],
        "events": [draw_event(draw, chips) for _ in range(draw.randint(0, 10))],
        "teams": [draw_team(draw, name, pools) for name in names],
        **maybe(draw, 0.4, {"repairs": {"crews": draw.randint(1, 2)}}),
        **maybe(draw, 0.4, {"storage": {"bandwidth": "1GB/s"}}),
    }


def without_teams(scenario):
    return scenario | {"teams": None,
                       "scheduler": scenario["scheduler"] | {"reclaim": None, "fair_sharing": None}}


def time_of(text):
    return float(text.removesuffix("s"))


class Holdings:
    """Who holds which chips, as the log tells it."""

    def __init__(self, scenario):
        self.scenario = scenario
        self.pods = [pool for pool in scenario["pod"] for _ in range(pool["count"])]
        self.chips = {}

    def job(self, name):
        return self.scenario["jobs"][int(name.removeprefix("job"))]

    def apply(self, entry):
        if entry["what"] in ("start", "resize"):
            self.chips[entry["job"]] = chips_in(entry["chips"])
        elif entry["what"] in ("finish", "break", "requeue"):
            self.chips.pop(entry["job"], None)

    def by_team(self, pool):
        return Counter(self.job(name)["team"] for name, chips in self.chips.items()
                       for chip in chips if self.pods[chip // POD_CHIPS] is pool)

    def by_pod(self):
        return Counter(chip // POD_CHIPS for chips in self.chips.values() for chip in chips)


class SharedFleets(FleetTest):
    def assert_quotas_hold(self, teams, name, held):
        beyond_kept, shared = Counter(), Counter()
        for team in teams:
            quota, cohort = team["quota"][name], team.get("cohort")
            self.assertLessEqual(held[team["name"]],
                                 quota + team.get("borrow", {}).get(name, float("inf")))
            lent = team.get("lend", {}).get(name, quota)
            shared[cohort] += lent
            beyond_kept[cohort] += max(0, held[team["name"]] - (quota - lent))
        self.assertLessEqual(beyond_kept, shared)

    def assert_no_limit_is_passed(self, scenario, log):
        holdings = Holdings(scenario)
        for entry in log:
            before = holdings.chips.get(entry.get("job"), set())
            holdings.apply(entry)
            if entry["what"] not in ("start", "resize"):
                continue
            for pod in {chip // POD_CHIPS for chip in holdings.chips[entry["job"]] - before}:
                pool = holdings.pods[pod]
                self.assertIn(pool["name"], holdings.job(entry["job"]).get("pools", [pool["name"]]))
                self.assertGreaterEqual(entry["time_s"], time_of(pool.get("from", "0s")))
                self.assertLess(entry["time_s"], time_of(pool.get("to", "infs")))
                held = holdings.by_pod()[pod]
                self.assertLessEqual(
                    held * BUSY_W + (0 if "billing" in pool else (POD_CHIPS - held) * IDLE_W),
                    float(pool.get("power_cap", "infW")[:-1]), entry)
                self.assert_quotas_hold(scenario["teams"] or [], pool["name"],
                                        holdings.by_team(pool))

    def assert_parts_add_up(self, scenario, summary):
        def assert_sum(parts, whole):
            self.assertAlmostEqual(sum(parts), whole, delta=1e-9 * summary["chip_s"]["total"])

        for parts in (summary["by_pool"].values(), summary["by_period"].values()):
            for account, chip_s in summary["chip_s"].items():
                assert_sum((part["chip_s"][account] for part in parts), chip_s)
            for key in ("cost_usd", "energy_j"):
                assert_sum((part[key] for part in parts), summary[key])
            for part in parts:
                self.assertGreaterEqual(min(part["chip_s"].values()), 0)
                assert_sum(part["chip_s"].values(), 2 * part["chip_s"]["total"])
        teams = summary["by_team"].values()
        for account in next(iter(teams))["chip_s"].keys() - {"total"}:
            assert_sum((team["chip_s"][account] for team in teams), summary["chip_s"][account])
        if scenario["teams"] and all(any(team["quota"][pool["name"]] for team in scenario["teams"])
                                     for pool in scenario["pod"]):
            assert_sum((team["chargeback_usd"] for team in teams), summary["cost_usd"])
        if summary["job_goodput"] is not None:
            assert_sum([summary["job_goodput"], *summary["badput"].values()], 1)

    def assert_work_is_credited_once(self, scenario, jobs):
        for index, job in enumerate(scenario["jobs"]):
            row = jobs.get(f"job{index}")
            if row and row["success"] == "1" and "duration" in job:
                chips = job.get("chips") or job.get("slices", 1) * int(job["slice"][0]) * int(
                    job["slice"][2])
                self.assert_near(row["productive_chip_s"], chips * time_of(job["duration"]))

    def assert_no_wait_is_logged_twice(self, log):
        last = {}
        for entry in log:
            if entry["what"] == "wait":
                self.assertNotEqual(entry, last.get(entry["job"]))
            last[entry.get("job")] = entry

    def test_the_ledger_adds_up_and_no_quota_or_cap_is_passed(self):
        seen = Counter()
        for seed in range(2 * DRAWS):
            scenario = draw_fleet(random.Random(seed))
            scenario = without_teams(scenario) if seed % 4 == 0 else scenario
            with self.subTest(seed=seed):
                run = self.play(scenario)
                self.assert_no_limit_is_passed(scenario, run.log)
                self.assert_parts_add_up(scenario, run.summary)
                self.assert_work_is_credited_once(scenario, run.jobs)
                self.assert_no_wait_is_logged_twice(run.log)
                # Evictions that went round in a circle would be far more.
                self.assertLess(run.summary["jobs"]["max_preemptions"], 30)
                seen.update(entry["what"] for entry in run.log)
                seen.update(name for name, it in run.summary["chip_s"].items() if it > 0)
        self.assertEqual({"evict", "resize", "break", "recovering", "absent"} - set(seen), set())


class LostCopies(FleetTest):
    """Saves take no time here, so the work that each fault undoes follows by arithmetic."""

    def test_a_job_goes_back_to_the_newest_copy_that_survives(self):
        units = {"chip:0": 0, "host:0": 1, "pod:0": 2}
        losses = set()
        for seed in range(DRAWS):
            draw = random.Random(seed)
            intervals_s = {it: draw.randint(2, 30) for it in draw.sample(DOMAINS, 3)}
            faults = [(20 * i + draw.randint(5, 15) + 0.37 * draw.random(),
                       draw.choice([*units, "evict", "corrupt"])) for i in range(6)]
            events = [{"at": f"{at_s}s", **{
                "evict": {"target": "chip:0", "do": "drain", "grace": "0s", "for": "1s"},
                "corrupt": {"target": "chip:0", "do": "corrupt", "value": "4s"},
            }.get(kind, {"target": kind, "do": "fail", "for": "1s"})} for at_s, kind in faults]
            run = self.play({
                "pod": {"device": "ideal", "shape": "4x4", "override": {"host": "2x2"}},
                "jobs": [{"chips": 16, "duration": "999s", "checkpoint": [
                    {"every": f"{it}s", "survives": name} for name, it in intervals_s.items()]}],
                "events": events, "until": "130s"})

            copies, saved_at = {}, defaultdict(float)
            worked_s = resumed_s = 0

            def work(for_s):
                for name, every_s in intervals_s.items():
                    while saved_at[name] + every_s <= worked_s + for_s:
                        copies[name] = saved_at[name] = saved_at[name] + every_s
                return worked_s + for_s

            wanted = []
            for at_s, kind in faults:
                worked_s, resumed_s = work(at_s - resumed_s), at_s + 1
                if kind == "corrupt":
                    sound = dict(copies)
                    worked_s, resumed_s = work(4), at_s + 4
                    copies = sound
                else:
                    copies = {name: it for name, it in copies.items()
                              if DOMAINS.index(name) >= units.get(kind, 3)}
                newest_s = max(copies.values(), default=0)
                wanted.append(worked_s - newest_s)
                losses.add(newest_s > 0)
                worked_s = newest_s
                saved_at.update({name: min(it, newest_s) for name, it in saved_at.items()})
            with self.subTest(seed=seed):
                got = [entry["lost_s"] for entry in run.log if "lost_s" in entry]
                self.assertEqual(len(got), len(wanted))
                for got_s, wanted_s in zip(got, wanted):
                    self.assertAlmostEqual(got_s, wanted_s, delta=1e-5)
        self.assertEqual(losses, {False, True})
