"""Whichever method times a collective, the answer is the modelled machine's."""

import itertools
import random

from fleet import RING, FleetTest, event, on_ideal
from program import GIB, HOP, LINK
from toy import training

SLOW = ("--degrade", "link:0+x=0.25")


class TimingTest(FleetTest):
    def results(self, operation, shape, size, *flags):
        return self.ask("collective", operation, "--slice", shape, "--bytes", size,
                        *flags)["results"]

    def result(self, *request):
        return self.results(*request)[0]


class Methods(TimingTest):
    def test_a_small_collective_is_played(self):
        self.assertEqual(self.result("all_reduce", "4x4", "1GiB", *SLOW)["method"], "simgrid")

    def test_a_large_all_to_all_is_paced_by_its_slow_link(self):
        """Each link of a ring of 16 carries twice a rank's bytes."""
        got = self.result("all_to_all", "16x16x16", "1GiB", "--algorithm", "direct", *SLOW)
        self.assertEqual(got["method"], "link_load")
        self.assert_near(got["time_s"], 2 * GIB / (LINK / 4), 0.001)

    def test_the_largest_size_is_timed_on_the_largest_slice(self):
        """Each byte leaves a chip twice, by one of its six links."""
        got = self.result("all_reduce", "64x64x64", "16TiB", "--dtype", "u8")
        self.assert_near(got["time_s"], 2 * 16 * 1024 * GIB / (6 * LINK), 0.001)

    def test_an_all_to_all_by_axes_with_faults_far_apart_is_paced_by_the_worst(self):
        """Each link of a ring of 16 carries twice a rank's bytes."""
        got = self.result("all_to_all", "16x20x28", "1GiB", "--algorithm", "torus",
                          "--degrade", "link:0+x=0.05", "--degrade", "link:4321+y=0.8",
                          "--fail", "link:7000+z")
        self.assert_near(got["time_s"], 2 * GIB / (LINK / 20), 0.02)

    def test_simgrid_is_spared_a_detour_that_couples_long_rings(self):
        request = ("all_to_all", "4x12x16", "1GiB", "--algorithm", "torus")
        self.assertEqual(self.result(*request, "--fail", "link:5+z")["method"], "link_load")

    def test_a_long_ring_is_paced_by_its_slow_link(self):
        got = self.result("all_reduce", 2000, "1GiB", "--algorithm", "ring", *SLOW)
        self.assertEqual(got["method"], "link_load")
        self.assert_near(got["time_s"], 2 * 1999 * GIB / 2000 / (LINK / 4), 0.01)

    def test_skewed_experts_on_a_line_are_paced_by_the_busiest_link(self):
        """The link into rank k carries, from each later rank, the shares of ranks 0 to k."""
        for ranks in (300, 9000):
            sums = list(itertools.accumulate((rank + 1) ** -3 for rank in range(ranks)))
            share = max((ranks - 1 - k) * sums[k] for k in range(ranks)) / sums[-1]
            got = self.result("all_to_all_v", ranks, "1GiB", "--fabric", "mesh", "--skew", 3,
                              "--algorithm", "direct")
            self.assert_near(got["time_s"], share * GIB / LINK + HOP, 0.001)

    def test_one_busy_expert_on_a_large_torus(self):
        """Routes end along z. Of a ring of 20, nine and a half planes come in from each side."""
        got = self.result("all_to_all_v", "18x19x20", "1GiB", "--skew", 16, "--algorithm", "direct")
        self.assert_near(got["time_s"], 9.5 * 18 * 19 * GIB / LINK, 0.001)

    def test_a_failed_link_makes_a_long_ring_a_line(self):
        """Its middle link carries a block from each of one half to each of the other."""
        got = self.result("all_to_all", 2048, "1GiB", "--algorithm", "direct", "--fail", "link:9+x")
        self.assert_near(got["time_s"], 1024 * 1024 * GIB / 2048 / LINK, 0.01)

    def test_a_failed_link_does_not_cut_a_long_ring_apart(self):
        """One hop of the ring goes all the way back, so a hop takes two on average."""
        got = self.result("all_reduce", 2048, "64MiB", "--algorithm", "ring", "--fail", "link:9+x")
        self.assert_near(got["time_s"], 2 * 2047 * (2**15 / LINK + 2 * HOP), 0.01)

    def test_a_root_on_a_very_long_line(self):
        """All but the root's own block cross the first link."""
        got = self.result("scatter", 20000, "1TiB", "--fabric", "mesh", "--algorithm", "torus",
                          *SLOW)
        self.assert_near(got["time_s"], 1024 * GIB / (LINK / 4), 0.002)

    def test_every_message_to_a_busy_expert_goes_round_a_failed_link(self):
        """Ranks 701 to 2047 reach ranks 0 to 700, which get all but a millionth, by one link."""
        got = self.result("all_to_all_v", 2048, "1GiB", "--skew", 3, "--algorithm", "direct",
                          "--fail", "link:700+x")
        self.assert_near(got["time_s"], 1347 * GIB / LINK, 0.01)

    def test_a_long_pipeline_fills_and_then_flows(self):
        """Of 1,024 segments, the first passes every link, and the rest wait for the slow one."""
        segment_s = GIB / 1024 / LINK
        got = self.result("broadcast", 4000, "1GiB", "--algorithm", "ring", *SLOW)
        self.assertEqual(got["method"], "link_load")
        self.assert_near(got["time_s"], 3998 * segment_s + 3999 * HOP + 1024 * 4 * segment_s, 1e-4)

    def test_halving_doubling_on_a_long_ring(self):
        """Partners d apart put d messages of d blocks on a link; half that across the ring."""
        for ranks in (512, 16384):
            distances = [ranks >> level for level in range(1, ranks.bit_length())]
            blocks = sum(d * d for d in distances) - distances[0] ** 2 / 2
            got = self.result("all_gather", ranks, "1GiB", "--algorithm", "halving_doubling",
                              "--degrade", "link:0+x=0.999")
            self.assert_near(got["time_s"], blocks * GIB / ranks / LINK, 0.02)

    def test_halving_doubling_on_a_huge_switch(self):
        """Its 17 rounds move all but a block of the bytes, and each makes two hops."""
        for size, name in ((GIB, "1GiB"), (2**20, "1MiB")):
            got = self.result("all_gather", 2**17, name, "--fabric", "switch", "--algorithm",
                              "halving_doubling")
            self.assert_near(got["time_s"], size / LINK + 17 * 2 * HOP, 0.005)

    def test_halving_doubling_on_a_huge_torus(self):
        """As on a ring, for each axis. Each moves 64 times the bytes of the one before."""
        distances = [32, 16, 8, 4, 2, 1]
        blocks = (sum(d * d for d in distances) - 32**2 / 2) * (1 + 64 + 64**2)
        got = self.result("all_gather", "64x64x64", "1GiB", "--algorithm", "halving_doubling")
        self.assert_near(got["time_s"], blocks * GIB / 64**3 / LINK + 3 * 63 * HOP, 0.02)

    def test_rings_between_very_many_hosts_are_paced_by_a_slow_link(self):
        """A GPU's link in its host carries 7 of the 8 channels."""
        got = self.result("all_gather", 2**16, "1TiB", "--device", "h100", "--algorithm", "ring",
                          "--channels", 8, "--degrade", "link:9+switch=0.25")
        self.assert_near(got["time_s"], 7 / 8 * 1024 * GIB / (296.7e9 / 4), 0.01)

    def test_a_huge_gather_of_tiny_blocks_waits_for_the_furthest_rank(self):
        got = self.result("gather", "50x50x50", "500kB", "--algorithm", "torus", "--root", 31234)
        self.assertGreater(got["time_s"], 75 * HOP)
        self.assertLess(got["time_s"], 75 * HOP + 500e3 / LINK)

    def test_a_slow_link_in_a_huge_torus_is_found_where_it_is(self):
        """The ring through it sends 31 of its 32 parts at a quarter of the speed."""
        got = self.result("reduce_scatter", "32x32x32", "16GiB", "--algorithm", "axis_ring",
                          "--degrade", "link:20021+x=0.25", "--explain")
        self.assertEqual(got["explain"]["busiest_link"]["link"], "link:20021+x")
        first_s = 31 / 32 * 16 * GIB / LINK
        self.assert_near(got["time_s"], first_s * (4 + 1 / 32 + 1 / 1024), 0.001)

    def test_a_sample_of_rounds_is_paced_by_the_slow_link(self):
        """It carries d blocks in a round that goes d hops either way, and half that at 192."""
        got = self.result("all_to_all", 384, "1TiB", "--algorithm", "pairwise", *SLOW)
        blocks = 2 * sum(range(192)) + 192 / 2
        self.assert_near(got["time_s"], blocks * 1024 * GIB / 384 / (LINK / 4), 0.02)

    def test_pairwise_on_a_huge_ring_is_paced_by_the_slow_link(self):
        """It carries d blocks in a round that goes d hops either way."""
        got = self.result("all_to_all", 30001, "1TiB", "--algorithm", "pairwise", *SLOW)
        self.assert_near(got["time_s"], 2 * sum(range(15001)) * 1024 * GIB / 30001 / (LINK / 4),
                         0.02)

    def test_pairwise_on_a_long_line_is_no_faster_than_its_slow_link(self):
        got = self.result("all_to_all_v", 2000, "64MB", "--skew", 1, "--fabric", "mesh",
                          "--algorithm", "pairwise", "--degrade", "link:372+x=0.1")
        shares = [1 / rank for rank in range(1, 2001)]
        crossing = (2000 - 373) * 64e6 * sum(shares[:373]) / sum(shares)
        self.assertGreater(got["time_s"], 0.999 * crossing / (LINK / 10))

    def test_pairwise_on_a_huge_switch_with_one_busy_expert(self):
        """All but 1 part in 65,000 is for rank 0, whose link is slow."""
        got = self.result("all_to_all_v", 100000, "1GiB", "--fabric", "switch", "--skew", 16,
                          "--algorithm", "pairwise", "--degrade", "link:0+dcn=0.25")
        self.assert_near(got["time_s"], 99999 * GIB / (LINK / 4), 0.03)

    def test_pairwise_to_one_busy_expert_keeps_its_link_full(self):
        """All but 1 part in 65,000 is for rank 0, whose link to the switch is never idle."""
        got = self.result("all_to_all_v", 3000, "1GiB", "--fabric", "switch", "--skew", 16,
                          "--algorithm", "pairwise")
        self.assert_near(got["time_s"], 2999 * GIB / LINK, 0.03)

    def test_pairwise_with_hardly_any_skew_goes_round_by_round(self):
        """On odd rings, a round puts as many blocks on a link as it goes hops along one axis."""
        shifts = list(itertools.product(range(-4, 5), repeat=3))
        want_s = sum(max(map(abs, shift)) * GIB / 729 / LINK + sum(map(abs, shift)) * HOP
                     for shift in shifts)
        got = self.result("all_to_all_v", "9x9x9", "1GiB", "--skew", 1e-5, "--algorithm",
                          "pairwise")
        self.assert_near(got["time_s"], want_s, 0.02)

    def test_a_long_line_is_paced_by_its_slow_link_and_then_empties(self):
        """Link 3999 passes 4,000 chunks to the right, and the last has 999 more hops to go."""
        chunk_s = 16 * GIB / 5000 / LINK
        got = self.result("all_gather", 5000, "16GiB", "--fabric", "mesh", "--algorithm", "torus",
                          "--degrade", "link:3999+x=0.25")
        self.assert_near(got["time_s"], 4000 * 4 * chunk_s + 999 * (chunk_s + HOP), 0.002)

    def test_a_mesh_too_large_to_follow_is_like_one_that_is_not(self):
        """The root's link has failed, so data reach it at uneven times."""
        followed, modelled = (
            self.result("reduce", f"{side}x{side}", "16MiB", "--fabric", "mesh", "--algorithm",
                        "torus", "--root", root, "--fail", f"link:{root}+x")["time_s"]
            for side, root in ((141, 83 * 141 + 128), (142, 83 * 142 + 128)))
        self.assert_near(modelled, followed, 0.03)

    def test_a_root_that_sends_to_very_many(self):
        got = self.result("broadcast", 100000, "1MiB", "--fabric", "switch", "--algorithm",
                          "direct")
        self.assert_near(got["time_s"], 99999 * 2**20 / LINK, 1e-4)

    def assert_all_to_alls_take_twice_as_long(self, *rest, rest_s=0):
        """Alone on a ring, each would put an eighth of all its bytes on every link."""
        step = [{"collective": "all_to_all", "algorithm": "direct", "bytes": "1GiB"}, *rest]
        jobs = [{"name": name, "on": list(range(first, 256, 2)), "steps": 2, "step": step}
                for first, name in enumerate("ab")]
        summary = self.play(on_ideal("256", *jobs, fabric="torus")).summary
        self.assert_near(summary["by_job"]["a"]["step_time_s"],
                         2 * 128 * GIB / 8 / LINK + rest_s, 0.02)

    def test_two_large_all_to_alls_on_the_same_links_take_twice_as_long(self):
        self.assert_all_to_alls_take_twice_as_long()

    def test_a_large_barrier_beside_other_messages_adds_next_to_nothing(self):
        self.assert_all_to_alls_take_twice_as_long({"collective": "barrier", "algorithm": "direct"})

    def test_a_message_too_short_for_the_clock_of_a_long_step(self):
        self.assert_all_to_alls_take_twice_as_long(
            {"compute": "1s"}, {"collective": "permute", "bytes": "4B"}, rest_s=1)

    def test_two_large_all_to_alls_on_a_ring_that_a_failed_link_makes_a_line(self):
        """Its middle link carries a block from each of one half of a job to each of the other."""
        step = {"collective": "all_to_all", "algorithm": "direct", "bytes": "1GiB"}
        jobs = [{"name": name, "on": list(range(first, 2048, 2)), "submit": "1ms", "steps": 2,
                 "step": [step]} for first, name in enumerate("ab")]
        summary = self.play(on_ideal("2048", *jobs, fabric="torus",
                                     events=[event(0, "link:1024+x", "degrade", 0)])).summary
        self.assert_near(summary["by_job"]["a"]["step_time_s"], 2 * 512 * 512 * 2**20 / LINK, 0.02)

    def test_a_failed_link_in_a_large_mesh_doubles_the_load_beside_it(self):
        """The end link of a line brings in nearly all of its lane's half of the data."""
        healthy, damaged = (self.result("all_gather", "100x100", "16GiB", "--fabric", "mesh",
                                        "--algorithm", "torus", *flags)["time_s"]
                            for flags in ((), ("--fail", "link:50+x")))
        self.assert_near(healthy, 16 * GIB / 2 / LINK, 0.02)
        self.assert_near(damaged, 2 * healthy, 0.03)

    def test_only_exact_refuses_work_as_too_large(self):
        words = ("collective", "all_to_all", "--slice", "8x8x8", "--bytes", "1GiB",
                 "--algorithm", "direct", "--fail", "link:0+x")
        self.assertGreater(self.ask(*words)["results"][0]["time_s"], GIB / LINK)
        self.assert_refused(*words, "--exact", saying="too large to play rank by rank")

    def test_teams_that_are_no_boxes_are_too_dear_to_play_even_on_a_torus(self):
        """Their flows are unlike, so few end together."""
        scenario = training("4x8x12", 192, sequence=128, parallel={"tensor": 2, "data": 3},
                            job={"steps": 1})
        self.assertGreater(self.play(scenario).summary["timing"]["link_load"], 0)

    def test_a_summary_counts_each_method(self):
        job = {"name": "a", "steps": 5, "step": [RING], "chips": 64}
        scenario = on_ideal("64", job, fabric="torus", events=[event(0, "link:3+x", "degrade", .5)])
        self.assertGreater(self.play(scenario).summary["timing"]["link_load"], 0)
        self.assertEqual(self.play(scenario, "--exact").summary["timing"]["link_load"], 0)


