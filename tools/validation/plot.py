"""The errors as an SVG image: a line for each row, with its target behind it."""

import math
from html import escape

from comparison import Comparison

LEFT, WIDTH, TOP, LINE = 400, 480, 64, 17
FITTED = 'r="3.5" fill="#0b5cad"'
PREDICTED = 'r="5.5" fill="none" stroke="#c2410c" stroke-width="1.5"'


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return (
        f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}" font-weight="{weight}">'
        f"{escape(words)}</text>"
    )


def mark(x: float, y: float, *, predicted: bool) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" {PREDICTED if predicted else FITTED}/>'


def band(x: float, y: float, width: float) -> str:
    return f'<rect x="{x:.0f}" y="{y - 8}" width="{width:.0f}" height="{LINE}" fill="#e3efe3"/>'


def plot(groups: list[tuple[str, float, list[Comparison]]]) -> str:
    """A group has a title, the error that a row may have, and its rows."""
    errors = [
        abs(c.error(predicted=p)) for _, _, rows in groups for c in rows for p in (True, False)
    ]
    tenths = math.floor(10 * max(errors + [worst for _, worst, _ in groups])) + 1

    def x_of(error: float) -> float:
        return LEFT + WIDTH / 2 * (1 + 10 * error / tenths)

    back, front, y = [], [], TOP
    for title, worst, comparisons in groups:
        front.append(text(10, y, title, weight="bold"))
        for each in comparisons:
            y += LINE
            row = each.row
            back.append(band(x_of(-worst), y, x_of(worst) - x_of(-worst)))
            label = f"{row.preset}: {row.model} ({row.precisions}), {row.metric.name}"
            front.append(text(LEFT - 10, y, label, "end"))
            front += [mark(x_of(each.error(predicted=p)), y, predicted=p) for p in (True, False)]
        y += LINE + 6
    for tenth in range(-tenths, tenths + 1):
        x, colour = x_of(tenth / 10), "#444" if tenth == 0 else "#ccc"
        back.append(f'<path d="M{x:.0f} {TOP - 4}V{y - 8}" stroke="{colour}"/>')
        front.append(text(x, TOP - 16, f"{10 * tenth:+}%" if tenth else "0", "middle"))
    front += [
        text(10, 20, "Simulated figure against the published one", weight="bold"),
        mark(LEFT + 6, 20, predicted=False) + text(LEFT + 16, 20, "fitted"),
        mark(LEFT + 80, 20, predicted=True) + text(LEFT + 92, 20, "predicted (its model left out)"),
        band(LEFT + 290, 20, 20) + text(LEFT + 316, 20, "target for the worst row"),
    ]
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 30}" height="{y}" '
        'font-family="sans-serif" font-size="11">\n<rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([head, *back, *front, "</svg>\n"])
