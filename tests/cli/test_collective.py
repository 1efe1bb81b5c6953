import json

from program import GIB, HOP, KIB, LINK, MIB, ProgramTest

RING_OF_8_S = 14 * (HOP + GIB / 8 / LINK)


def words(operation, shape, size, *flags):
    return ("collective", operation, "--slice", shape, "--bytes", size, *flags)


class Collective(ProgramTest):
    def results(self, *request):
        return self.ask(*words(*request))["results"]

    def result(self, *request):
        [result] = self.results(*request)
        return result

    def test_a_ring_takes_its_closed_form_time(self):
        got = self.result("all_reduce", 8, "1GiB", "--algorithm", "ring")
        self.assertEqual((got["op"], got["algorithm"], got["ranks"], got["bytes"]),
                         ("all_reduce", "ring", 8, GIB))
        self.assert_near(got["time_s"], RING_OF_8_S)
        self.assert_near(got["bound_s"], HOP + 14 / 8 * GIB / (2 * LINK))
        self.assert_near(got["algbw_bytes_per_s"], GIB / RING_OF_8_S)

    def test_bus_bandwidth_is_that_of_nccl_tests(self):
        for operation, factor in (("all_reduce", 6 / 4), ("all_gather", 3 / 4), ("broadcast", 1)):
            got = self.result(operation, 4, "1MiB")
            self.assert_near(got["busbw_bytes_per_s"], factor * got["algbw_bytes_per_s"])

    def test_the_table_is_aligned_and_has_units(self):
        lines = self.call(*words("all_reduce", 8, "32MiB..1GiB", "--algorithm", "ring")).stdout
        small = self.call(*words("all_reduce", 8, "1MiB..32MiB", "--algorithm", "ring")).stdout
        self.assertIn("41.8 ms", lines)
        self.assertIn("µs", small)
        self.assertEqual(len({len(line) for line in small.splitlines()[2:]}), 1)

    def test_a_range_doubles_and_keeps_both_ends(self):
        for sizes, want in (("1KiB..5KiB", [KIB, 2 * KIB, 4 * KIB, 5 * KIB]), ("0..8B", [0, 4, 8])):
            self.assertEqual([got["bytes"] for got in self.results("permute", 2, sizes)], want)

    def test_sizes_are_rounded_up_to_whole_elements(self):
        self.assertEqual(self.result("all_gather", 3, "13B", "--dtype", "f16")["rounded_bytes"], 18)

    def test_one_rank_takes_no_time(self):
        got = self.result("all_reduce", 1, "1GiB")
        self.assertEqual((got["time_s"], got["algbw_bytes_per_s"]), (0, None))

    def test_auto_goes_from_few_rounds_to_few_bytes(self):
        for size in ("4KiB", "1GiB"):
            best = min(got["time_s"]
                       for got in self.results("all_reduce", "4x4", size, "--algorithm", "all"))
            self.assert_near(self.result("all_reduce", "4x4", size)["time_s"], best)

    def test_all_skips_what_does_not_apply_and_says_why(self):
        request = words("all_gather", 12, "1MiB", "--device", "h100", "--fabric", "switch",
                        "--algorithm", "all")
        answer = self.ask(*request)
        self.assertEqual([got["algorithm"] for got in answer["results"]],
                         ["direct", "ring", "halving_doubling", "hierarchical"])
        self.assertEqual(set(answer["skipped"]), {"axis_ring", "torus", "tree", "pairwise"})
        self.assertIn("Skipped: torus needs one mesh or torus", self.call(*request).stdout)

    def test_a_forced_algorithm_is_never_replaced(self):
        self.assert_refused(*words("all_reduce", 4, "1MiB", "--algorithm", "hierarchical"),
                            saying="needs a switch fabric")

    def test_axes_make_teams(self):
        got = self.result("all_reduce", "3x8", "1GiB", "--axes", "y", "--algorithm", "ring")
        self.assertEqual(got["ranks"], 8)
        self.assert_near(got["time_s"], RING_OF_8_S)

    def test_slices_talk_over_the_network(self):
        got = self.result("permute", 4, "1GB", "--slices", 2, "--axes", "dcn",
                          "--set", "dcn_bandwidth=2GB/s", "--degrade", "dcn=0.5")
        self.assert_near(got["time_s"], 2 * HOP + 1)

    def test_channels_share_the_data(self):
        got = self.result("all_reduce", 8, "2GiB", "--algorithm", "ring", "--channels", 2)
        self.assert_near(got["time_s"], RING_OF_8_S)

    def test_channels_that_find_no_links_of_their_own_draw_a_warning(self):
        done = self.call(*words("all_reduce", 8, "2GiB", "--algorithm", "ring", "--channels", 4))
        self.assertIn("--channels above 2", done.stderr)

    def test_the_root_matters_on_a_mesh(self):
        for root, hops in ((0, 4), (2, 2)):
            got = self.result("broadcast", 5, "0", "--fabric", "mesh", "--root", root)
            self.assert_near(got["time_s"], hops * HOP)

    def test_uneven_counts_load_one_rank(self):
        for flags, share in (((), 1 / 2), (("--counts", "1,3"), 3 / 4), (("--skew", 1), 2 / 3)):
            got = self.result("all_to_all_v", 2, "12GB", *flags)
            self.assert_near(got["time_s"], HOP + share * 12e9 / LINK)

    def test_explain_adds_up_and_finds_the_slow_link(self):
        request = words("permute", 4, "45MB", "--degrade", "link:2+x=0.5", "--explain",
                        "--set", "launch_overhead=7us")
        [got] = self.ask(*request)["results"]
        terms = got["explain"]
        self.assertEqual((terms["launch_s"], terms["hops"], terms["link_bytes"]), (7e-6, 1, 45e6))
        self.assert_near(terms["formula_s"], 8e-6 + 2e-3)
        self.assert_near(got["time_s"], 8e-6 + 2e-3)
        self.assertEqual(terms["busiest_link"]["link"], "link:2+x")
        self.assertIn("22.5 GB/s on link:2+x (chip 2 → chip 3)", self.call(*request).stdout)

    def test_explain_pays_for_the_hop_that_closes_a_ring_once(self):
        """On a line of 256, one of the 255 messages in a chain runs back over 255 links."""
        for operation, algorithm in (("reduce_scatter", "axis_ring"), ("reduce", "ring")):
            got = self.result(operation, 256, "256KiB", "--algorithm", algorithm,
                              "--fabric", "mesh", "--explain")
            self.assertEqual(got["explain"]["hops"], 254 + 255)
            self.assert_near(got["explain"]["formula_s"], got["time_s"], 0.01)

    def test_explain_counts_the_hops_within_hosts_and_those_of_a_twist(self):
        for shape, size, *flags in (
                (1001, "16KiB", "--device", "h100", "--algorithm", "ring"),
                ("12x12x24", "1GiB", "--twisted", "--algorithm", "axis_ring")):
            got = self.result("all_reduce", shape, size, *flags, "--explain")
            self.assert_near(got["explain"]["formula_s"], got["time_s"], 0.05)

    def test_explain_finds_the_link_that_skew_makes_busy(self):
        """Each of the 299 other ranks of a line sends all that it has to the first."""
        got = self.result("all_to_all_v", 300, "1GB", "--algorithm", "direct", "--fabric", "mesh",
                          "--counts", ",".join(["1"] + 299 * ["0"]), "--explain")
        self.assert_near(got["explain"]["transfer_s"], 299e9 / LINK, 0.001)

    def test_exact_plays_every_rank_for_the_same_time(self):
        folded, exact = (self.result("all_to_all", "3x4", "1MiB", "--explain", *flags)
                         for flags in ((), ("--exact",)))
        self.assertEqual([got["explain"]["ranks_played"] for got in (folded, exact)], [1, 12])
        self.assert_near(folded["time_s"], exact["time_s"])

    def test_all_back_ends_choose_alike_and_give_the_same_digest(self):
        results = [self.result("all_reduce", "2x2", "4004B", "--reduce", "max", "--verify",
                               "--backend", backend) for backend in ("sim", "threads", "tcp")]
        self.assertEqual(len({(got["algorithm"], got["digest"]) for got in results}), 1)
        self.assertTrue(all(got["verified"] for got in results))
        self.assertRegex(results[0]["digest"], "^[0-9a-f]{16}$")

    def test_a_slice_cut_in_two_is_the_answer_no(self):
        self.assert_refused(
            *words("all_reduce", 4, "1MiB", "--fail", "link:0+x", "--fail", "link:2+x"),
            saying="cut the slice into 2 parts", status=1)

    def test_out_holds_what_json_prints(self):
        printed = self.ask("collective", "barrier", "--slice", 4, "--out", "out.json")
        self.assertEqual(json.loads((self.folder / "out.json").read_text()), printed)

    def test_errors_name_the_flag(self):
        for operation, size, flags, saying in (
                ("all_redcue", "1MiB", (), 'podsim: unknown operation "all_redcue"'),
                ("all_reduce", MIB, (), "--bytes: "),
                ("all_reduce", "1GiB..1MiB", (), "--bytes: the smaller size comes first"),
                ("all_reduce", "1MiB", ("--algorithm", "pairwise"), "--algorithm: pairwise cannot"),
                ("all_reduce", "1MiB", ("--axes", "z"), "--axes: "),
                ("all_reduce", "1MiB", ("--reduce", "xor"), "--reduce: xor needs an integer"),
                ("all_reduce", "1MiB", ("--root", 1), "--root: applies only to"),
                ("all_reduce", "1MiB", ("--backend", "mpi"), "--backend: "),
                ("gather", "1MiB", ("--root", 4), "--root: the ranks are numbered 0 to 3"),
                ("all_to_all_v", "1MiB", ("--counts", "1,x"), "--counts[1]: "),
                ("all_to_all_v", "1MiB", ("--counts", "0,0,0,0,1"), "5 counts for 4 ranks")):
            self.assert_refused(*words(operation, 4, size, *flags), saying=saying)
        self.assert_refused("collective", "gather", "--slice", 4, saying="--bytes: is required")

    def test_a_flag_without_effect_draws_a_warning(self):
        for operation, flags in (("barrier", ("--dtype", "u8")),
                                 ("all_reduce", ("--reduce", "max")),
                                 ("all_reduce", ("--set", "flops=1TFLOP/s")),
                                 ("all_reduce", ("--axes", "dcn")),
                                 ("all_to_all", ("--channels", 2)),
                                 ("all_reduce", ("--explain", "--backend", "threads"))):
            done = self.call(*words(operation, 4, "1KiB", *flags))
            self.assertIn(f"warning: {flags[0]}", done.stderr)
