"""The built-in models agree with published measurements, and the pages that say so are current."""

import json
import statistics
import sys

from program import ROOT, ProgramTest

sys.path.insert(0, str(ROOT / "validation"))
import collectives  # noqa: E402
import readme  # noqa: E402
import training  # noqa: E402
from rewriting import read_rows  # noqa: E402

PARAMETERS = {"link_bytes_per_s": ("link_bandwidth", "B/s"),
              "link_latency_s": ("link_latency", "s"),
              "launch_overhead_s": ("launch_overhead", "s")}


def median_size(errors):
    return statistics.median(abs(it) for it in errors)


class Collectives(ProgramTest):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.fits = collectives.calibrations()
        cls.rows = collectives.predictions(cls.fits)

    def test_every_row_is_published_with_todays_prediction(self):
        self.assertEqual(len(self.rows), len(read_rows(collectives.ROWS)))
        self.assertEqual(self.rows, read_rows(collectives.PREDICTIONS),
                         "run validation/collectives.py")

    def test_median_errors_are_within_their_targets(self):
        for group, most in (("TPUs, from 16 MiB", 0.05), ("TPUs, below 16 MiB", 0.2),
                            ("H100s of one host, from 16 MiB", 0.15), ("64 or 1,024 H100s", 0.15)):
            errors = [float(row["error"]) for row in self.rows if row["group"] == group]
            self.assertLessEqual(median_size(errors), most, group)

    def test_the_rows_lead_from_wrong_parameters_to_the_built_in_ones(self):
        fitted = [row for row in read_rows(collectives.ROWS) if row["fit"] == "yes"]
        collectives.write_rows(self.folder / "fitted.csv", list(fitted[0]), fitted)
        for device, fit in self.fits.items():
            with self.subTest(device):
                built_in = fit["figures"]
                wrong = {name: f"{1.5 * built_in[key]['before']}{unit}"
                         for key, (name, unit) in PARAMETERS.items() if not built_in[key]["held"]}
                model = self.save(f"{device}.json", {"base": device, **wrong})
                refit = self.ask("calibrate", "fitted.csv", "--device", model)
                for key, parameter in refit["figures"].items():
                    self.assert_near(parameter["after"], built_in[key]["before"], 0.005)

    def test_the_page_and_its_plot_sum_up_the_rows(self):
        page = collectives.PAGE.read_text(encoding="utf-8")
        self.assertEqual(page, collectives.refreshed(page, self.rows))
        self.assertEqual(collectives.PLOT.read_text(encoding="utf-8"), collectives.plot(self.rows))


def job_of(run):
    """With no help from `calibrate`, so that the two are compared too."""
    models = json.loads(training.MODELS.read_text(encoding="utf-8"))
    train = {key: run[key] for key in ("sequence", "batch", "dtype", "optimizer", "microbatches",
                                       "interleave", "capacity_factor", "expert_layout", "stack")
             if run[key]}
    train.update(model=models.get(run["model"], run["model"]),
                 remat=run["remat"].split() if " " in run["remat"] else run["remat"],
                 parallel=dict(pair.split("=") for pair in run["parallel"].split()))
    return {"slice": run["slice"], "slices": run["slices"], "steps": 1, "train": train}


class TrainingSteps(ProgramTest):
    maxDiff = None
    ROWS = read_rows(training.PREDICTIONS)

    def test_every_run_is_published(self):
        self.assertEqual([int(row["line"]) for row in self.ROWS],
                         list(range(2, len(read_rows(training.RUNS)) + 2)))

    def test_step_gives_the_published_predictions(self):
        """Of the last run of each model, layout and kind of number on each device."""
        runs = read_rows(training.RUNS)
        sample = {(row["device"], row["model"], row["kind"], row["dtype"]): row
                  for row in self.ROWS
                  if not row["model"].startswith("mpt_") or row["slice"] == "8"}
        for row in sample.values():
            run = runs[int(row["line"]) - 2]
            size = {"count": run["slices"]} if "x" in run["slice"] else {"chips": run["slice"]}
            scenario = {"pod": {"device": run["device"], **size}, "jobs": [job_of(run)]}
            with self.subTest(row["line"]):
                job = self.ask("step", self.save("s.json", scenario))["jobs"][0]
                self.assert_near(job["step_time_s"], float(row["predicted_s"]), 0.002)

    def test_the_fit_leads_to_the_published_errors(self):
        self.assertEqual(training.prediction_rows(training.calibrate("v4")[0]),
                         [row for row in self.ROWS if row["device"] == "v4"],
                         "run validation/training.py")

    def test_median_errors_with_the_model_left_out_are_within_their_targets(self):
        for group, most in zip(training.GROUPS, (0.07, 0.12, 0.1, 0.08, 0.08, 0.12), strict=True):
            self.assertLessEqual(median_size(training.errors(self.ROWS, group=group)), most, group)

    def test_the_devices_expect_those_errors(self):
        for device in training.NEAREST:
            self.assertEqual(self.ask("devices", device)["training_errors"],
                             training.expected_errors(self.ROWS, device))

    def test_the_pages_and_the_plot_sum_up_the_rows(self):
        page, front = (it.PAGE.read_text(encoding="utf-8") for it in (training, readme))
        self.assertEqual(page, training.refreshed(page, self.ROWS))
        self.assertEqual(front, readme.refreshed(front))
        self.assertEqual(training.PLOT.read_text(encoding="utf-8"), training.plot(self.ROWS))
