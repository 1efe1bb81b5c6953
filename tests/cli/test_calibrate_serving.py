"""`calibrate` on benchmarks of a server, and the built-in figures that come from it."""

import json
import sys

from program import ROOT, ProgramTest

sys.path.insert(0, str(ROOT / "validation"))
import serving  # noqa: E402

HEADER = "stack,model,slice,concurrency,requests,input_tokens,output_tokens,"
ROW = "vllm,llama3_8b,2x2,8,16,512,64,"
TABLE = f"{HEADER}output_tok_s,ttft_ms,tpot_ms\n{ROW}700,90.5,9.5\n"
RESULT = {"backend": "openai", "model_id": "meta/Llama3-8B", "request_rate": float("inf"),
          "max_concurrency": 8, "completed": 16, "total_input_tokens": 16 * 512,
          "total_output_tokens": 16 * 64, "output_throughput": 700, "mean_ttft_ms": 90.5,
          "mean_tpot_ms": 9.5}


class Calibration(ProgramTest):
    def fitted(self, content, *words, name="runs.csv"):
        return self.ask("calibrate", self.save(name, content), "--device", "v6e", *words)

    def served(self, device):
        requests = {"concurrency": 8, "count": 16, "input": 512, "output": 64}
        scenario = {"pod": {"device": device}, "jobs": [
            {"name": "s", "slice": "2x2", "serve": {"model": "llama3_8b", "requests": requests}}]}
        return self.ask("run", self.save("s.json", scenario))["by_job"]["s"]["serving"]

    def test_a_run_gives_what_calibrate_predicted_before_and_after(self):
        row, = self.fitted(TABLE, "--out", "ours.json")["rows"]
        for phase, device in (("before", "v6e"), ("after", "ours.json")):
            got = self.served(device)
            self.assert_near(got["output_tokens_per_s"],
                             row["output_tokens_per_s"]["predicted"][phase], 1e-3)
            for measure in ("ttft_s", "tpot_s"):
                self.assert_near(got[measure]["mean"], row[measure]["predicted"][phase], 1e-3)

    def test_a_fit_predicts_a_model_that_it_did_not_see(self):
        """Weights and the cache are read at 80% and 40% of 1 TB/s, after 2 ms."""
        def step_ms(weights, layers, tokens):
            return 2 + 2 * weights / 0.8e9 + tokens * layers * 4096 / 0.4e9
        rows = [f"jax,{model},1,decode_step,{batch},{context},"
                f"{step_ms(weights, layers, batch * context)},{fit}\n"
                for model, weights, layers, fit in (("llama3_8b", 7.5e9, 32, "yes"),
                                                    ("qwen3_32b", 32e9, 64, "yes"),
                                                    ("llama3_70b", 69.5e9, 80, "no"))
                for batch in (1, 8, 32) for context in (128, 8192)]
        table = "stack,model,chips,kind,concurrency,kv_tokens,decode_step_ms,fit\n" + "".join(rows)
        device = {"base": "ideal", "hbm": "1TB", "hbm_bandwidth": "1TB/s", "flops": "1PFLOP/s"}
        answer = self.ask("calibrate", self.save("t.csv", table), "--device",
                          self.save("d.json", device))
        self.assertEqual(len(answer["rows"]), 18)
        for row in answer["rows"]:
            self.assertLess(abs(row["itl_s"]["error"]["after"]), 0.05)
        self.assert_near(answer["figures"]["jax"]["cache_efficiency"]["after"], 0.4, 0.1)

    def test_figures_that_no_row_depends_on_stay(self):
        figures = self.fitted(TABLE)["figures"]
        self.assertEqual(list(figures), ["vllm"])
        for name in ("expert_overhead_s", "routing_efficiency"):
            self.assert_near(figures["vllm"][name]["after"], figures["vllm"][name]["before"])

    def test_saved_results_and_spreadsheets_give_the_same_as_the_table(self):
        want = self.fitted(TABLE)["figures"]
        self.assertEqual(self.fitted(RESULT, "--set", "slice=2x2", name="r.json")["figures"], want)
        self.assertEqual(self.fitted(TABLE.replace(",", ";").replace(".", ","))["figures"], want)

    def test_sglang_appends_a_result_for_each_run(self):
        result = {**RESULT, "backend": "sgl-jax", "server_info": {"model_path": "Qwen/Qwen3-8B"}}
        del result["model_id"]
        lines = 2 * (json.dumps(result) + "\n")
        rows = self.fitted(lines, "--set", "chips=4", name="r.jsonl")["rows"]
        self.assertEqual([(row["line"], row["stack"], row["model"]) for row in rows],
                         [(1, "sglang", "Qwen3-8B"), (2, "sglang", "Qwen3-8B")])

    def test_an_open_loop_below_capacity_delivers_what_it_is_offered(self):
        table = HEADER.replace("concurrency", "request_rate") + "output_tok_s,fit\n"
        row, = self.fitted(table + "vllm,llama3_8b,2x2,2,5000,64,50,100,no\n")["rows"]
        self.assert_near(row["output_tokens_per_s"]["predicted"]["before"], 2 * 50, 0.05)

    def test_each_row_that_is_skipped_has_its_reason(self):
        faults = (("vllm", "tgi", "unknown stack"), ("llama3_8b", "llama3_405b", "do not fit"),
                  ("2x2", "3x3", "slice"), (",16,", ",,", "gives no requests"),
                  (",64,", ",1,", "one output token"), ("700", "fast", "output_tok_s"))
        rows = [f"{ROW}700,90,9\n".replace(good, bad) for good, bad, _ in faults]
        skipped = self.fitted(TABLE + "".join(rows))["skipped"]
        self.assertEqual([row["line"] for row in skipped], [3, 4, 5, 6, 7, 8])
        for row, (_, _, reason) in zip(skipped, faults):
            self.assertIn(reason, row["reason"])

    def test_bad_input_is_refused_with_its_cause(self):
        for content, words, cause in ((RESULT, (), "--set slice=VALUE"),
                                      ({"pod": {}}, (), "no output_throughput"),
                                      ('{"completed": 1,\n', (), "r.json:2"),
                                      (RESULT, ("--set", "slise=2x2"), 'did you mean "slice"'),
                                      ("op,slice,bytes,time", ("--set", "fit=no"), "collectives")):
            self.assert_refused("calibrate", self.save("r.json", content), "--device", "v6e",
                                *words, saying=cause)


