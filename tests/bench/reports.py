"""Prints what the figures in docs/reports.md cost on this machine.

Usage: reports.py PROGRAM [WORD...], with tests/ on PYTHONPATH. With words, only the cases whose
names contain one are run.
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import Scenario, backfill, measure_once, year
from browser import Browser

OPENINGS = 3  # the least counts, and the browser is running already


def untidy() -> Scenario:
    """Names of 190 random letters, scattered chips, and about 200,000 faults."""
    draw = random.Random(1)
    jobs = [{"name": f"{draw.getrandbits(760):0190x}", "user": f"u{draw.getrandbits(12):x}",
             "submit": f"{45 * i}s", "chips": draw.choice([1, 3, 17, 60, 200]),
             "duration": f"{draw.randint(60, 3600)}s"} for i in range(100_000)]
    return {"pod": {"device": "ideal", "shape": "16x16x16"}, "jobs": jobs,
            "scheduler": {"queue": "easy", "selection": "round_robin"},
            "events": [{"each": "chip", "every": {"exponential": "1d"}, "do": "health",
                        "value": 0.4, "for": "1h"}]}


def largest_fleet() -> Scenario:
    return {"pod": {"device": "v5e", "shape": "8x8", "count": 4096},
            "jobs": [{"every": {"exponential": "1s"}, "duration": {"exponential": "1h"},
                      "count": 100_000, "mix": [{"slice": "8x8"}, {"slice": "4x4"}]}]}


CASES: dict[str, Callable[[], Scenario]] = {
    "report: a year of a v5p pod, 100,000 jobs": year,
    "report: 100,000 jobs on 262,144 chips": largest_fleet,
    "report: 100,000 untidy jobs, many faults": untidy,
    "report: 200,000 jobs at load 2": lambda: backfill(200_000, 2),
}


def open_page(browser: Browser, page: Path) -> tuple[float, float]:
    """The seconds on the wall clock, and the CPU time of all the browser's processes."""
    before = browser.cpu_s()
    wall_s = browser.open(page)
    return wall_s, sum(used - before.get(process, 0) for process, used in browser.cpu_s().items())


def report(program: str, browser: Browser, name: str, folder: Path) -> None:
    scenario, page = folder / "scenario.json", folder / "out" / "report.html"
    scenario.write_text(json.dumps(CASES[name]()))
    run = [program, "run", str(scenario)]
    costs = [measure_once(command) for command in (
        run, [*run, "--out", str(page.parent)], [program, "report", str(page.parent)])]
    wall_s, cpu_s = map(min, zip(*(open_page(browser, page) for _ in range(OPENINGS))))
    if browser.problems:
        sys.exit(f"{name}: {browser.problems}")
    print(f"{name:52} {page.stat().st_size / 1e6:5.1f} MB, opens in {wall_s:.2f} s, "
          f"with {cpu_s:.2f} s of CPU; target 10 MB, 2 s")
    for what, cost in zip(("run", "run --out", "report"), costs):
        print(f"  {what:50} {cost}")
    print(f"  {browser.text('#omissions') or 'Nothing is left out.'}", flush=True)


def main() -> None:
    program, *words = sys.argv[1:]
    names = [name for name in CASES if not words or any(word in name for word in words)]
    if not names:
        return
    browser = Browser()
    try:
        with tempfile.TemporaryDirectory() as folder:
            for name in names:
                report(program, browser, name, Path(folder))
    finally:
        browser.close()


if __name__ == "__main__":
    main()
