"""Pipelines, experts, split sequences, remat lists and products' shapes, against arithmetic."""

import json

from program import HOP, LINK, ProgramTest
from toy import (ATTENTION_S, EXPERTS, HEAD_S, LAYER_S, LAYER_WEIGHTS, LAYERS, MLP, MLP_WEIGHTS,
                 SEQUENCE, SEQUENCE_S, TABLE, TOY, WEIGHTS, WIDTH, WORDS, training)

INPUT_BYTES = 2 * SEQUENCE * WIDTH
MLP_S = SEQUENCE * 2 * MLP_WEIGHTS / 100e12  # of one sequence, forward
FREE_LINKS = {"link_bandwidth": "1EB/s", "link_latency": "0s"}
HEADLESS = {**TOY, "vocab_size": 1}


def swap_s(size):
    return HOP + size / 2 / LINK


class LayoutTest(ProgramTest):
    def step(self, scenario, *flags):
        job = self.ask("step", self.save("s.json", scenario), *flags)["jobs"][0]
        self.assert_near(sum(job["parts_s"].values()), job["step_time_s"], 1e-9)
        return job


class Pipelines(LayoutTest):
    def pipeline(self, stages, microbatches, override=FREE_LINKS, **train):
        return self.step(training(str(stages), microbatches, parallel={"pipeline": stages},
                                  microbatches=microbatches, override=override, **train))

    def test_the_bubble_is_one_chunk_for_each_stage_after_the_first(self):
        """Narayanan et al.'s (p - 1) / v, also where the microbatches make no whole rounds or are
        too many to schedule one by one."""
        for stages, interleave, microbatches in ((4, 1, 1), (4, 1, 12), (4, 2, 4), (4, 2, 9),
                                                 (2, 4, 7), (4, 1, 60000), (4, 2, 60001)):
            with self.subTest(stages=stages, interleave=interleave, microbatches=microbatches):
                job = self.pipeline(stages, microbatches, interleave=interleave, model=HEADLESS)
                stage_s = 3 * LAYERS / stages * LAYER_S
                self.assert_near(job["parts_s"]["bubble"],
                                 (stages - 1) / interleave * stage_s, 1e-3)
                self.assert_near(job["step_time_s"] - job["parts_s"]["bubble"],
                                 microbatches * stage_s, 1e-4)

    def test_one_microbatch_meets_every_layer_and_every_send_in_turn(self):
        for interleave in (1, 2):
            job = self.pipeline(4, 1, None, interleave=interleave)
            self.assert_near(job["step_time_s"],
                             SEQUENCE_S + 2 * (4 * interleave - 1) * (HOP + INPUT_BYTES / LINK))

    def test_the_stage_with_the_head_sets_the_pace(self):
        self.assert_near(self.pipeline(4, 12)["step_time_s"],
                         15 * 3 * LAYERS / 4 * LAYER_S + 12 * 3 * HEAD_S)

    def test_so_does_a_stage_with_wider_layers(self):
        """It waits for the first stage at the least, and for all others at the most."""
        layers = [{"count": 2}, {"count": 2, "intermediate_size": 3 * MLP}, {"count": 4}]
        job = self.pipeline(4, 12, model={**HEADLESS, "layers": layers})
        stage_s = 3 * 2 * LAYER_S
        self.assert_near(job["step_time_s"] - job["parts_s"]["bubble"],
                         12 * (stage_s + 3 * 2 * 2 * MLP_S))
        self.assertTrue(stage_s <= job["parts_s"]["bubble"] <= 3 * stage_s)

    def test_slow_links_limit_an_interleaved_pipeline_to_their_rate(self):
        job = self.pipeline(4, 4000, {"link_bandwidth": "1MB/s"}, interleave=2)
        self.assert_near(job["step_time_s"], 4000 * 2 * INPUT_BYTES / 1e6, 0.01)

    def test_a_slow_chip_slows_only_its_own_stage(self):
        """At half speed, the last stage adds one stage's time for each microbatch."""
        stage_s = 3 * LAYERS / 4 * LAYER_S
        slow = {"at": "0s", "do": "health", "target": "chip:3", "value": 0.5}
        scenario = training("4", 4, parallel={"pipeline": 4}, model=HEADLESS, override=FREE_LINKS,
                            events=[slow])
        after = self.step(scenario, "--at", "1s")["after_events"]
        self.assert_near(after["step_time_s"], (3 + 2 * 4) * stage_s, 1e-4)
        for flags in ((), ("--exact",)):
            self.assert_near(self.ask("run", "s.json", *flags)["end_s"],
                             10 * after["step_time_s"], 1e-6)

    def test_a_trace_has_a_stages_passes_on_one_row_and_its_sends_on_others(self):
        scenario = training("2", 4, parallel={"pipeline": 2})
        self.call("run", self.save("s.json", scenario), "--trace", "--out", "out")
        events = json.loads((self.folder / "out" / "trace.json").read_bytes())["traceEvents"]
        rows = {(it["pid"], it["tid"]): it["args"]["name"] for it in events
                if it["name"] == "thread_name"}
        self.assertEqual(list(rows.values()).count("stage 1 compute"), 1)
        self.assertEqual({rows[it["pid"], it["tid"]] for it in events if it["name"] == "pipeline"},
                         {"stage 1 communication", "stage 2 communication"})

    def test_weights_are_gathered_and_scattered_once_a_step(self):
        job = self.step(training("2x2", 16, parallel={"pipeline": 2}, override={"overlap": 0}))
        self.assert_near(job["parts_s"]["fsdp"],
                         2 * (LAYERS / 2 * swap_s(2 * LAYER_WEIGHTS) + swap_s(2 * TABLE)))
        self.assertGreater(job["memory_bytes"]["workspace"], 4 * WEIGHTS / 2)

    def test_interleaving_keeps_more_in_flight(self):
        """Korthikanti et al.'s 1 + (p - 1) / (p v) times all the layers."""
        job = self.pipeline(4, 16, interleave=2, remat="full")
        self.assertEqual(job["memory_bytes"]["activations"], (1 + 3 / 8) * LAYERS * INPUT_BYTES)

    def test_the_embedding_and_the_head_may_be_chunks_of_their_own(self):
        job = self.pipeline(2, 1, interleave=5)
        self.assert_near(job["step_time_s"], SEQUENCE_S)

    def test_a_search_doubts_pipelines_that_no_run_has_checked(self):
        def ranking(**override):
            scenario = training("4", 64, override={"link_bandwidth": "5GB/s", "overlap": 0,
                                                   "hbm_bandwidth": "1EB/s", **override})
            best = self.step(scenario, "--search", "--top", 99)["search"]["best"]
            return [(it["step_time_s"], it["parallel"]["pipeline"] > 1) for it in best]
        checked = ranking(training_errors={"dense_pipeline": {"runs": 3, "median": 0, "p90": 0}})
        self.assertEqual(checked, sorted(checked))
        unchecked = ranking()
        self.assertEqual(unchecked, sorted(checked, key=lambda it: it[0] * (1.3 if it[1] else 1)))
        self.assertNotEqual(unchecked, checked)
        self.assertIn("unchecked", self.call("step", "s.json", "--search").stdout)


