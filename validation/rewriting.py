"""What the scripts that rewrite the validation pages share. They run $PODSIM, or build/podsim."""

import csv
import json
import os
import re
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = dict[str, str]
Rows = Iterator[tuple[str, ...]]

ROOT = Path(__file__).resolve().parents[1]
PODSIM = Path(os.environ.get("PODSIM", ROOT / "build" / "podsim")).resolve()


def ask(*words: str | Path) -> Any:
    done = subprocess.run([PODSIM, *words, "--json"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, columns: list[str], rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def write_parameter(device: str, key: str, value: Any, source: str) -> None:
    """In its place in a built-in model's file, which keeps its layout."""
    path = ROOT / "models" / "devices" / f"{device}.json"
    text = path.read_text(encoding="utf-8")
    start = text.index(f'\n  "{key}": ') + len(f'\n  "{key}": ')
    shown = json.dumps(value)
    if len(shown) > 80:
        shown = "{\n" + ",\n".join(f'      "{name}": {json.dumps(part)}'
                                   for name, part in value.items()) + "\n    }"
    entry = f'{{"value": {shown}, "source": {json.dumps(source)}}}'
    if len(f'  "{key}": {entry},') > 100:
        entry = f'{{\n    "value": {shown},\n    "source": {json.dumps(source)}\n  }}'
    end = json.JSONDecoder().raw_decode(text, start)[1]
    path.write_text(text[:start] + entry + text[end:], encoding="utf-8")


def summary_row(name: str, errors: list[float]) -> tuple[str, ...]:
    return (name, str(len(errors)), f"{statistics.median(abs(it) for it in errors):.0%}",
            f"{min(errors):+.0%} to {max(errors):+.0%}")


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
