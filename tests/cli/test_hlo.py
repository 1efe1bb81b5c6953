"""XLA's HLO modules as programs, against times worked out by hand."""

import gzip

from program import HOP, LINK, ROOT, ProgramTest

SEEDS = ROOT / "tests" / "fuzz" / "seeds" / "hlo"
SUM = "sum { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }\n"
X, X_BYTES = "f32[16384,16384]", 4 * 16384**2
SHARD = "f32[4096,16384]"
DOT = "lhs_contracting_dims={1}, rhs_contracting_dims={0}"
DOT_S = 2 * 16384**3 / 100e12
GATHER_S = 3 * (HOP + X_BYTES / 4 / LINK)  # or a reduce-scatter, on a ring of 4
REDUCE_S = 2 * GATHER_S


def module(*lines, header=", is_scheduled=true", before=""):
    body = "\n".join(lines)
    return (f"HloModule m, num_partitions=4{header}\n{SUM}{before}\n"
            f"ENTRY main {{\nx = {X} parameter(0)\n{body}\n}}\n")


def layers(trips):
    """Each turn gathers one layer's weights, multiplies by them, and stores their gradient."""
    stack = "f32[8,4096,16384]"
    state = f"(s32[], {X}, {stack}, {stack})"
    return module(
        f"w = {stack} parameter(1) zero = s32[] constant(0) s = {state} tuple(zero, x, w, w)",
        f"scan = {state} while(s), condition=test, body=turn", header="", before=f"""
        test {{ s = {state} parameter(0) i = s32[] get-tuple-element(s), index=0
            n = s32[] constant({trips}) t = pred[] compare(i, n), direction=LT }}
        turn {{ s = {state} parameter(0) i = s32[] get-tuple-element(s), index=0
            x = {X} get-tuple-element(s), index=1 w = {stack} get-tuple-element(s), index=2
            g = {stack} get-tuple-element(s), index=3
            own = {SHARD} dynamic-slice(w, i) whole = {X} all-gather(own)
            y = {X} dot(x, whole), {DOT}
            total = {X} all-reduce(y), to_apply=sum id = u32[] partition-id()
            share = {SHARD} dynamic-slice(total, id) h = {stack} dynamic-update-slice(g, share, i)
            one = s32[] constant(1) j = s32[] add(i, one) r = {state} tuple(j, y, w, h) }}""")


