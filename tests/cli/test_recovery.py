"""Elastic jobs, holding chips, tiers of checkpoints, shared storage, crews and corruption."""

import math

from fleet import BOTH_WAYS, FleetTest, event, job, on_ideal
from toy import TOY

FREE = {"every": "100s", "save": 0, "restore": 0}
LOCAL = {"every": "100s", "save": 0, "restore": "5s", "survives": "host"}
REMOTE = {"every": "400s", "save": 0, "restore": "60s"}


def fail(at, target="chip:0", lasts=10):
    return event(at, target, "fail", lasts=lasts)


def pods(count, *jobs, device="ideal", **rest):
    return {"pod": {"device": device, "shape": "2x2", "count": count}, "jobs": list(jobs), **rest}


def elastic(least=1, slices=2, **keys):
    return job("a", 1000, slice="2x2", slices=slices, min_slices=least, resize="10s") | keys


class Elastic(FleetTest):
    def test_it_detects_resizes_and_takes_the_slice_back(self):
        run = self.play(pods(2, elastic(), events=[fail(100, lasts=300)],
                             scheduler={"detect": "20s"}))
        self.assert_finishes(run, a=410 + 900 - 270 / 2)
        self.assert_accounts(run, lost=0, detect=8 * 20, resize=4 * 10 + 8 * 10, productive=8000)
        self.assert_near(run.summary["job_goodput"], 1000 / 1175)
        self.assertEqual([row["final_state"] for row in run.attempts],
                         ["resized", "resized", "completed"])
        self.assertEqual((run.summary["jobs"]["resizes"], run.summary["jobs"]["restarts"]), (2, 0))

    def test_it_starts_on_what_is_free_and_pays_no_resize_for_that(self):
        for queue in ("fifo", "easy", "conservative", "best_effort"):
            run = self.play(pods(3, job("b", 150, slice="2x2"), elastic(slices=3),
                                 scheduler={"queue": queue}))
            self.assert_finishes(run, a=150 + 10 + 900)

    def test_a_fleet_too_small_for_all_its_slices_still_runs_it(self):
        run = self.play(pods(1, elastic(slices=4), scheduler={"queue": "easy"}))
        self.assert_finishes(run, a=4000)

    def test_below_the_minimum_it_breaks(self):
        run = self.play(pods(3, elastic(2, 3, checkpoint=FREE), scheduler={"detect": "20s"},
                             events=[fail(250, lasts=50), fail(255, "chip:4", 45)]))
        self.assert_finishes(run, a=300 + 800)
        self.assert_accounts(run, lost=12 * 50)

    def test_a_freed_slice_goes_to_a_job_that_is_ahead_of_it(self):
        for priority, start_s in ((1, 200), (0, 210 + 900 - 90 / 2)):
            other = job("b", 50, slice="2x2", submit="150s", priority=priority)
            run = self.play(pods(2, elastic(), other, events=[fail(100, lasts=100)]))
            self.assert_starts(run, b=start_s)

    def test_a_drain_or_a_failed_link_takes_only_its_slice(self):
        for fault in (event(90, "chip:0", "drain", grace="10s"), event(100, "link:0+x", "fail")):
            run = self.play(pods(2, elastic(), device="v5e", events=[fault]))
            self.assert_finishes(run, a=110 + 1800)

    def test_steps_advance_in_proportion_too(self):
        stepped = elastic(duration=None, steps=100, step=[{"compute": "10s"}])
        for flags in BOTH_WAYS:
            run = self.play(pods(2, stepped, events=[event(100, "chip:0", "fail")]), *flags)
            self.assert_finishes(run, a=110 + 1800)
            self.assert_near(run.jobs["a"]["step_time_s"], 10)

    def test_a_train_job_keeps_its_batch(self):
        """On one slice it is the job that asks for one, with the same batch."""
        train = {"duration": None, "steps": 50,
                 "train": {"model": TOY, "sequence": 64, "batch": 64}}
        alone = self.play(pods(1, job("a", 0, slice="2x2") | train)).summary
        for data in (None, 2):
            train["train"]["parallel"] = {"data": data}
            shrunk = self.play(pods(1, elastic(**train))).summary
            self.assertEqual((shrunk["end_s"], shrunk["tokens"]), (alone["end_s"], 50 * 64 * 64))

    def test_contradictions_are_refused(self):
        piped = {"model": TOY, "sequence": 64, "batch": 64, "parallel": {"pipeline": 2, "fsdp": 4}}
        for wrong, message in ((elastic(3), "min_slices: is more than the job's 2 slices"),
                               (elastic(slices=None), "min_slices: applies only to"),
                               (elastic(duration=None, steps=1, train=piped),
                                "lays pipeline across")):
            self.assert_refused("validate", self.save("s.json", pods(2, wrong)), saying=message)

    def test_a_step_must_suit_the_fewest_slices(self):
        for keys, message in (({"collective": "all_reduce", "algorithm": "hierarchical"},
                               "hierarchical needs a switch fabric, or several slices"),
                              ({"collective": "broadcast", "root": 4},
                               "the root is a rank from 0 to 3")):
            def scenario(*least, step=({"bytes": "1MB", **keys},)):
                jobs = [{"name": f"j{n}", "min_slices": n} for n in least]
                return self.save("s.json", pods(3, *jobs, defaults={
                    "slice": "2x2", "slices": 3, "steps": 1, "step": step}))
            self.call("run", scenario(2))
            self.assert_refused("validate", scenario(2, 1), saying=f"min_slices of 1, {message}")


