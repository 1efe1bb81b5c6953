"""Random `train` jobs, for measuring the default timing against --exact. The model is small, so
that its steps are mostly communication."""

import random
from pathlib import Path

from link_load import chips_of
from program_samples import OPERATIONS, Json, sharing, some_link

SLICES = (("ideal", "4x8"), ("v5e", "4x8"), ("v5p", "2x4x4"), ("v5p", "4x4x4"), ("h100", "32"))


def some_training(chips: int, draw: random.Random, stages: tuple[int, ...] = (2, 4, 4, 8),
                  fills: bool = False) -> Json:
    """With `fills`, the degrees count every chip, so that a pipeline may cross slices."""
    pipeline = draw.choice([count for count in stages if 2 * count <= chips])
    tensor = draw.choice([size for size in (1, 2, 4) if size * pipeline <= chips])
    experts = draw.choice([1, 1, 2]) if 2 * tensor * pipeline <= chips else 1
    shards = chips // (pipeline * tensor)
    replicas = draw.choice([1, 1, 2]) if shards % (2 * experts) == 0 else 1
    width, batches = draw.choice([512, 1024, 2048]), pipeline * draw.choice([1, 2])
    model = {"hidden_size": width, "num_hidden_layers": 16, "num_attention_heads": 8,
             "intermediate_size": 4 * width, "vocab_size": 8192,
             **({"num_local_experts": 4, "num_experts_per_tok": 2} if experts > 1 else {})}
    degrees = {"pipeline": pipeline, "tensor": tensor, "expert": experts, "data": replicas,
               **({"fsdp": shards // experts // replicas} if fills else {})}
    turns = {"microbatches": batches, "interleave": draw.choice([1, 1, 2])} if pipeline > 1 else {}
    return {"train": {"model": model, "sequence": draw.choice([128, 512, 2048]), "remat": "none",
                      "batch": shards * batches, "parallel": degrees, **turns}}


def lone(device: str, shape: str, job: Json, *events: Json) -> Json:
    return {"pod": {"device": device, "shape": shape}, "events": events, "until": "1h",
            "jobs": [{"submit": "1s", "steps": 1, **job}]}


def damaged_pipeline(_: Path, draw: random.Random) -> Json:
    """On a slice with a slow or failed link."""
    device, shape = draw.choice(SLICES)
    size: Json = {"chips": chips_of(shape)} if device == "h100" else {"slice": shape}
    fault: Json = draw.choice([{"do": "degrade", "value": share} for share in (0.8, 0.5, 0.1)] +
                              [{"do": "fail"}] * (device != "h100"))
    return lone(device, shape, {**size, **some_training(chips_of(shape), draw)},
                {"at": 0, "target": some_link(draw, device, shape), **fault})


def large_pipeline(_: Path, draw: random.Random) -> Json:
    """On slices that are too large for stages that meet to be timed chip by chip."""
    device, shape, slices = draw.choice([("v5p", "4x8x16", 1), ("v5e", "16x16", 2),
                                         ("v5p", "4x4x8", 4)])
    work = across_slices(chips_of(shape), slices, draw)
    fault = {"at": 0, "target": some_link(draw, device, shape), "do": "degrade", "value": 0.2}
    scenario = lone(device, shape, {"slice": shape, "slices": slices, **work},
                    *[fault] * draw.randrange(2))
    scenario["pod"] |= {"count": slices, "override": {"dcn_oversubscription": draw.choice([1, 8])}}
    return scenario


def healthy_pipeline(_: Path, draw: random.Random) -> Json:
    device, shape = draw.choice(SLICES)
    size: Json = {"chips": chips_of(shape)} if device == "h100" else {"slice": shape}
    return lone(device, shape, {**size, **some_training(chips_of(shape), draw)})


def scattered_pipeline(_: Path, draw: random.Random) -> Json:
    """Its stages differ in their routes, and cross each other's."""
    count, run = draw.choice([16, 32]), draw.choice([2, 4])
    firsts = draw.sample(range(0, 64, run), count // run)
    chips = sorted(first + i for first in firsts for i in range(run))
    return lone(draw.choice(["ideal", "v5p"]), "4x4x4", {"on": chips, **some_training(count, draw)})


def across_slices(chips: int, slices: int, draw: random.Random) -> Json:
    """Either its stages or its replicas cross the network."""
    fills = draw.random() < 0.5
    return some_training(chips * (slices if fills else 1), draw, fills=fills)


def pipeline_on_slices(_: Path, draw: random.Random) -> Json:
    device, shape = draw.choice([("ideal", "2x4"), ("v5e", "4x4"), ("v5p", "2x2x4")])
    slices = draw.choice([2, 4])
    work = across_slices(chips_of(shape), slices, draw)
    scenario = lone(device, shape, {"slice": shape, "slices": slices, **work})
    scenario["pod"] |= {"count": slices, "override": {"dcn_oversubscription": draw.choice([1, 4])}}
    return scenario


def some_steps(draw: random.Random) -> Json:
    return {"step": [{"compute": f"{draw.choice([0, 1, 4, 15])}ms"},
                     {"collective": draw.choice(OPERATIONS),
                      "bytes": f"{draw.choice([32, 128, 512])}MiB"}]}


def pipeline_on_shared_links(folder: Path, draw: random.Random) -> Json:
    count = draw.choice([16, 16, 32])
    other = some_training(count, draw, (1, 2, 4)) if draw.random() < 0.5 else some_steps(draw)
    return sharing(folder, draw, count, [some_training(count, draw), other], 4)


def on_both_pods(device: str, shape: str, pod: str, works: list[Json], draw: random.Random) -> Json:
    """Two jobs each have a slice in both pods, since a blocker leaves the first no other room."""
    jobs = [{"slice": shape, "slices": 2, "submit": f"{submit_us}us", "steps": draw.randint(4, 8),
             **work} for submit_us, work in zip((1, 2 + draw.randrange(5000)), works)]
    blocker = {"slice": shape, "duration": "2us"}
    uplink = {"dcn_oversubscription": draw.choice([2, 4, 8])}
    return {"pod": {"device": device, "shape": pod, "count": 2, "override": uplink},
            "jobs": [blocker, *jobs]}


def pipeline_on_shared_uplinks(_: Path, draw: random.Random) -> Json:
    device, shape, pod = draw.choice([("ideal", "2x4", "4x4"), ("v5e", "4x4", "4x8")])
    chips = chips_of(shape)
    other = across_slices(chips, 2, draw) if draw.random() < 0.5 else some_steps(draw)
    return on_both_pods(device, shape, pod, [across_slices(chips, 2, draw), other], draw)
