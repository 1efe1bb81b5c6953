import json

from program import HOP, LINK, ProgramTest


class Topology(ProgramTest):
    def topology(self, shape, *flags):
        return self.ask("topology", "--slice", shape, *flags)

    def refuses(self, shape, *flags, saying):
        self.assert_refused("topology", "--slice", shape, *flags, saying=saying)

    def test_wrapping_halves_the_distances_and_doubles_the_bisection(self):
        for fabric, links, diameter, cut in (("mesh", 24, 6, 4), ("torus", 32, 4, 8)):
            got = self.topology("4x4", "--fabric", fabric)
            self.assertEqual((got["links"], got["diameter"]), (links, diameter))
            self.assert_near(got["bisection_bytes_per_s"], cut * LINK)
        self.assert_near(self.topology(5)["mean_latency_s"], 1.5 * HOP)

    def test_a_name_implies_its_device_and_a_shape_means_ideal(self):
        got = self.topology("v5litepod-128")
        self.assertEqual((got["device"], got["shape"], got["wrap"]),
                         ("v5e", [8, 16], [False, True]))
        self.assertEqual(self.topology("v4-128")["hosts"], 16)
        self.assertEqual(self.topology("8x16")["device"], "ideal")

    def test_a_shape_that_is_not_offered_needs_a_fabric(self):
        self.refuses("3x3x3", "--device", "v4", saying="--slice: v4 has no slice 3x3x3")
        self.assertEqual(self.topology("3x3x3", "--device", "v4", "--fabric", "mesh")["chips"], 27)

    def test_a_twist_shortens_the_diameter(self):
        self.assertEqual(self.topology("v4-256")["diameter"], 8)
        self.assertEqual(self.topology("v4-256", "--twisted")["diameter"], 6)
        self.refuses("v4-128", "--twisted", saying="--twisted: 4x4x4 cannot be twisted")

    def test_slices_are_joined_by_the_network(self):
        got = self.topology("2x2", "--slices", 3, "--route", 0, 11, "--degrade", "link:11+dcn=10%")
        self.assertEqual((got["chips"], got["links"]), (12, 3 * 4 + 12))
        self.assertEqual(got["route"]["paths"][0]["links"], ["link:0+dcn", "link:11+dcn"])
        self.assert_near(got["route"]["bytes_per_s"], LINK / 10)

    def test_a_route_half_way_round_goes_both_ways(self):
        route = self.topology("4x4", "--route", 0, "(2,0)")["route"]
        self.assertEqual([path["chips"] for path in route["paths"]], [[0, 4, 8], [0, 12, 8]])
        self.assert_near(route["bytes_per_s"], 2 * LINK)
        self.assert_near(route["latency_s"], 2 * HOP)

    def test_a_route_goes_round_a_failed_link(self):
        done = self.call("topology", "--slice", 5, "--fail", "link:1-x", "--route", 0, 1)
        self.assertIn("0 → 4 → 3 → 2 → 1", done.stdout)

    def test_a_blocked_route_takes_the_axes_in_reverse(self):
        route = self.topology("5x5", "--fail", "link:0+x", "--route", 0, "(1,2)")["route"]
        self.assertEqual([path["chips"] for path in route["paths"]], [[0, 1, 2, 7]])

    def test_an_optical_switch_serves_one_link_of_every_cube(self):
        self.assertEqual(self.topology("v4-512", "--fail", "ocs:5")["links"], 3 * 256 - 4)

    def test_the_worst_of_two_degradations_applies(self):
        got = self.topology(3, "--degrade", "chip:0=0.5", "--degrade", "link:0+x=25%", "--matrix")
        self.assertEqual(got["matrix"]["bytes_per_s"][0], [None, LINK / 4, LINK / 2])

    def test_a_slice_cut_in_two_is_reported(self):
        flags = ("--fabric", "mesh", "--fail", "link:1+x", "--route", 0, 2, "--matrix")
        got = self.topology(3, *flags)
        self.assertEqual((got["parts"], got["route"]["paths"]), (2, []))
        self.assertEqual(got["matrix"]["latency_s"][0], [0, HOP, None])
        self.assertIn("2 parts", self.call("topology", "--slice", 3, *flags).stdout)

    def test_out_holds_what_json_prints(self):
        printed = self.topology("2x3", "--matrix", "--out", "out.json")
        self.assertEqual(json.loads((self.folder / "out.json").read_text()), printed)

    def test_the_graph_has_each_cable_once(self):
        graph = self.call("topology", "--slice", "4x4", "--fail", "link:0+y", "--dot").stdout
        self.assertEqual(graph.count(" -- "), 32)
        self.assertIn("0 -- 1 [color=red", graph)

    def test_errors_name_the_flag(self):
        for flags, saying in ((("--device", "v9"), "--device: unknown device"),
                              (("--fabric", "tours"), "--fabric: unknown fabric"),
                              (("--slices", 0), "--slices: "),
                              (("--set", "link_latency=3"), "--set link_latency: "),
                              (("--set", "link_latency"), "--set: "),
                              (("--fail", "link:99+x"), "--fail: there is no chip 99"),
                              (("--fail", "host:1"), "only links can fail here"),
                              (("--degrade", "link:0+x=2"), "--degrade: "),
                              (("--route", 0, 4), "--route: there is no chip 4"),
                              (("--dot", "--json"), "cannot go with --json")):
            self.refuses(4, *flags, saying=saying)
        self.refuses("4y4", saying="--slice: ")
        self.refuses("33x32", "--matrix", saying="--matrix: the limit is 1,024 chips")
        self.assert_refused("topology", saying="--slice is required")

    def test_a_flag_without_effect_draws_a_warning(self):
        for flags in (("--set", "price=3"), ("--set", "dcn_latency=1s"), ("--fail", "dcn"),
                      ("--degrade", "chip:0=100%"), ("--set", "fabric=mesh", "--fabric", "torus")):
            done = self.call("topology", "--slice", 4, *flags)
            self.assertIn(f"warning: {flags[0]}", done.stderr)
