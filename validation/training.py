#!/usr/bin/env python3
"""Fits each device's training parameters to published runs with `podsim calibrate`, and again with
each model left out. It rewrites those parameters in models/devices/, every prediction in
training-predictions.csv, and the tables and the plot of docs/training-validation.md. Build again
afterwards."""

import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

import readme
from error_plot import NARROW, error_plot
from rewriting import (ROOT, Row, Rows, ask, read_rows, summary_row, with_tables, write_parameter,
                       write_rows)

Figures = dict[str, Any]

PAGE = ROOT / "docs" / "training-validation.md"
PLOT = ROOT / "docs" / "images" / "training-validation.svg"
RUNS = ROOT / "validation" / "training.csv"
MODELS = ROOT / "validation" / "transformers.json"
PREDICTIONS = ROOT / "validation" / "training-predictions.csv"

# The measured devices, and those that take their parameters.
NEAREST = {"v4": ("v2", "v3"), "v5e": (), "v5p": (), "v6e": (), "tpu7x": ("tpu8t", "tpu8i"),
           "a100": (), "h100": ()}
GPUS = ("a100", "h100")

# Every fit starts from these, so no earlier one can leak in. They also settle what a device's runs
# leave open.
USUAL: Figures = {
    "expert_efficiency": 0.8, "memory_overlap": 0.7, "kernel_overhead": "5us",
    "elementwise_passes": 2, "quantizing_passes": 2, "tensor_overlap": 0.7}
USUAL_ON_TPUS: Figures = {
    **USUAL, "matmul_efficiency": 0.95, "attention_efficiency": 0.6, "overlap": 0.55,
    "routing_passes": 15, "host_reduce_bandwidth": "3GB/s"}
USUAL_ON_GPUS: Figures = {
    **USUAL, "matmul_efficiency": 0.85, "attention_efficiency": 0.35, "overlap": 0.7,
    "routing_passes": 10, "megatron_matmuls": 1, "megatron_attention": 1.4,
    "megatron_elementwise": 1.3}

LEAST_RUNS_FOR_ERRORS = 3
GROUPS = ("Dense on TPUs, in Google's recipes", "Dense on TPUs, from other sources",
          "Mixtures of experts on TPUs", "Dense on GPUs", "Dense on GPUs, in a pipeline",
          "Mixtures of experts on GPUs")


def usual(device: str) -> Figures:
    return USUAL_ON_GPUS if device in GPUS else USUAL_ON_TPUS


def calibrate(device: str) -> tuple[Any, Figures]:
    """What it says of the device's runs, and the model that it writes."""
    with tempfile.TemporaryDirectory() as name:
        before, after = Path(name, f"{device}.json"), Path(name, "fitted.json")
        before.write_text(json.dumps({"base": device, **usual(device)}), encoding="utf-8")
        answer = ask("calibrate", RUNS, "--device", before, "--models", MODELS, "--out", after)
        return answer, json.loads(after.read_text(encoding="utf-8"))


def group_of(run: Row, kind: str) -> str:
    if run["device"] in GPUS:
        return GROUPS[{"dense": 3, "dense_pipeline": 4}.get(kind, 5)]
    return GROUPS[2 if kind.startswith("experts") else int(run["group"] != "recipes")]


def prediction_rows(answer: Any) -> list[Row]:
    runs = dict(enumerate(read_rows(RUNS), start=2))
    return [{"line": str(it["line"]), "group": group_of(runs[it["line"]], it["kind"]),
             "kind": it["kind"],
             **{key: runs[it["line"]][key]
                for key in ("device", "model", "slice", "slices", "dtype", "fit", "step_s")},
             "predicted_s": f"{it['predicted_s']['after']:.4g}",
             "error": f"{it['error']['after']:+.3f}",
             "left_out_error": f"{it['error']['left_out']:+.3f}"} for it in answer["rows"]]


def errors(rows: list[Row], column: str = "left_out_error", **wanted: str) -> list[float]:
    return [float(row[column]) for row in rows
            if all(row[key] == value for key, value in {"fit": "yes", **wanted}.items())]


def expected_errors(rows: list[Row], device: str) -> Figures:
    """For the kinds of run that the device has, over all TPUs or all GPUs. One device's runs are
    too few, and too much alike."""
    peers = [row for row in rows if (row["device"] in GPUS) == (device in GPUS)]
    found = {}
    for kind in sorted({row["kind"] for row in rows}):
        sizes = [abs(it) for it in errors(peers, kind=kind)]
        if len(sizes) >= LEAST_RUNS_FOR_ERRORS and errors(rows, kind=kind, device=device):
            p90 = statistics.quantiles(sizes, n=10, method="inclusive")[-1]
            found[kind] = {"runs": len(sizes), "median": round(statistics.median(sizes), 3),
                           "p90": round(p90, 3)}
    return found


def write_parameters(device: str, model: Figures) -> None:
    for key in usual(device):
        value, is_fitted = model[key]["value"], model[key]["source"].startswith("fitted")
        write_parameter(device, key, value, "fitted to validation/training.csv" if is_fitted
                        else "estimate: the usual value, since none of its runs depends on it")
        for other in NEAREST[device]:
            write_parameter(other, key, value, f"estimate: as on {device}")


def summary_rows(rows: list[Row]) -> Rows:
    wanted = {**{group: {"group": group} for group in GROUPS}, "Runs in no fit": {"fit": "no"}}
    for name, which in wanted.items():
        yield (*summary_row(name, errors(rows, "left_out_error", **which)),
               summary_row(name, errors(rows, "error", **which))[2])


def refreshed(page: str, rows: list[Row]) -> str:
    return with_tables(page, {"left out": summary_rows(rows)})


def plot(rows: list[Row]) -> str:
    groups = {device: [errors(rows, device=device, kind="dense"),
                       errors(rows, device=device, kind="dense_pipeline"),
                       errors(rows, device=device, kind="experts")
                       + errors(rows, device=device, kind="experts_pipeline")]
              for device in NEAREST}
    return error_plot(("Dense", "Dense, in a pipeline", "Mixture of experts"), groups, NARROW, 2)


def main() -> None:
    rows: list[Row] = []
    for device in NEAREST:
        answer, model = calibrate(device)
        print(device, answer["median_error"], flush=True)
        rows += prediction_rows(answer)
        write_parameters(device, model)
    for device in NEAREST:
        write_parameter(device, "training_errors", expected_errors(rows, device),
                        f"all {'GPUs' if device in GPUS else 'TPUs'} in "
                        "validation/training-predictions.csv")
    write_rows(PREDICTIONS, list(rows[0]), rows)
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8"), rows), encoding="utf-8")
    PLOT.write_text(plot(rows), encoding="utf-8")
    readme.rewrite()


if __name__ == "__main__":
    main()
