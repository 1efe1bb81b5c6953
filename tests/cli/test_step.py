"""`podsim step`, and the times and sizes of train jobs."""

import re
import shlex

from fleet import RING, event, on_ideal, ring_s
from program import HOP, LINK, ProgramTest
from toy import (ATTENTION_S, ATTENTION_WEIGHTS, EXPERTS, HEAD_S, LAYER_S, LAYER_WEIGHTS, LAYERS,
                 MLP, MLP_WEIGHTS, NORMS, SEQUENCE, SEQUENCE_S, TABLE, TOY, WEIGHTS, WIDTH, WORDS,
                 training)

INPUT_BYTES = 2 * SEQUENCE * WIDTH  # of one sequence, at one layer


def swap_s(size):
    """An all-gather, a reduce-scatter or an all-to-all between two chips."""
    return HOP + size / 2 / LINK


class StepTest(ProgramTest):
    def step(self, scenario, *flags, status=0):
        job = self.ask("step", self.save("s.json", scenario), *flags, status=status)["jobs"][0]
        if not job["rejected"]:
            self.assert_near(sum(job["parts_s"].values()), job["step_time_s"], 1e-9)
        return job


class Reading(StepTest):
    def test_jobs_share_a_model_only_if_they_describe_it_alike(self):
        scenario = training("1", 1)
        job = scenario["jobs"][0]
        wordier = {**job["train"], "model": {**TOY, "vocab_size": WORDS + 1}}
        scenario["jobs"] = [{**job, "name": "a"}, {**job, "name": "b", "train": wordier},
                            {**job, "name": "c"}]
        jobs = self.ask("step", self.save("s.json", scenario))["jobs"]
        self.assertEqual([job["parameters"] - WEIGHTS - NORMS for job in jobs], [0, 2 * WIDTH, 0])


