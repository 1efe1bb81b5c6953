"""Random runs that mix what the other samples keep apart, for measuring the default timing against
--exact: every kind of step, on slices and on scattered chips, with faults that come and go."""

import random
from collections.abc import Sequence
from pathlib import Path

from link_load import chips_of, some_collective
from program_samples import Json, some_link, some_program
from train_samples import across_slices, on_both_pods, some_training

SHAPE = "4x4x8"


def some_phases(draw: random.Random) -> Json:
    def call() -> Json:
        return {**some_collective(draw), "algorithm": "auto",
                "bytes": f"{draw.choice([4, 32, 256])}MiB"}
    compute = {"compute": f"{draw.choice([1, 5, 30])}ms"}
    return {"step": draw.choice([[compute, call()], [{"overlap": [compute, call(), call()]}],
                                 [compute, call(), {**call(), "repeat": 3}]])}


def some_work(prefix: Path, chips: int, draw: random.Random,
              kinds: Sequence[str] = ("phases", "phases", "train", "program")) -> Json:
    kind = draw.choice(kinds)
    if kind == "program":
        return some_program(prefix, chips, 1, draw)
    return some_phases(draw) if kind == "phases" else some_training(chips, draw, (1, 2, 4))


def some_event(draw: random.Random, device: str, shape: str) -> Json:
    link, chip = some_link(draw, device, shape), draw.randrange(chips_of(shape))
    target, verb, value = draw.choice([
        (link, "degrade", 0.25), (link, "fail", None), (link, "traffic", "40GB/s"),
        (f"host:{chip // 8}", "degrade", 0.5),
        (f"chip:{chip}", "health", 0.6)])
    return {"at": f"{draw.choice([0, 0, draw.randrange(300)])}ms", "target": target, "do": verb,
            "value": value, **draw.choice([{}, {"for": f"{draw.randint(100, 900)}ms"}])}


def mixed(folder: Path, draw: random.Random) -> Json:
    """The first job has a slice, through which the others' routes pass."""
    device = draw.choice(["ideal", "v5p"])
    corner = [32 * x + 8 * y + z for x in range(2) for y in range(2) for z in range(4)]
    free = draw.sample([chip for chip in range(128) if chip not in corner], 48)
    jobs = [{"slice": "2x2x4", "steps": draw.randint(5, 15), **some_work(folder / "t", 16, draw)}]
    jobs += [{"on": sorted(chips), "submit": f"{draw.randint(1, 20)}ms",
              "steps": draw.randint(5, 15), **some_work(folder / f"t{index}", len(chips), draw)}
             for index, chips in enumerate([free[:draw.choice([16, 32])], free[32:]])
             if index == 0 or draw.random() < 0.5]
    return {"pod": {"device": device, "shape": SHAPE}, "jobs": jobs, "until": "1h",
            "events": [some_event(draw, device, SHAPE) for _ in range(draw.randint(0, 8))]}


def mixed_on_uplinks(folder: Path, draw: random.Random) -> Json:
    """Two jobs each have a slice in both pods, as in pipeline_on_shared_uplinks."""
    device = draw.choice(["ideal", "v5e"])
    works = [across_slices(16, 2, draw) if draw.random() < 0.3 else
             some_work(folder / name, 32, draw, ["phases", "program"]) for name in "tu"]
    scenario = on_both_pods(device, "4x4", "4x8", works, draw)
    return {**scenario, "until": "1h",
            "events": [some_event(draw, device, "4x8") for _ in range(draw.randint(0, 4))]}