class Holding(FleetTest):
    HOLDER = job("a", 1000, slice="2x2", recovery="hold", checkpoint=FREE)

    def test_free_chips_complete_its_shape_ahead_of_the_queue(self):
        others = (job("b", 600, slice="2x2"), job("c", 50, slice="2x2", priority=9, submit="1s"))
        run = self.play(pods(2, self.HOLDER, *others, events=[event(550, "chip:0", "fail")],
                             scheduler={"detect": "10s"}))
        self.assert_finishes(run, a=600 + 500, c=1150)
        self.assert_accounts(run, detect=4 * 10, recovering=3 * 40)
        self.assertEqual(run.summary["jobs"]["restarts"], 1)

    def test_it_holds_what_is_healthy_at_each_moment(self):
        run = self.play(pods(1, self.HOLDER, events=[fail(100, lasts=20), fail(110, "pod:0", 30),
                                                     fail(130, "chip:3", 30)]))
        self.assert_finishes(run, a=160 + 900)
        self.assert_accounts(run, recovering=3 * 10 + 3 * 20, down=10 + 4 * 30 + 20)

    def test_without_a_repair_the_run_is_stuck(self):
        run = self.play(pods(1, self.HOLDER, events=[event(150, "chip:0", "fail")]))
        self.assertEqual(run.summary["end_reason"], "stuck")
        self.assertTrue(run.jobs["a"]["reason"].startswith("recovery"))