class LongAxes(TimingTest):
    """Sums take only some of the ranks, or of the messages, of so long a line."""

    def test_a_ring_on_a_line_pays_for_its_closing_hop_once_a_lap(self):
        got = self.result("all_reduce", 16384, "64MiB", "--algorithm", "ring", "--fabric", "mesh")
        self.assert_near(got["time_s"], 2 * 16383 * (2**12 / LINK + 2 * HOP), 0.01)

    def test_a_ring_whose_hops_are_all_long_loads_the_middle_with_half_of_them(self):
        """It goes to and fro between the two ends of the line."""
        chips = [chip for low in range(2000) for chip in (low, 30000 + low)]
        step = {**RING, "bytes": "1TiB"}
        path = self.save("ring.json", on_ideal("32000", {"on": chips, "steps": 1, "step": [step]}))
        round_s = 2000 * 1024 * GIB / 4000 / LINK + 30000 * HOP
        self.assert_near(self.ask("run", path)["end_s"], 2 * 3999 * round_s, 0.02)
        self.assert_refused("run", path, "--exact", saying="too large")

    def test_each_ring_on_the_axes_of_a_mesh_pays_for_its_closing_hop_once(self):
        got = self.result("all_gather", "150x150", "4KiB", "--algorithm", "axis_ring",
                          "--fabric", "mesh")
        self.assert_near(got["time_s"], 2 * (148 + 149) * HOP, 0.01)

    def test_a_failed_link_beside_the_root_makes_a_ring_a_line(self):
        """Sums go along it and back, and then come to the root from its far end."""
        got = self.result("reduce", 1300, "4KiB", "--algorithm", "torus", "--fail", "link:0+x")
        self.assert_near(got["time_s"], 3 * 1300 * HOP, 0.01)

    def test_a_tree_has_one_message_in_its_longest_round(self):
        got = self.result("reduce", 2**16, "64MiB", "--algorithm", "tree")
        self.assert_near(got["time_s"], 16 * 2**26 / LINK + (2**16 - 1) * HOP, 0.01)

    def test_a_reduce_goes_round_the_ring_and_then_half_way_to_its_root(self):
        got = self.result("reduce", 60000, "4KiB", "--algorithm", "torus", "--root", 7)
        self.assert_near(got["time_s"], 1.5 * 60000 * HOP, 0.01)

    def test_an_all_to_all_by_axes_is_paced_by_the_middle_of_the_longest(self):
        """Half of a line sends half of its bytes across."""
        for shape, length in (("2000x4", 2000), ("50x73", 73)):
            got = self.result("all_to_all", shape, "1GiB", "--algorithm", "torus",
                              "--fabric", "mesh")
            self.assert_near(got["time_s"], length / 4 * GIB / LINK, 0.01)

    def test_teams_side_by_side_each_gather_over_their_own_first_link(self):
        got = self.result("gather", "30000x3", "1TiB", "--algorithm", "direct", "--axes", "x",
                          "--fabric", "mesh")
        self.assert_near(got["time_s"], 1024 * GIB / LINK, 0.005)

    def test_a_large_twisted_torus_uses_all_six_links_of_a_chip(self):
        got = self.result("reduce_scatter", "18x18x36", "16GiB", "--twisted",
                          "--algorithm", "torus")
        self.assert_near(got["time_s"], 16 * GIB / (6 * LINK), 0.03)