class Experts(LayoutTest):
    def experts(self, chips, batch, **train):
        return self.step(training(str(chips), batch, model=EXPERTS, **train))

    def test_a_capacity_pads_the_experts_work_and_traffic(self):
        even, padded = (self.experts(2, 2, parallel={"expert": 2}, capacity_factor=it)["parts_s"]
                        for it in (None, 1.5))
        self.assert_near(padded["matmuls"] - even["matmuls"], 3 * LAYERS * MLP_S)
        self.assert_near(padded["expert"] - even["expert"], 4 * LAYERS * INPUT_BYTES / 2 / LINK)

    def test_tokens_that_are_cut_do_not_count_toward_mfu(self):
        self.assert_near(self.experts(1, 1, capacity_factor=0.5)["mfu"], 1)

    def test_all_wait_for_the_busiest_chip(self):
        """The mean of two experts in four strays 1 / sqrt(3) as far as one expert does."""
        for chips, excess in ((4, 0.5), (2, 0.5 / 3**0.5)):
            even, uneven = (self.experts(chips, chips, parallel={"expert": chips}, imbalance=it)
                            ["parts_s"]["matmuls"] for it in (1, 1.5))
            self.assert_near(uneven - even, excess * 3 * LAYERS * 2 * MLP_S)

    def test_over_a_tensor_team_they_stay_whole(self):
        job = self.experts(2, 1, parallel={"tensor": 2, "expert": 2}, override={"overlap": 0})
        self.assertTrue(job["experts_over_tensor"])
        alone = self.experts(1, 1)
        self.assert_near(job["parts_s"]["matmuls"], alone["parts_s"]["matmuls"] / 2)
        self.assertEqual(job["memory_bytes"]["weights"], alone["memory_bytes"]["weights"] / 2)
        self.assert_near(job["parts_s"]["tensor"], (4 * LAYERS + 4) * swap_s(INPUT_BYTES))
        self.assert_near(job["parts_s"]["expert"], 4 * LAYERS * swap_s(INPUT_BYTES))

    def test_megatron_sends_a_token_once_to_each_host(self):
        """Two hosts of two, and tokens that choose two experts: they reach 1.5 hosts."""
        def exchanges_s(stack):
            scenario = training("4", 4, model=EXPERTS, parallel={"expert": 4}, stack=stack)
            scenario["pod"] = {"device": "ideal", "chips": 4, "override": {
                "chip": {"kind": "gpu"}, "fabric": "switch", "host": "2", "dcn_bandwidth": "1MB/s",
                "overlap": 0}}
            return self.step(scenario)["parts_s"]["expert"]
        self.assert_near(exchanges_s("pytorch") - exchanges_s("megatron"),
                         4 * LAYERS * (2 * INPUT_BYTES / 4) / 2 / 1e6, 1e-3)

    def test_sorting_tokens_costs_passes_over_them(self):
        job = self.experts(1, 1, override={"hbm_bandwidth": "1TB/s", "routing_passes": 5})
        self.assert_near(job["parts_s"]["routing"], 3 * LAYERS * 5 * 2 * INPUT_BYTES / 1e12)


