"""`podsim calibrate` on a user's own training steps."""

import json
import re

from program import ROOT, ProgramTest
from toy import ATTENTION_WEIGHTS, LAYERS, MLP_WEIGHTS, TOY, WIDTH, WORDS

# Figures that a fit can keep: it has no overheads but those, and they are too small to matter.
START = {"base": "ideal", "matmul_efficiency": 0.8, "attention_efficiency": 0.5,
         "kernel_overhead": "1ns"}
MATMULS, ATTENTION = 0.7, 0.4
MODELS = {f"toy{layers}": {**TOY, "num_hidden_layers": layers} for layers in (2, 4, LAYERS)}


def step_s(model, sequence):
    """Of one sequence on one chip whose efficiencies are MATMULS and ATTENTION."""
    layers = MODELS[model]["num_hidden_layers"]
    weights = layers * (ATTENTION_WEIGHTS + MLP_WEIGHTS) + WORDS * WIDTH
    mixing = layers * 2 * sequence * WIDTH
    return 3 * sequence * (2 * weights / MATMULS + mixing / ATTENTION) / 100e12


RUNS = [(model, sequence) for model in MODELS for sequence in (512, 2048, 8192, 32768)]
TABLE = "model,slice,sequence,batch,remat,step_s\n" + "".join(
    f"{model},1,{sequence},1,none,{step_s(model, sequence):.6g}\n" for model, sequence in RUNS)


