#!/usr/bin/env python3
"""Predicts the measured collectives with the built-in devices. It rewrites every prediction in
collective-predictions.csv, and the tables and the plot of docs/validation.md."""

from typing import Any

import readme
from error_plot import error_plot
from rewriting import ROOT, Row, Rows, ask, read_rows, signed, summary_row, with_tables, write_rows

Fits = dict[str, Any]  # what `calibrate --json` says of each device

PAGE = ROOT / "docs" / "validation.md"
PLOT = ROOT / "docs" / "images" / "collective-validation.svg"
ROWS = ROOT / "validation" / "collectives.csv"
PREDICTIONS = ROOT / "validation" / "collective-predictions.csv"
DEVICES = ("v4", "v5e", "v5p", "v6e", "tpu7x", "h100")
LARGE = 16 * 2**20

# Jouppi et al., TPU v4, arXiv 2304.01433, section 2.8.
TWISTED_GAINS = {"4x4x8": 1.63, "4x8x8": 1.31}

# Back end, op, algorithm, slice, size and milliseconds, from runs of ASTRA-sim at 518bd51.
ASTRA_SIM = (
    ("no contention", "all_reduce", "axis_ring", "4x4x4", "1GiB", 46.994),
    ("no contention", "all_reduce", "axis_ring", "8x8x8", "1GiB", 47.671),
    ("no contention", "all_reduce", "axis_ring", "16x16x16", "1GiB", 47.800),
    ("contention", "all_to_all", "direct", "64", "64MiB", 12.30),
    ("contention", "all_to_all", "direct", "512", "64MiB", 95.80),
)


def calibrations() -> Fits:
    """By device. What each shows as "before" is the built-in model."""
    return {device: ask("calibrate", ROWS, "--device", device) for device in DEVICES}


def time_s(op: str, algorithm: str, shape: str, size: str, *flags: str) -> float:
    answer = ask("collective", op, "--algorithm", algorithm, "--slice", shape, "--bytes", size,
                 *flags)
    return float(answer["results"][0]["time_s"])


def group_of(device: str, row: Any) -> str:
    if device == "h100" and int(row["slice"]) > 8:
        return "64 or 1,024 H100s"
    size = "from" if row["bytes"] >= LARGE else "below"
    return f"{'H100s of one host' if device == 'h100' else 'TPUs'}, {size} 16 MiB"


def predictions(fits: Fits) -> list[Row]:
    given = read_rows(ROWS)
    return [{"group": group_of(device, row),
             **{key: given[row["line"] - 2][key]
                for key in ("device", "op", "slice", "axes", "bytes", "fit", "time_us")},
             "predicted_us": f"{row['predicted_s']['before'] * 1e6:.4g}",
             "error": f"{row['error']['before']:+.3f}"}
            for device, fit in fits.items() for row in fit["rows"]]


def errors(rows: list[Row], fit: str, key: str, value: str) -> list[float]:
    return [float(row["error"]) for row in rows if (row["fit"], row[key]) == (fit, value)]


def summary_rows(rows: list[Row], fit: str) -> Rows:
    for group in sorted({row["group"] for row in rows if row["fit"] == fit}, reverse=True):
        yield summary_row(group, errors(rows, fit, "group", group))


def plot(rows: list[Row]) -> str:
    groups = {device: [errors(rows, fit, "device", device) for fit in ("no", "yes")]
              for device in DEVICES}
    return error_plot(("In no fit", "Fitted"), groups, reach=20)


def twisted_rows() -> Rows:
    for shape, measured in TWISTED_GAINS.items():
        plain, twisted = (time_s("all_to_all", "direct", shape, "256MiB", "--device", "v4", *flags)
                          for flags in ((), ("--twisted",)))
        yield shape, str(measured), f"{plain / twisted:.2f}", signed(plain / twisted / measured - 1)


def peer_rows() -> Rows:
    for back_end, op, algorithm, shape, size, theirs in ASTRA_SIM:
        work = (op, algorithm, shape, size)
        ours = 1e3 * time_s(*work)
        yield back_end, *work, f"{theirs:.2f}", f"{ours:.2f}", signed(ours / theirs - 1)


def refreshed(page: str, rows: list[Row]) -> str:
    return with_tables(page, {"held out": summary_rows(rows, "no"),
                              "fitted": summary_rows(rows, "yes"),
                              "twisted": twisted_rows(), "peer": peer_rows()})


def main() -> None:
    rows = predictions(calibrations())
    write_rows(PREDICTIONS, list(rows[0]), rows)
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8"), rows), encoding="utf-8")
    PLOT.write_text(plot(rows), encoding="utf-8")
    readme.rewrite()


if __name__ == "__main__":
    main()
