"""Builds plug-ins as a user would."""

import functools
import subprocess
import tempfile
from pathlib import Path

from program import ROOT

INCLUDE = ROOT / "src" / "include"
EXAMPLES = ROOT / "examples" / "plugins"
ROGUE = Path(__file__).with_name("rogue.c")

_folder = tempfile.TemporaryDirectory(prefix="podsim-plugins-")


def build(source, target, compiler="cc"):
    subprocess.run([compiler, "-shared", "-fPIC", "-I", INCLUDE, source, "-o", target], check=True)
    return target


@functools.cache
def plugin(source):
    """The flags that load an example, by name, or another source file."""
    path = EXAMPLES / f"{source}.c" if isinstance(source, str) else source
    return "--plugin", build(path, Path(_folder.name) / f"{path.stem}.so")
