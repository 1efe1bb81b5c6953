"""Random programs, for measuring the default timing against --exact. Each sample writes a scenario
into an empty folder, and returns it."""

import json
import random
from pathlib import Path
from typing import Any

from cli.chakra import Node, collective, compute, rank_file, receive, send
from link_load import chips_of

Json = dict[str, Any]
Groups = dict[str, list[int]]
Trace = tuple[list[list[Node]], Groups]

OPERATIONS = ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")
SLICES = (("ideal", "4x4"), ("v5e", "4x8"), ("v5p", "4x4x4"), ("v4", "2x4x4"), ("h100", "32"))
HLO_SLICES = (("ideal", "4x8"), ("v5e", "4x8"), ("v5p", "2x4x4"), ("v4", "2x4x4"), ("h100", "32"))
SIDE = 2048  # of the matrices that HLO multiplies


def save_trace(prefix: Path, trace: Trace) -> str:
    ranks, groups = trace
    for number, nodes in enumerate(ranks):
        Path(f"{prefix}.{number}.et").write_bytes(rank_file(nodes))
    Path(f"{prefix}.json").write_text(json.dumps(groups))
    return prefix.name


def last(nodes: list[Node], back: int = 1) -> list[int]:
    return [len(nodes) - back] * (len(nodes) >= back)


def whole_pod(device: str, shape: str, program: str, *events: Json) -> Json:
    size: Json = {"chips": chips_of(shape)} if device == "h100" else {"slice": shape}
    return {"pod": {"device": device, "shape": shape}, "events": events, "until": "1h",
            "jobs": [{**size, "submit": "1s", "steps": 1, "program": program}]}


def strided_layers(count: int, layers: int, draw: random.Random) -> Trace:
    """Collectives on strided groups, some of which the computing does not wait for."""
    ranks: list[list[Node]] = [[] for _ in range(count)]
    groups: Groups = {}
    for _ in range(layers):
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


