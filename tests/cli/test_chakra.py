"""Chakra traces as jobs, against arithmetic on the ideal device."""

import gzip
import json
import random

from chakra import COMPUTE, METADATA, collective, compute, node, rank_file, receive, send
from program import HOP, LINK, MIB, ProgramTest

SIZE = 45 * 10**6  # crosses a link in 1 ms


def ring_s(size, ranks=4):
    return 2 * (ranks - 1) * (HOP + size / ranks / LINK)


class TraceTest(ProgramTest):
    def scenario(self, ranks, shape=None, groups=None, job=None, top=None, **keys):
        for old in self.folder.glob("t.*"):
            old.unlink()
        for number, nodes in enumerate(ranks):
            self.save(f"t.{number}.et", rank_file(nodes))
        if groups:
            keys["groups"] = self.save("groups.json", groups).name
        shape = shape or str(len(ranks))
        return self.save("s.json", {
            "pod": {"device": "ideal", "shape": shape},
            "jobs": [{"name": "a", "slice": shape, "steps": 1, "program": {"file": "t", **keys},
                      **(job or {})}], **(top or {})})

    def step(self, *ranks, **keys):
        return self.ask("step", self.scenario(*ranks, **keys))["jobs"][0]

    def assert_step(self, ranks, want_s, tolerance=1e-6, **keys):
        """In `step`, and in a run that plays every message."""
        self.assert_near(self.step(ranks, **keys)["step_time_s"], want_s, tolerance)
        self.assert_near(self.ask("run", "s.json", "--exact")["end_s"], want_s, tolerance)


