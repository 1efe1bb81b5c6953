"""What the stages of a pipeline meet on their links: faults, each other and other jobs."""

from fleet import BOTH_WAYS, FleetTest, event
from toy import EXPERTS, training

SLOW_LINKS = {"link_bandwidth": "2GB/s", "overlap": 0}


class PipelineTest(FleetTest):
    def step_s(self, scenario, *flags):
        summary = self.ask("run", self.save("s.json", scenario), *flags)
        return {name: job["step_time_s"] for name, job in summary["by_job"].items()}

    def assert_as_exact(self, scenario, tolerance):
        exact = self.step_s(scenario, "--exact")
        for name, step_s in self.step_s(scenario).items():
            with self.subTest(name):
                self.assert_near(step_s, exact[name], tolerance)
        return exact


class Faults(PipelineTest):
    def test_a_slow_link_slows_only_its_own_stage(self):
        """One microbatch passes the stages in turn, so their delays add up. Each stage is a pair of
        chips along y."""
        def step_s(stages, *flags):
            faults = [event(0, f"link:{2 * stage}+y", "degrade", 0.01) for stage in stages]
            return self.step_s(training("4x2", 1, parallel={"pipeline": 4, "tensor": 2},
                                        microbatches=1, override={"overlap": 0},
                                        job={"steps": 1, "submit": "1s"}, events=faults),
                               *flags)["a"]
        for flags in BOTH_WAYS:
            healthy_s = step_s([], *flags)
            added_s = [step_s([stage], *flags) - healthy_s for stage in range(4)]
            self.assertGreater(min(added_s), healthy_s)
            self.assert_near(step_s(range(4), *flags) - healthy_s, sum(added_s))

    def test_replicas_feel_a_slow_link_in_any_stage_that_their_gradients_pass(self):
        """The ring has the four stages of one replica, and then those of the other."""
        def scenario(*events):
            return training("8", 8, parallel={"pipeline": 4, "data": 2}, override={"overlap": 0},
                            job={"steps": 1, "submit": "1s"}, events=events)
        slowed = scenario(event(0, "link:3+x", "degrade", 0.01))
        slowed_s = self.assert_as_exact(slowed, 1e-4)["a"]
        self.assertGreater(slowed_s, 2 * self.step_s(scenario())["a"])

    def test_a_detour_feels_a_slow_link_of_another_stage(self):
        """Each stage is a row along y, so a route round a failed link takes the next row."""
        def scenario(*events):
            return training("2x4", 2, parallel={"pipeline": 2, "tensor": 4}, microbatches=2,
                            override={"overlap": 0}, job={"steps": 1, "submit": "1s"},
                            events=events)
        self.assert_as_exact(scenario(event(0, "link:1+y", "fail"), event(0, "link:3+y", "fail"),
                                      event(0, "link:5+y", "degrade", 0.02)), 1e-3)

    def test_on_a_twisted_slice_routes_pass_the_links_between_stages(self):
        scenario = training("4x4x8", 16, model={**EXPERTS, "num_hidden_layers": 4}, sequence=128,
                            parallel={"pipeline": 4, "tensor": 2, "expert": 4}, microbatches=1,
                            job={"steps": 1, "submit": "1s", "twisted": True},
                            events=[event(0, "link:72+x", "degrade", 0.1)])
        scenario["pod"] = {"device": "v4", "shape": "4x4x8"}
        self.assert_as_exact(scenario, 0.03)

    def test_a_search_misses_no_pipeline_that_keeps_a_fault_to_one_stage(self):
        scenario = training("4x2", 8, override={"overlap": 0},
                            events=[event(0, "link:2+y", "degrade", 0.02)])

        def best(top):
            return self.ask("step", self.save("s.json", scenario), "--at", "1s", "--search",
                            "--top", top)["jobs"][0]["search"]["best"]
        whole = best(1000)
        for top in (1, 3, 6):
            self.assertEqual(best(top), whole[:top])


class Sharing(PipelineTest):
    def test_stages_on_scattered_chips_meet_each_other_and_a_neighbour(self):
        scenario = training("4x4", 8, parallel={"pipeline": 4, "tensor": 2}, override=SLOW_LINKS,
                            job={"slice": None, "slices": None, "steps": 3,
                                 "on": [0, 2, 5, 7, 8, 10, 13, 15]})
        alone_s = self.assert_as_exact(scenario, 1e-4)["a"]
        scenario["jobs"].append({"name": "b", "on": [1, 3, 4, 6, 9, 11, 12, 14], "steps": 30,
                                 "step": [{"collective": "all_reduce", "bytes": "256MiB"}]})
        self.assertGreater(self.assert_as_exact(scenario, 0.03)["a"], 1.2 * alone_s)

    def test_stages_that_end_within_a_row_cross_each_other(self):
        scenario = training("3x8", 24, sequence=128, parallel={"pipeline": 4}, microbatches=4,
                            job={"steps": 1})
        scenario["pod"]["fabric"] = "mesh"
        self.assert_as_exact(scenario, 0.01)

    def test_only_the_stages_that_straddle_hosts_wait_for_the_network(self):
        scenario = training("24", 24, sequence=128, parallel={"pipeline": 8}, microbatches=8,
                            job={"steps": 1, "slice": None, "slices": None, "chips": 24})
        scenario["pod"] = {"device": "h100", "chips": 24}
        self.assert_as_exact(scenario, 0.01)

    def test_replicas_cross_the_stages_of_a_large_slice(self):
        scenario = training("4x4x20", 64, model={**EXPERTS, "num_hidden_layers": 5}, sequence=128,
                            parallel={"pipeline": 5, "expert": 2, "data": 2}, microbatches=1,
                            job={"steps": 1})
        self.assert_as_exact(scenario, 0.03)

    def test_stages_take_turns_on_an_uplink_on_small_slices_and_large(self):
        for shape, chips in (("2x4", 8), ("4x4x10", 160)):
            def scenario(oversubscription):
                return training(shape, chips, slices=2, parallel={"pipeline": 2, "tensor": 2},
                                microbatches=2, job={"steps": 1},
                                override={"dcn_oversubscription": oversubscription})
            with self.subTest(shape):
                self.assertGreater(self.assert_as_exact(scenario(8 * chips), 0.03)["a"],
                                   1.5 * self.step_s(scenario(1))["a"])
