"""Runs a command on every combination of its options' values. One value each is a sweep of one."""

import math
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from itertools import product
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

from treebound_cli import progress
from treebound_cli.cli.output import Output
from treebound_cli.commands.shared.options import Option
from treebound_cli.inputs import ranges
from treebound_cli.refusal import Refusal
from treebound_cli.render.text import encodable, input_text
from treebound_cli.result import Report, Result

Inputs = Mapping[str, Any]
Calculate = Callable[[Inputs], Result]

_HELD_IN_MEMORY = 1 << 23


class Call(NamedTuple):
    command: str
    options: Mapping[str, Option]
    given: Mapping[str, list[Any]]
    flags: Sequence[str]  # as they were typed

    def varied(self) -> dict[str, str]:
        return {key: self.options[key].symbol for key, all in self.given.items() if len(all) > 1}

    def notation(self) -> dict[str, str]:
        """The textbook's symbol, where the textbook's name of an option was typed."""
        respellings = (pair for option in self.options.values() for pair in option.notation.items())
        return {old: new for flag, (old, new) in respellings if flag in self.flags}


def values(option: Option, texts: Sequence[str]) -> list[Any]:
    if option.kind == "repeatable":
        return [tuple(texts)]
    if option.kind == "single" and len(set(texts)) > 1:
        raise Refusal(f"{option.name} was given {len(texts)} times", "give it once")
    found: list[Any] = []
    for text in texts if option.kind == "sweepable" else texts[:1]:
        found += option.values(text)
        ranges.check_combinations(len(found))
    return found


def _reports(call: Call, calculate: Calculate) -> Iterator[Report]:
    varied = call.varied()
    for combination in product(*call.given.values()):
        inputs = dict(zip(call.given, combination, strict=True))
        try:
            result = calculate(inputs)
        except Refusal as refusal:
            named = " ".join(
                f"{call.options[key].name} {input_text(inputs[key])}" for key in varied
            )
            raise refusal.within(f"at {named}") if varied else refusal from None
        yield Report(call.command, inputs, varied, result)


def answer(call: Call, prepare: Callable[[Inputs], Calculate], output: Output) -> int:
    """Print the answers, but only once all of them exist; return the exit code."""
    combinations = math.prod(map(len, call.given.values()))
    ranges.check_combinations(combinations)
    output.check_consistent(is_sweep=combinations > 1)
    style, plotter = output.style(call.notation()), None
    if output.plot or output.save_plot:
        from treebound_cli.cli.plotting import Plotter

        plotter = Plotter(call.given, call.varied(), output, style)
    calculate = prepare({name: listed[0] for name, listed in call.given.items()})
    is_no, done = False, 0
    verdicts: list[str] = []

    def watched() -> Iterator[Report]:
        nonlocal is_no, done
        for report in _reports(call, calculate):
            is_no, done = is_no or bool(report.result.why_not), done + 1
            if output.check is not None:
                from treebound_cli.cli.marking import mark

                verdict = mark(output.check, report.result)
                is_no = is_no or not verdict.correct
                verdicts.extend(verdict.explanations)
                report = report._replace(verdict=verdict)
            if plotter:
                plotter.add(report)
            yield report

    renderer = import_module(f"treebound_cli.render.as_{output.renderer}")
    with SpooledTemporaryFile(
        _HELD_IN_MEMORY, "w+", encoding="utf-8", newline="", errors="surrogatepass"
    ) as held:
        with progress.shown("Calculating", lambda: done, combinations):
            for text in renderer.render(watched(), style):
                held.write(text)
        if plotter:
            held.write(plotter.finish())
        held.seek(0)
        shutil.copyfileobj(held, sys.stdout)
    if output.renderer in ("value", "csv"):  # these have no room for the verdict
        sys.stderr.writelines(f"{encodable(text)}\n" for text in verdicts)
    return int(is_no)
