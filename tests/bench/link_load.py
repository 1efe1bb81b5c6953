"""Measures how far the link-load method strays from --exact, and `auto` from the best algorithm.

Usage: link_load.py PROGRAM [FIRST_SEED] [GROUP...]

Cases are drawn from successive seeds. One counts if the default times it by link loads, and --exact
plays it within 20 s, or a minute for the largest. Those that miss by over 3% are printed. Tune the
method on seeds from 0, and keep the default ones for measuring it.

The groups named beyond_* are too large for --exact. They run only if REFERENCE in the environment
names a podsim that leaves out next to nothing: build one with CFLAGS=-DLINK_LOAD_DETAIL=60.
"""

import itertools
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]
Errors = Callable[[str, random.Random], Iterator[tuple[float, object]]]

PASSES = ["ring", "axis_ring", "torus", "halving_doubling", "hierarchical", "direct"]
ALGORITHMS = {"all_reduce": [*PASSES, "tree"], "all_gather": PASSES, "reduce_scatter": PASSES,
              "all_to_all": ["direct", "torus", "pairwise"], "all_to_all_v": ["direct", "pairwise"],
              "broadcast": ["ring", "torus", "tree"], "reduce": ["ring", "torus", "tree"]}
SMALL = [("ideal", "4x4x4"), ("ideal", "3x5x6"), ("ideal", "8x8"), ("ideal", "48"),
         ("v4", "4x4x4"), ("v5p", "2x4x4"), ("v5p", "4x4x4"), ("v5p", "4x4x8"), ("tpu7x", "4x4x4"),
         ("v5e", "4x8"), ("v5e", "8x8"), ("v6e", "8x8"), ("v3", "8x8"), ("h100", "64")]
LARGE = [("ideal", "24x24"), ("ideal", "7x9x11"), ("v4", "8x8x12"), ("v5p", "8x8x8"),
         ("v5p", "4x8x16"), ("v5p", "8x8x16"), ("v5p", "12x12x12"), ("v3", "16x32")]
LONG = [("ideal", "256"), ("ideal", "512"), ("ideal", "16x32"), ("v5p", "8x8x16"), ("h100", "512")]
HUGE = [("v5p", "16x16x32"), ("v5p", "16x20x28"), ("ideal", "17x19x23"), ("ideal", "32x32x32"),
        ("ideal", "96x96"), ("ideal", "2048"), ("h100", "2048")]
PAIRWISE = [("v5p", "8x16x16"), ("v5p", "12x16x28"), ("v4", "12x12x20"), ("v4", "16x16x16"),
            ("ideal", "13x15x17"), ("ideal", "44x48"), ("h100", "2048"), ("h100", "5120")]
MODELLED = [("ideal", "28x28x28"), ("ideal", "20x28x36"), ("ideal", "96x96"), ("h100", "8192"),
            ("h100", "22000")]
FIRST_SEED = 600000
SIZES = ["256KiB", "16MiB", "256MiB", "1GiB"]


def ask(*command: str, limit_s: int = 20) -> Json | None:
    try:
        done = subprocess.run([*command, "--json"], capture_output=True, check=False,
                              timeout=limit_s)
    except subprocess.TimeoutExpired:
        return None
    return json.loads(done.stdout) if done.returncode == 0 else None


def chips_of(shape: str) -> int:
    return math.prod(int(size) for size in shape.split("x"))


def some_collective(draw: random.Random) -> Json:
    operation = draw.choice(list(ALGORITHMS))
    skew = {"skew": draw.choice([0.001, 0.1, 0.5, 1])} if operation == "all_to_all_v" else {}
    return {"collective": operation, "bytes": draw.choice(SIZES),
            "algorithm": draw.choice(ALGORITHMS[operation]), **skew}


def some_link(draw: random.Random, device: str, shape: str) -> str:
    ports = ["switch", "dcn"] if device == "h100" else "xyz"[:len(shape.split("x"))]
    return f"link:{draw.randrange(chips_of(shape))}+{draw.choice(ports)}"


