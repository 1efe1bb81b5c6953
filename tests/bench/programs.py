"""Prints what large programs cost on this machine, and how far the default timing of programs and
pipelines strays from --exact.

Usage: programs.py PROGRAM [FIRST_SEED] [WORD...]. With words, it runs only if one of them is in
"programs", or else only the samples that they name. Tune on seeds from 0, and keep the default ones
for measuring.
"""

import itertools
import json
import random
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import mixed_samples
import program_samples
import train_samples
from bench import measure
from cli.chakra import Node, collective, compute, receive, send
from link_load import ask
from program_samples import Json, last, save_trace, whole_pod

Sample = Callable[[Path, random.Random], Json]

FIRST_SEED = 400000
SAMPLES: list[tuple[Sample, int]] = [
    (program_samples.chakra, 60), (program_samples.hlo, 60), (program_samples.long_hlo, 20),
    (program_samples.beside_steps, 100), (program_samples.beside_programs, 40),
    (train_samples.healthy_pipeline, 20), (train_samples.damaged_pipeline, 60),
    (train_samples.scattered_pipeline, 20), (train_samples.pipeline_on_slices, 20),
    (train_samples.large_pipeline, 40), (train_samples.pipeline_on_shared_links, 40),
    (train_samples.pipeline_on_shared_uplinks, 40),
    (mixed_samples.mixed, 100), (mixed_samples.mixed_on_uplinks, 60)]


def stage_rank(rank: int, draw: random.Random) -> list[Node]:
    """Of 4 stages, 32 replicas and tensor groups of 8. No two ranks take quite as long."""
    nodes: list[Node] = []
    for _ in range(20):
        nodes += [receive(rank - 256, 2**24)] * (rank >= 256)
        for _ in range(16):
            nodes.append(compute(500 + draw.randrange(50), after=last(nodes)))
            nodes.append(collective("all_reduce", 2**24, pg_name=f"t{rank // 8}",
                                    after=last(nodes)))
            nodes.append(compute(300, after=last(nodes)))
        done = last(nodes)
        nodes += [send(rank + 256, 2**24, after=done)] * (rank < 768)
        nodes.append(collective("all_reduce", 2**26, pg_name=f"d{rank // 256}-{rank % 8}",
                                after=done))
        nodes.append(compute(1, after=done))
    return nodes


def report_speed(program: str, folder: Path) -> None:
    draw = random.Random(0)
    groups = {f"t{first // 8}": list(range(first, first + 8)) for first in range(0, 1024, 8)}
    groups |= {f"d{stage}-{place}": list(range(256 * stage + place, 256 * stage + 256, 8))
               for stage in range(4) for place in range(8)}
    trace = save_trace(folder / "t", ([stage_rank(rank, draw) for rank in range(1024)], groups))
    scenario = folder / "t-job.json"
    scenario.write_text(json.dumps(whole_pod("v5p", "8x8x16", trace)))
    name = "programs: a million Chakra nodes on 1,024 ranks"
    cost = measure([program, "step", str(scenario)])
    print(f"{name:52} {cost}   target 5 s and 1,000 MB", flush=True)


def report_hlo_speed(program: str, folder: Path) -> None:
    operations = ("all-reduce(%v{0}), replica_groups=[2,4]<=[8]", "tanh(%v{0})",
                  "dot(%v{0}, %v0), lhs_contracting_dims={{1}}", "add(%v{0}, %v0)")
    with (folder / "m.hlo").open("w") as file:
        file.write("HloModule m, num_partitions=8\nENTRY e {\n%v0 = bf16[512,512] parameter(0)\n")
        for i in range(10**6):
            file.write(f"%v{i + 1} = bf16[512,512]{{1,0}} {operations[i % 4].format(i)}\n")
        file.write("}\n")
    scenario = folder / "m.json"
    job = {"slice": "2x2x2", "steps": 1, "program": "m.hlo"}
    scenario.write_text(json.dumps({"pod": {"device": "v5p"}, "jobs": [job]}))
    name = "programs: a million HLO instructions"
    cost = measure([program, "step", str(scenario)])
    print(f"{name:52} {cost}   target 5 s and 1,000 MB", flush=True)


def step_errors(program: str, sample: Sample, seed: int) -> Iterator[tuple[float, int]]:
    """In each job's mean step. A lone job counts if it trains or link loads time it, and one of
    several if the others slow it. None does if a fault keeps it from starting."""
    with tempfile.TemporaryDirectory() as folder:
        scenario = sample(Path(folder), random.Random(seed))
        file = Path(folder, "s.json")
        file.write_text(json.dumps(scenario))
        is_lone = len(scenario["jobs"]) == 1
        fast = ask(program, "run", str(file))
        assert fast, f"{sample.__name__} fails with seed {seed}"
        counts = fast["timing"]["link_load"] > 0 or not is_lone or "train" in scenario["jobs"][0]
        exact = ask(program, "run", str(file), "--exact", limit_s=60) if counts else None
    for name, job in exact["by_job"].items() if exact else ():
        is_slowed = job["chip_s"]["slowed"] > 1e-3 * job["chip_s"]["productive"]
        if job["step_time_s"] and (is_lone or is_slowed):
            yield fast["by_job"][name]["step_time_s"] / job["step_time_s"] - 1, seed


def report_error(program: str, sample: Sample, count: int, first_seed: int) -> None:
    cases = (case for seed in itertools.count(first_seed)
             for case in step_errors(program, sample, seed))
    errors = [(abs(error), seed) for error, seed in itertools.islice(cases, count)]
    worst, seed = max(errors)
    print(f"programs: {sample.__name__} against --exact: {count} cases,",
          f"{sum(error <= 0.03 for error, _ in errors)} within 3%;",
          f"median {statistics.median(error for error, _ in errors):.2%},",
          f"worst {worst:.2%} (seed {seed})", flush=True)


def main() -> None:
    program, *words = sys.argv[1:]
    first_seed = int(words.pop(0)) if words and words[0].isdigit() else FIRST_SEED
    runs_all = not words or any(word in "programs" for word in words)
    if runs_all:
        with tempfile.TemporaryDirectory() as folder:
            report_speed(program, Path(folder))
            report_hlo_speed(program, Path(folder))
    for sample, count in SAMPLES:
        if runs_all or sample.__name__ in words:
            report_error(program, sample, count, first_seed)


if __name__ == "__main__":
    main()
