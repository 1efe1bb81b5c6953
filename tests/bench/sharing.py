"""Measures how far skipping steps strays from --exact for jobs that share links.

Usage: sharing.py PROGRAM
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from typing import Any

Scenario = dict[str, Any]


def small_group(draw: random.Random) -> Scenario:
    """Two to four jobs of four chips, shuffled over 16. Subsimulations play these in full."""
    chips = draw.sample(range(16), 16)
    operations = ["all_reduce", "all_gather", "reduce_scatter", "all_to_all"]
    jobs = [{"on": chips[4 * index:4 * index + 4], "steps": draw.randint(200, 600),
             "submit": f"{draw.randint(0, 500)}ms",
             "step": [{"compute": f"{draw.choice([0, 5, 20, 50])}ms"},
                      {"collective": draw.choice(operations),
                       "bytes": f"{draw.choice([64, 256, 1024])}MiB"}]}
            for index in range(draw.randint(2, 4))]
    return {"pod": {"device": "ideal", "shape": draw.choice(["4x4", "16", "2x8"]),
                    "fabric": draw.choice(["mesh", "torus"])}, "jobs": jobs}


def large_group(draw: random.Random) -> Scenario:
    """Four rings of 56 chips, spread over 256 in runs of eight. The fluid model times these."""
    runs = draw.sample(range(0, 256, 8), 28)
    jobs = [{"on": sorted(first + chip for first in runs[index::4] for chip in range(8)),
             "steps": draw.randint(20, 40), "submit": f"{draw.randint(0, 200)}ms",
             "step": [{"compute": f"{draw.choice([0, 50, 200, 500])}ms"},
                      {"collective": "all_reduce", "bytes": f"{draw.choice([512, 1024])}MiB",
                       "algorithm": "ring"}]}
            for index in range(4)]
    return {"pod": {"device": "ideal", "shape": "16x16"}, "jobs": jobs}


def step_times(command: list[str]) -> list[tuple[float, bool]]:
    """Each job's mean step, and whether others slowed it."""
    summary = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return [(job["step_time_s"], job["chip_s"]["slowed"] > 1e-3 * job["chip_s"]["productive"])
            for job in summary["by_job"].values()]


def errors_of(program: str, scenario: Scenario) -> list[float]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(scenario, file)
        file.flush()
        command = [program, "run", file.name, "--json"]
        pairs = zip(step_times(command), step_times([*command, "--exact"]), strict=True)
    return [abs(skipped / played - 1) for (skipped, _), (played, shares) in pairs if shares]


def main() -> None:
    for group, count in ((small_group, 60), (large_group, 10)):
        errors = [error for seed in range(count)
                  for error in errors_of(sys.argv[1], group(random.Random(seed)))]
        print(f"{group.__name__}: {len(errors)} jobs; error in the mean step: "
              f"median {statistics.median(errors):.2%}, "
              f"95th percentile {statistics.quantiles(errors, n=20)[-1]:.2%}, "
              f"worst {max(errors):.2%}", flush=True)


if __name__ == "__main__":
    main()