def some_fault(draw: random.Random, device: str, shape: str) -> Json:
    link = some_link(draw, device, shape)
    slow = {"do": "degrade", "value": draw.choice([0.999, 0.8, 0.5, 0.25, 0.1])}
    faults: list[Json] = [
        {"target": link, **slow}, {"target": link, **slow}, {"target": link, "do": "fail"},
        {"target": f"host:{draw.randrange(4)}", **slow},
        {"target": f"ocs:{draw.randrange(48)}", "do": "fail"},
        {"target": link, "do": "traffic", "value": "20GB/s"}]
    return {"at": 0, **draw.choice(faults)}


def step_errors(program: str, scenario: Json) -> Iterator[tuple[float, object]]:
    """In the mean step of each job. Of several jobs, only those that others slow count."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(scenario, file)
        file.flush()
        fast = ask(program, "run", file.name)
        exact = fast and fast["timing"]["link_load"] and ask(program, "run", file.name, "--exact")
    if not fast or not exact:
        return
    for name, job in exact["by_job"].items():
        is_slowed = job["chip_s"]["slowed"] > 1e-3 * job["chip_s"]["productive"]
        if job.get("step_time_s") and (is_slowed or len(scenario["jobs"]) == 1):
            yield fast["by_job"][name]["step_time_s"] / job["step_time_s"] - 1, scenario


def damaged(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """A slice of up to 128 chips, with one to three faults."""
    device, shape = draw.choice(SMALL)
    return step_errors(program, {
        "pod": {"device": device, "shape": shape}, "until": "1h",
        "jobs": [{"slice": shape, "submit": "1s", "steps": 1, "step": [some_collective(draw)]}],
        "events": [some_fault(draw, device, shape) for _ in range(draw.randint(1, 3))]})


def damaged_large(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """A job on 512 to 1,728 chips, whose one or two faults a run takes to repeat."""
    device, shape = draw.choice(LARGE)
    step = {"collective": draw.choice(["all_reduce", "all_gather", "reduce_scatter"]),
            "bytes": draw.choice(["32MiB", "256MiB", "1GiB"]),
            "algorithm": draw.choice(["torus", "torus", "axis_ring"])}
    return step_errors(program, {
        "pod": {"device": device, "shape": shape}, "until": "1h",
        "jobs": [{"slice": shape, "submit": "1s", "steps": 1, "step": [step]}],
        "events": [some_fault(draw, device, shape) for _ in range(draw.randint(1, 2))]})


def scattered(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """16 to 96 chips of 512, in runs of one, four or eight."""
    run = draw.choice([1, 4, 8])
    firsts = draw.sample(range(0, 512, run), draw.choice([16, 32, 64, 96]) // run)
    return step_errors(program, {
        "pod": {"device": draw.choice(["ideal", "v4", "v5p"]), "shape": "8x8x8"},
        "jobs": [{"on": sorted(first + chip for first in firsts for chip in range(run)),
                  "steps": 1, "step": [some_collective(draw)]}]})


def overlapped(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Two collectives at once, on a damaged slice."""
    device, shape = draw.choice(SMALL)
    size = draw.choice(SIZES)
    both = [{"collective": draw.choice(["all_reduce", "all_gather", "reduce_scatter"]),
             "bytes": size, **draw.choice([{}, {"axes": "x"}, {"axes": "y"}])} for _ in range(2)]
    return step_errors(program, {
        "pod": {"device": device, "shape": shape}, "until": "1h",
        "jobs": [{"slice": shape, "submit": "1s", "steps": 1, "step": [{"overlap": both}]}],
        "events": [some_fault(draw, device, shape)]})


