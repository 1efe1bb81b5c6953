"""Prints what large programs cost on this machine, and how far the link-load method errs where
a program's collectives overlap.

Usage: programs.py PROGRAM [WORD...]. With words, it runs only if one of them is in "programs".
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench import measure
from cli.chakra import Node, collective, compute, rank_file, receive, send

Groups = dict[str, list[int]]

DRAWS = 60
OPERATIONS = ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")
SLICES = (("ideal", "4x4"), ("v5e", "4x8"), ("v5p", "4x4x4"), ("v4", "2x4x4"), ("h100", "32"))


def save(folder: Path, ranks: list[list[Node]], groups: Groups, device: str, shape: str) -> str:
    folder.mkdir()
    for number, nodes in enumerate(ranks):
        (folder / f"t.{number}.et").write_bytes(rank_file(nodes))
    (folder / "t.json").write_text(json.dumps(groups))
    size: dict[str, Any] = {"chips": len(ranks)} if device == "h100" else {"slice": shape}
    (folder / "s.json").write_text(json.dumps({
        "pod": {"device": device, "shape": shape}, "jobs": [{**size, "steps": 1, "program": "t"}]}))
    return str(folder / "s.json")


def last(nodes: list[Node], back: int = 1) -> list[int]:
    return [len(nodes) - back] * (len(nodes) >= back)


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
    scenario = save(folder / "large", [stage_rank(rank, draw) for rank in range(1024)], groups,
                    "v5p", "8x8x16")
    name = "programs: a million Chakra nodes on 1,024 ranks"
    print(f"{name:52} {measure([program, 'step', scenario])}   target 5 s and 1,000 MB", flush=True)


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


def overlapping_ranks(count: int, draw: random.Random) -> tuple[list[list[Node]], Groups]:
    """Layers of collectives on strided groups, some of which the computing does not wait for."""
    ranks: list[list[Node]] = [[] for _ in range(count)]
    groups: Groups = {}
    for _ in range(60):
        size, stride = draw.choice([(2, 1), (4, 1), (8, 1), (2, 4), (4, 2), (4, 4), (8, 2)])
        operation, sent = draw.choice(OPERATIONS), 2**draw.randrange(18, 26)
        back = draw.choice([1, 2])
        for rank, nodes in enumerate(ranks):
            first = rank - rank // stride % size * stride
            name = f"{size}-{stride}-{first}"
            groups[name] = list(range(first, first + size * stride, stride))
            nodes.append(compute(draw.randrange(100, 300), after=last(nodes, back)))
            nodes.append(collective(operation, sent, pg_name=name, after=last(nodes)))
    return ranks, groups


def run(*command: str) -> Any:
    return json.loads(subprocess.check_output([*command, "--json"]))


def report_error(program: str, folder: Path) -> None:
    """A chip that is a trifle slow makes a run spend less on SimGrid."""
    slow = 'events=[{"at": 0, "do": "health", "target": "chip:0", "value": 0.999}]'
    errors = []
    for seed in range(DRAWS):
        draw = random.Random(seed)
        device, shape = draw.choice(SLICES)
        count = 1
        for length in shape.split("x"):
            count *= int(length)
        scenario = save(folder / str(seed), *overlapping_ranks(count, draw), device, shape)
        quick = run(program, "run", scenario, "--set", slow)
        exact = run(program, "run", scenario, "--set", slow, "--exact")
        if quick["timing"]["link_load"] > 0:
            errors.append(abs(quick["end_s"] / exact["end_s"] - 1))
    close = sum(error <= 0.03 for error in errors)
    print(f"programs: link loads against --exact, in {len(errors)} steps with overlap:",
          f"median {statistics.median(errors):.1%}, {close} within 3%, worst {max(errors):.1%}")


def main() -> None:
    program, *words = sys.argv[1:]
    if not words or any(word in "programs" for word in words):
        with tempfile.TemporaryDirectory() as folder:
            report_speed(program, Path(folder))
            report_hlo_speed(program, Path(folder))
            report_error(program, Path(folder))


if __name__ == "__main__":
    main()