class Context(LayoutTest):
    def test_it_splits_sequences_that_could_have_gone_round(self):
        job = self.step(training("2", 4, parallel={"context": 2}))
        self.assertEqual((job["parallel"]["context"], job["parallel"]["fsdp"]), (2, 1))
        self.assert_near(job["parts_s"]["context"], 3 * LAYERS * swap_s(4 * 2 * INPUT_BYTES))
        self.assertEqual(job["memory_bytes"]["weights"], 4 * WEIGHTS / 2)

    def test_the_other_chips_keys_and_values_take_memory_with_their_gradients(self):
        whole, split = (self.step(training("4", 4, model=HEADLESS, parallel={"context": it}))
                        ["memory_bytes"] for it in (1, 4))
        self.assertEqual(split["total"] - whole["total"], 3 * 2 * 2 * INPUT_BYTES)

    def test_a_search_keeps_it(self):
        search = self.step(training("2x2", 4, parallel={"context": 2}), "--search")["search"]
        self.assertEqual([it["parallel"]["context"] for it in search["best"]], [2] * 4)


class Remat(LayoutTest):
    def test_each_tensor_that_is_kept_takes_memory_and_saves_its_work(self):
        full = self.step(training("1", 1, remat="full"))
        square_s = SEQUENCE * 2 * WIDTH**2 / 100e12
        for tensor, width, saved_s in (
                ("query_proj", WIDTH, square_s), ("key_proj", WIDTH, square_s),
                ("context", WIDTH, ATTENTION_S), ("out_proj", WIDTH, square_s),
                ("mlpwi", 2 * MLP, MLP_S * 2 / 3)):
            with self.subTest(tensor):
                kept, away = (self.step(training("1", 1, remat=it))
                              for it in ([tensor], {"offload": [tensor]}))
                size = 2 * LAYERS * SEQUENCE * width
                self.assertEqual(kept["memory_bytes"]["activations"], LAYERS * INPUT_BYTES + size)
                self.assertEqual((away["memory_bytes"]["activations"], away["offloaded_bytes"]),
                                 (LAYERS * INPUT_BYTES, size))
                for job in (kept, away):
                    self.assert_near(full["step_time_s"] - job["step_time_s"], LAYERS * saved_s)

    def test_lists_that_a_name_stands_for_go_by_it(self):
        for remat, name in (([], "full"), ({"offload": ["decoder_layer_input"]}, "offload")):
            self.assertEqual(self.step(training("1", 1, remat=remat))["remat"], name)