def pipeline(count: int, draw: random.Random) -> Trace:
    """Stages of unequal length, each with tensor groups, and an all-reduce to end the step."""
    width, tensor = count // draw.choice([2, 4]), draw.choice([2, 4])
    micros = [draw.randrange(50, 1500) for _ in range(count // width)]
    passed, mixed, summed = (2**draw.randrange(least, least + 4) for least in (22, 21, 24))
    batches, layers = draw.randint(2, 6), draw.randint(1, 4)
    ranks: list[list[Node]] = [[] for _ in range(count)]
    groups = {f"{kind}{first // size}": list(range(first, first + size))
              for kind, size in (("t", tensor), ("d", width)) for first in range(0, count, size)}
    for rank, nodes in enumerate(ranks):
        for _ in range(batches):
            nodes += [receive(rank - width, passed, after=last(nodes))] * (rank >= width)
            for _ in range(layers):
                nodes.append(compute(micros[rank // width], after=last(nodes)))
                nodes.append(collective("all_reduce", mixed, pg_name=f"t{rank // tensor}",
                                        after=last(nodes)))
            nodes += [send(rank + width, passed, after=last(nodes))] * (rank + width < count)
        nodes.append(collective("all_reduce", summed, pg_name=f"d{rank // width}",
                                after=last(nodes)))
    return ranks, groups


def hlo_collective(count: int, draw: random.Random) -> tuple[int, int, str]:
    """The elements that go in and come out, and the instruction, with {} for its operand."""
    size = draw.choice([4, 8, count])
    groups = draw.choice([f"[{count // size},{size}]<=[{count}]",
                          f"[{count // size},{size}]<=[{size},{count // size}]T(1,0)"])
    whole, operation = 2**draw.randrange(18, 25), draw.choice(OPERATIONS)
    return (whole // size if operation == "all_gather" else whole,
            whole // size if operation == "reduce_scatter" else whole,
            f"{operation.replace('_', '-')}(x), replica_groups={groups}")


def save_hlo(file: Path, count: int, kinds: int, layers: int, draw: random.Random) -> str:
    """Like layers, each of which starts so many collectives between its multiplications. Up to four
    are in flight."""
    calls = [hlo_collective(count, draw) for _ in range(kinds)]
    turns = [(draw.choice([0, 0, 1, 3]), draw.randrange(4)) for _ in calls]
    text = [f"HloModule m, num_partitions={count}, is_scheduled=true"]
    text += [f"c{i} {{ x = f32[{sent}] parameter(0) r = f32[{got}] {call} }}"
             for i, (sent, got, call) in enumerate(calls)]
    text += ["ENTRY main {", f"w = bf16[{SIDE},{SIDE}] parameter(0)"]
    text += [f"p{i} = f32[{sent}] parameter({i + 1})" for i, (sent, _, _) in enumerate(calls)]
    flying: list[str] = []
    for turn in range(kinds * layers):
        kind = turn % kinds
        (sent, got, _), (dots, left_flying) = calls[kind], turns[kind]
        text.append(f"s{turn} = ((f32[{sent}]), f32[{got}]) async-start(p{kind}), calls=c{kind}")
        flying.append(f"r{turn} = f32[{got}] async-done(s{turn})")
        text += [f"d{turn}.{i} = bf16[{SIDE},{SIDE}] dot(w, w), lhs_contracting_dims={{1}}"
                 for i in range(dots)]
        while len(flying) > left_flying:
            text.append(flying.pop(0))
    file.write_text("\n".join([*text, *flying, "}\n"]))
    return file.name


def chakra(folder: Path, draw: random.Random) -> Json:
    """A chip that is a trifle slow makes a run spend less on SimGrid."""
    device, shape = draw.choice(SLICES)
    program = save_trace(folder / "t", strided_layers(chips_of(shape), 60, draw))
    return whole_pod(device, shape, program,
                     {"at": 0, "do": "health", "target": "chip:0", "value": 0.999})


def some_link(draw: random.Random, device: str, shape: str) -> str:
    """Of a chip that is on no far face, since a mesh has no links there."""
    sizes = [int(size) for size in shape.split("x")]
    chip = 0
    for size in sizes:
        chip = chip * size + draw.randrange(size - 1)
    ports = ["switch", "dcn"] if device == "h100" else "xyz"[:len(sizes)]
    return f"link:{chip}+{draw.choice(ports)}"


def damaged_hlo(folder: Path, draw: random.Random, kinds: int, layers: int) -> Json:
    device, shape = draw.choice(HLO_SLICES)
    fault: Json = draw.choice([{"do": "degrade", "value": share} for share in (0.8, 0.5, 0.25)] +
                              [{"do": "fail"}] * (device != "h100"))
    return whole_pod(device, shape, save_hlo(folder / "m.hlo", 32, kinds, layers, draw),
                     {"at": 0, "target": some_link(draw, device, shape), **fault})


def hlo(folder: Path, draw: random.Random) -> Json:
    """On 32 chips, with a slow or failed link."""
    return damaged_hlo(folder, draw, draw.randint(4, 24), 1)


def long_hlo(folder: Path, draw: random.Random) -> Json:
    """The same with many layers, so that a run cannot always follow every message."""
    return damaged_hlo(folder, draw, draw.randint(4, 8), 120)


def some_program(prefix: Path, count: int, length: int, draw: random.Random) -> Json:
    kind = draw.choice(["pipeline", "pipeline", "strided", "hlo"])
    if kind == "hlo":
        return {"program": save_hlo(prefix.with_suffix(".hlo"), count, 6, length, draw)}
    return {"program": save_trace(prefix, pipeline(count, draw) if kind == "pipeline"
                                  else strided_layers(count, 10 * length, draw))}


def sharing(folder: Path, draw: random.Random, count: int, works: list[Json], steps: int) -> Json:
    """The jobs' chips lie in short runs, so that their routes cross."""
    run, shape = draw.choice([2, 4]), "4x4x4" if count * len(works) <= 64 else "4x4x8"
    firsts = draw.sample(range(0, chips_of(shape), run), count * len(works) // run)
    jobs = [{"on": sorted(first + i for first in firsts[index::len(works)] for i in range(run)),
             "submit": f"{draw.randrange(5000)}us", "steps": draw.randint(steps, 2 * steps), **work}
            for index, work in enumerate(works)]
    return {"pod": {"device": draw.choice(["ideal", "v5p"]), "shape": shape}, "jobs": jobs}


def beside_steps(folder: Path, draw: random.Random) -> Json:
    """A program, and one or two jobs that compute and communicate in turn."""
    count = draw.choice([16, 16, 32])
    others = [{"step": [{"compute": f"{draw.choice([0, 1, 4, 15])}ms"},
                        {"collective": draw.choice(OPERATIONS[:3]),
                         "bytes": f"{draw.choice([32, 128, 512]) // repeat}MiB", "repeat": repeat}]}
              for repeat in draw.sample([1, 1, 1, 16], draw.randint(1, 2))]
    return sharing(folder, draw, count, [some_program(folder / "t", count, 1, draw), *others], 10)


def beside_programs(folder: Path, draw: random.Random) -> Json:
    """Two programs that are too long for SimGrid to play together."""
    return sharing(folder, draw, 32,
                   [some_program(folder / name, 32, 3, draw) for name in "tu"], 5)
