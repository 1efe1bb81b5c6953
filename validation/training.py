#!/usr/bin/env python3
"""Fits each device's training parameters to published runs, again with each model left out, and
rewrites the tables of docs/training-validation.md. It prints them, for models/devices/."""

import csv
import json
import math
import statistics
import tempfile
from dataclasses import dataclass
from typing import Any

from rewriting import DEVICES, ROOT, Rows, ask, signed, with_tables

PAGE = ROOT / "docs" / "training-validation.md"
MODELS = json.loads((ROOT / "validation" / "transformers.json").read_text(encoding="utf-8"))

# A step's time is nearly linear in these: one over each efficiency, and the jitter in 10 ms.
PARAMETERS = ("matmul_efficiency", "attention_efficiency", "expert_efficiency", "dcn_jitter")
USUAL = [1 / 0.9, 1 / 0.5, 1 / 0.7, 0.8]
LEAST = [1.0, 1 / 0.7, 1.0, 0.0]  # attention also has its softmax to do
# Doubling a parameter from the usual costs as much as missing a run by this, which settles those
# that the runs leave open.
PRIOR_WEIGHT = 0.03

Vector = list[float]


@dataclass
class Run:
    row: dict[str, str]
    measured_s: float = math.nan
    predicted_s: float = math.nan
    left_out_s: float = math.nan

    @property
    def is_dense(self) -> bool:
        model = MODELS.get(self.row["model"], {})
        return "num_experts_per_tok" not in model and "mixtral" not in self.row["model"]


def job_of(row: dict[str, str]) -> dict[str, Any]:
    train: dict[str, Any] = {key: row[key]
                             for key in ("sequence", "batch", "dtype", "remat", "optimizer")}
    train["model"] = MODELS.get(row["model"], row["model"])
    train["parallel"] = dict(pair.split("=") for pair in row["parallel"].split())
    return {"slice": row["slice"], "slices": row["slices"], "steps": 1, "train": train}


def override_of(parameters: Vector) -> dict[str, Any]:
    return dict(zip(PARAMETERS,
                    [*(1 / each for each in parameters[:3]), f"{10 * parameters[3]:f}ms"]))


def predict(runs: list[Run], parameters: Vector | None = None) -> list[Any]:
    """What `podsim step` says of runs on one device, with its own parameters or with these."""
    pod = {"device": runs[0].row["device"], "count": max(int(run.row["slices"]) for run in runs),
           "override": override_of(parameters) if parameters else {}}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({"pod": pod, "jobs": [job_of(run.row) for run in runs]}, file)
        file.flush()
        return list(ask("step", file.name)["jobs"])


def measured_s(row: dict[str, str], job: Any) -> float:
    """The published MFUs count attention without its causal mask, as the PaLM paper does."""
    value, tokens = float(row["measured"]), int(row["batch"]) * int(row["sequence"])
    if row["unit"] != "mfu":
        return value if row["unit"] == "s" else tokens / value
    model = MODELS[row["model"]]
    masked = (6 * model["num_hidden_layers"] * model["num_attention_heads"] * model["head_dim"]
              * int(row["sequence"]))
    peak = job["flop_per_s_per_chip"] / job["mfu"]
    return float(tokens * (job["flop_per_token"] + masked) / (value / 100 * peak * job["chips"]))


def read_runs() -> list[Run]:
    """All of them; those that can be described have the built-in models' predictions."""
    with (ROOT / "validation" / "training.csv").open(encoding="utf-8") as file:
        runs = [Run(row) for row in csv.DictReader(file)]
    for device in DEVICES:
        own = described(runs, device)
        for run, job in zip(own, predict(own)):
            run.measured_s, run.predicted_s = measured_s(run.row, job), job["step_time_s"]
    return runs


def described(runs: list[Run], device: str) -> list[Run]:
    return [run for run in runs if run.row["device"] == device and run.row["use"] != "none"]


def errors_at(runs: list[Run], parameters: Vector) -> Vector:
    return [job["step_time_s"] / run.measured_s - 1
            for run, job in zip(runs, predict(runs, parameters))]


def least_squares(parameters: Vector, free: list[int], errors: Vector, slopes: list[Vector],
                  weights: Vector) -> Vector:
    """Moves the free parameters one at a time, within their ranges. Returns the errors then."""
    for _ in range(2000):
        for i in free:
            pull = (PRIOR_WEIGHT / USUAL[i]) ** 2
            gradient = sum(w * s * e for w, s, e in zip(weights, slopes[i], errors))
            curvature = sum(w * s * s for w, s in zip(weights, slopes[i]))
            move = max(-(gradient + pull * (parameters[i] - USUAL[i])) / (curvature + pull),
                       LEAST[i] - parameters[i])
            parameters[i] += move
            errors = [error + move * slope for error, slope in zip(errors, slopes[i])]
    return errors


