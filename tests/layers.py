"""Usage: layers.py ROOT LAYERS.tsv

Fails if an include goes the wrong way between the folders of cmake/Layers.cmake, or if the source
files of one folder call each other in a circle. Each line of the table has a folder, its library
and the folders that it uses."""

import graphlib
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def layer_of(path: PurePath) -> str:
    return str(path.parent.parent if path.parent.name == "internal" else path.parent)


def include_flaw(layer: str, header: PurePath, allowed: dict[str, set[str]]) -> str | None:
    if ".." in header.parts:
        return "name it from the root of the tree"
    if header.parts[0] in ("simgrid", "xbt") and layer != "sim/engine":
        return "only sim/engine includes SimGrid"
    if header.parts[0] not in allowed or layer_of(header) == layer:
        return None
    if layer_of(header) not in allowed[layer]:
        return f"{layer} does not use {layer_of(header)}"
    return f"it is internal to {layer_of(header)}" if header.parent.name == "internal" else None


def include_errors(root: Path, uses: dict[str, list[str]]) -> Iterator[str]:
    tops = {folder.split("/")[0] for folder in uses}
    allowed: dict[str, set[str]] = {top: set() for top in tops | {"src"}}
    for folder, direct in uses.items():
        allowed[folder] = set(direct).union(*(allowed[other] for other in direct))
    for top in sorted(tops | {"src"}):
        for path in sorted(root.glob(f"{top}/**/*.[ch]")) + sorted(root.glob(f"{top}/**/*.cpp")):
            name = path.relative_to(root)
            layer = "src" if top == "src" else layer_of(name)
            if layer != "src" and layer not in uses:
                yield f"{name}: {layer} is not in cmake/Layers.cmake"
                continue
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                found = INCLUDE.match(line)
                if found and (flaw := include_flaw(layer, PurePath(found[1]), allowed)):
                    yield f"{name}:{number}: includes {found[1]}: {flaw}"


def call_errors(folder: str, library: str) -> Iterator[str]:
    symbols = subprocess.run(["nm", "-g", "-A", "-P", library], capture_output=True, text=True,
                             check=True).stdout
    definer: dict[str, str] = {}
    needs: dict[str, set[str]] = defaultdict(set)
    for file, symbol, kind in re.findall(r"\[([^][]+)\.o\]: (\S+) (\w)", symbols):
        if kind == "U":
            needs[file].add(symbol)
        elif kind == "T":
            definer[symbol] = file
    calls = {file: {definer[name] for name in names if name in definer}
             for file, names in needs.items()}
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        yield f"{folder}: a circle of calls: {' -> '.join(reversed(error.args[1]))}"


def main(root: str, table: str) -> int:
    rows = [line.split("\t") for line in Path(table).read_text(encoding="utf-8").splitlines()]
    errors = list(include_errors(Path(root), {folder: uses.split() for folder, _, uses in rows}))
    for folder, library, _ in rows:
        errors += call_errors(folder, library)
    print("\n".join(errors) or f"{len(rows)} folders are in order")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
