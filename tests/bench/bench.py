"""Prints what the figures in docs/speed.md cost on this machine.

Usage: bench.py PROGRAM [WORD...]. With words, only the cases whose names contain one are run.
"""

import json
import multiprocessing
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

Scenario = dict[str, Any]

REPEAT_BELOW_S = 3.0  # quicker cases are run three times, and the least counts
REFUSED = 2
WORKERS = "a sweep of 40 runs on one worker, and on two workers"


@dataclass
class Cost:
    """Of the program and the processes that it forks."""

    cpu_s: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu_s:7.2f} s {self.megabytes:5.0f} MB"


@dataclass
class Case:
    name: str
    arguments: list[str]
    target: str = ""
    with_exact: bool = False
    compared_to: str = ""  # an earlier case


def measure_once(command: list[str]) -> Cost | None:
    """None if the program refuses the work as too large."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        complaint = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode == REFUSED and "too large" in complaint:
        return None
    if process.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed: {complaint}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def measure(command: list[str]) -> Cost | None:
    # A program's peak memory starts from its parent's, and this one holds large scenarios.
    with multiprocessing.get_context("spawn").Pool(1) as parent:
        first = parent.apply(measure_once, [command])
        if not first or first.cpu_s > REPEAT_BELOW_S:
            return first
        costs = [first, *parent.map(measure_once, [command, command])]
    return min((cost for cost in costs if cost), key=lambda cost: cost.cpu_s)


def collective(operation: str, shape: str, size: str, algorithm: str, *flags: str) -> list[str]:
    return ["collective", operation, "--slice", shape, "--bytes", size, "--algorithm", algorithm,
            *flags]


def collective_cases() -> Iterator[Case]:
    yield Case("start-up: all-reduce on 2 chips", collective("all_reduce", "2", "1GiB", "ring"))
    for algorithm in ("axis_ring", "torus"):
        yield Case(f"1 GiB all-reduce, 16x16x16, {algorithm}",
                   collective("all_reduce", "16x16x16", "1GiB", algorithm), "0.1 s, 60 MB", True)
    for shape, target in (("512", "0.2 s"), ("16x20x28", "3 s, 150 MB")):
        yield Case(f"64 MiB direct all-to-all, {shape}",
                   collective("all_to_all", shape, "64MiB", "direct"), target, True)
    slow = ("--device", "v5p", "--degrade", "link:0+x=0.25")
    failed = ("--device", "v5p", "--fail", "link:3+x")
    for shape, target in (("16x16x16", "1 s"), ("16x20x28", "1.5 s, 200 MB")):
        for words, fault in ((slow, "a link at 25%"), (failed, "a failed link")):
            yield Case(f"1 GiB all-reduce, v5p {shape}, {fault}",
                       collective("all_reduce", shape, "1GiB", "auto", *words), target)
    for shape, target in (("4x4x4", "0.5 s"), ("8x8x16", "1.5 s")):
        yield Case(f"64 MiB skewed all-to-all, v5p {shape}",
                   collective("all_to_all_v", shape, "64MiB", "auto", "--device", "v5p",
                              "--skew", "0.5"), target)
    yield Case("64 MiB all-to-all, v5p 16x16x16, a link at 25%",
               collective("all_to_all", "16x16x16", "64MiB", "auto", *slow), "2 s")
    for operation, size, words in (("broadcast", "1GiB", slow), ("reduce", "16MiB", failed)):
        yield Case(f"damaged torus {operation}, v5p 16x20x28",
                   collective(operation, "16x20x28", size, "torus", *words), "1 s")
    for shape in ("8x16x16", "16x16x16", "16x20x28"):
        yield Case(f"1 GiB pairwise, v5p {shape}, a link at 25%",
                   collective("all_to_all", shape, "1GiB", "pairwise", *slow), "1 s")
        yield Case(f"1 GiB pairwise, v5p {shape}, skewed",
                   collective("all_to_all_v", shape, "1GiB", "pairwise", "--device", "v5p",
                              "--skew", "0.5"), "1 s")
    yield Case("damaged torus all-to-all, v5p 16x20x28",
               collective("all_to_all", "16x20x28", "256MiB", "torus", *slow, "--fail", "ocs:3"))
    yield Case("damaged torus reduce, a mesh of 64x64x64",
               collective("reduce", "64x64x64", "16MiB", "torus", "--fabric", "mesh",
                          "--fail", "link:3+x"), "1 s")
    yield Case("1 GiB all-reduce, 131,072 H100s, a link at 25%",
               collective("all_reduce", "131072", "1GiB", "auto", "--device", "h100",
                          "--degrade", "link:5+dcn=0.25"))
    yield Case("1 GiB pairwise, 40x40x40, skewed",
               collective("all_to_all_v", "40x40x40", "1GiB", "pairwise", "--skew", "0.5"))
    yield Case("1 GiB all-reduce, 100,001 H100s",
               collective("all_reduce", "100001", "1GiB", "auto", "--device", "h100"))
    yield Case("1 GiB all-reduce, a ring of 262,144, a link at 25%",
               collective("all_reduce", "262144", "1GiB", "auto", "--degrade", "link:0+x=0.25"))
    yield Case("damaged all-to-all, v5p 16x16x32, twisted",
               collective("all_to_all", "16x16x32", "64MiB", "auto", "--device", "v5p",
                          "--twisted", "--fail", "ocs:3"))
    yield Case("1 GiB all-reduce, v5p 16x16x32, twisted, a failed link",
               collective("all_reduce", "16x16x32", "1GiB", "auto", "--twisted", *failed))
    for chips in (16_384, 131_072):
        yield Case(f"1 GiB broadcast, {chips:,} H100s, a failed link",
                   collective("broadcast", str(chips), "1GiB", "auto", "--device", "h100",
                              "--fail", "link:5+dcn"))
    yield Case("64 MiB direct all-to-all, 256, with --exact",
               collective("all_to_all", "256", "64MiB", "direct", "--exact"), "2.5 s")


def scattered_and_damaged_cases(folder: Path) -> Iterator[Case]:
    loose = {"on": sorted(random.Random(1).sample(range(4096), 1024)), "steps": 1,
             "step": [{"collective": "all_to_all", "bytes": "64MiB"}]}
    llama = {"slice": "16x16", "slices": 64, "submit": "1s", "steps": 100,
             "train": {"model": "llama3_70b", "sequence": 2048, "batch": 16384}}
    slow = {"at": 0, "target": "link:0+x", "do": "degrade", "value": 0.25}
    stream = {"count": 1000, "every": {"exponential": "10min"}, "steps": 3600,
              "step": [{"compute": "1s"}, {"collective": "all_reduce", "bytes": "1GiB"}],
              "mix": [{"chips": chips} for chips in (8, 32, 64, 128)]}
    sharing = {**stream, "count": 200, "every": {"exponential": "1min"}, "steps": 6000,
               "step": [{"compute": "30ms"}, {"collective": "all_reduce", "bytes": "1GiB"}]}
    layers = [{"compute": "200ms"}, {"collective": "all_gather", "bytes": "128MiB", "repeat": 32}]
    cases: list[tuple[str, str, Scenario]] = [
        ("all-to-all on 1,024 loose chips of 4,096", "2 s",
         {"pod": {"device": "v5p", "shape": "16x16x16"}, "jobs": [loose]}),
        ("all-reduce on 32,768 H100s, from the middle of a host", "",
         {"pod": {"device": "h100", "chips": 32776},
          "jobs": [{"on": list(range(3, 32771)), "steps": 1,
                    "step": [{"collective": "all_reduce", "bytes": "64MiB"}]}]}),
        ("Llama 3 70B on 64 v5e pods, a link at 25%", "2 s",
         {"pod": {"device": "v5e", "count": 64}, "jobs": [llama], "events": [slow]}),
        ("1,000 jobs on loose chips of 512, each with an all-reduce", "3 s",
         {"pod": {"device": "v5p", "shape": "8x8x8"}, "scheduler": {"queue": "easy"},
          "jobs": [stream]}),
        ("200 jobs on loose chips that mostly communicate", "",
         {"pod": {"device": "v5p", "shape": "8x8x8"}, "scheduler": {"queue": "easy"},
          "jobs": [sharing]}),
        ("the same, with 32 all-gathers in each step", "",
         {"pod": {"device": "v5p", "shape": "8x8x8"}, "scheduler": {"queue": "easy"},
          "jobs": [{**sharing, "every": {"exponential": "2min"}, "step": layers}]})]
    for index, (name, target, scenario) in enumerate(cases):
        path = folder / f"network-{index}.json"
        path.write_text(json.dumps(scenario))
        yield Case(name, ["run", str(path)], target)


def backfill(jobs: int, load: float) -> Scenario:
    """Sizes of 1 to 2,048 chips in powers of two, and estimates of twice the mean run time."""
    sizes = [2**power for power in range(12)]
    times_s = [60 * 1440**(step / 7) for step in range(8)]  # from a minute to a day
    work_chip_s = sum(sizes) / len(sizes) * sum(times_s) / len(times_s)
    mix = [{"chips": size, "duration": {"uniform": [f"{time_s / 2}s", f"{time_s * 1.5}s"]},
            "estimate": f"{2 * time_s}s"} for size in sizes for time_s in times_s]
    return {"pod": {"device": "ideal", "shape": "16x16x16"}, "scheduler": {"queue": "easy"},
            "jobs": [{"every": {"exponential": f"{work_chip_s / 4096 / load}s"}, "count": jobs,
                      "mix": mix}]}


def year(days: float = 365, pods: int = 1, rate: float = 1, link_rate: float = 0) -> Scenario:
    """Seven shapes, about as popular as in Google's v4 fleet, each with four sizes of all-reduce.

    `rate` makes jobs that many times as frequent, and as much shorter. With a `link_rate`, links
    fail so many times as often as usual, and switches fail too."""
    shapes = {"2x2x1": 20, "2x2x4": 9, "4x4x4": 14, "4x4x8": 18, "4x8x8": 12, "8x8x8": 13,
              "8x8x16": 4}
    mix = [{"weight": weight, "slice": shape,
            "step": [{"compute": "1s"}, {"collective": "all_reduce", "bytes": f"{size}GiB"}]}
           for shape, weight in shapes.items() for size in (1, 2, 4, 8)]
    faults = [("host", 1250.0)]
    if link_rate:
        faults += [("link", 20000 / link_rate), ("ocs", 2500)]
    return {"pod": {"device": "v5p", "count": pods}, "until": f"{days}d",
            "scheduler": {"queue": "easy"},
            "jobs": [{"every": {"exponential": f"{315 / pods / rate}s"}, "mix": mix,
                      "steps": round(11000 / rate),
                      "checkpoint": {"every": "30min", "save": "20s", "restore": "1min"}}],
            "events": [{"each": unit, "every": {"exponential": f"{mtbf}d"}, "do": "fail",
                        "for": "8h"} for unit, mtbf in faults]}


def shared_fleet(queue: str, fair_sharing: bool = False) -> Scenario:
    """30,208 chips of three generations. Each of 50 teams owns a part of each, and submits 10,000
    jobs a year in a daily cycle, for a load of about 0.8. Half the teams ask for thrice as much as
    the others, and so borrow."""
    pods = [{"device": "v4", "count": 2}, {"device": "v5p"}, {"device": "v6e", "count": 51}]
    cubes = {"2x2x1": 40, "2x2x4": 25, "4x4x4": 25, "4x4x8": 8, "4x8x8": 2}
    flat = {"2x2": 40, "4x4": 25, "8x8": 25, "8x16": 8, "16x16": 2}
    mix = [{"device": device, "slice": shape, "weight": weight * chips, "priority": priority}
           for device, shapes, chips in (("v4", cubes, 8192), ("v5p", cubes, 8960),
                                         ("v6e", flat, 13056))
           for shape, weight in shapes.items() for priority in (0, 1)]
    quota = dict.fromkeys(("v4", "v5p", "v6e"), "2%")
    return {"pod": pods, "until": "365d", "period": "30d",
            "teams": [{"name": f"team{team}", "quota": quota} for team in range(50)],
            "scheduler": {"queue": queue, "reclaim": "any", "fair_sharing": fair_sharing},
            "jobs": [{"name": f"team{team}", "team": f"team{team}", "mix": mix,
                      "every": {"exponential": "3153s"},
                      "cycle": {"period": "1d", "levels": [0.5, 1.5, 1]},
                      "duration": {"exponential": "17h" if team % 2 else "5.7h"},
                      "checkpoint": {"every": "30min", "save": "20s", "restore": "1min"}}
                     for team in range(50)],
            "events": [{"each": "host", "every": {"exponential": "1250d"}, "do": "fail",
                        "for": "8h"}]}


def steps(count: int) -> Scenario:
    step = [{"compute": "1s"}, {"collective": "all_reduce", "bytes": "1GiB"}]
    return {"pod": {"device": "ideal", "shape": "4x4x4"},
            "jobs": [{"slice": "4x4x4", "steps": count, "step": step}]}


def overload(jobs: int, shape: str = "8x8x8", gap_s: float = 150) -> Scenario:
    """Half as much work again as the pod can do, so the queue only grows."""
    mix = [{"slice": own, "weight": weight}
           for own, weight in (("2x2x1", 4), ("2x2x4", 3), ("4x4x4", 2), ("4x4x8", 1))]
    return {"pod": {"device": "v5p", "shape": shape}, "scheduler": {"queue": "conservative"},
            "jobs": [{"name": "s", "count": jobs, "every": {"exponential": f"{gap_s}s"},
                      "duration": {"exponential": "1h"}, "mix": mix}]}


def named_jobs(count: int) -> Scenario:
    return {"pod": {"device": "v5p", "shape": "8x8x8"},
            "jobs": [{"name": f"job{job}", "chips": 2**(job % 6), "submit": f"{job}min",
                      "duration": f"{600 + job % 1777}s"} for job in range(count)]}


def named_jobs_with_steps(count: int, kinds: int) -> Scenario:
    """Each spells out its own step, of which so many differ."""
    shapes = ("2x2x1", "2x2x2", "2x2x4", "2x4x4")
    return {"pod": {"device": "v5p", "shape": "8x8x8"},
            "jobs": [{"name": f"job{job}", "slice": shapes[job % 4], "submit": f"{job}min",
                      "steps": 600 + job % 1777,
                      "step": [{"compute": f"{500_000 + job % kinds}us"},
                               {"collective": "all_reduce", "bytes": "1GiB"}]}
                     for job in range(count)]}


def waiting_users(count: int) -> Scenario:
    """Each submits one job at the start."""
    return {"pod": {"device": "v5p", "shape": "4x4x4"}, "scheduler": {"queue": "fair_share"},
            "jobs": [{"user": f"user{user}", "chips": 2**(user % 6),
                      "duration": f"{600 + user % 1777}s"} for user in range(count)]}


def own_policy_cases(folder: Path, run: list[str], base: str) -> Iterator[Case]:
    root = Path(__file__).resolve().parents[2]
    examples, plugin = root / "examples" / "plugins", folder / "backfill.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-I", root / "src" / "include",
                    examples / "backfill.c", "-o", plugin], check=True)
    yield Case("  by the example plug-in's backfill",
               [*run, "--plugin", str(plugin), "--set", "scheduler.queue=backfill"],
               compared_to=base)
    command = shlex.join([sys.executable, str(examples / "backfill.py")])
    yield Case("  by the example command's backfill", [*run, "--policy-command", command],
               compared_to=base)


def fleet_cases(folder: Path) -> Iterator[Case]:
    def run(scenario: Scenario) -> list[str]:
        with tempfile.NamedTemporaryFile("w", suffix=".json", dir=folder, delete=False) as file:
            json.dump(scenario, file)
        return ["run", file.name]

    def tenfold(name: str, scenario: Scenario, base: str) -> Case:
        return Case(name, run(scenario), "12 times", compared_to=base)

    yield Case("100 steps on 4x4x4", run(steps(100)), with_exact=True)
    yield Case("10 million steps on 4x4x4", run(steps(10**7)))
    queue = "10,000 jobs on 4,096 chips, easy, load 0.9"
    yield Case(queue, run(backfill(10_000, 0.9)), "0.25 s")
    yield Case("  with --out", [*run(backfill(10_000, 0.9)), "--out", str(folder / "easy")],
               "0.15 s")
    yield tenfold("  ten times the jobs", backfill(100_000, 0.9), queue)
    yield from own_policy_cases(folder, run(backfill(10_000, 0.9)), queue)
    growing = "20,000 jobs at load 2: the queue only grows"
    yield Case(growing, run(backfill(20_000, 2)))
    yield tenfold("  ten times the jobs, growing queue", backfill(200_000, 2), growing)
    booked = "20,000 jobs under overload, conservative"
    yield Case(booked, run(overload(20_000)), "4 s")
    yield Case("  ten times the jobs, conservative", run(overload(200_000)), "15 times",
               compared_to=booked)
    yield Case("  20,000 on a whole pod, conservative", run(overload(20_000, "16x20x28", 8.5)),
               "4 s")
    yield Case("8,000 waiting users, fair_share", run(waiting_users(8000)), "0.5 s")
    yield Case("100,000 named jobs with --out",
               [*run(named_jobs(100_000)), "--out", str(folder / "named")], "250 MB")
    for name, kinds in (("each with one of 1,000 steps", 1000), ("no two steps alike", 100_000)):
        yield Case(f"  named jobs, {name}",
                   [*run(named_jobs_with_steps(100_000, kinds)), "--out", str(folder / "named")],
                   "250 MB")
    yield Case("a sweep of 10,000 named jobs, two policies",
               ["sweep", *run(named_jobs(10_000))[1:], "--vary", "scheduler.queue=fifo,easy",
                "--json"], "100 MB")
    fleet = "a year of a v5p pod: 100,000 jobs, host faults"
    yield Case(fleet, run(year()), "1 s")
    yield Case("  with link and switch faults", run(year(link_rate=1)), "2 s")
    yield Case("  with ten times as many link faults", run(year(link_rate=10)))
    yield tenfold("  ten times the jobs, a tenth as long", year(rate=10), fleet)
    yield tenfold("  ten times the horizon", year(days=3650), fleet)
    yield tenfold("  ten times the pods and their jobs", year(pods=10), fleet)
    yield Case("a year of 30,000 chips, 50 teams and 500,000 jobs",
               run(shared_fleet("best_effort")), "10 s, 500 MB")
    yield Case("  the same 50 teams with fair sharing", run(shared_fleet("best_effort", True)))
    yield Case("  the same 50 teams under easy", run(shared_fleet("easy")))
    tiny = ["sweep", *run(backfill(10, 0.9))[1:], "--json", "--replications"]
    sweep = "a sweep of 1,000 runs of 10 jobs"
    yield Case(sweep, [*tiny, "1000"])
    yield Case("  ten times the runs of that sweep", [*tiny, "10000"], "12 times",
               compared_to=sweep)


def search_cases(folder: Path) -> Iterator[Case]:
    for device, shape, slices, model in (("v5p", "8x8x8", 1, "llama3_70b"),
                                         ("v5p", "8x8x8", 1, "mixtral_8x7b"),
                                         ("v6e", "16x16", 2, "llama3_70b"),
                                         ("v5e", "8x8", 8, "llama3_8b")):
        job = {"slice": shape, "slices": slices, "steps": 1,
               "train": {"model": model, "sequence": 8192, "batch": 1024}}
        path = folder / f"{device}-{model}.json"
        path.write_text(json.dumps({"pod": {"device": device, "count": slices}, "jobs": [job]}))
        yield Case(f"search for {model} on {slices} x {device} {shape}",
                   ["step", str(path), "--search"], "5 s")


def serving_cases(folder: Path) -> Iterator[Case]:
    def run(name: str, serve: Scenario, **rest: Any) -> list[str]:
        job = {"slice": "2x2", "startup": "3min", "serve": {"model": "llama3_8b", **serve}}
        path = folder / f"{name}.json"
        path.write_text(json.dumps({"pod": {"device": "v6e"}, "jobs": [job], **rest}))
        return ["run", str(path)]

    lengths = {"input": 512, "output": 512}
    million = {"replicas": 4,
               "requests": {"every": {"exponential": "50ms"}, "count": 10**6, **lengths}}
    yield Case("serving a million requests of Llama 3 8B", run("million", million), "5 s, 200 MB")
    quarter = {"replicas": {"min": 4, "max": 60, "in_flight": 48},
               "requests": {"every": {"exponential": "2ms"}, "input": 512,
                            "output": {"lognormal": {"median": 150, "sigma": 0.8}},
                            "cycle": {"period": "1d", "levels": [0.5, 1, 1.5, 1]}}}
    faults = [{"each": "host", "every": {"exponential": "60d"}, "do": "fail", "for": "4h"}]
    yield Case("serving 90 days at 500 requests a second",
               run("quarter", quarter, until="90d", events=faults), "10 s")


def trace_cases(folder: Path) -> Iterator[Case]:
    """Unsorted, with dates, ids and 1,000 users: more work than most logs are."""
    path = folder / "million.csv"
    with path.open("w") as file:
        file.write("job_id,user,submit_time,duration,gpus,time_limit\n")
        for job in range(10**6):
            submit = datetime(2024, 1, 1) + timedelta(seconds=job * 7919 % 10**6 * 30)
            file.write(f"{job},user{job % 1000},{submit},{60 + job % 3541},{2**(job % 7)},7200\n")
    yield Case("read a trace of a million jobs", ["trace", str(path)], "2 s, 300 MB")


def report(program: str, case: Case, costs: dict[str, Cost]) -> None:
    cost = measure([program, *case.arguments])
    notes = [f"target {case.target}"] if case.target else []
    if cost:
        costs[case.name] = cost
    if cost and case.compared_to in costs:
        notes.insert(0, f"{cost.cpu_s / costs[case.compared_to].cpu_s:.1f} times")
    if case.with_exact:
        exact = measure([program, *case.arguments, "--exact"])
        notes.append(f"--exact {' '.join(str(exact or 'is refused').split())}")
    print(f"{case.name:52} {cost or 'refused'}   {'; '.join(notes)}".rstrip(), flush=True)


def wall_clock_s(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def report_workers(program: str, folder: Path) -> None:
    """In turns, so that both meet the same load on the machine. The least of three counts."""
    scenario = folder / "sweep.json"
    scenario.write_text(json.dumps(backfill(10_000, 0.9)))
    sweep = [program, "sweep", str(scenario), "--vary", "scheduler.queue=fifo,easy",
             "--replications", "20"]
    times_s: dict[int, list[float]] = {1: [], 2: []}
    for turn in range(3):
        for workers, taken_s in times_s.items():
            out = folder / f"sweep-{turn}-{workers}"
            taken_s.append(wall_clock_s([*sweep, "--workers", str(workers), "--out", str(out)]))
    one_s, two_s = (min(taken_s) for taken_s in times_s.values())
    print(f"{WORKERS:52} {one_s:7.2f} s, {two_s:.2f} s   on the wall clock; "
          f"{one_s / two_s:.2f} times as fast; target 1.8 times", flush=True)


def main() -> None:
    program, *words = sys.argv[1:]
    costs: dict[str, Cost] = {}
    with tempfile.TemporaryDirectory() as folder:
        for case in (*collective_cases(), *scattered_and_damaged_cases(Path(folder)),
                     *fleet_cases(Path(folder)), *search_cases(Path(folder)),
                     *serving_cases(Path(folder)), *trace_cases(Path(folder))):
            if not words or any(word in case.name for word in words):
                report(program, case, costs)
        if not words or any(word in WORKERS for word in words):
            report_workers(program, Path(folder))


if __name__ == "__main__":
    main()
