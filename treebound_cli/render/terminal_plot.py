"""Plots in characters. Marks, not colours, tell the curves apart, so a plot survives a pipe."""

import math
import shutil
import textwrap
from itertools import cycle
from typing import Any

import plotext

from treebound_cli.numerics.digits import decimal_text
from treebound_cli.render import axes
from treebound_cli.render.text import encodable, has_unicode, printable
from treebound_cli.result import AgainstTrees, Curves, HeatMap, Plot

_HEIGHT = 20
_WIDEST = 100
_LABEL = 12
_ASCII = str.maketrans(
    "\u2500\u2502\u250c\u2510\u2514\u2518\u2524\u252c\u2591\u2592\u2593\u2588", "-|++++++:+*#"
)
_SHADES = "=- \u2591\u2592\u2593\u2588"


def _figure(width: int, height: int) -> Any:
    plotext.terminal.limit(False, False)
    plotext.figure.clear()
    plotext.figure.plot_size(width, height)
    return plotext.figure


def _built(figure: Any) -> list[str]:
    return [line.rstrip() for line in figure.build().string(colorless=True).splitlines()]


def _fitted(places: list[float], names: list[str], width: int) -> tuple[list[float], list[str]]:
    """As many ticks as there is room for."""
    every = math.ceil(len(names) * (max(map(len, names), default=0) + 2) / width) or 1
    return places[::every], names[::every]


def _curves(plot: Curves | AgainstTrees, width: int) -> list[str]:
    chart, figure = axes.chart(plot), _figure(width, _HEIGHT)
    legend = []
    if chart.band:
        low, high = (figure.signal(e.xs, e.ys, marker="\u2591").lines() for e in chart.band)
        figure.draw(high.fill(low).density("full"))
        legend.append(("\u2591\u2591", chart.band[0].label))
    answers = [line for line in chart.lines if not line.is_reference]
    references = [line for line in chart.lines if line.is_reference]
    is_fine = has_unicode() and len(answers) == 1
    marked = [
        *zip(references, cycle("-.:~"), strict=False),
        *zip(answers, "*ox+#@%&", strict=False),
    ]
    for line, mark in marked:
        is_solid = is_fine and not line.is_reference
        figure.draw(figure.signal(line.xs, line.ys, marker="hd" if is_solid else mark).lines())
        entry = ("\u2584\u2584" if is_solid else mark * 2, encodable(printable(line.label)))
        legend.insert(len(legend) if line.is_reference else answers.index(line), entry)
    figure.ruler("x").lim(chart.x.low, chart.x.high).ticks(*_fitted(*chart.x.ticks(), width - 10))
    figure.ruler("y").lim(chart.y.low, chart.y.high).ticks(*chart.y.ticks())
    figure.label(encodable(chart.x.label), "x")
    keys = "   ".join(f"{mark} {label}".replace(" ", "\0") for mark, label in legend)
    return [
        *textwrap.wrap(f"{chart.title}{' (log scale)' if chart.y.is_log else ''}", width),
        *_built(figure),
        *(s.replace("\0", " ") for s in textwrap.wrap(keys, width)),
    ]


def _short(label: str) -> str:
    """In ASCII if it has wide characters, which the plotting library would measure wrongly."""
    text = encodable(printable(label))
    text = (
        text
        if max(text, default="") < "\u0300"
        else text.encode("ascii", "backslashreplace").decode()
    )
    return text if len(text) <= _LABEL else text[: _LABEL - 2] + ".."


def _heat_map(plot: HeatMap, width: int) -> list[str]:
    entries, starts = axes.averaged(plot, max(2, min(30, (width - _LABEL - 2) // 2)))
    size, scale, names = (
        len(starts),
        axes.colour_range(entries),
        [_short(plot.labels[i]) for i in starts],
    )
    margin = max(map(len, names)) + 2
    tall = max(1, min(3, 18 // size, (width - margin) // size // 2))
    wide = max(2, min(3 * tall, (width - margin) // size))
    figure = _figure(margin + size * wide, size * tall + 3)
    cells = [(x, y) for y in range(size * tall) for x in range(size * wide)]

    def shade(entry: float) -> str:
        share = max(-1, min(1, entry / scale))
        return _SHADES[2 + round(share * (4 if share > 0 else 2))]

    marks = [shade(entries[y // tall, x // wide]) for x, y in cells]
    shown = [(x, -y, mark) for (x, y), mark in zip(cells, marks, strict=True) if mark != " "]
    if shown:
        xs, ys, markers = map(list, zip(*shown, strict=True))
        figure.draw(figure.signal(xs, ys, marker=markers))
    across = _fitted([float(i * wide + wide // 2) for i in range(size)], names, size * wide)
    figure.ruler("x").lim(-0.5, size * wide - 0.5).alignment("edge").ticks(*across)
    down = [-(i * tall + tall // 2) for i in range(size)]
    figure.ruler("y").lim(0.5 - size * tall, 0.5).alignment("edge").ticks(down, names)
    levels = [(mark, scale * (i - 2) / (4 if i > 2 else 2)) for i, mark in enumerate(_SHADES)]
    legend = (
        "  ".join(f"{mark * 2}\0{decimal_text(level, 3)}" for mark, level in levels if level)
        + "\0or\0more"
    )
    title = plot.title + (", averaged over blocks of trees" if size < len(plot.labels) else "")
    return [title, *_built(figure), *(s.replace("\0", " ") for s in textwrap.wrap(legend, width))]


def render(plot: Plot) -> str:
    width = max(30, min(_WIDEST, shutil.get_terminal_size().columns))
    text = "\n".join(_heat_map(plot, width) if isinstance(plot, HeatMap) else _curves(plot, width))
    return (text if has_unicode() else encodable(text.translate(_ASCII))) + "\n"
