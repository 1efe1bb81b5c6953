#!/usr/bin/env python3
"""Fits each TPU's figures for serving stacks to published benchmarks with `podsim calibrate`, and
again with each model left out. It rewrites those figures in models/devices/, every prediction in
serving-predictions.csv, and the tables and the plot of docs/serving-validation.md. Build again
afterwards."""

import json
import re
import statistics
import tempfile
import textwrap
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from error_plot import error_plot
from rewriting import ROOT, Row, Rows, ask, read_rows, with_tables, write_rows

Figures = dict[str, Any]

PAGE = ROOT / "docs" / "serving-validation.md"
PLOT = ROOT / "docs" / "images" / "serving-validation.svg"
RUNS = ROOT / "validation" / "serving.csv"
MODELS = ROOT / "validation" / "serving-models.json"
PREDICTIONS = ROOT / "validation" / "serving-predictions.csv"

MEASURES = ("output_tokens_per_s", "tpot_s", "itl_s", "ttft_s")
COLUMNS = ("id", "device", "stack", "model", "grade", "fit", "measure", "measured", "predicted",
           "error", "left_out_error", "not_predicted")

# Not fitted: these are the defaults in tpu-inference's and sglang-jax's source.
SETTINGS = {"vllm": {"smallest_bucket": 16, "hbm_share": 0.9},
            "sglang": {"smallest_bucket": 1, "hbm_share": 0.88},
            "jax": {"smallest_bucket": 0, "hbm_share": 0.9}}
# Without overheads, `calibrate` starts from its usual values, so no earlier fit can leak in.
UNFITTED = {"iteration_overhead": "0s", "layer_overhead": "0s"}

# For each stack, the measured devices and those that take their figures.
NEAREST = {
    "vllm": {"v6e": ("v2", "v3", "v4", "v5e", "v5p"), "tpu7x": ("tpu8t", "tpu8i")},
    "sglang": {"v6e": ("v2", "v3", "v4", "v5e", "v5p"), "tpu7x": ("tpu8t", "tpu8i")},
    "jax": {"v4": ("v2", "v3"), "v5e": ("v5p", "v6e", "tpu7x", "tpu8t", "tpu8i")},
}
PAIRS = [(device, stack) for stack, devices in NEAREST.items() for device in devices]


def runs_of(device: str, stack: str) -> list[Row]:
    return [row for row in read_rows(RUNS) if (row["device"], row["stack"]) == (device, stack)]


def calibrate(runs: list[Row], start: Figures,
              may_fit: Callable[[Row], bool]) -> tuple[list[Any], Figures]:
    """For runs of one device and stack: what it says of each, and the figures that it writes."""
    device, stack = runs[0]["device"], runs[0]["stack"]
    with tempfile.TemporaryDirectory() as name:
        table, before, after = (Path(name, file) for file in ("runs.csv", "a.json", "b.json"))
        write_rows(table, list(runs[0]),
                   [run if may_fit(run) else {**run, "fit": "no"} for run in runs])
        before.write_text(json.dumps({"base": device, stack: start}), encoding="utf-8")
        answer = ask("calibrate", table, "--device", before, "--models", MODELS, "--out", after)
        figures = json.loads(after.read_text(encoding="utf-8"))[stack]["value"]
    return sorted(answer["rows"] + answer["skipped"], key=lambda row: int(row["line"])), figures


def fit(runs: list[Row], left_out: str = "") -> tuple[list[Any], Figures]:
    return calibrate(runs, {**UNFITTED, **SETTINGS[runs[0]["stack"]]},
                     lambda run: run["model"] != left_out)


def prediction_rows(run: Row, fitted: Any, left_out: Any) -> list[Row]:
    known = {key: run[key] for key in COLUMNS[:6]}
    if "reason" in fitted:
        return [{**dict.fromkeys(COLUMNS, ""), **known, "not_predicted": fitted["reason"]}]
    return [{**known, "measure": measure, "measured": f"{fitted[measure]['measured']:.6g}",
             "predicted": f"{fitted[measure]['predicted']['after']:.4g}",
             "error": f"{fitted[measure]['error']['after']:+.3f}",
             "left_out_error": f"{left_out[measure]['error']['after']:+.3f}", "not_predicted": ""}
            for measure in MEASURES if measure in fitted]


def cross_validate(runs: list[Row]) -> tuple[list[Row], Figures]:
    answers, figures = fit(runs)
    without = {model: fit(runs, model)[0]
               for model in {run["model"] for run in runs if run["fit"] == "yes"}}
    return [row for i, run in enumerate(runs)
            for row in prediction_rows(run, answers[i], without.get(run["model"], answers)[i])
            ], figures


def write_figures(device: str, stack: str, figures: Figures, source: str) -> None:
    pairs = " ".join(f'"{key}":\0{json.dumps(value)},' for key, value in figures.items())
    lines = textwrap.indent(textwrap.fill(pairs[:-1], 94), " " * 6).replace("\0", " ")
    entry = f'  "{stack}": {{\n    "value": {{\n{lines}\n    }},\n    "source": "{source}"\n  }},\n'
    path = ROOT / "models" / "devices" / f"{device}.json"
    text = re.sub(rf'(?ms)^  "{stack}": {{$.*?^  }},\n', "", path.read_text(encoding="utf-8"))
    path.write_text(text.replace('  "host": ', entry + '  "host": '), encoding="utf-8")


def errors_by_kind(rows: list[Row], column: str) -> list[list[float]]:
    """Of throughput, of the time for a token however it was measured, and of the first token's."""
    return [[float(row[column]) for row in rows if row["measure"] in measures]
            for measures in (MEASURES[:1], MEASURES[1:3], MEASURES[3:])]


def medians(rows: list[Row], column: str) -> list[str]:
    return [f"{statistics.median(abs(it) for it in errors):.0%} ({len(errors)})"
            if errors else "-" for errors in errors_by_kind(rows, column)]


def fitted_rows(rows: list[Row], device: str, stack: str) -> list[Row]:
    return [row for row in rows
            if (row["device"], row["stack"], row["fit"]) == (device, stack, "yes")]


def summary_rows(rows: list[Row], column: str) -> Rows:
    sound = [row for row in rows if row["fit"] == "yes"]
    yield "**All**", *medians(sound, column)
    for device, stack in PAIRS:
        yield f"`{stack}` on `{device}`", *medians(fitted_rows(rows, device, stack), column)
    yield "Rows in no fit", *medians([row for row in rows if row["fit"] == "no"], column)


def refreshed(page: str, rows: list[Row]) -> str:
    return with_tables(page, {"left out": summary_rows(rows, "left_out_error"),
                              "fitted": islice(summary_rows(rows, "error"), 1)})


def plot(rows: list[Row]) -> str:
    groups = {f"{stack} on {device}": errors_by_kind(fitted_rows(rows, device, stack),
                                                     "left_out_error") for device, stack in PAIRS}
    return error_plot(("Throughput", "Time for a token", "Time to first token"), groups)


def main() -> None:
    rows: list[Row] = []
    for device, stack in PAIRS:
        predictions, figures = cross_validate(runs_of(device, stack))
        print(device, stack, json.dumps(figures), flush=True)
        rows += predictions
        write_figures(device, stack, figures, "fitted to validation/serving.csv")
        for other in NEAREST[stack][device]:
            write_figures(other, stack, figures, f"estimate: as on {device}")
    write_rows(PREDICTIONS, list(COLUMNS), rows)
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8"), rows), encoding="utf-8")
    PLOT.write_text(plot(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
