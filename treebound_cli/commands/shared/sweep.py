"""Runs a command on every combination of its options' values. One value each is a sweep of one."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import product
from typing import Any

from treebound_cli.commands.shared.options import Option
from treebound_cli.commands.shared.output import Output
from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs import ranges
from treebound_cli.render.text import input_text
from treebound_cli.result import Report, Result

Inputs = Mapping[str, Any]


def values(option: Option, texts: Sequence[str]) -> list[Any]:
    if option.kind == "repeatable":
        return [tuple(texts)]
    if option.kind == "single" and len(set(texts)) > 1:
        raise Refusal(f"{option.name} was given {len(texts)} times", "give it once")
    found: list[Any] = []
    for text in texts if option.kind == "sweepable" else texts[:1]:
        try:
            if option.check and ".." in text:
                found += map(option.check, ranges.expand(text))
                ranges.check_combinations(len(found))
            else:
                found.append(option.parse(text))
        except Refusal as refusal:
            raise refusal.within(f"{option.name} {quoted(text)}") from None
    return found


def _reports(
    command: str,
    calculate: Callable[[Inputs], Result],
    options: Mapping[str, Option],
    given: Mapping[str, list[Any]],
) -> Iterator[Report]:
    varied = [name for name, listed in given.items() if len(listed) > 1]
    for combination in product(*given.values()):
        inputs = dict(zip(given, combination, strict=True))
        try:
            result = calculate(inputs)
        except Refusal as refusal:
            named = " ".join(f"{options[name].name} {input_text(inputs[name])}" for name in varied)
            raise refusal.within(f"at {named}") if varied else refusal from None
        yield Report(command, inputs, varied, result)


def answer(
    command: str,
    calculate: Callable[[Inputs], Result],
    options: Mapping[str, Option],
    given: Mapping[str, list[Any]],
    output: Output,
) -> int:
    """Print the answers, but only once all of them exist; return the exit code."""
    combinations = math.prod(map(len, given.values()))
    ranges.check_combinations(combinations)
    output.check_consistent(is_sweep=combinations > 1)
    code = 0
    remarks: list[str] = []
    plotter = None
    if output.plot or output.save_plot:
        from treebound_cli.commands.shared.plotting import Plotter

        plotter = Plotter(given, output)

    def watched() -> Iterator[Report]:
        nonlocal code
        for report in _reports(command, calculate, options, given):
            if report.result.why_not:
                code = 1
            if output.check is not None:
                from treebound_cli.commands.shared.marking import mark

                verdict = mark(output.check, report.result)
                code = max(code, not verdict.correct)
                remarks.extend(verdict.explanations)
                report = report._replace(verdict=verdict)
            if plotter:
                plotter.add(report)
            yield report

    renderer = import_module(f"treebound_cli.render.as_{output.renderer}")
    text = renderer.render(watched(), output.style)
    sys.stdout.write(text + (plotter.finish() if plotter else ""))
    if output.renderer in ("value", "csv"):  # these have no room for the verdict
        sys.stderr.writelines(f"{remark}\n" for remark in remarks)
    return int(code)