class PartlyFilledHosts(TimingTest):
    SWITCH, NETWORK, NETWORK_S = 296.7e9, 46e9, 5e-6

    def step_s(self, sizes, call, *events, flags=()):
        chips = [8 * host + chip for host, size in enumerate(sizes) for chip in range(size)]
        return self.step_on_s(chips, call, *events, flags=flags)

    def step_on_s(self, chips, call, *events, flags=()):
        job = {"name": "job", "on": chips, "submit": "1s", "steps": 1, "step": [call]}
        pod = {"device": "h100", "shape": str(max(chips) // 8 * 8 + 8)}
        path = self.save("hosts.json", {"pod": pod, "jobs": [job], "events": events})
        return self.ask("run", path, *flags)["by_job"]["job"]["step_time_s"]

    def test_the_blocks_of_the_largest_host_set_the_pace_of_the_leaders(self):
        """The last leader that they reach then sends the whole buffer to its other chip."""
        sizes = [8 if host == 1234 else 2 for host in range(3000)]
        call = {"collective": "all_gather", "algorithm": "hierarchical", "bytes": "8GiB"}
        ring_s = 2999 * (8 * 8 * GIB / sum(sizes) / self.NETWORK + self.NETWORK_S)
        self.assert_near(self.step_s(sizes, call), ring_s + 8 * GIB / self.SWITCH, 0.02)

    def test_a_slow_leader_passes_on_the_blocks_of_all(self):
        sizes = [2 + host % 2 for host in range(3000)]
        call = {"collective": "all_gather", "algorithm": "hierarchical", "bytes": "8GiB"}
        slow = {"at": 0, "target": f"link:{8 * 1235}+dcn", "do": "degrade", "value": 0.1}
        self.assert_near(self.step_s(sizes, call, slow),
                         8 * GIB / (0.1 * self.NETWORK) + 2 * 8 * GIB / self.SWITCH, 0.01)

    def test_a_sample_of_leaders_has_its_share_of_slow_links_that_come_at_even_steps(self):
        sizes = [8 if host == 500 else 1 for host in range(1000)]
        call = {"collective": "all_gather", "algorithm": "hierarchical", "bytes": "8GiB"}
        slow = [{"at": 0, "target": f"link:{8 * host}+dcn", "do": "degrade", "value": 0.25}
                for host in range(1, 1000, 3)]
        self.assert_near(self.step_s(sizes, call, *slow),
                         self.step_s(sizes, call, *slow, flags=["--exact"]), 0.03)

    def test_every_other_leader_goes_round_a_failed_link(self):
        """It then takes two hops through its switch to send, and two to receive."""
        call = {"collective": "all_gather", "algorithm": "hierarchical", "bytes": "4KiB"}
        failures = [{"at": 0, "target": f"link:{8 * host}+dcn", "do": "fail"}
                    for host in range(1, 1600, 2)]
        self.assert_near(self.step_s([3, *[2] * 1599], call, *failures),
                         1599 * (self.NETWORK_S + 2 * 883.3e-9), 0.01)

    def test_ranks_that_go_rail_by_rail_swap_their_largest_halves_within_hosts(self):
        chips = [8 * host + chip for chip in range(8) for host in range(8192)]
        call = {"collective": "all_gather", "algorithm": "halving_doubling", "bytes": "16GiB"}
        self.assert_near(self.step_on_s(chips, call),
                         14 * GIB / self.SWITCH + 2 * GIB / self.NETWORK, 0.01)

    def test_pairwise_crosses_the_network_in_nearly_every_round(self):
        sizes = [5, *[8] * 2500, 2]
        call = {"collective": "all_to_all", "algorithm": "pairwise", "bytes": "1MiB"}
        self.assert_near(self.step_s(sizes, call), sum(sizes) * self.NETWORK_S, 0.02)

    def test_a_gap_between_chips_puts_halves_out_of_step(self):
        """The few rounds that more hosts add carry next to nothing."""
        call = {"collective": "all_reduce", "algorithm": "halving_doubling", "bytes": "1GiB"}
        self.assert_near(self.step_s([*[8] * 8191, 7, 1], call),
                         self.step_s([*[8] * 1023, 7, 1], call, flags=["--exact"]), 0.03)

    def test_failed_links_on_two_hosts_do_not_share_a_detour(self):
        """Their ranks are neighbours, but the job starts in the middle of a host."""
        call = {"collective": "all_reduce", "algorithm": "halving_doubling", "bytes": "1GiB"}
        failures = [{"at": 0, "target": f"link:{chip}+dcn", "do": "fail"} for chip in (807, 808)]
        self.assert_near(self.step_s([5, *[8] * 6143, 3], call, *failures),
                         self.step_s([5, *[8] * 767, 3], call, *failures, flags=["--exact"]), 0.03)

    def test_doubling_brings_all_but_a_block_into_each_chip_by_its_own_link(self):
        sizes = [3, *[8] * 8191, 5]
        call = {"collective": "all_gather", "algorithm": "halving_doubling", "bytes": "16GiB"}
        self.assert_near(self.step_s(sizes, call), 16 * GIB / self.NETWORK, 0.01)


class LikeExact(TimingTest):
    def assert_like_exact(self, step, draw):
        events = [event(0, f"link:{draw.randrange(64)}+{axis}", "degrade", share)
                  for axis, share in (("x", draw.choice([0, 0.5])), ("y", draw.choice([0.1, 0.9])))]
        job = {"name": "a", "slice": "4x4x4", "submit": "1ms", "steps": 1, "step": [step]}
        self.assert_run_like_exact(on_ideal("4x4x4", job, fabric="torus", events=events))

    def assert_run_like_exact(self, scenario):
        fast, exact = (self.play(scenario, *flags).summary for flags in ((), ("--exact",)))
        self.assertGreater(fast["timing"]["link_load"], 0)
        self.assert_near(fast["by_job"]["a"]["step_time_s"], exact["by_job"]["a"]["step_time_s"],
                         0.03)

    def test_each_algorithm_on_damaged_links(self):
        draw = random.Random(1)
        for operation, algorithm in (
                ("all_reduce", "ring"), ("all_reduce", "torus"), ("all_gather", "direct"),
                ("all_to_all", "torus"), ("broadcast", "ring"),
                ("all_to_all", "pairwise"), ("all_reduce", "auto")):
            with self.subTest(operation=operation, algorithm=algorithm):
                self.assert_like_exact({"collective": operation, "algorithm": algorithm,
                                        "bytes": draw.choice(["16MiB", "1GiB"])}, draw)

    def test_ranks_of_a_rooted_torus_share_plans_wherever_the_root_is(self):
        for operation, size, root in (("broadcast", "1GiB", 0), ("reduce", "1MiB", 77),
                                      ("reduce", "1GiB", 125)):
            step = {"collective": operation, "algorithm": "torus", "bytes": size, "root": root}
            job = {"name": "a", "slice": "3x6x7", "submit": "1ms", "steps": 1, "step": [step]}
            self.assert_run_like_exact(on_ideal("3x6x7", job, fabric="torus",
                                                events=[event(0, "link:9+y", "degrade", 0.25)]))

    def test_channels_that_go_round_a_failed_link_within_a_host(self):
        request = ("all_reduce", 256, "64KiB", "--device", "h100", "--algorithm", "ring",
                   "--channels", 8, "--fail", "link:100+switch")
        got = self.result(*request)
        self.assertEqual(got["method"], "link_load")
        self.assert_near(got["time_s"], self.result(*request, "--exact")["time_s"], 0.02)

    def test_no_round_of_halving_doubling_is_left_out(self):
        """A few of its rounds carry most of the bytes, or go most of the way."""
        step = {"collective": "all_reduce", "algorithm": "halving_doubling", "bytes": "1GiB"}
        job = {"name": "a", "slice": "256", "submit": "1ms", "steps": 1, "step": [step]}
        self.assert_run_like_exact(
            on_ideal("256", job, fabric="torus", events=[event(0, "link:0+x", "degrade", 0.25)]))

    def test_collectives_that_overlap_on_damaged_links(self):
        draw = random.Random(2)
        for repeat in (1, 3, 1, 3):
            self.assert_like_exact({"overlap": [
                {"collective": "reduce_scatter", "bytes": "256MiB"},
                {"collective": "all_gather", "bytes": "64MiB", "axes": "x", "repeat": repeat}]},
                draw)

    def test_faults_that_a_run_takes_to_repeat(self):
        step = {"collective": "all_reduce", "algorithm": "torus", "bytes": "1GiB"}
        job = {"name": "a", "slice": "8x8x8", "submit": "1ms", "steps": 1, "step": [step]}
        for link, share in (("link:77+y", 0), ("link:300+z", 0.3)):
            self.assert_run_like_exact(
                on_ideal("8x8x8", job, fabric="torus", events=[event(0, link, "degrade", share)]))

    def test_a_slow_link_that_a_run_takes_to_repeat_beside_a_failed_switch(self):
        step = {"collective": "all_reduce", "algorithm": "torus", "bytes": "1GiB"}
        job = {"name": "a", "slice": "8x8x8", "submit": "1ms", "steps": 1, "step": [step]}
        self.assert_run_like_exact({
            "pod": {"device": "v5p", "shape": "8x8x8"}, "jobs": [job],
            "events": [event(0, "ocs:3", "fail"), event(0, "link:77+y", "degrade", 0.3)]})

    def test_jobs_that_share_links_and_are_too_large_for_simgrid(self):
        chips = random.Random(4).sample(range(128), 96)
        jobs = [{"name": name, "on": sorted(chips[index::2]), "steps": 8,
                 "step": [{"compute": compute}, RING]}
                for index, (name, compute) in enumerate((("a", "10ms"), ("b", "35ms")))]
        self.assert_run_like_exact(on_ideal("4x4x8", *jobs, fabric="torus"))

    def test_a_line_through_scattered_chips_in_outline(self):
        job = {"name": "a", "on": sorted(random.Random(5).sample(range(256), 140)), "steps": 1,
               "step": [{"collective": "all_reduce", "algorithm": "torus", "bytes": "256MiB"}]}
        self.assert_run_like_exact(on_ideal("4x8x8", job, fabric="torus"))

    def test_short_messages_beside_a_long_all_to_all(self):
        chips = random.Random(6).sample(range(128), 68)
        ring = {"collective": "all_reduce", "algorithm": "ring", "bytes": "1MiB"}
        crowd = {"collective": "all_to_all", "algorithm": "direct", "bytes": "16GiB"}
        jobs = [{"name": "a", "on": sorted(chips[:12]), "steps": 4, "step": [ring]},
                {"name": "b", "on": sorted(chips[12:]), "steps": 1, "step": [crowd]}]
        self.assert_run_like_exact(on_ideal("4x4x8", *jobs, fabric="torus"))

    def test_jobs_that_are_slow_to_drift_into_each_others_way(self):
        """The quicker gains 0.1 ms a step, so they first meet after some 40 steps."""
        step = {"collective": "all_reduce", "algorithm": "ring", "bytes": "256MiB"}
        jobs = [{"name": name, "on": list(range(first, 32, 2)), "steps": 160, "submit": submit,
                 "step": [{"compute": compute}, step]}
                for name, first, compute, submit in (("a", 0, "20ms", "15ms"),
                                                     ("b", 1, "20.1ms", "0ms"))]
        self.assert_run_like_exact(on_ideal("32", *jobs, fabric="torus"))


class Auto(TimingTest):
    def test_a_tiny_fault_makes_a_tiny_difference(self):
        healthy, damaged = (self.result("all_reduce", "12x12x12", "1GiB", *flags)
                            for flags in ((), ("--degrade", "link:0+x=0.999")))
        self.assertEqual(damaged["algorithm"], healthy["algorithm"])
        self.assert_near(damaged["time_s"], healthy["time_s"], 0.002)

    def test_a_tiny_fault_makes_a_small_difference_between_hosts(self):
        """At these sizes, channels that sent side by side would all wait out each latency, and a
        fault would gain 6% by putting them out of step."""
        for request in ((1024, "8GiB"), (256, "1GiB"), (64, "256MiB", "--exact")):
            healthy, damaged = (
                self.result("all_reduce", *request, "--device", "h100", *flags)["time_s"]
                for flags in ((), ("--degrade", "chip:5=0.999")))
            self.assertGreater(damaged, healthy * (1 - 1e-6))
            self.assertLess(damaged, healthy * 1.005)

    def test_channels_between_hosts_hide_each_others_latency(self):
        """Each GPU's link in its host carries 7 of the 8 channels, for 126 rounds."""
        result = self.result("all_reduce", 64, "256MiB", "--device", "h100")
        self.assert_near(result["time_s"], 126 * 7 * 2**28 / (64 * 8) / 296.7e9, 0.01)

    def test_a_tiny_fault_never_makes_a_large_collective_faster(self):
        for request in (("all_to_all", "16x16x32", "1GiB"), ("all_reduce", "16x20x28", "16MiB"),
                        ("all_to_all", "37x41x43", "1GiB")):
            healthy, damaged = (self.result(*request, "--algorithm", "torus", *flags)["time_s"]
                                for flags in ((), ("--degrade", "chip:5=0.999")))
            self.assertGreater(damaged, healthy * (1 - 1e-6))
            self.assertLess(damaged, healthy * 1.03)

    def test_a_tiny_fault_makes_a_tiny_difference_between_slices(self):
        request = ("reduce_scatter", "8x16", "1GiB", "--device", "v6e", "--slices", 50)
        self.assert_near(self.result(*request, "--degrade", "link:8+y=0.999")["time_s"],
                         self.result(*request)["time_s"], 0.005)

    def test_a_tiny_skew_makes_a_tiny_difference(self):
        even, skewed = (self.result("all_to_all_v", "4x8x8", "64MiB", "--skew", skew)["time_s"]
                        for skew in (0, 0.001))
        self.assert_near(skewed, even, 0.02)

    def test_a_tiny_skew_on_a_twisted_torus_is_like_none(self):
        """An even one is played by SimGrid, or routed message by message past a failed link."""
        for fault in ((), ("--fail", "link:99+z")):
            even, skewed = (self.result("all_to_all_v", "16x8x8", "1GiB", "--twisted", *fault,
                                        "--algorithm", "direct", "--skew", skew)["time_s"]
                            for skew in (0, 0.001))
            self.assert_near(skewed, even, 0.01)

    def test_it_takes_the_fastest(self):
        draw = random.Random(3)
        for _ in range(12):
            request = (draw.choice(["all_reduce", "all_gather", "all_to_all", "broadcast"]),
                       draw.choice(["2x3x4", "4x4", "12"]), draw.choice(["4KiB", "1MiB", "1GiB"]),
                       "--degrade", f"link:{draw.randrange(12)}+x={draw.choice([0.1, 0.5, 1])}")
            best_s = min(each["time_s"] for each in self.results(*request, "--algorithm", "all"))
            self.assert_near(self.result(*request)["time_s"], best_s, 0.02)

    def test_it_takes_those_rings_as_soon_as_they_are_the_fastest(self):
        for device, size in (("h100", "64MiB"), ("a100", "32MiB")):
            request = ("all_reduce", 128, size, "--device", device)
            rings = self.result(*request, "--algorithm", "ring", "--channels", 8)
            self.assertLess(self.result(*request)["time_s"], 1.01 * rings["time_s"])

    def test_a_list_of_all_algorithms_has_those_rings_if_they_win(self):
        for size, channels in (("4KiB", [1]), ("1GiB", [1, 8])):
            request = ("all_reduce", 128, size, "--device", "h100")
            every = self.results(*request, "--algorithm", "all")
            self.assertEqual([it["channels"] for it in every if it["algorithm"] == "ring"],
                             channels)
            self.assertEqual(min(it["time_s"] for it in every), self.result(*request)["time_s"])

    def test_it_runs_fewer_rings_if_that_keeps_off_a_failed_link(self):
        request = ("all_gather", 16, "4GiB", "--device", "h100", "--fail", "link:5+dcn",
                   "--degrade", "link:9+switch=0.5")
        fewer = self.result(*request, "--algorithm", "ring", "--channels", 4)
        self.assertLessEqual(self.result(*request)["time_s"], fewer["time_s"])

    def test_it_runs_fewer_rings_if_that_keeps_off_a_slow_link(self):
        """Six rings leave and enter a host by chips 7 and 0 to 5, so chip 6 needs no network."""
        got = self.result("all_gather", 64, "8GiB", "--device", "h100",
                          "--degrade", "link:22+dcn=0.1")
        self.assert_near(got["time_s"], 63 / 64 * 8 * GIB / (6 * 46e9), 0.01)

    def test_between_unequal_hosts_it_runs_a_ring_each_way(self):
        request = ("all_reduce", 100, "8GiB", "--device", "h100")
        got = self.result(*request)
        self.assertEqual((got["algorithm"], got["channels"]), ("ring", 2))
        self.assert_near(got["time_s"], self.result(*request, "--algorithm", "ring")["time_s"] / 2,
                         0.01)

    def test_between_hosts_it_runs_a_ring_for_each_chip_of_a_host(self):
        got = self.result("all_reduce", 64, "8GiB", "--device", "h100")
        self.assertEqual((got["algorithm"], got["channels"]), ("ring", 8))
