"""Plots as PNG, SVG or PDF files, with matplotlib."""

import io
import warnings
from importlib.util import find_spec
from itertools import cycle
from typing import TYPE_CHECKING

from treebound_cli.refusal import Refusal
from treebound_cli.render import axes, own_files
from treebound_cli.render.text import printable
from treebound_cli.result import AgainstTrees, Curves, HeatMap, Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAMED_TREES = 25


def check_target(path: str) -> None:
    """Before any work is done. An earlier plot may be replaced, but nothing else."""
    if find_spec("matplotlib") is None:
        raise Refusal(
            "--save-plot needs matplotlib, which is the optional extra `plot`",
            "install it from the clone, with pip install '.[plot]'; or use --plot",
        )
    own_files.check_free(path)


def _curves(plot: Curves | AgainstTrees, frame: "Axes") -> None:
    chart = axes.chart(plot)
    dashes = cycle(("--", ":", "-."))
    for line in chart.lines:
        style = next(dashes) if line.is_reference else ".-" if len(line.xs) <= 30 else "-"
        frame.plot(line.xs, line.ys, style, label=printable(line.label))
    if chart.band:
        low, high = chart.band
        frame.fill_between(low.xs, low.ys, high.ys, alpha=0.2, label=low.label)
    frame.set_xticks(*chart.x.ticks())
    frame.set_yticks(*chart.y.ticks())
    frame.set(title=chart.title, xlabel=chart.x.label, ylabel=chart.y.label)
    frame.grid(alpha=0.3)
    frame.legend()


def _heat_map(plot: HeatMap, frame: "Axes") -> None:
    entries, starts = axes.averaged(plot, 400)
    scale = axes.colour_range(entries)
    image = frame.imshow(entries, cmap="RdBu_r", vmin=-scale, vmax=scale, interpolation="nearest")
    extend = "max" if entries.max() > scale else "neither"
    frame.figure.colorbar(image, label=plot.title, extend=extend)
    places = range(0, len(starts), -(-len(starts) // _NAMED_TREES))
    names = [printable(plot.labels[starts[place]])[:24] for place in places]
    frame.set_xticks(places, names, rotation=90)
    frame.set_yticks(places, names)


def _drawn(plot: Plot, kind: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Labels are text, not TeX; and a glyph that the font lacks is not worth a warning.
    with rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        figure = Figure(figsize=(7, 4.5), dpi=130, layout="constrained")
        if isinstance(plot, HeatMap):
            _heat_map(plot, figure.add_subplot())
        else:
            _curves(plot, figure.add_subplot())
        drawn = io.BytesIO()
        figure.savefig(drawn, format=kind)
    return drawn.getvalue()


def save(plot: Plot, path: str) -> None:
    own_files.write(path, _drawn(plot, path.rpartition(".")[2].lower()))