class BuiltInFigures(ProgramTest):
    PUBLISHED = serving.read_rows(serving.PREDICTIONS)

    def test_every_run_is_published_with_todays_prediction(self):
        today = []
        for pair in serving.PAIRS:
            runs = serving.runs_of(*pair)
            answers, _ = serving.calibrate(runs, {}, lambda run: False)
            today += [row for run, answer in zip(runs, answers)
                      for row in serving.prediction_rows(run, answer, answer)]
        self.assertEqual({row["id"] for row in today},
                         {run["id"] for run in serving.read_rows(serving.RUNS)})
        self.assertEqual(*([{**row, "left_out_error": ""} for row in rows]
                           for rows in (today, self.PUBLISHED)), "run validation/serving.py")

    def test_the_fit_leads_to_the_published_errors(self):
        rows, _ = serving.cross_validate(serving.runs_of("tpu7x", "sglang"))
        published = [row for row in self.PUBLISHED
                     if (row["device"], row["stack"]) == ("tpu7x", "sglang")]
        for row, known in zip(rows, published, strict=True):
            for column in ("error", "left_out_error"):
                self.assertAlmostEqual(float(row[column]), float(known[column]), delta=0.01)

    def test_the_page_sums_up_the_published_rows(self):
        page = serving.PAGE.read_text(encoding="utf-8")
        self.assertEqual(page, serving.refreshed(page, self.PUBLISHED), "run validation/serving.py")
        self.assertEqual(serving.PLOT.read_text(encoding="utf-8"), serving.plot(self.PUBLISHED))