class Computing(StepTest):
    def test_one_ideal_chip_does_only_the_models_work(self):
        job = self.step(training("1", 3), "--tokens", "1B")
        self.assert_near(job["step_time_s"], 3 * SEQUENCE_S)
        self.assert_near(job["mfu"], 1)
        self.assert_near(job["tokens_per_s"], SEQUENCE / SEQUENCE_S)
        self.assertEqual(job["steps"], -(-10**9 // (3 * SEQUENCE)))
        self.assert_near(job["cost_usd"], job["steps"] * 3 * SEQUENCE_S / 3600)
        self.assertEqual((job["limit"], job["parameters"]), ("compute", WEIGHTS + NORMS))

    def test_each_remat_recomputes_what_it_does_not_keep(self):
        but_the_last_matmul_s = LAYER_S - SEQUENCE * 2 * WIDTH * MLP / 100e12
        for remat, again_s in (("minimal", ATTENTION_S), ("full", but_the_last_matmul_s),
                               ("offload", but_the_last_matmul_s)):
            job = self.step(training("1", 1, remat=remat))
            self.assert_near(job["step_time_s"], SEQUENCE_S + LAYERS * again_s)

    def test_offloading_waits_for_a_slow_host(self):
        job = self.step(training("1", 1, remat="offload", override={"host_bandwidth": "1MB/s"}))
        self.assert_near(job["step_time_s"], 2 * LAYERS * INPUT_BYTES / 1e6 + 3 * HEAD_S)
        self.assertEqual(job["offloaded_bytes"], LAYERS * INPUT_BYTES)

    def test_eight_bits_speed_up_the_matmuls_alone(self):
        attention_s = 3 * LAYERS * ATTENTION_S
        self.assert_near(self.step(training("1", 1, dtype="int8"))["step_time_s"],
                         (SEQUENCE_S - attention_s) / 2 + attention_s)

    def test_slow_memory_becomes_the_limit(self):
        """Adam reads a gradient of 2 bytes, and reads and writes 12."""
        job = self.step(training("1", 1, override={"hbm_bandwidth": "1GB/s"}))
        self.assert_near(job["parts_s"]["optimizer"], 26 * WEIGHTS / 1e9)
        self.assertEqual(job["limit"], "hbm")

    def test_a_token_uses_only_its_own_experts(self):
        more_s = 3 * LAYERS * SEQUENCE * 2 * (MLP_WEIGHTS + 4 * WIDTH) / 100e12  # and the router
        job = self.step(training("1", 1, model=EXPERTS))
        self.assert_near(job["step_time_s"], SEQUENCE_S + more_s)


class Collectives(StepTest):
    BARE = {"overlap": 0}

    def test_fsdp_hides_behind_computing_but_for_the_embedding(self):
        job = self.step(training("2", 8))
        self.assert_near(job["step_time_s"], 4 * SEQUENCE_S + 2 * swap_s(2 * TABLE))
        every_s = 3 * LAYERS * swap_s(2 * LAYER_WEIGHTS) + 5 * swap_s(2 * TABLE)
        self.assert_near(job["collectives_s"]["fsdp"], every_s)
        self.assert_near(self.step(training("2", 8, override=self.BARE))["step_time_s"],
                         4 * SEQUENCE_S + every_s)

    def test_half_an_overlap_hides_half_the_bytes(self):
        job = self.step(training("2", 8, override={"overlap": "50%"}))
        self.assert_near(job["parts_s"]["fsdp"], 3 * LAYERS * swap_s(LAYER_WEIGHTS)
                         + 3 * swap_s(TABLE) + 2 * swap_s(2 * TABLE))

    def test_tensor_parallelism_exchanges_activations_eight_times_a_layer(self):
        job = self.step(training("2", 1, parallel={"tensor": 2}, override=self.BARE))
        self.assert_near(job["step_time_s"],
                         SEQUENCE_S / 2 + (8 * LAYERS + 4) * swap_s(INPUT_BYTES))

    def test_experts_get_their_tokens_by_all_to_all(self):
        job = self.step(training("2", 2, model=EXPERTS, parallel={"expert": 2}, override=self.BARE))
        common = ATTENTION_WEIGHTS + 4 * WIDTH
        self.assert_near(job["parts_s"]["expert"], 5 * swap_s(2 * TABLE)
                         + LAYERS * (4 * swap_s(2 * INPUT_BYTES) + 3 * swap_s(2 * common)))

    def test_a_layer_of_one_half_gathers_and_scatters_once_a_pass(self):
        model = {**TOY, "layers": [{"mixer": "none"}, {"intermediate_size": 0}]}
        job = self.step(training("2", 1, model=model, parallel={"tensor": 2}, override=self.BARE))
        self.assert_near(job["parts_s"]["tensor"], (4 * LAYERS + 4) * swap_s(INPUT_BYTES))

    def test_slices_add_up_gradients_over_the_dcn_once_a_step(self):
        override = {**self.BARE, "dcn_bandwidth": "1GB/s", "dcn_latency": "0s",
                    "host_reduce_bandwidth": "4GB/s"}
        job = self.step(training("1", 10, slices=5, microbatches=2, override=override))
        self.assert_near(job["parts_s"]["data"], 2 * 4 / 5 * 2 * WEIGHTS / 1e9, 1e-5)
        self.assert_near(job["parts_s"]["host_reduce"], 2 * 4 / 5 * 2 * WEIGHTS / 4e9)

    def test_a_split_sequence_shares_its_keys_and_values(self):
        job = self.step(training("2", 1))
        self.assert_near(job["parts_s"]["context"], 3 * LAYERS * swap_s(2 * INPUT_BYTES))

    def test_a_split_sequence_shares_the_state_of_a_recurrence(self):
        model = {**TOY, "mixer": "linear_attention", "linear_num_value_heads": 8,
                 "linear_key_head_dim": 128}
        job = self.step(training("2", 1, model=model))
        self.assert_near(job["parts_s"]["context"], 3 * LAYERS * swap_s(2 * 2 * 8 * 128 * 128))

    def test_a_plain_step_is_broken_down_too(self):
        step = [{"compute": "10ms"}, {"overlap": [{"compute": "5ms"}, RING]}]
        job = self.step(on_ideal("4", {"slice": "4", "steps": 5, "step": step}, fabric="torus"))
        self.assert_near(job["parts_s"]["all_reduce"], ring_s(4) - 0.005)
        self.assert_near(job["time_s"], 5 * (0.01 + ring_s(4)))
        self.assertEqual(job["limit"], "all_reduce")


class Memory(StepTest):
    def test_state_is_shared_out_by_all_but_data_parallelism(self):
        parallel = {"data": 2, "tensor": 2, "pipeline": 2}
        memory = self.step(training("2x2x4", 64, parallel=parallel))["memory_bytes"]
        self.assertEqual([memory[part] for part in ("weights", "optimizer", "gradients")],
                         [size * WEIGHTS / 8 for size in (4, 8, 2)])

    def test_the_first_stage_has_the_embedding_and_the_most_microbatches(self):
        for tied in (False, True):
            job = self.step(training("4", 16, model={**TOY, "tie_word_embeddings": tied},
                                     parallel={"pipeline": 4}))
            self.assertEqual(job["fullest_stage"], 0)
            self.assertEqual(job["memory_bytes"]["weights"], 4 * (2 * LAYER_WEIGHTS + TABLE))
            self.assertEqual(job["memory_bytes"]["activations"],
                             4 * 2 * 2 * SEQUENCE * (8 * WIDTH + 3 * MLP))

    def test_a_job_is_rejected_if_any_stage_is_too_full(self):
        """The third stage has two layers of 16 experts, and two microbatches in flight."""
        experts = {"count": 2, "num_local_experts": 16, "num_experts_per_tok": 1}
        weights = 2 * (ATTENTION_WEIGHTS + 16 * (MLP_WEIGHTS + WIDTH))
        job = self.step(training("4", 16, model={**TOY, "layers": [{"count": 4}, experts]},
                                 parallel={"pipeline": 4}, remat="full", override={"hbm": "5GB"}))
        self.assertEqual((job["fullest_stage"], job["rejected"][:6]), (2, "memory"))
        self.assertEqual(job["memory_bytes"]["weights"], 4 * weights)
        self.assertEqual(job["memory_bytes"]["activations"], 2 * 2 * INPUT_BYTES)

    def test_the_ends_of_a_pipeline_get_fewer_layers(self):
        job = self.step(training("4", 16, model={**TOY, "num_hidden_layers": 10},
                                 parallel={"pipeline": 4}))
        self.assertEqual((job["fullest_stage"], job["memory_bytes"]["weights"]),
                         (1, 4 * 3 * LAYER_WEIGHTS))

    def test_each_kind_of_layer_is_shown_with_its_cache(self):
        layers = [{"count": 3, "sliding_window": 256}, {}]
        job = self.step(training("1", 1, model={**TOY, "layers": layers}))
        self.assertEqual([(it["count"], it["kind"], it["cache_bytes"]) for it in job["layers"]],
                         [(6, "sliding attention (256 tokens) + dense MLP", 4 * 256 * WIDTH),
                          (2, "full attention + dense MLP", 4 * SEQUENCE * WIDTH)])
        self.assertEqual(job["cache_bytes"], 22 << 20)
        self.assertIn("a cache of 22 MiB", self.call("step", "s.json").stdout)

    def test_each_remat_keeps_less(self):
        products = 4 * WIDTH + 2 * MLP
        for remat, kept in (("none", 4 * WIDTH + products + MLP), ("minimal", WIDTH + products),
                            ("full", WIDTH), ("offload", 0)):
            memory = self.step(training("1", 3, remat=remat))["memory_bytes"]
            self.assertEqual(memory["activations"], 2 * 3 * SEQUENCE * LAYERS * kept, remat)

    def test_logits_are_held_a_sequence_at_a_time(self):
        memory = self.step(training("1", 3))["memory_bytes"]
        self.assertEqual(memory["workspace"], 2 * TABLE + 3 * INPUT_BYTES + 2 * SEQUENCE * WORDS)


class Search(StepTest):
    SCENARIO = training("2x4", 32, override={"hbm": "1GiB", "overlap": 0.5}, remat=None)

    def test_the_best_few_are_the_head_of_the_whole_ranking(self):
        whole = self.step(self.SCENARIO, "--search", "--top", 1000)["search"]
        self.assertEqual(whole["shardings"], 20)  # three factors of 2, among four axes
        self.assertEqual(len(whole["best"]), whole["fitting"])
        times = [entry["step_time_s"] for entry in whole["best"]]
        self.assertEqual(times, sorted(times))
        self.assertTrue(all(entry["memory_bytes"]["total"] <= 2**30 for entry in whole["best"]))
        self.assertEqual(self.step(self.SCENARIO, "--search", "--top", 3)["search"]["best"],
                         whole["best"][:3])

    def test_the_settings_that_it_prints_give_its_time(self):
        best = self.step(self.SCENARIO, "--search")["search"]["best"][0]
        text = self.call("step", "s.json", "--search").stdout
        flags = shlex.split(re.search(r"--set.*", text, re.DOTALL).group().replace("\\\n", ""))
        self.assertEqual(self.step(self.SCENARIO, *flags)["step_time_s"], best["step_time_s"])

    def test_the_answer_is_no_when_nothing_fits(self):
        job = self.step(training("2", 2, override={"hbm": "1MiB"}), "--search", status=1)
        self.assertEqual((job["search"]["fitting"], job["search"]["best"]), (0, []))

    def test_flags_without_effect_are_refused(self):
        plain = self.save("p.json", on_ideal("2", {"chips": 2, "steps": 1, "step": [RING]}))
        self.assert_refused("step", plain, "--search", saying="needs a job with train")
        self.assert_refused("step", plain, "--top", 3, saying="only with --search")
        self.assert_refused("step", plain, "--tokens", "lots", saying="--tokens")


class AfterEvents(StepTest):
    def after(self, at, *events):
        job = {"startup": "100s", "checkpoint": {"every": "600s", "restore": "50s"}}
        return self.step(training("1", 1, job=job, events=events), "--at", at)["after_events"]

    def test_moving_pays_when_the_slowdown_would_cost_more(self):
        slow = event(60, "chip:0", "health", 0.8)
        self.assert_near(self.after("1min", slow)["step_time_s"], SEQUENCE_S / 0.8)
        self.assert_near(self.after("1min", slow)["moving_pays_from_s"], (100 + 50 + 300) / 0.25)
        self.assertIsNone(self.after("59s", slow)["moving_pays_from_s"])

    def test_a_failed_chip_breaks_the_job(self):
        self.assertTrue(self.after("1s", event(0, "chip:0", "fail"))["broken"])

    def test_a_search_is_on_the_chips_as_they_are_then(self):
        def scenario(*verb):
            return training("1", 1, events=[event(0, "chip:0", *verb)])
        best, = self.step(scenario("health", 0.8), "--at", "1s", "--search")["search"]["best"]
        self.assert_near(best["step_time_s"], SEQUENCE_S / 0.8)
        done = self.call("step", self.save("s.json", scenario("fail")), "--at", "1s", "--search",
                         status=1)
        self.assertIn("No sharding is tried", done.stdout)

    def test_the_weakest_of_its_own_links_is_named(self):
        scenario = {"pod": {"device": "ideal", "shape": "8"},
                    "jobs": [{"slice": "4", "steps": 1,
                              "step": [{"collective": "all_reduce", "bytes": "1GB"}]}],
                    "events": [event(0, f"link:{chip}+x", "degrade", share)
                               for chip, share in ((0, 0.5), (2, 0.25), (5, 0.1))]}
        self.assertIn("weakest link is link:2+x, at 25%",
                      self.call("step", self.save("s.json", scenario), "--at", "0s").stdout)

    def test_a_slow_link_becomes_the_limit(self):
        scenario = training("2", 8, events=[event(0, "link:0+x", "degrade", 0.001)])
        after = self.step(scenario, "--at", "0s")["after_events"]
        self.assertEqual(after["limit"], "fsdp")
        self.assert_near(after["step_time_s"],
                         (3 * LAYERS * LAYER_WEIGHTS + 5 * TABLE) / (0.001 * LINK), 1e-4)