class Devices(LayoutTest):
    def test_eight_bits_are_measured_against_their_own_peak(self):
        for device in ("ideal", "tpu8t", "h100"):
            scenario = training("1", 1, dtype="fp8")
            scenario["pod"] = {"device": device, "chips": 1}
            self.assertLess(self.step(scenario)["mfu"], 1)

    def test_quantizing_passes_over_both_operands_of_every_product(self):
        override = {"hbm_bandwidth": "1TB/s", "quantizing_passes": 3}
        job = self.step(training("1", 1, dtype="fp8", override=override))
        # The inputs and outputs of the queries', keys' and values', output's and MLP's matrices.
        sides = LAYERS * (2 + 3 + 2) * WIDTH + LAYERS * (2 * WIDTH + 3 * MLP) + WIDTH + WORDS
        self.assert_near(job["parts_s"]["quantizing"],
                         3 * 2 * 2 * (SEQUENCE * sides + WEIGHTS - TABLE) / 1e12)

    def test_a_gpus_stack_follows_the_layout_unless_it_is_named(self):
        def attention_s(**train):
            override = {"chip": {"kind": "gpu"}, "attention_efficiency": 0.25,
                        "megatron_attention": 2}
            return self.step(training("2", 2, override=override, **train))["parts_s"]["attention"]
        for train, factor in (({}, 4), ({"parallel": {"tensor": 2}}, 2), ({"stack": "megatron"}, 2),
                              ({"parallel": {"tensor": 2}, "stack": "pytorch"}, 4)):
            self.assert_near(attention_s(**train), factor * 3 * LAYERS * ATTENTION_S)

    def test_runs_of_attention_do_not_vouch_for_recurrent_layers(self):
        scenario = training("1", 1, model={"model_type": "mamba", "hidden_size": WIDTH,
                                           "num_hidden_layers": 2, "vocab_size": WORDS})
        scenario["pod"] = {"device": "h100", "chips": 1}
        self.assertEqual(self.step(scenario)["expected_error"],
                         {"kind": "recurrent_or_sparse", "runs": 0, "median": None, "p90": None})

    def test_the_error_to_expect_is_that_of_its_kind(self):
        override = {"training_errors": {"experts": {"runs": 7, "median": 0.12, "p90": 0.3}}}
        self.assertEqual(self.step(training("1", 1, override=override))["expected_error"],
                         {"kind": "dense", "runs": 0, "median": None, "p90": None})
        self.assertIn("error is unknown", self.call("step", "s.json").stdout)
        job = self.step(training("1", 1, model=EXPERTS, override=override))
        self.assertEqual(job["expected_error"],
                         {"kind": "experts", "runs": 7, "median": 0.12, "p90": 0.3})
        self.assertIn("Expect an error of 12%", self.call("step", "s.json").stdout)
