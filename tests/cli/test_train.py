"""Train jobs in scenarios and in runs."""

import json
import math
import re

from fleet import BOTH_WAYS, FleetTest, event
from program import ROOT, ProgramTest
from toy import EXPERTS, NORMS, SEQUENCE, SEQUENCE_S, TOY, WEIGHTS, training


class Runs(FleetTest):
    def test_a_run_steps_as_step_says_with_or_without_exact(self):
        scenario = training("2x6", 48, slices=2, model=EXPERTS, override={"overlap": 0.5},
                            parallel={"tensor": 2, "expert": 2}, job={"steps": 2},
                            events=[event(0, "link:1+y", "degrade", 0.1)])
        job = self.ask("step", self.save("s.json", scenario), "--at", "0s")["jobs"][0]
        self.assertGreater(job["after_events"]["step_time_s"], job["step_time_s"])
        for flags in BOTH_WAYS:
            self.assert_times(self.play(scenario, *flags), "step_time_s", 1e-4,
                              a=job["after_events"]["step_time_s"])

    def test_so_does_a_pipeline_whose_stages_play_their_own_messages(self):
        for interleave in (1, 2):
            scenario = training("2x4", 16, parallel={"pipeline": 4}, interleave=interleave,
                                override={"overlap": 0.5}, job={"steps": 2})
            job = self.ask("step", self.save("s.json", scenario))["jobs"][0]
            for flags in BOTH_WAYS:
                self.assert_times(self.play(scenario, *flags), "step_time_s", 0.01,
                                  a=job["step_time_s"])

    def test_a_fault_within_a_team_is_unlike_one_between_teams(self):
        """Tensor teams of two lie along the ring of six: chips 0 and 1, 2 and 3, 4 and 5."""
        def tensor_s(link):
            scenario = training("6", 3, parallel={"tensor": 2, "data": 3}, override={"overlap": 0},
                                events=[event(0, link, "degrade", 0.1)])
            job = self.ask("step", self.save("s.json", scenario), "--at", "0s")["jobs"][0]
            return job["after_events"]["parts_s"]["tensor"] / job["parts_s"]["tensor"]
        self.assert_near(tensor_s("link:3+x"), 1)
        self.assert_near(tensor_s("link:2+x"), 10, 0.05)

    def test_tokens_set_the_steps_and_the_chips_the_cost(self):
        run = self.play(training("1", 1, tokens=f"{SEQUENCE * 9.5 / 1000}K", job={"steps": None}))
        self.assert_finishes(run, a=10 * SEQUENCE_S)
        self.assert_near(run.summary["by_job"]["a"]["cost_usd"], 10 * SEQUENCE_S / 3600)

    def test_a_checkpoint_takes_its_size_over_the_storage_rate(self):
        checkpoint = {"every": f"{6 * SEQUENCE_S}s", "save": "1GB/s", "restore": "2GB/s"}
        faults = [event(6.5 * SEQUENCE_S + 12 * (WEIGHTS + NORMS) / 1e9, "chip:0", "fail", lasts=1)]
        run = self.play(training("1", 1, job={"checkpoint": checkpoint}, events=faults))
        self.assert_accounts(run, checkpoint=12 * (WEIGHTS + NORMS) / 1e9,
                             restore=12 * (WEIGHTS + NORMS) / 2e9)

    def test_any_job_may_give_its_checkpoints_size(self):
        job = {"duration": "3s", "steps": None, "train": None,
               "checkpoint": {"every": "2s", "save": "8Gbps"}}
        self.assert_refused("run", self.save("s.json", training("1", 1, job=job)),
                            saying="checkpoint.bytes")
        job["checkpoint"]["bytes"] = "5GB"
        self.assert_finishes(self.play(training("1", 1, job=job)), a=8)

    def test_a_job_too_large_is_offered_a_slice_that_fits(self):
        for model, parameters in (("llama3_8b", 8e9), ("llama3_70b", 70e9), ("llama3_405b", 405e9)):
            scenario = training("2x2", 256, model=model, remat="minimal")
            scenario["pod"] = {"device": "v5e", "count": 16}
            reason = self.play(scenario).jobs["a"]["reason"]
            needed, slices, shape = re.match(
                r"memory: .*\((\d+) bytes\).*; (a|\d+) slices? of (\w+)", reason).groups()
            self.assertGreater(int(needed), 14 * parameters / 4)
            job, slices = scenario["jobs"][0], int(slices.replace("a", "1"))
            job.update(slice=shape, slices=slices)
            job["train"].update(remat=(re.findall(r"remat (\w+)", reason) or ["minimal"])[0],
                                parallel={"fsdp": slices * math.prod(map(int, shape.split("x")))})
            self.assertEqual(self.play(scenario).jobs["a"]["success"], "1", reason)

    def test_chips_that_make_a_slice_get_one(self):
        scenario = training(None, 64, job={"chips": 64, "slices": None})
        scenario["pod"] = {"device": "v5p", "shape": "4x4x8"}
        self.assertEqual(self.play(scenario).jobs["a"]["slice"], "4x4x4")

    def test_a_job_keeps_to_pods_that_can_hold_it_and_takes_their_speed(self):
        scenario = training("1", 1)
        scenario["pod"] = [{"device": "ideal", "shape": "1", "override": override}
                           for override in ({"hbm": "1GiB"}, {"flops": "50TFLOP/s"})]
        run = self.play(scenario)
        self.assertEqual(run.jobs["a"]["allocated_resources"], "1")
        self.assert_finishes(run, a=20 * SEQUENCE_S)

    def test_scattered_chips_and_switches_take_any_degrees(self):
        for device, shape in (("h100", "32"), ("ideal", "5x5")):
            scenario = training(None, 12, parallel={"tensor": 4, "data": 2},
                                job={"chips": 24, "as": "chips", "slices": None})
            scenario["pod"] = {"device": device, "shape": shape}
            scenario["jobs"].insert(0, {"on": [1], "duration": "1h"})
            default, exact = (float(self.play(scenario, *flags).jobs["a"]["step_time_s"])
                              for flags in BOTH_WAYS)
            self.assert_near(default, exact, 1e-3)