def sharing_errors(program: str, draw: random.Random, count: int, size: int,
                   steps: int) -> Iterator[tuple[float, object]]:
    shape = "4x4x8" if count * size <= 128 else "4x8x8"
    run = draw.choice([2, 4])
    firsts = draw.sample(range(0, chips_of(shape), run), count * size // run)
    jobs = [{"on": sorted(first + chip for first in firsts[index::count] for chip in range(run)),
             "steps": draw.randint(steps, 2 * steps), "submit": f"{draw.randint(0, 200)}ms",
             "step": [{"compute": f"{draw.choice([0, 20, 50, 200])}ms"},
                      {"collective": draw.choice(["all_reduce", "all_gather", "reduce_scatter"]),
                       "bytes": f"{draw.choice([256, 512, 1024])}MiB"}]}
            for index in range(count)]
    pod = {"device": draw.choice(["ideal", "v5p"]), "shape": shape}
    return step_errors(program, {"pod": pod, "jobs": jobs})


def sharing(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Two to four jobs of 8 to 32 chips, whose routes cross."""
    return sharing_errors(program, draw, draw.randint(2, 4), draw.choice([8, 16, 32]), 30)


def sharing_large(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Two or three jobs of 48 or 64 chips, which are too large for SimGrid."""
    return sharing_errors(program, draw, draw.randint(2, 3), draw.choice([48, 64]), 10)


def sharing_long(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Three or four jobs of 16 chips, with enough steps to drift into each other's way."""
    return sharing_errors(program, draw, draw.randint(3, 4), 16, 200)


def sharing_unlike(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Two or three jobs of 8 or 16 chips, with steps of unlike lengths and repeated parts."""
    size = draw.choice([8, 16])
    chips = draw.sample(range(64), draw.randint(2, 3) * size)
    jobs = []
    for first in range(0, len(chips), size):
        repeat = draw.choice([1, 1, 20, 60])
        call: Json = {"collective": draw.choice(["all_reduce", "all_gather"]),
                      "bytes": draw.choice(SIZES[1:])}
        phase = draw.choice([call, {"overlap": [{"compute": "3ms"}, call]}])
        jobs.append({"on": sorted(chips[first:first + size]), "submit": f"{draw.randint(0, 20)}ms",
                     "steps": draw.choice([2, 5] if repeat > 1 else [3, 30, 300]),
                     "step": [{**phase, "repeat": repeat},
                              {"compute": f"{draw.choice([0, 5, 30])}ms"}]})
    return step_errors(program, {"pod": {"device": "v5p", "shape": "4x4x4"}, "jobs": jobs})


def sharing_crowded(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """A ring of 16 chips beside a `direct` all-to-all of 48 to 64."""
    chips = draw.sample(range(128), 16 + draw.choice([48, 56, 64]))
    calls = [(chips[:16], 6, {"collective": "all_reduce", "algorithm": "ring"}),
             (chips[16:], 2, {"collective": "all_to_all", "algorithm": "direct"})]
    jobs = [{"on": sorted(own), "steps": steps, "step": [{**call, "bytes": draw.choice(SIZES[1:])}]}
            for own, steps, call in calls]
    return step_errors(program, {"pod": {"device": "v5p", "shape": "4x4x8"}, "jobs": jobs})


def command_of(draw: random.Random, slices: list[tuple[str, str]]) -> tuple[list[str], str]:
    device, shape = draw.choice(slices)
    call = some_collective(draw)
    link = some_link(draw, device, shape)
    fault: list[str] = draw.choice([
        ["--degrade", f"{link}={draw.choice([0.999, 0.5, 0.25])}"],
        ["--fail", link], ["--fail", f"ocs:{draw.randrange(48)}"], []])
    skew = ["--skew", str(call["skew"])] if "skew" in call else []
    return ["collective", call["collective"], "--device", device, "--slice", shape,
            "--bytes", call["bytes"], *skew, *fault], call["algorithm"]


def collective_error(program: str, words: list[str],
                     limit_s: int = 20) -> Iterator[tuple[float, object]]:
    fast = ask(program, *words)
    if not fast or fast["results"][0]["method"] != "link_load":
        return
    if exact := ask(program, *words, "--exact", limit_s=limit_s):
        yield fast["results"][0]["time_s"] / exact["results"][0]["time_s"] - 1, " ".join(words)


def large(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """One collective on 512 to 1,728 chips."""
    words, algorithm = command_of(draw, LARGE)
    return collective_error(program, [*words, "--algorithm", algorithm])


def damaged_command(draw: random.Random, slices: list[tuple[str, str]],
                    calls: list[tuple[str, str]]) -> list[str]:
    (device, shape), (operation, algorithm) = draw.choice(slices), draw.choice(calls)
    link = some_link(draw, device, shape)
    fault = draw.choice([["--fail", link], ["--degrade", f"{link}={draw.choice([0.9, 0.25])}"]])
    return ["collective", operation, "--device", device, "--slice", shape, "--algorithm", algorithm,
            "--bytes", draw.choice(SIZES), *fault]


def crowded(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Rounds in which many messages share each link, and pipelines."""
    return collective_error(program, damaged_command(draw, LONG, [
        ("all_reduce", "halving_doubling"), ("all_gather", "halving_doubling"),
        ("all_to_all", "torus"), ("broadcast", "ring"), ("reduce", "ring")]))


def networked(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Several rings between damaged GPU hosts, or `hierarchical` between damaged slices."""
    operations = ("all_reduce", "all_gather", "reduce_scatter", "broadcast", "reduce")
    if draw.random() < 0.6:
        hosts = [("h100", str(chips)) for chips in (200, 256, 300, 384, 512)]
        words = damaged_command(draw, hosts, [(each, "ring") for each in operations])
        return collective_error(program, [*words, "--channels", draw.choice("248")])
    words = damaged_command(draw, [("v6e", "8x16"), ("v5e", "16x16"), ("v5p", "4x4x8")],
                            [(each, "hierarchical") for each in operations])
    return collective_error(program, [*words, "--slices", draw.choice(["8", "24", "50"])])


def largest(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """An all-reduce of so many messages that faults are repeated, or rounds put in groups."""
    algorithm, shape = draw.choice([("torus", "16x16x20"), ("torus", "8x16x28"),
                                    ("torus", "12x16x24"), ("ring", "8x12x16")])
    words = damaged_command(draw, [("v5p", shape)], [("all_reduce", algorithm)])
    return collective_error(program, words, 60)


def reference_errors(program: str, *words: str,
                     limit_s: int = 90) -> Iterator[tuple[float, object]]:
    """In a collective, or in each job that others slow."""
    fast = ask(program, *words)
    close = fast and ask(os.environ["REFERENCE"], *words, limit_s=limit_s)
    if fast and close and "results" in close:
        yield fast["results"][0]["time_s"] / close["results"][0]["time_s"] - 1, " ".join(words)
    elif fast and close:
        for name, job in close["by_job"].items():
            if len(close["by_job"]) == 1 or job["chip_s"]["slowed"] > 0:
                yield fast["by_job"][name]["step_time_s"] / job["step_time_s"] - 1, words[-1]


def beyond_pairwise(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """With skew or a fault, on 2,000 to 5,400 chips."""
    words = damaged_command(draw, PAIRWISE, [("all_to_all_v", "pairwise")])
    skew = draw.choice([0, 0, 0.05, 0.15, 0.3, 0.5, 1])
    return reference_errors(program, *(words[:-2] if skew else words), "--skew", str(skew))


def beyond_modelled(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """`pairwise` on 8,000 to 22,000 chips, for which a smaller slice stands."""
    words = damaged_command(draw, MODELLED, [("all_to_all_v", "pairwise")])
    skew = draw.choice([0, 0, 0.1, 0.5, 1])
    return reference_errors(program, *words, "--skew", str(skew), limit_s=240)


def beyond_halving(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """`halving_doubling` on 65,000 to 100,000 damaged chips."""
    operations = ("all_reduce", "all_gather", "reduce_scatter")
    slices = [("h100", "81920"), ("h100", "100000"), ("ideal", "32x32x64"), ("ideal", "256x256")]
    words = damaged_command(draw, slices, [(each, "halving_doubling") for each in operations])
    return reference_errors(program, *words)


def beyond_direct(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """A skewed all-to-all on 1,000 to 3,500 chips, past a failed link or switch."""
    shape = draw.choice(["8x8x16", "8x16x16", "12x12x24"])
    target = draw.choice([f"ocs:{draw.randrange(48)}", f"link:{draw.randrange(4)}+z",
                          some_link(draw, "v5p", shape)])
    return reference_errors(program, "collective", "all_to_all_v", "--device", "v5p", "--slice",
                            shape, *["--twisted"][:draw.randrange(2)], "--algorithm", "direct",
                            "--bytes", draw.choice(SIZES), "--fail", target,
                            "--skew", str(draw.choice([0.1, 0.5, 1, 2])))


def beyond_grid(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """`torus` on a damaged grid of 12,000 to 33,000 chips: a mesh, or a torus with a root."""
    operation = draw.choice(["all_reduce", "all_gather", "broadcast", "reduce", "reduce"])
    shape = draw.choice(["24x24x24", "20x30x36", "32x32x32", "8x48x56", "110x110", "128x176"])
    words = damaged_command(draw, [("ideal", shape)], [(operation, "torus")])
    if operation.startswith("all"):
        return reference_errors(program, *words, "--fabric", "mesh")
    faulty = words[-1].split(":")[1].split("+")[0]
    return reference_errors(program, *words, "--fabric", draw.choice(["mesh", "torus"]),
                            "--root", draw.choice(["0", faulty]))


def beyond_axes(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """A `torus` all-to-all on 3,400 to 9,000 chips, with one to three faulty links."""
    device, shape = draw.choice([("v5p", "12x16x20"), ("v5p", "8x20x28"), ("v5p", "16x20x28"),
                                 ("v5p", "12x12x24"), ("v4", "16x16x16"), ("ideal", "13x17x19"),
                                 ("ideal", "14x16x18"), ("ideal", "52x66")])
    words, *more = (damaged_command(draw, [(device, shape)], [("all_to_all", "torus")])
                    for _ in range(draw.randint(1, 3)))
    fabric = draw.choice(["mesh", "torus"]) if device == "ideal" else "torus"
    return reference_errors(program, *words, *(word for each in more for word in each[-2:]),
                            "--fabric", fabric, *["--twisted"][:shape == "12x12x24"])


def beyond_twisted(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """`torus` on a damaged twisted torus of 11,000 to 21,000 chips."""
    slices = [("ideal", shape) for shape in ("18x18x36", "20x20x40", "22x22x44", "14x28x28")]
    operations = ("all_reduce", "all_gather", "reduce_scatter")
    words = damaged_command(draw, slices, [(each, "torus") for each in operations])
    return reference_errors(program, *words, "--twisted")


def beyond_long_hops(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Rings that close by one long hop, on a mesh or round a failed link."""
    slices = [("ideal", shape) for shape in ("1500", "2400", "900x3", "120x120", "22x24x26")]
    calls = [("all_reduce", "axis_ring"), ("all_gather", "axis_ring"), ("all_reduce", "ring"),
             ("all_reduce", "torus"), ("reduce_scatter", "torus")]
    return reference_errors(program, *damaged_command(draw, slices, calls),
                            "--fabric", draw.choice(["mesh", "torus"]))


def scenario_errors(program: str, scenario: Json, name: object) -> Iterator[tuple[float, object]]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(scenario, file)
        file.flush()
        for error, _ in reference_errors(program, "run", file.name):
            yield error, name


def beyond_hosts(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """A damaged job on 1,000 to 12,000 hosts of H100s, which it does not fill."""
    algorithm, hosts = draw.choice([("hierarchical", 1000), ("hierarchical", 1000),
                                    ("pairwise", 1000), ("halving_doubling", 8000)])
    hosts += draw.randrange(hosts // 2)
    full = draw.choice([0, 0.9, 0.999])
    chips = [8 * host + chip for host in range(hosts)
             for chip in range(8 if draw.random() < full else draw.randint(1, 8))]
    operation = "all_to_all" if algorithm == "pairwise" else draw.choice(
        ["all_reduce", "all_gather", "reduce_scatter"])
    step = {"collective": operation, "algorithm": algorithm, "bytes": draw.choice(SIZES)}
    fault = {"at": 0, "target": f"link:{8 * draw.randrange(hosts)}+dcn", "do": "degrade",
             "value": draw.choice([0.9, 0.5, 0.25])}
    return scenario_errors(program, {
        "pod": {"device": "h100", "shape": str(8 * hosts)}, "events": [fault],
        "jobs": [{"on": chips, "submit": "1s", "steps": 1, "step": [step]}]},
        [hosts, full, step, fault])


def scattered_errors(program: str, draw: random.Random, shape: str, size: int,
                     steps: list[list[Json]]) -> Iterator[tuple[float, object]]:
    run = draw.choice([1, 4, 8])
    firsts = draw.sample(range(0, chips_of(shape), run), len(steps) * size // run)
    jobs = [{"on": sorted(first + chip for first in firsts[index::len(steps)]
                          for chip in range(run)), "steps": 3, "step": step}
            for index, step in enumerate(steps)]
    return scenario_errors(program, {"pod": {"device": "v5p", "shape": shape}, "jobs": jobs},
                           [shape, size, run, steps])


def beyond_scattered(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """`torus` on 1,200 to 3,200 scattered chips."""
    step = {"collective": draw.choice(["all_reduce", "all_gather", "broadcast", "reduce"]),
            "algorithm": "torus", "bytes": draw.choice(SIZES)}
    return scattered_errors(program, draw, "16x16x16", draw.choice([1200, 2000, 3200]), [[step]])


def beyond_sharing(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """Two jobs of 128 to 512 scattered chips, of which one at least has a `direct` all-to-all."""
    crowds: list[Json] = [{"collective": "all_to_all", "algorithm": "direct"},
                          {"collective": "all_to_all_v", "algorithm": "direct", "skew": 0.4}]
    ring: Json = {"collective": "all_reduce", "algorithm": "ring"}
    steps = [[{"compute": draw.choice(["0ms", "5ms"])},
              {**draw.choice(calls), "bytes": draw.choice(SIZES[1:])}]
             for calls in (crowds, [*crowds, ring, ring])]
    return scattered_errors(program, draw, "8x8x16", draw.choice([128, 256, 384, 512]), steps)


def tiny(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """What a fault of 0.1% changes, on slices that are mostly too large for --exact."""
    words, algorithm = command_of(draw, HUGE)
    words = [*words[:words.index("--bytes") + (4 if "--skew" in words else 2)],
             "--algorithm", draw.choice([algorithm, "auto"])]
    device, shape = (words[words.index(flag) + 1] for flag in ("--device", "--slice"))
    target = draw.choice([some_link(draw, device, shape), f"chip:{draw.randrange(2048)}"])
    fault = ["--degrade", f"{target}=0.999"]
    healthy = ask(program, *words)
    slowed = healthy and ask(program, *words, *fault)
    if healthy and slowed:
        yield (slowed["results"][0]["time_s"] / healthy["results"][0]["time_s"] - 1,
               " ".join(words + fault))


def auto(program: str, draw: random.Random) -> Iterator[tuple[float, object]]:
    """What `auto` takes beside the best of all, each with --exact."""
    words, _ = command_of(draw, [each for each in SMALL if chips_of(each[1]) <= 64])
    chosen = ask(program, *words, "--exact")
    every = chosen and ask(program, *words, "--exact", "--algorithm", "all")
    if chosen and every:
        tried = every["results"]
        for channels in range(2, 9) if "h100" in words else ():
            rings = ask(program, *words, "--exact", "--algorithm", "ring",
                        "--channels", str(channels))
            tried += rings["results"] if rings else []
        best_s = min(result["time_s"] for result in tried)
        yield max(0, chosen["results"][0]["time_s"] / best_s - 1), " ".join(words)


GROUPS: list[tuple[Errors, int]] = [
    (damaged, 100), (scattered, 100), (overlapped, 40), (sharing, 40), (sharing_large, 7),
    (sharing_long, 12), (sharing_unlike, 40), (sharing_crowded, 12),
    (damaged_large, 30), (large, 14), (crowded, 13), (largest, 6), (networked, 40),
    (tiny, 35), (auto, 34)]
BEYOND_EXACT: list[tuple[Errors, int]] = [
    (beyond_pairwise, 20), (beyond_direct, 20), (beyond_grid, 20), (beyond_scattered, 12),
    (beyond_sharing, 16), (beyond_halving, 12), (beyond_modelled, 8), (beyond_twisted, 12),
    (beyond_hosts, 20), (beyond_long_hops, 20), (beyond_axes, 30)]


def report(program: str, group: Errors, count: int, first_seed: int) -> None:
    draws = (random.Random(seed) for seed in itertools.count(first_seed))
    cases = (case for draw in draws for case in group(program, draw))
    errors = []
    for error, case in itertools.islice(cases, count):
        errors.append(abs(error))
        if abs(error) > 0.03:
            print(f"  {error:+.1%} {json.dumps(case)}", flush=True)
    print(f"{group.__name__}: {count} cases, {sum(error <= 0.03 for error in errors)} within 3%; "
          f"median {statistics.median(errors):.2%}, 95th percentile "
          f"{statistics.quantiles(errors, n=20, method='inclusive')[-1]:.2%}, "
          f"worst {max(errors):.2%}", flush=True)


def main() -> None:
    program, *names = sys.argv[1:]
    first_seed = int(names.pop(0)) if names and names[0].isdigit() else FIRST_SEED
    for group, count in GROUPS + (BEYOND_EXACT if "REFERENCE" in os.environ else []):
        if not names or group.__name__ in names:
            report(program, group, count, first_seed)


if __name__ == "__main__":
    main()