class Tiers(FleetTest):
    def finish_s(self, *events, tiers=(LOCAL, REMOTE), **rest):
        """On v5p, a host has four chips, and chips 0 and 1 share one."""
        own = job("a", 1000, on=list(range(128)), checkpoint=list(tiers))
        run = self.play({"pod": {"device": "v5p", "cubes": 2, "count": 2}, "jobs": [own],
                         "events": list(events), **rest})
        return float(run.jobs["a"]["finish_time"])

    def test_a_failure_counts_as_the_smallest_unit_that_holds_it(self):
        targets = ("chip:0", "host:0", "host:0-1", "cube:0-1", "pod:0-1")
        for index, survives in enumerate(("chip", "host", "cube", "pod")):
            tiers = ({**LOCAL, "survives": survives}, REMOTE)
            self.assertEqual([self.finish_s(fail(550, target), tiers=tiers)
                              for target in targets[index:index + 2]], [565 + 500, 620 + 600])

    def test_an_eviction_leaves_only_what_survives_anything(self):
        self.assertEqual(self.finish_s(event(550, "chip:0", "drain", grace=0, lasts=10)), 620 + 600)

    def test_a_later_failure_takes_the_copy_of_a_queued_job(self):
        self.assertEqual(self.finish_s(fail(550), fail(555, "cube:1", 5)), 620 + 600)

    def test_restarts_do_not_put_off_the_slower_tier(self):
        """Its save at 400 s of work comes though no attempt lasts that long."""
        self.assertEqual(self.finish_s(fail(350), fail(515, "pod:0")), 585 + 600)

    def test_work_behind_a_lost_copy_is_lost_too(self):
        run = self.play(pods(1, job("a", 1000, slice="2x2", checkpoint=[LOCAL, REMOTE]),
                             events=[fail(550), fail(715, "pod:0")]))
        self.assert_accounts(run, lost=4 * (50 + 250), productive=4000)

    def test_a_save_waits_for_the_last_of_its_tier(self):
        """Each but the first begins 150 s after the one before."""
        slow = {"every": "100s", "save": "150s", "blocking": "10s"}
        self.assertEqual(self.finish_s(tiers=[slow]), 100 + 8 * 150 + 110)

    def test_auto_weighs_for_each_tier_the_failures_that_it_must_cover(self):
        def daly_s(save_s, mtbf_s):
            x = save_s / (2 * mtbf_s)
            return math.sqrt(2 * save_s * mtbf_s) * (1 + math.sqrt(x) / 3 + x / 9) - save_s

        tiers = [{"every": "auto", "save": "1s", "survives": "chip"},
                 {"every": "auto", "save": "100s", "blocking": "8s"}]
        late = {"at": "1y", "do": "fail", "for": "1s"}
        faults = [{**late, "each": "chip", "every": {"exponential": "4e4s"}},
                  {**late, "target": "pod:0", "every": {"exponential": "1e6s"}}]
        run = self.play(pods(1, job("a", 10**5, slice="2x2", checkpoint=tiers), events=faults))
        self.assert_accounts(run, checkpoint=4 * (10**5 // daly_s(1, 1e4)
                                                  + 8 * (10**5 // daly_s(8, 1e6))))

    def test_contradictions_are_refused(self):
        for tier, message in (({"save": "5s", "blocking": "6s"}, "[1].blocking: is longer than"),
                              ({"on_notice": True, "survives": "pod"}, "[1].on_notice: needs")):
            scenario = pods(1, job("a", 1, chips=1, checkpoint=[FREE, tier]))
            self.assert_refused("validate", self.save("s.json", scenario), saying=message)


class Notice(FleetTest):
    def play_drain(self, grace, lasts=200, seconds=1000, top=None, **tier):
        saves = {"save": "20s", "restore": 0, "on_notice": True, **tier}
        return self.play(pods(1, job("a", seconds, slice="2x2", checkpoint=saves), **(top or {}),
                              events=[event(100, "chip:0", "drain", grace=f"{grace}s",
                                            lasts=lasts)]))

    def test_the_grace_must_be_as_long_as_the_save(self):
        self.assert_finishes(self.play_drain(20), a=300 + 900)
        self.assert_accounts(self.play_drain(19), checkpoint=0, evicted=4 * 119)

    def test_no_save_is_made_for_a_drain_that_ends_or_by_a_job_that_does(self):
        self.assert_finishes(self.play_drain(50, lasts=10), a=1000)
        self.assert_finishes(self.play_drain(50, seconds=145), a=145)

    def test_a_regular_save_does_not_get_in_its_way(self):
        self.assert_accounts(self.play_drain(50, seconds=200, every="125s"), evicted=0,
                             checkpoint=4 * 20)

    def test_it_works_through_shared_storage(self):
        run = self.play_drain(50, top={"storage": {"bandwidth": "1GB/s"}}, bytes="40GB",
                              restore="40s")
        self.assert_finishes(run, a=300 + 40 + 890)


class Storage(FleetTest):
    def test_transfers_share_it_and_none_passes_its_own_rate(self):
        """Of 10 GB/s, the slow job takes its 2, and the other the rest."""
        def saver(name, size, rate, **keys):
            return job(name, 150, chips=1,
                       checkpoint={"every": "100s", "bytes": size, "save": rate, **keys})

        run = self.play(on_ideal("3", saver("slow", "60GB", "2GB/s"),
                                 saver("fast", "80GB", "1TB/s"),
                                 saver("local", "1TB", "1TB/s", survives="host"),
                                 storage={"bandwidth": "10GB/s"}))
        self.assert_finishes(run, slow=180, fast=160, local=151)

    def test_restores_contend_and_a_broken_transfer_frees_its_share(self):
        saves = {"every": "100s", "bytes": "100GB", "save": 0, "restore": 0}
        run = self.play(on_ideal("2", job("j", 150, chips=1, count=2, checkpoint=saves),
                                 storage={"bandwidth": "10GB/s"},
                                 events=[fail(130, "pod:0"), fail(150, lasts=100)]))
        self.assert_finishes(run, **{"j#1": 155 + 50, "j#0": 205 + 10 + 50})


class Crews(FleetTest):
    def test_one_crew_matches_the_machine_repairman(self):
        """Four chips, each up for 100 s and then 25 s of work: P(k down) goes as 4!/(4-k)!/4^k."""
        weights = [math.perm(4, down) / 4**down for down in range(5)]
        faults = {"each": "chip:0-3", "every": {"exponential": "100s"}, "do": "fail",
                  "for": {"exponential": "25s"}}
        summary = self.ask("run", self.save("s.json", on_ideal(
            "5", job("a", 1, on=[4]), until="1e6s", repairs={"crews": 1}, events=[faults])))
        down = sum(k * weight for k, weight in enumerate(weights)) / sum(weights)
        self.assert_near(summary["chip_s"]["down"] / 1e6, down, 0.03)
        self.assert_near(summary["repairs"]["utilization"], 1 - 1 / sum(weights), 0.03)

    def test_the_waits_are_reported_and_a_repair_event_saves_a_crew_the_work(self):
        faults = [fail(0, f"chip:{chip}", 100) for chip in range(3)]
        run = self.play(on_ideal("4", job("a", 1000, on=[3]), repairs={"crews": 1},
                                 events=[*faults, event(50, "chip:1", "repair")]))
        self.assert_accounts(run, down=100 + 50 + 200)
        self.assertEqual(run.summary["repairs"], {
            "failures": 3, "wait_s": {"mean": 200 / 3, "max": 100}, "max_waiting": 2,
            "utilization": 0.2})


class Corruption(FleetTest):
    def play_corrupt(self, at, latent, *events, **rest):
        return self.play(pods(1, job("a", 1000, slice="2x2", checkpoint=FREE), **rest,
                              events=[event(at, "chip:0", "corrupt", f"{latent}s"), *events]))

    def test_saves_since_the_event_are_lost_with_their_work(self):
        self.assert_accounts(self.play_corrupt(250, 300), lost=4 * 350, productive=4000)

    def test_a_restart_from_a_corrupt_copy_stays_corrupt(self):
        self.assert_finishes(self.play_corrupt(250, 300, fail(350)), a=550 + 800)

    def test_going_back_to_before_it_ends_it(self):
        self.assert_finishes(self.play_corrupt(250, 300, fail(260)), a=270 + 800)

    def test_a_corrupt_job_neither_completes_nor_counts_as_productive(self):
        self.assert_finishes(self.play_corrupt(950, 300), a=1100)
        self.assert_accounts(self.play_corrupt(250, 300, until="500s"), productive=4 * 200)


class Badput(FleetTest):
    def test_the_losses_have_their_usual_names(self):
        """10 s to start, 100 s of work, 20 s to save, 50 s lost, 40 s down, and so on."""
        saves = {"every": "100s", "save": "20s", "restore": "30s"}
        run = self.play(pods(1, job("a", 160, slice="2x2", startup="10s", checkpoint=saves),
                             events=[fail(180, lasts=40), event(220, "chip:0", "load", 0.25)]))
        self.assert_finishes(run, a=340)
        want_s = {"program_startup": 20, "unproductive_checkpoint_save_time": 20,
                  "unproductive_checkpoint_restore_time": 30, "wasted_progress_from_disruption": 50,
                  "infrastructure_recovery_from_disruption": 40, "other": 20}
        for name, share in run.summary["badput"].items():
            self.assert_near(share, want_s[name] / 340)
