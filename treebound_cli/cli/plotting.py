"""Chooses what to plot: a command's own picture, or a sweep's answer against an input."""

import math
from collections.abc import Mapping
from typing import Any

from treebound_cli import limits
from treebound_cli.cli.output import Output
from treebound_cli.numerics.values import FunctionOfB, Value
from treebound_cli.refusal import Refusal
from treebound_cli.render.formula import Writer
from treebound_cli.render.text import input_text
from treebound_cli.result import Curve, Curves, Plot, Report, Style

Points = list[tuple[Value, Value]]


class Plotter:
    def __init__(
        self,
        given: Mapping[str, list[Any]],
        varied: Mapping[str, str],
        output: Output,
        style: Style,
    ) -> None:
        self.output = output
        self.symbols = {
            key: Writer(False, style.notation)(symbol).text for key, symbol in varied.items()
        }
        self.x = max(varied, key=lambda name: len(given[name]), default=None)
        self.others = [name for name in varied if name != self.x]
        self.last: Report | None = None
        self.traces: dict[tuple[str, str], Points] = {}  # by key, and by the other inputs
        if self.x and any(isinstance(value, FunctionOfB) for value in given[self.x]):
            raise Refusal("an expression in B cannot be an axis", "sweep a number to plot it")
        if (curves := math.prod(len(given[name]) for name in self.others)) > limits.CURVES:
            raise Refusal(
                f"the plot would have {curves:,} curves, and the limit is {limits.CURVES}",
                "give many values to one option only: it becomes the horizontal axis",
            )
        if output.save_plot:
            from treebound_cli.render import picture

            picture.check_target(output.save_plot)

    def add(self, report: Report) -> None:
        self.last, result = report, report.result
        if self.x is None:
            return
        others = ", ".join(
            f"{self.symbols[key]} = {input_text(report.inputs[key])}" for key in self.others
        )
        x: Any = report.inputs[self.x]
        for key in (*(result.traces or [result.answer]), *result.band):
            if (value := result.value(key)) is not None:
                self.traces.setdefault((key, others), []).append((x, value))

    def _plot(self) -> Plot:
        assert self.last is not None
        result = self.last.result
        if self.x is None:
            if result.plot is None:
                raise Refusal(
                    "this call has one answer, so there is no curve to plot",
                    "give one option a range, such as 1..20 or 100..1e6:x10",
                )
            return result.plot()
        labels = {quantity.key: quantity.label for quantity in result.quantities}
        main, *references = result.traces or [result.answer]
        curves = [
            Curve(others or labels[main], points)
            for (key, others), points in self.traces.items()
            if key == main
        ]
        if not curves:
            raise Refusal("no combination has an answer to plot", "leave out the plot to see why")
        alone = {key: points for (key, others), points in self.traces.items() if not others}
        curves += [Curve(labels[key], alone[key], True) for key in references if key in alone]
        ends = [Curve("Interval of the floor", alone[key]) for key in result.band if key in alone]
        symbol, band = self.symbols[self.x], (ends[0], ends[1]) if len(ends) == 2 else None
        x_label = f"{self.x.replace('_', ' ')} {symbol}"
        return Curves(f"{labels[main]}, by {symbol}", x_label, labels[main], curves, band)

    def finish(self) -> str:
        """Save the picture if that was asked for, and return what to print."""
        plot = self._plot()
        if self.output.save_plot:
            from treebound_cli.render import picture

            picture.save(plot, self.output.save_plot)
        if not self.output.plot:
            return ""
        from treebound_cli.render import terminal_plot

        return "\n" + terminal_plot.render(plot)