class Hlo(ProgramTest):
    def scenario(self, text, chips=4, override=None, **keys):
        self.save("m.hlo", text)
        pod = {"device": "ideal", "shape": str(chips), "override": override or {}}
        job = {"slice": str(chips), "steps": 1, "program": {"file": "m.hlo", **keys}}
        return self.save("s.json", {"pod": pod, "jobs": [job]})

    def step_s(self, text, **keys):
        keys = {"algorithm": "ring", **keys}
        return self.ask("step", self.scenario(text, **keys))["jobs"][0]["step_time_s"]

    def test_what_is_scheduled_between_a_start_and_its_done_overlaps(self):
        start, done = f"s = {X} all-reduce-start(x), to_apply=sum", f"r = {X} all-reduce-done(s)"
        dot = f"d = {X} dot(x, x), {DOT}"
        self.assert_near(self.step_s(module(start, dot, done)), max(DOT_S, REDUCE_S))
        self.assert_near(self.step_s(module(start, done, dot)), DOT_S + REDUCE_S)
        self.assert_near(self.step_s(module(f"r = {X} all-reduce(x)", dot)), DOT_S + REDUCE_S)

    def test_a_wrapped_collective_overlaps_too(self):
        text = module(f"s = (({X}), {SHARD}) async-start(x), calls=wrapped",
                      f"d = {X} dot(x, x), {DOT}", f"r = {SHARD} async-done(s)",
                      f"a = {X} all-gather(r)",
                      before=f"wrapped {{ x = {X} parameter(0) r = {SHARD} reduce-scatter(x) }}")
        self.assert_near(self.step_s(text), DOT_S + GATHER_S)

    def test_without_a_schedule_only_data_and_the_devices_overlap_hold_work_back(self):
        apart = module(f"r = {X} all-reduce(x)", f"d = {X} dot(x, x), {DOT}", header="")
        self.assert_near(self.step_s(apart), DOT_S)
        self.assert_near(self.step_s(apart, override={"overlap": 0.25}), DOT_S + 0.75 * REDUCE_S,
                         1e-3)
        chained = module(f"r = {X} all-reduce(x)", f"d = {X} dot(r, x), {DOT}", header="")
        self.assert_near(self.step_s(chained, override={"overlap": 0.25}), DOT_S + REDUCE_S)

    def test_a_loop_gathers_a_turn_early_and_scatters_a_turn_late(self):
        for trips in (1, 8, 10**9):
            self.assert_near(self.step_s(layers(trips)), GATHER_S + trips * DOT_S + GATHER_S)

    def run_on_ring(self, lines, chips, *jobs, **top):
        self.save("m.hlo", module(*lines).replace("num_partitions=4", "num_partitions=32"))
        program = {"name": "a", "program": {"file": "m.hlo", "algorithm": "ring"}, **jobs[0]}
        return self.ask("run", self.save("s.json", {
            "pod": {"device": "ideal", "shape": str(chips)}, "jobs": [program, *jobs[1:]], **top}))

    def test_collectives_in_flight_share_a_slow_link(self):
        """Six like ones at a time keep it busy. A run follows them without SimGrid."""
        lines = [line.format(6 * turn + i) for turn in range(3)
                 for line in (f"s{{}} = {X} all-reduce-start(x), to_apply=sum",
                              f"r{{0}} = {X} all-reduce-done(s{{0}})") for i in range(6)]
        got = self.run_on_ring(lines, 32, {"slice": "32", "steps": 1, "submit": "1s"}, events=[
            {"at": 0, "do": "degrade", "target": "link:5+x", "value": 0.5}])
        self.assertGreater(got["timing"]["link_load"], 0)
        self.assert_near(got["by_job"]["a"]["step_time_s"], 18 * 62 * X_BYTES / 32 / (LINK / 2),
                         0.005)

    def test_a_step_of_any_length_shares_links_with_a_plain_job(self):
        """Their rings interleave, and the other's never rests. So each all-reduce takes twice as
        long, whether the whole step is followed or a sample of it."""
        other = {"on": list(range(1, 64, 2)), "steps": 10**5, "step": [
            {"collective": "all_reduce", "bytes": f"{X_BYTES}B", "algorithm": "ring"}]}
        reduce_s = 62 * X_BYTES / 32 / LINK
        for count in (10, 5000):
            lines = [line for i in range(count)
                     for line in (f"r{i} = {X} all-reduce(x)", f"d{i} = {X} dot(x, x), {DOT}")]
            got = self.run_on_ring(lines, 64, {"on": list(range(0, 64, 2)), "steps": 2}, other)
            self.assert_near(got["by_job"]["a"]["step_time_s"], count * (2 * reduce_s + DOT_S),
                             0.01)

    def test_an_axis_of_the_mesh_may_lie_wholly_across_slices(self):
        self.save("m.hlo", module(f"r = {X} all-reduce(x), replica_groups=[2,8]<=[16]")
                  .replace("num_partitions=4", "num_partitions=16"))
        for shape in ("8", "2x4", "2x2x2"):
            times = [self.ask("step", self.save("s.json", {
                "pod": {"device": "ideal", "shape": shape, "count": 2},
                "jobs": [{"slice": shape, "slices": 2, "steps": 1,
                          "program": {"file": "m.hlo", "mesh": mesh}}]}))["jobs"][0]["step_time_s"]
                     for mesh in ([2, 8], None)]
            self.assert_near(*times)

    def test_validate_refuses_an_algorithm_just_where_listed_groups_would_stop_the_run(self):
        """On two slices of four: groups within a slice, across both, and in no shape."""
        for groups, suited in (("{0,1,3}", "torus"), ("{0,1,4,5}", "hierarchical"),
                               ("{0,1,6}", "torus")):
            line = f"r = {X} all-reduce(x), replica_groups={{{groups}}}, to_apply=sum"
            self.save("m.hlo", module(line).replace("num_partitions=4", "num_partitions=8"))
            for algorithm in ("torus", "hierarchical"):
                path = self.save("s.json", {
                    "pod": {"device": "ideal", "shape": "4", "count": 2},
                    "jobs": [{"slice": "4", "slices": 2, "steps": 1,
                              "program": {"file": "m.hlo", "algorithm": algorithm}}]})
                if algorithm == suited:
                    self.call("run", path)
                else:
                    self.assert_refused("validate", path, saying=f"algorithm: {algorithm} needs")

    def test_trace_counts_what_the_text_has(self):
        got = self.ask("trace", self.save("m.hlo", layers(8)))
        self.assertEqual((got["kind"], got["format"], got["ranks"]), ("program", "hlo", 4))
        self.assertEqual(got["flop"], 8 * 2 * 16384**3)
        each = {"count": 8, "bytes": 8 * X_BYTES}
        self.assertEqual(got["collectives"], {"all_gather": each, "all_reduce": each})

    def test_a_cpus_dump_takes_as_long_as_the_recipes_and_says_why(self):
        """JAX wrote both, from one program."""
        recipe, on_cpu = ((SEEDS / name).read_text() for name in ("fsdp.hlo", "fsdp_cpu.hlo"))
        self.assert_near(self.step_s(on_cpu, chips=8), self.step_s(recipe, chips=8), 1e-3)
        shown = self.call("step", self.scenario(on_cpu, chips=8)).stdout
        for correction in ("compiled for a CPU", "widened", "reduce-scatters"):
            self.assertIn(correction, " ".join(shown.split()))

    def test_a_loop_of_unknown_length_needs_trips(self):
        text = layers(8).replace("constant(8)", "partition-id()")
        self.assert_refused("step", self.scenario(text), saying='"trips": {"scan"')
        self.assert_near(self.step_s(text, trips={"scan": 3}), 3 * DOT_S + 2 * GATHER_S)
        self.assert_refused("step", self.scenario(text, trips={"scna": 3}), saying="it has scan")

    def test_a_kernel_is_named_until_it_has_a_cost(self):
        text = module(f"d = {X} dot(x, x), {DOT}",
                      f'splash_mha.3 = {X} custom-call(d), custom_call_target="tpu_custom_call"')
        self.assertIn("splash_mha", self.call("step", self.scenario(text)).stderr)
        for cost, time_s in (("2s", 2), ("50TFLOP", 1)):
            step_s = self.step_s(text, override={"attention_efficiency": 0.5}, algorithm=None,
                                 costs={"splash_mha": cost})
            self.assert_near(step_s, DOT_S + time_s)
        self.assert_refused("step", self.scenario(text, costs={"flash": "1s"}), saying="no kernel")

    def test_a_file_reads_alike_however_it_was_saved(self):
        text = (SEEDS / "async_forms.hlo").read_text()
        want = self.ask("trace", SEEDS / "async_forms.hlo")
        windows = text.replace("\n", "\r\n")
        for saved in (gzip.compress(text.encode()), windows.encode("utf-8-sig"),
                      windows.encode("utf-16"), text.replace("%", "").encode()):
            got = self.ask("trace", self.save("module_0001.after_spmd-partitioning.txt", saved))
            self.assertEqual((got["flop"], got["collectives"]), (want["flop"], want["collectives"]))

    def test_a_file_cut_short_says_where(self):
        lines = layers(8).splitlines(keepends=True)
        self.assert_refused("trace", self.save("m.hlo", "".join(lines[:8])),
                            saying="m.hlo:8: the file is cut short: it ends before its ENTRY")

    def test_a_module_from_before_partitioning_gets_the_recipe(self):
        path = self.save("step.mlir", "module @jit_step attributes {} {\n}\n")
        self.assert_refused("trace", path, saying="--xla_dump_hlo_pass_re=spmd-partitioning")
