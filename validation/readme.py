"""Keeps the README's table of errors in step with the published predictions."""

from rewriting import ROOT, Rows, read_rows, summary_row, with_tables

PAGE = ROOT / "README.md"


def summary_rows() -> Rows:
    steps = [row for row in read_rows(ROOT / "validation" / "training-predictions.csv")
             if row["fit"] == "yes"]
    for group in dict.fromkeys(row["group"] for row in steps):
        yield summary_row(f"Training step: {group}",
                          [float(row["left_out_error"]) for row in steps if row["group"] == group])
    others = [row for row in read_rows(ROOT / "validation" / "collective-predictions.csv")
              if row["fit"] == "no"]
    for group in sorted({row["group"] for row in others}, reverse=True):
        yield summary_row(f"Collective: {group}",
                          [float(row["error"]) for row in others if row["group"] == group])


def refreshed(page: str) -> str:
    return with_tables(page, {"held out": summary_rows()})


def rewrite() -> None:
    PAGE.write_text(refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