class Timing(TraceTest):
    def test_computing_takes_its_duration_or_else_its_flop_or_its_bytes(self):
        nodes = [compute(1000, num_ops=10**15), compute(0, num_ops=10**11, tensor_size=10**8),
                 compute(0, num_ops=10**9, tensor_size=2 * 10**9)]
        pod = {"device": "ideal", "shape": "1", "override": {"hbm_bandwidth": "1TB/s"}}
        self.assert_step([nodes], 0.001 + 0.001 + 0.002, top={"pod": pod})
        self.assertEqual([self.step([[one]], top={"pod": pod})["limit"] for one in nodes],
                         ["compute", "compute", "hbm"])

    def test_the_host_the_chip_and_the_links_work_at_once(self):
        nodes = [compute(3000, is_cpu_op=True), compute(2000), collective("all_reduce", SIZE),
                 compute(500, after=[0, 1, 2])]
        self.assert_step([nodes] * 4, 0.0035, algorithm="ring")

    def test_of_those_that_are_ready_the_lowest_id_goes_first(self):
        nodes = [compute(100, after=[3]), compute(1000), compute(7), compute(50, is_cpu_op=True),
                 compute(5000, is_cpu_op=True, after=[0])]
        self.assert_step([nodes], 0.001 + 0.0001 + 0.005)

    def test_a_collective_waits_for_its_slowest_rank(self):
        ranks = [[compute(1000 * (rank + 1)), collective("all_reduce", SIZE, after=[0])]
                 for rank in range(4)]
        self.assert_step(ranks, 0.004 + ring_s(SIZE), algorithm="ring")

    def test_an_all_gather_records_one_ranks_input(self):
        self.assert_step([[collective("all_gather", MIB)]] * 4, ring_s(4 * MIB) / 2,
                         algorithm="ring")
        self.assertEqual(self.ask("trace", "t")["collectives"],
                         {"all_gather": {"count": 1, "bytes": 4 * MIB}})

    def test_a_pipeline_fills_and_drains(self):
        def stage(rank):
            nodes = []
            for _ in range(5):
                nodes += [receive(rank - 1, SIZE)] * (rank > 0)
                nodes.append(compute(2000, after=[len(nodes) - 1] * (rank > 0)))
                nodes += [send(rank + 1, SIZE, after=[len(nodes) - 1])] * (rank < 3)
            return nodes

        self.assert_step([stage(rank) for rank in range(4)], (5 + 3) * 0.002 + 3 * (0.001 + HOP))
        parts = self.ask("step", "s.json")["jobs"][0]["parts_s"]
        self.assert_near(parts["compute"], 5 * 0.002)
        self.assert_near(parts["waiting"] + parts["send"], 3 * 0.002 + 3 * (0.001 + HOP))

    def test_sends_that_cross_one_link_share_it(self):
        ranks = [[send(2, SIZE)], [send(3, SIZE)], [receive(0, SIZE)], [receive(1, SIZE)]]
        self.assert_step(ranks + [[compute(1)]] * 4, 0.002 + 2 * HOP)

    def test_groups_on_links_of_their_own_run_side_by_side(self):
        groups = {str(row + 1): list(range(4 * row, 4 * row + 4)) for row in range(4)}
        ranks = [[collective("all_reduce", SIZE, pg_name=str(rank // 4 + 1))] for rank in range(16)]
        self.assert_step(ranks, ring_s(SIZE), shape="4x4", groups=groups, algorithm="ring")

    def test_groups_that_interleave_on_a_ring_share_its_links(self):
        ranks = [[collective("all_reduce", SIZE, pg_name=str(rank % 2 + 1))] for rank in range(8)]
        self.assert_step(ranks, 6 * (2 * HOP + 2 * SIZE / 4 / LINK), algorithm="ring",
                         groups={"1": [0, 2, 4, 6], "2": [1, 3, 5, 7]})

    def test_groups_may_come_from_metadata(self):
        listed = str([json.dumps([{"pg_name": "7", "ranks": [0, 1]}])])
        pair = [collective("all_reduce", SIZE, pg_name="7"), node(METADATA, inputs=listed)]
        self.assert_step([pair, pair, [compute(1)], [compute(1)]], ring_s(SIZE, 2),
                         algorithm="ring")

    def test_the_first_involved_dimension_is_the_last_axis(self):
        ranks = [[collective("all_reduce", 4 * SIZE, involved_dim=[True, False])]] * 12
        self.assert_step(ranks, ring_s(4 * SIZE), shape="3x4", algorithm="ring")
        self.assert_refused("step", self.scenario(ranks), saying="involved_dim")

    def test_hosts_add_up_what_comes_from_other_slices(self):
        def step_s(ranks, rate, **keys):
            pod = {"device": "ideal", "shape": "2", "count": 2,
                   "override": {"host_reduce_bandwidth": rate}}
            return self.step(ranks, shape="2", job={"slices": 2}, top={"pod": pod},
                             **keys)["step_time_s"]

        everyone = [[collective("all_reduce", SIZE)]] * 4
        self.assert_near(step_s(everyone, "1GB/s") - step_s(everyone, "free"), 2 * SIZE / 4 / 1e9)
        pair, idle = [collective("reduce_scatter", SIZE, pg_name="1")], [compute(1)]
        for ranks, members, sent in (([pair, idle, pair, idle], [0, 2], SIZE / 2),
                                     ([pair, pair, idle, idle], [0, 1], 0)):
            self.assert_near(step_s(ranks, "1GB/s", groups={"1": members}),
                             step_s(ranks, "free", groups={"1": members}) + sent / 1e9)

    def test_a_mesh_moves_the_ranks(self):
        ranks = [[send(1, 0)], [receive(0, 0)]] + [[compute(0)]] * 6
        self.assert_step(ranks, HOP)
        self.assert_step(ranks, 3 * HOP, mesh=[0, 3, 1, 2, 4, 5, 6, 7])
        self.assert_step(ranks, HOP, shape="2x4", mesh="4x2")
        self.assertEqual(self.ask("step", "s.json")["jobs"][0]["program"]["sends"]["count"], 1)
        self.assert_refused("step", self.scenario(ranks, mesh=[0, 1, 2, 3, 4, 5, 6, 6]),
                            saying="mesh[7]")
        self.assert_refused("step", self.scenario(ranks, mesh="3x2"), saying="has 6 partitions")

    def test_sound_control_dependencies_count_and_others_do_not(self):
        self.assert_step([[compute(1000, is_cpu_op=True), compute(1000, control=[0])]], 0.002)
        step = self.step([[compute(1000, is_cpu_op=True, control=[99]),
                           compute(1000, control=[0])]])
        self.assert_near(step["step_time_s"], 0.001)
        self.assertIn("control dependencies", step["program"]["corrections"][0])


class InARun(TraceTest):
    RANKS = [[compute(10**6, name="forward"),
              collective("all_reduce", 1000 * SIZE, name="<sum>", after=[0]),
              compute(10**6, name="backward", after=[0])]] * 4

    def end_s(self, *events, flags=(), **job):
        scenario = self.scenario(self.RANKS, algorithm="ring", job={"steps": 10, **job},
                                 top={"events": list(events)})
        return self.ask("run", scenario, *flags)["end_s"]

    def test_faults_move_the_critical_path(self):
        slow_chip = {"at": "5s", "do": "health", "target": "chip:2", "value": 0.25}
        slow_link = {"at": 0, "do": "degrade", "target": "link:0+x", "value": 0.5}
        for flags in ((), ("--exact",)):
            self.assert_near(self.end_s(flags=flags), 10 * 2.5, 1e-4)
            self.assert_near(self.end_s(slow_link, flags=flags), 10 * 4, 1e-4)
            self.assert_near(self.end_s(slow_chip, flags=flags), 5 + 8 * 8, 1e-4)

    def test_a_slow_chip_slows_only_its_own_rank(self):
        """Rank 0 computes for 3 s and the others for 2 s. The slice is turned to fit the pod."""
        for ending in ([], [collective("barrier", 0, after=[0])]):
            ranks = [[compute(seconds * 10**6), *ending] for seconds in (3, 2, 2, 2, 2, 2)]
            for chip, health, want_s in ((1, 0.8, 3), (5, 0.5, 4), (0, 0.5, 6)):
                slow = {"at": 0, "do": "health", "target": f"chip:{chip}", "value": health}
                self.scenario(ranks, shape="2x3", job={"slice": "3x2"}, top={"events": [slow]})
                for flags in ((), ("--exact",)):
                    self.assert_near(self.ask("run", "s.json", *flags)["end_s"], want_s, 1e-5)
                step = self.ask("step", "s.json", "--at", "1s")["jobs"][0]
                self.assert_near(step["after_events"]["step_time_s"], want_s, 1e-5)

    def test_it_goes_on_from_its_checkpoint(self):
        failure = {"at": "14s", "do": "fail", "target": "chip:0", "for": "6s"}
        checkpoint = {"every": "10s", "save": "1s", "restore": "2s"}
        for flags in ((), ("--exact",)):
            self.assert_near(self.end_s(failure, checkpoint=checkpoint, flags=flags),
                             20 + 2 + 15 + 1, 1e-4)

    def test_jobs_that_interleave_slow_each_other(self):
        self.scenario([[collective("all_reduce", 1000 * SIZE)]] * 4)
        scenario = self.save("both.json", {
            "pod": {"device": "ideal", "shape": "8"},
            "defaults": {"steps": 10, "program": {"file": "t", "algorithm": "ring"}},
            "jobs": [{"on": [0, 2, 4, 6]}, {"on": [1, 3, 5, 7]}]})
        for flags in ((), ("--exact",)):
            self.assert_near(self.ask("run", scenario, *flags)["end_s"], 10 * 2 * 1.5, 1e-3)

    def test_a_job_beside_a_program_keeps_its_counts(self):
        """It sends only from chip 1 to chip 3, so it halves a link of the program's ring."""
        self.scenario([[collective("all_reduce", 1000 * SIZE)]] * 4)
        one_way = {"collective": "all_to_all_v", "bytes": "1TB", "counts": [0, 1]}
        scenario = self.save("both.json", {
            "pod": {"device": "ideal", "shape": "8", "fabric": "torus"},
            "jobs": [{"name": "a", "on": [0, 2, 4, 6], "steps": 2,
                      "program": {"file": "t", "algorithm": "ring"}},
                     {"on": [1, 3], "steps": 1, "step": [one_way]}]})
        self.assert_near(self.ask("run", scenario)["by_job"]["a"]["step_time_s"], 2 * 1.5, 0.01)

    def test_the_lightest_of_many_collectives_still_meets_other_jobs(self):
        """Twenty sizes stay within a column. The last shares the rows, with a plain job too."""
        sizes = [2 * SIZE + 4096 * i for i in range(20)]
        ranks = [[collective("all_reduce", size, pg_name=str(1 + rank // 2)) for size in sizes] +
                 [collective("all_reduce", SIZE, pg_name=str(3 + rank % 2), after=[19])]
                 for rank in range(4)]
        self.scenario(ranks, groups={"1": [0, 1], "2": [2, 3], "3": [0, 2], "4": [1, 3]})
        scenario = self.save("all.json", {
            "pod": {"device": "ideal", "shape": "2x8", "fabric": "mesh"},
            "defaults": {"steps": 1,
                         "program": {"file": "t", "groups": "groups.json", "algorithm": "ring"}},
            "jobs": [{"name": f"j{i}", "on": [i, 8 + i, 4 + i, 12 + i]} for i in range(3)] +
                    [{"on": [3, 7], "steps": 100,
                      "step": [{"compute": "10ms"}, {"collective": "barrier"}]}]})
        self.assert_near(self.ask("run", scenario)["by_job"]["j0"]["step_time_s"],
                         (sum(sizes) + 3 * SIZE) / LINK, 0.005)

    def test_delays_of_different_ranks_add_up_beside_another_job(self):
        """A message is passed on three times. Two copies of the job meet only on the middle leg."""
        self.scenario([[send(1, SIZE)], [receive(0, SIZE), send(2, SIZE, after=[0])],
                       [receive(1, SIZE), send(3, SIZE, after=[0])], [receive(2, SIZE)]])
        scenario = self.save("both.json", {
            "pod": {"device": "ideal", "shape": "8", "fabric": "mesh"},
            "defaults": {"steps": 1, "program": "t"},
            "jobs": [{"on": [1, 0, 5, 4]}, {"on": [3, 2, 7, 6]}]})
        self.assert_near(self.ask("run", scenario)["end_s"], (1 + 2 + 1) * SIZE / LINK, 0.01)

    def test_only_the_leg_that_meets_a_plain_job_is_slowed(self):
        """The other job keeps one flow on the link from chip 2 to chip 3."""
        self.scenario([[send(1, SIZE)], [receive(0, SIZE), send(2, SIZE, after=[0])],
                       [receive(1, SIZE), send(3, SIZE, after=[0])], [receive(2, SIZE)]])
        scenario = self.save("both.json", {
            "pod": {"device": "ideal", "shape": "8", "fabric": "mesh"},
            "jobs": [{"name": "a", "on": [1, 0, 5, 4], "steps": 10, "program": "t"},
                     {"name": "b", "on": [2, 3], "steps": 100, "step": [
                         {"collective": "all_gather", "bytes": "90MB", "algorithm": "ring"}]}]})
        jobs = self.ask("run", scenario)["by_job"]
        self.assert_near(jobs["a"]["step_time_s"], (1 + 2 + 1) * SIZE / LINK, 0.005)
        self.assert_near(jobs["b"]["step_time_s"], (100 + 10) / 100 * SIZE / LINK, 0.005)

    def test_step_shows_the_parts_and_the_critical_path(self):
        step = self.step(self.RANKS, algorithm="ring")
        self.assertEqual([entry["name"] for entry in step["critical_path"]], ["forward", "<sum>"])
        self.assert_near(step["parts_s"]["compute"], 2)
        self.assert_near(step["parts_s"]["all_reduce"], 0.5, 1e-4)
        self.assert_near(step["collectives_s"]["all_reduce"], 1.5, 1e-4)
        self.assertRegex(self.call("step", "s.json").stdout, r"critical path has 2 operations")

    def test_a_trace_has_each_operation(self):
        self.end_s(flags=("--trace", "--out", "out"), steps=1)
        events = json.loads((self.folder / "out/trace.json").read_text())["traceEvents"]
        slices = sorted((event["name"], round(event["ts"], -3), round(event["dur"], -3))
                        for event in events if event.get("cat") == "operation")
        self.assertEqual(slices, [("<sum>", 1e6, 1.5e6)] + [("backward", 1e6, 1e6)] * 4 +
                         [("forward", 0, 1e6)] * 4)

    def test_its_stored_scenario_runs_from_anywhere(self):
        self.end_s(flags=("--out", "out"))
        self.assert_near(self.ask("run", "out/scenario.json")["end_s"], 25, 1e-4)

    def test_a_study_sees_that_the_trace_has_changed(self):
        for micros in (10**6, 2 * 10**6):
            self.scenario([[compute(micros)]])
            self.call("sweep", "s.json", "--vary", "jobs[0].steps=3", "--metric", "end_s",
                      "--out", "study")
            self.assertIn(f",{3 * micros // 10**6}", (self.folder / "study/runs.csv").read_text())

    def test_random_graphs_take_as_long_as_when_every_message_is_played(self):
        for seed in range(6):
            draw = random.Random(seed)
            ranks, groups = [[] for _ in range(12)], {}
            for number in range(12):
                members = draw.sample(range(12), draw.choice([2, 3, 4, 6]))
                groups[str(number + 1)] = members
                operation = draw.choice(["all_reduce", "all_gather", "all_to_all", "broadcast"])
                for rank in members:
                    first = len(ranks[rank])
                    ranks[rank] += [compute(draw.randrange(900), after=[first - 1] * (first > 0)),
                                    collective(operation, MIB * (number + 1), after=[first],
                                               pg_name=str(number + 1))]
            step_s = self.step(ranks, shape="3x4", groups=groups)["step_time_s"]
            self.assert_near(self.ask("run", "s.json", "--exact")["end_s"], step_s, 0.02)


class Files(TraceTest):
    def refuses(self, ranks, saying, **keys):
        self.assert_refused("validate", self.scenario(ranks, **keys), saying=saying)

    def test_gzip_and_any_ranks_file_name_the_same_trace(self):
        self.scenario([[compute(0, num_ops=5)], [compute(0, num_ops=7)]])
        plain = self.folder / "t.0.et"
        self.save("t.0.et.gz", gzip.compress(plain.read_bytes()))
        plain.unlink()
        for name in ("t", "t.1.et", "t.0.et.gz"):
            found = self.ask("trace", name)
            self.assertEqual((found["kind"], found["format"], found["ranks"], found["flop"]),
                             ("program", "chakra", 2, 5))

    def test_a_deadlock_names_its_nodes(self):
        self.refuses([[receive(1 - rank, 8, name="in"), send(1 - rank, 8, name="out", after=[0])]
                      for rank in range(2)],
                     "deadlock: rank 0's node 0 (in) waits for rank 1's node 1 (out), which")
        self.refuses([[compute(1, after=[1]), compute(1, after=[0])]], "t.0.et: deadlock")
        sums, gathers = "all_reduce", "all_gather"
        self.refuses([[collective(first, 8), collective(second, 8, after=[0])]
                      for first, second in ((sums, gathers), (gathers, sums))], "deadlock")

    def test_a_node_without_its_partner_is_named(self):
        idle, sums = [compute(1)], [collective("all_reduce", 8, name="sum")]
        self.refuses([idle, [receive(0, 8, comm_tag=3)]], "t.1.et: node 0: deadlock: it receives")
        self.refuses([[send(1, 8)], [receive(0, 9)]], "no receive of 8 bytes")
        for ranks, absent in (([idle, sums, sums], 0), ([sums, idle, sums], 1),
                              ([sums, sums, idle], 2), ([sums * 2, sums, sums * 2], 1),
                              ([sums, sums * 2, sums], 0), ([sums * 2, sums * 2, sums], 2)):
            self.refuses(ranks, f"(sum): deadlock: rank {absent} has no all_reduce of that size")

    def test_a_missing_rank_is_named(self):
        self.scenario([[compute(1)]] * 4)
        (self.folder / "t.2.et").unlink()
        self.assert_refused("validate", "s.json", saying="t.2.et: there is no such file")
        self.refuses([[send(1, 8)]], "sends to rank 1, which is missing")
        self.refuses([[collective("all_reduce", 8, pg_name="1")]], "has rank 5, which is missing",
                     groups={"1": [0, 5]})
        listed = json.dumps([{"pg_name": "0", "ranks": [], "group_size": 8}])
        self.refuses([[node(METADATA, inputs=listed)]], "of 8 ranks, and rank 1 is missing")
        self.refuses([[compute(1)]] * 3, "a program of 3 ranks, and the job asks for 4", shape="4")

    def test_a_damaged_file_of_groups_beside_the_trace_is_named(self):
        self.scenario([[collective("all_reduce", SIZE, pg_name="1")]] * 2)
        self.save("t.json", '{"1": [0, 1],}')
        self.assert_refused("step", "s.json", saying="t.json:1:14: JSON has no trailing commas")

    def test_a_folder_is_not_taken_for_a_prefix(self):
        self.assert_refused("step", self.scenario([[]], file="."), saying="is a folder; name")

    def test_a_file_cut_short_says_where(self):
        whole = rank_file([compute(1), compute(2)])
        self.scenario([[compute(1)]])
        for content, saying in ((whole[:-1], "t.0.et: record 3, at byte"), (b"", "is empty"),
                                (gzip.compress(whole)[:-9], "cut short"),
                                (rank_file([]), "has no nodes"), (b"\xff" * 9, "no Chakra trace")):
            self.save("t.0.et", content)
            self.assert_refused("validate", "s.json", saying=saying)

    def test_bad_nodes_and_settings_are_named(self):
        self.refuses([[compute(1, after=[5])]], "depends on node 5, which the file lacks")
        self.refuses([[node(COMPUTE, num_ops=-1)]], "num_ops must be a number")
        self.refuses([[node(9)]], "has the type 9")
        self.refuses([[collective("all_reduce", 8, pg_name="4")]], "`groups`")
        self.refuses([[compute(1)]], "only to HLO", trips={"loop": 3})
        self.refuses([[compute(1)]], "ring can do none", algorithm="ring")
        self.refuses([[compute(1)]], "fixed number of ranks", job={"slices": 2, "min_slices": 1})
