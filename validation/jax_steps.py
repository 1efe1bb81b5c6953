#!/usr/bin/env python3
"""Proves the recipe of docs/programs-jax.md with the JAX that runs this script.

Usage: jax_steps.py PODSIM FOLDER

It dumps Llamas with examples/jax/llama.py into FOLDER, and times each as a `program` and as a
`train` job. It also times what a CPU would run against the dump that the recipe takes. Exits 1 if
a pair that is meant to agree differs by more than its tolerance.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "jax" / "llama.py"
MODELS: dict[str, dict[str, Any]] = {
    "llama3_8b": {},
    "llama3_70b": {"layers": 80, "width": 8192, "heads": 64, "hidden": 28672},
}


class Layout(NamedTuple):
    model: str
    sequence: int
    batch: int
    data: int
    fsdp: int
    tensor: int
    slices: dict[str, str]  # by device
    tolerance: float = 0.1

    def __str__(self) -> str:
        ways = (f"{way} {getattr(self, way)}" for way in ("data", "fsdp", "tensor")
                if getattr(self, way) > 1)
        return f"{self.model}, {self.batch} x {self.sequence}, {', '.join(ways)}"


OF_64 = {"v4": "4x4x4", "v5e": "8x8", "v5p": "4x4x4", "v6e": "8x8", "tpu7x": "4x4x4"}
OF_256 = {"v4": "8x8x4", "v5p": "8x8x4", "tpu7x": "8x8x4"}
LAYOUTS = [
    Layout("llama3_8b", 4096, 128, 1, 64, 1, OF_64),
    Layout("llama3_8b", 4096, 128, 1, 64, 4, OF_256),
    Layout("llama3_8b", 8192, 256, 4, 64, 1, {"v4": "4x8x8", "v5p": "4x8x8", "tpu7x": "4x8x8"}),
    Layout("llama3_70b", 4096, 256, 1, 256, 1, {**OF_256, "v6e": "16x16"}),
    Layout("llama3_70b", 8192, 128, 1, 64, 4, OF_256),
    # Tensor parallelism is dear here, and only `train` hides it inside the products that need it.
    Layout("llama3_8b", 4096, 128, 1, 64, 4, {"v5e": "16x16", "v6e": "16x16"}, tolerance=0.2),
]


def dump(layout: Layout, path: Path, *options: str) -> Any:
    """Returns the job's `program`."""
    sizes = {**MODELS[layout.model], **layout._asdict()}
    flags = [f"--{key}={value}" for key, value in sizes.items() if isinstance(value, int)]
    return json.loads(subprocess.check_output([sys.executable, "-B", EXAMPLE, path, *flags,
                                               *options]))


def step_s(podsim: str, folder: Path, device: str, shape: str, work: dict[str, Any]) -> float:
    path = folder / "scenario.json"
    path.write_text(json.dumps({"pod": {"device": device},
                                "jobs": [{"slice": shape, "steps": 1, **work}]}))
    step = json.loads(subprocess.check_output([podsim, "step", path, "--json"]))
    return float(step["jobs"][0]["step_time_s"])


def compare(podsim: str, folder: Path, layout: Layout) -> bool:
    on_cpu = folder / "cpu.hlo"
    parallel = {"data": layout.data, "fsdp": layout.fsdp, "tensor": layout.tensor}
    plain = dump(layout, folder / "plain.hlo", "--splash=0", f"--optimized={on_cpu}")
    works = [
        {"train": {"model": layout.model, "sequence": layout.sequence, "batch": layout.batch,
                   "remat": "full", "parallel": parallel}},
        {"program": dump(layout, folder / "splash.hlo")},
        {"program": plain},
        {"program": {**plain, "file": str(on_cpu)}},
    ]
    print(layout)
    agrees = True
    for device, shape in layout.slices.items():
        train, splash, dots, cpu = (step_s(podsim, folder, device, shape, work) for work in works)
        print(f"  {device:6} {shape:6} {train:8.3f} s {splash / train - 1:+11.1%} "
              f"{dots / train - 1:+11.1%} {cpu / dots - 1:+14.1%}", flush=True)
        agrees &= max(abs(splash / train - 1), abs(cpu / dots - 1)) <= layout.tolerance
    return agrees


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder = Path(sys.argv[2]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print(f"{'train':>26} {'HLO, splash':>11} {'HLO, plain':>11} {'CPU over plain':>14}")
    results = [compare(sys.argv[1], folder, layout) for layout in LAYOUTS]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
