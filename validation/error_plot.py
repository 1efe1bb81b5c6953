"""Draws errors as an SVG picture: a row for each group, and a dot for each prediction."""

import math
from html import escape

COLOURS = ("#0072b2", "#d55e00", "#009e73")  # distinct to the colour-blind too
LEFT, WIDTH, TOP, ROW = 150, 540, 36, 42
# The ratios that are marked.
WIDE = {0.25: "a quarter", 0.5: "half", 1: "exact", 2: "twice", 4: "four times"}
NARROW = {2 / 3: "−33%", 0.9: "−10%", 1: "exact", 1.1: "+10%", 1.5: "+50%"}


def label(x: float | str, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def error_plot(series: tuple[str, ...], groups: dict[str, list[list[float]]],
               ticks: dict[float, str] = WIDE, reach: float = 6) -> str:
    """Each group has a list of errors for each of the series. An error of 1 is twice the truth.
    `reach` is the greatest factor that fits, either way."""
    def x_of(ratio: float) -> str:
        assert 1 / reach <= ratio <= reach, f"{ratio} is off the plot"
        return f"{LEFT + WIDTH * (1 + math.log(ratio, reach)) / 2:.1f}"

    bottom = TOP + ROW * len(groups)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 10}" '
             f'height="{bottom + 48}" font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             label(x_of(1), bottom + 38, "prediction over measurement")]
    for i, name in enumerate(series):
        parts += [f'<circle cx="{LEFT + 180 * i}" cy="16" r="4" fill="{COLOURS[i]}"/>',
                  label(LEFT + 180 * i + 10, 20, name, "start")]
    for ratio, name in ticks.items():
        parts += [f'<path d="M{x_of(ratio)} {TOP}V{bottom}" '
                  f'stroke="{"#444" if ratio == 1 else "#ddd"}"/>',
                  label(x_of(ratio), bottom + 18, name)]
    for row, (name, errors) in enumerate(groups.items()):
        top = TOP + ROW * row
        parts += [f'<path d="M{LEFT} {top}h{WIDTH}" stroke="#ddd"/>',
                  label(LEFT - 10, top + ROW / 2 + 4, name, "end")]
        parts += [f'<circle cx="{x_of(1 + error)}" cy="{top + 11 + 10 * i}" r="3.5" '
                  f'fill="{COLOURS[i]}" fill-opacity="0.6"/>'
                  for i, own in enumerate(errors) for error in own]
    return "\n".join([*parts, "</svg>\n"])