class Steps(ProgramTest):
    def setUp(self):
        super().setUp()
        self.flags = ("--device", self.save("start.json", START),
                      "--models", self.save("models.json", MODELS))

    def fit(self, table, *flags):
        return self.ask("calibrate", self.save("steps.csv", table), *self.flags, *flags)

    def test_it_recovers_the_efficiencies_behind_the_rows(self):
        fit = self.fit(TABLE)
        self.assert_near(fit["figures"]["matmul_efficiency"]["after"], MATMULS, 0.02)
        self.assert_near(fit["figures"]["attention_efficiency"]["after"], ATTENTION, 0.02)
        self.assertNotIn("expert_efficiency", fit["figures"])
        self.assertGreater(fit["median_error"]["before"], 0.1)
        self.assertLess(fit["median_error"]["left_out"], 0.01)

    def test_a_model_that_is_left_out_does_not_help_its_own_prediction(self):
        row, = self.fit("\n".join(TABLE.splitlines()[:2]))["rows"]
        self.assert_near(row["error"]["left_out"], row["error"]["before"])
        self.assertLess(abs(row["error"]["after"]), abs(row["error"]["before"]) / 2)

    def test_an_outlier_hardly_moves_the_fit(self):
        fit = self.fit(TABLE + "toy2,1,1024,1,none,100\n")
        self.assert_near(fit["figures"]["matmul_efficiency"]["after"], MATMULS, 0.05)

    def test_step_uses_the_file_and_reports_its_errors(self):
        fit = self.fit(TABLE, "--out", "ours.json")
        train = {"model": MODELS["toy2"], "sequence": 512, "batch": 1, "remat": "none"}
        scenario = {"pod": {"device": "ours.json", "shape": "1"},
                    "jobs": [{"slice": "1", "steps": 1, "train": train}]}
        job = self.ask("step", self.save("s.json", scenario))["jobs"][0]
        self.assert_near(job["step_time_s"], fit["rows"][0]["predicted_s"]["after"])
        self.assertEqual((job["expected_error"]["runs"], job["expected_error"]["median"]),
                         (len(RUNS), round(fit["median_error"]["left_out"], 3)))
        model = json.loads((self.folder / "ours.json").read_text(encoding="utf-8"))
        self.assertRegex(model["matmul_efficiency"]["source"], "^fitted to .*steps.csv$")

    def test_a_spreadsheet_of_throughputs_gives_the_same(self):
        sheet = "\ufeffOur runs\r\nModel;Chips;Seq len;Global batch;Tokens per s\r\n" + "".join(
            f"{model};1;{sequence};1;{sequence / step_s(model, sequence):.4f}\r\n".replace(".", ",")
            for model, sequence in RUNS)
        self.assertEqual(self.fit(sheet, "--set", "remat=none")["figures"],
                         self.fit(TABLE)["figures"])

    def test_a_time_may_have_its_unit(self):
        row, = self.fit("model,slice,sequence,batch,step_s\ntoy2,1,512,1,250 ms\n")["rows"]
        self.assertEqual(row["measured_s"], 0.25)

    def test_degrees_may_have_columns_of_their_own_and_steps_milliseconds(self):
        start = "model,slice,sequence,batch,"
        fits = [self.fit(start + table)["rows"] for table in (
            "parallel,interleave,step_s\ntoy4,4,512,8,tensor=2 pipeline=2,2,0.25",
            "parallel,interleave,step_s\ntoy4,4,512,8,tensor=2;pipeline=2,2,0.25",
            "TP,PP,VP,Step time (ms)\ntoy4,4,512,8,2,2,2,250")]
        self.assertEqual(fits[0][0]["kind"], "dense_pipeline")
        self.assertEqual(fits[1:], fits[:2])

    def test_rows_of_several_slices_give_a_cost_to_hosts_that_had_none(self):
        """As an older model's have. Each of two hosts adds up the bf16 gradients' size."""
        size = 2 * (2 * (ATTENTION_WEIGHTS + MLP_WEIGHTS) + 2 * WORDS * WIDTH)
        fit = self.fit(TABLE.replace("step_s", "step_s,slices") +
                       f"toy2,1,8192,2,none,{step_s('toy2', 8192) + size / 2e9},2\n")
        self.assert_near(fit["figures"]["host_reduce_bytes_per_s"]["after"], 2e9, 0.05)

    def test_full_remat_may_offload(self):
        first, second = self.fit("model,slice,sequence,batch,remat,offload,step_s\n"
                                 "toy2,1,512,1,full,mlpwi,1\ntoy2,1,512,1,,mlpwi,1")["rows"]
        self.assertEqual(first["predicted_s"], second["predicted_s"])

    def test_a_row_that_could_mean_two_layouts_is_skipped(self):
        rows = {",4,2,,": "one slice or all", "2,8,2,,": "is not the 4 chips",
                "4,,,tensor=2,4": "differs", "4,,,tensor=2 tensor=4,": "twice"}
        fit = self.fit("slice,chips,slices,parallel,tensor,model,sequence,batch,step_s\n" + "".join(
            f"{row},toy2,512,8,1\n" for row in (*rows, "2,4,2,,", "2,2,2,tensor=2,2")))
        for row, reason in zip(fit["skipped"], rows.values(), strict=True):
            self.assertIn(reason, row["reason"])

    def test_each_row_that_is_skipped_has_its_reason(self):
        rows = {"toy2,1,512,1,none,": "gives no step_s", "toy2,1,512,,none,1": "gives no batch",
                "toy3,1,512,1,none,1": "toy3", "toy2,1,512,1,most,1": "most",
                "llama3_70b,1,512,1,none,1": "would need", "toy2,1,512,1,none,-1": "step_s"}
        skipped = self.fit(TABLE + "\n".join(rows))["skipped"]
        for row, reason in zip(skipped, rows.values(), strict=True):
            self.assertIn(reason, row["reason"])

    def test_a_table_without_times_is_refused_and_nothing_is_written(self):
        table = self.save("steps.csv", "model,slice,sequence,batch,seconds\ntoy2,1,512,1,3\n")
        self.assert_refused("calibrate", table, *self.flags, "--out", "ours.json",
                            saying="gives no step_s")
        self.assertFalse((self.folder / "ours.json").exists())

    def test_the_manuals_table_is_used_whole(self):
        page = (ROOT / "docs" / "training-validation.md").read_text(encoding="utf-8")
        table = self.save("steps.csv", re.search(r"```csv\n(.*?)```", page, re.DOTALL).group(1))
        self.assertIn("2 of 2 rows used", self.call("calibrate", table, "--device", "v5p").stdout)
