"""What the scripts that rewrite the validation pages share. They run $PODSIM, or build/podsim."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Rows = Iterator[tuple[str, ...]]

ROOT = Path(__file__).resolve().parents[1]
PODSIM = Path(os.environ.get("PODSIM", ROOT / "build" / "podsim")).resolve()
DEVICES = ("v4", "v5e", "v5p", "v6e", "tpu7x")


def ask(*words: str | Path) -> Any:
    done = subprocess.run([PODSIM, *words, "--json"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def signed(error: float) -> str:
    return f"{round(100 * error, 1) + 0:+.1f}%"  # adding zero turns -0.0 into 0.0


def with_tables(page: str, tables: dict[str, Rows]) -> str:
    """Replaces the body of the table that follows each <!-- NAME -->."""
    for name, rows in tables.items():
        body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
        table = re.search(rf"<!-- {name} -->\n.*\n.*\n((?:\|.*\n)*)", page)
        assert table, f"the page has no table {name}"
        page = page[:table.start(1)] + body + page[table.end(1):]
    return page
