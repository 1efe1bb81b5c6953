#!/usr/bin/env python3
"""Rewrites the tables of docs/validation.md with the predictions of $PODSIM, or build/podsim."""

import csv
import statistics
from typing import Any

from rewriting import DEVICES, ROOT, Rows, ask, signed, with_tables

Fits = dict[str, Any]  # what `calibrate --json` says of each device

PAGE = ROOT / "docs" / "validation.md"
ROWS = ROOT / "validation" / "collectives.csv"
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


def errors(rows: list[Any], large: bool) -> list[float]:
    return [abs(row["error"]["before"]) for row in rows if (row["bytes"] >= LARGE) == large]


def median_rows(fits: Fits) -> Rows:
    groups = {f"`{device}`": fit["rows"] for device, fit in fits.items()}
    every = [row for rows in groups.values() for row in rows]
    groups["**All rows**"] = every
    groups["Rows that set the parameters"] = [row for row in every if row["fit"]]
    groups["Rows that did not"] = [row for row in every if not row["fit"]]
    for name, rows in groups.items():
        sides = (errors(rows, large) for large in (False, True))
        yield name, *(f"{statistics.median(side):.1%} ({len(side)})" if side else "-"
                      for side in sides)


def parameter_rows(fits: Fits) -> Rows:
    units = (("link_bytes_per_s", 1e9, "GB/s"), ("link_latency_s", 1e-6, "µs"),
             ("launch_overhead_s", 1e-6, "µs"))
    for device, fit in fits.items():
        parameters = fit["figures"]
        yield f"`{device}`", *(f"{parameters[key]['before'] / size:.4g} {unit}"
                               + (" (held)" if parameters[key]["held"] else "")
                               for key, size, unit in units)


def prediction_rows(fits: Fits) -> Rows:
    with ROWS.open(encoding="utf-8") as file:
        sizes = {line: row["bytes"] for line, row in enumerate(csv.DictReader(file), start=2)}
    for device, fit in fits.items():
        for row in fit["rows"]:
            yield (f"`{device}`", row["op"], row["slice"], row["axes"], sizes[row["line"]],
                   f"{row['measured_s'] * 1e6:,.1f}", f"{row['predicted_s']['before'] * 1e6:,.1f}",
                   signed(row["error"]["before"]), "yes" if row["fit"] else "no")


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


def refreshed(page: str, fits: Fits) -> str:
    tables = {"medians": median_rows(fits), "figures": parameter_rows(fits),
              "predictions": prediction_rows(fits), "twisted": twisted_rows(), "peer": peer_rows()}
    return with_tables(page, tables)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8"), calibrations()), encoding="utf-8")