def fit(runs: list[Run], errors: Vector, slopes: list[Vector], left_out: str = "") -> Vector:
    """From the errors and slopes at USUAL. Mixtures of experts set only their own parameter, and
    each model weighs the same, however many runs it has."""
    parameters = list(USUAL)
    for dense, free in ((True, [0, 1, 3]), (False, [2])):
        models = [run.row["model"] if run.row["use"] == "fit" and run.is_dense == dense
                  else left_out for run in runs]
        weights = [0 if model == left_out else 1 / models.count(model) for model in models]
        errors = least_squares(parameters, free, errors, slopes, weights)
    return parameters


def cross_validate(runs: list[Run]) -> Vector:
    """Fills in `left_out_s` for one device, and returns the parameters that fit all its models."""
    usual = errors_at(runs, USUAL)
    nudged = ([each + 0.1 * (i == j) for j, each in enumerate(USUAL)] for i in range(len(USUAL)))
    slopes = [[(after - before) / 0.1 for before, after in zip(usual, errors_at(runs, parameters))]
              for parameters in nudged]
    for model in dict.fromkeys(run.row["model"] for run in runs):
        own = [run for run in runs if run.row["model"] == model]
        for run, job in zip(own, predict(own, fit(runs, usual, slopes, model))):
            run.left_out_s = job["step_time_s"]
    return fit(runs, usual, slopes)


def summary_rows(runs: list[Run]) -> Rows:
    bf16 = [run for run in runs if run.row["dtype"] == "bf16"]
    dense = [run for run in bf16 if run.is_dense]
    groups = {"**Dense, bf16**": dense,
              **{f"… on `{device}`": described(dense, device) for device in DEVICES},
              "… in no fit": [run for run in dense if run.row["use"] == "check"],
              "Mixture of experts, bf16": [run for run in bf16 if not run.is_dense],
              "8-bit": [run for run in runs if run.row["use"] == "8-bit"]}
    for name, group in groups.items():
        built_in = [abs(run.predicted_s / run.measured_s - 1) for run in group]
        left_out = [abs(run.left_out_s / run.measured_s - 1) for run in group]
        yield (name, str(len(group)), f"{statistics.median(built_in):.1%}",
               f"{statistics.median(left_out):.1%}", f"{max(left_out):.0%}")


def scaling_rows(runs: list[Run]) -> Rows:
    """A slice's batch is fixed, so the MFU falls as the step lengthens."""
    for model in dict.fromkeys(run.row["model"] for run in described(runs, "v5e")):
        one, *more = (run for run in described(runs, "v5e") if run.row["model"] == model)
        yield f"`{model}`", *(f"{1 - one.measured_s / run.measured_s:.1%} / "
                              f"{1 - one.left_out_s / run.left_out_s:.1%}" for run in more)


def run_rows(runs: list[Run]) -> Rows:
    for run in runs:
        row = run.row
        if row["use"] == "none":
            continue
        slices = f"{row['slices']} × " if row["slices"] != "1" else ""
        settings = [f"{row['batch']} × {row['sequence']}", row["remat"], *row["parallel"].split()]
        settings += [row["optimizer"]] * (row["optimizer"] != "adam")
        yield (f"`{row['device']}`", f"`{row['model']}`", slices + row["slice"], row["dtype"],
               ", ".join(settings), f"{run.measured_s:.2f}", f"{run.predicted_s:.2f}",
               signed(run.predicted_s / run.measured_s - 1),
               signed(run.left_out_s / run.measured_s - 1), row["note"])


def undescribed_rows(runs: list[Run]) -> Rows:
    for row in (run.row for run in runs if run.row["use"] == "none"):
        unit = "% MFU" if row["unit"] == "mfu" else f" {row['unit']}"
        yield f"`{row['device']}`", row["model"], row["slice"], row["measured"] + unit, row["note"]


def main() -> None:
    runs = read_runs()
    for device in DEVICES:
        print(device, override_of(cross_validate(described(runs, device))), flush=True)
    tables = {"summary": summary_rows(runs), "scaling": scaling_rows(runs), "runs": run_rows(runs),
              "undescribed": undescribed_rows(runs)}
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), tables), encoding="utf-8")


if __name__ == "__main__":
    main()