class Reading(FleetTest):
    def test_a_config_is_found_beside_the_scenario_and_stored_with_the_results(self):
        config = self.save("toy/config.json", {**TOY, "rope_theta": 5e5, "architectures": ["X"]})
        scenario = training("1", 1, model="toy/")
        scenario["defaults"] = {"train": {"model": EXPERTS}}
        self.assert_finishes(self.play(scenario), a=10 * SEQUENCE_S)
        config.unlink()
        self.assert_near(self.ask("run", "out/scenario.json")["end_s"], 10 * SEQUENCE_S)

    def test_a_config_keeps_pythons_infinity_and_its_nulls_in_the_results(self):
        """Without its null, this family has a window."""
        config = {**TOY, "model_type": "mistral", "sliding_window": None, "note": "Infinity",
                  "time_step_limit": [-math.inf, math.inf]}
        self.save("config.json", json.dumps(config))
        self.play(training("1", 1, model="config.json"))
        for scenario in ("out/scenario.json", self.save("s.json", training("1", 1, model="./"))):
            self.assertEqual(self.ask("step", scenario)["jobs"][0]["layers"][0]["kind"],
                             "full attention + dense MLP")

    def test_the_manuals_layered_model_is_as_it_says(self):
        text = (ROOT / "docs" / "language-models.md").read_text(encoding="utf-8")
        self.save("hybrid.json", re.search(r"```json\n(.*?)```", text, re.DOTALL).group(1))
        done = self.call("step", self.save("s.json", training("4x4", 16, model="hybrid.json")))
        self.assertIn(re.search(r"```\n(  custom.*?)```", text, re.DOTALL).group(1), done.stdout)
        self.assertEqual(done.stderr, "")

    def test_part_of_a_model_merges_and_train_replaces_a_default_step(self):
        scenario = training("1", 1, model={"intermediate_size": TOY["intermediate_size"]})
        scenario["defaults"] = {"step": [{"compute": "1s"}]}
        job = scenario["jobs"][0]
        job["mix"] = [{"train": {"model": job["train"]["model"]}}]
        job["train"]["model"] = {**TOY, "intermediate_size": 1}
        self.assert_finishes(self.play(scenario), a=10 * SEQUENCE_S)

    def test_a_named_model_can_be_changed(self):
        self.save("deep.json", {"model_type": "llama4", "text_config": {
            **TOY, "model_type": "llama", "num_hidden_layers": 80}})
        scenario = training("1", 1, model="deep.json")
        run = self.play(scenario, "--set", "jobs.a.train.model.num_hidden_layers=8")
        self.assert_finishes(run, a=10 * SEQUENCE_S)
        scenario["defaults"] = {"train": {"model": "deep.json"}}
        scenario["jobs"][0]["train"]["model"] = {"num_hidden_layers": 8}
        self.assert_finishes(self.play(scenario), a=10 * SEQUENCE_S)
        self.assert_near(self.ask("run", "out/scenario.json")["end_s"], 10 * SEQUENCE_S)

    def test_mistakes_are_named(self):
        self.save("bad.json", {**TOY, "hidden_size": "wide"})
        for change, saying in (({"parallel": {"tensor": 3}}, "does not divide the 4 chips"),
                               ({"parallel": {"fsdp": 2}}, "is not the 4 chips"),
                               ({"parallel": {"expert": 2}}, "has no experts"),
                               ({"parallel": {"tensr": 2}}, '"tensor"'),
                               ({"microbatches": 5}, "more than the 4 sequences"),
                               ({"parallel": {"pipeline": 4}, "interleave": 3}, "12 chunks"),
                               ({"parallel": {"context": 4}, "sequence": 2}, "the 2 tokens"),
                               ({"remat": ["qery_proj"]}, 'did you mean "query_proj"'),
                               ({"remat": {"keep": "context"}}, "a list of tensors"),
                               ({"remat": {"keep": ["mlpwi"], "offload": ["mlpwi"]}}, "both"),
                               ({"model": EXPERTS, "expert_layout": "over_tensor",
                                 "parallel": {"tensor": 4, "expert": 2}}, "a multiple of tensor"),
                               ({"tokens": "1T"}, "exactly one of steps and train.tokens"),
                               ({"sequence": None}, "train.sequence"),
                               ({"model": "missing.json"}, "missing.json"),
                               ({"model": "bad.json"}, "bad.json:2: hidden_size"),
                               ({"model": {**TOY, "model_type": "novel"}}, "add gated_mlp"),
                               ({"dtype": "fp8", "override": {"fp8_speedup": 0}}, "or int8"),
                               ({"job": {"duration": "1h"}}, "exactly one of: a duration")):
            with self.subTest(change):
                self.assert_refused("validate", self.save("s.json", training("4", 4, **change)),
                                    saying=saying)

    def test_suspicious_keys_draw_warnings(self):
        for scenario, saying in ((training("4", 6), "wastes 25%"),
                                 (training("1", 1, interleave=2), "without parallel.pipeline"),
                                 (training("1", 1, capacity_factor=2), "has no experts"),
                                 (training("1", 1, model=EXPERTS, imbalance=2), "parallel.expert"),
                                 (training("1", 1, stack="megatron"), "only GPUs"),
                                 (training("1", 1, override={"dcn_jitter": "1ms"}),
                                  "dcn_jitter: has no effect"),
                                 (training("1", 1, model={**TOY, "hiden_act": "gelu"}),
                                  'did you mean "hidden_act"'),
                                 (training("1", 1, model={**TOY, "layers": [{"conv_kernel": 4}]}),
                                  "layers[0].conv_kernel: has no effect"),
                                 (training("1", 1, model={"base": TOY, "depth": 2}),
                                  "depth: is not read"),
                                 (training("1", 1, model={"text_config": TOY, "n_layer": 2}),
                                  "passed over for text_config.num_hidden_layers")):
            self.assertIn(saying, self.call("validate", self.save("s.json", scenario)).stderr)

    def test_a_model_with_the_jitter_of_earlier_releases_opens(self):
        scenario = training("1", 2, slices=2)
        plain = self.ask("step", self.save("s.json", scenario))["jobs"][0]["step_time_s"]
        scenario["pod"]["device"] = {"base": "ideal",
                                     "dcn_jitter": {"value": "14ms", "source": "our fit"}}
        done = self.call("step", self.save("s.json", scenario), "--json")
        self.assertIn("has a dcn_jitter", done.stderr)
        self.assertEqual(json.loads(done.stdout)["jobs"][0]["step_time_s"], plain)


class Manual(ProgramTest):
    def test_the_manuals_scenario_runs(self):
        text = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
        scenario = json.loads(re.search(r"```json\n(.*?)```", text, re.DOTALL).group(1))
        shown = self.call("step", self.save("llama.json", scenario)).stdout
        self.assertIn(re.search(r"```\n(A step takes.*?)```", text, re.DOTALL).group(1), shown)
