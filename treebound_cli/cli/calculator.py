"""Makes a Typer command from a function of parsed options that returns a Result.

A parameter of the function is an `Option`, a named tuple of options, or what a `Once` function
makes of its own options. Sweeps, marking, formats and plots are added here, for every command.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any, get_args

import typer

from treebound_cli.cli import sweep
from treebound_cli.cli.output import Output
from treebound_cli.commands.shared.options import Once, Option, Without
from treebound_cli.refusal import Refusal
from treebound_cli.result import Result

_TYPES = {"flag": bool, "toggle": bool, "argument": str | None}


class Declared:
    """A function's options, and the way to call it with their values."""

    def __init__(self, function: Callable[..., Any], without: tuple[str, ...] = ()) -> None:
        self.function = function
        self.own: dict[str, Option] = {}
        self.groups: dict[str, Declared] = {}
        self.once: dict[str, Declared] = {}
        self.options: dict[str, Option] = {}
        for name, annotation in inspect.get_annotations(function).items():
            if name == "return" or name in without:
                continue
            kind, note = get_args(annotation) or (annotation, Without(()))
            if isinstance(note, Option):
                self.own[name] = self.options[name] = note
            elif isinstance(note, Once):
                self.once[name] = Declared(note.read)
                self.options |= self.once[name].options
            else:
                self.groups[name] = Declared(kind, note.fields)
                self.options |= self.groups[name].options

    def __call__(self, inputs: Mapping[str, Any], **read: Any) -> Any:
        own = {name: value for name, value in inputs.items() if name in self.own}
        return self.function(
            **own, **read, **{n: group(inputs) for n, group in self.groups.items()}
        )


def every_option(function: Callable[..., Result]) -> dict[str, Option]:
    """With a toggle as its two flags."""
    options = {}
    for name, option in (Declared(function).options | Declared(Output).options).items():
        yes, is_toggle, no = option.help.partition(" | ")
        options[name] = option._replace(help=yes)
        if is_toggle:
            options[f"no_{name}"] = option._replace(flags=f"--no-{option.name[2:]}", help=no)
    return options


def _parameters(options: Mapping[str, Option]) -> Iterator[inspect.Parameter]:
    """Values reach us as lists of text: Typer's float takes nan, and it hides a repeated option."""
    yield inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    for name, option in options.items():
        kind = _TYPES.get(option.kind, list[str] | None)
        if option.kind == "argument":
            info = typer.Argument(None, metavar=option.metavar)
        else:
            info = typer.Option(False if kind is bool else None, *option.flags.split())
        yield inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=info, annotation=kind)


def _given(options: Mapping[str, Option], typed: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each option that was given, in the order of the command line."""
    given: dict[str, list[Any]] = {}
    for name, texts in typed.items():
        option = options[name]
        if texts is None or texts is False or texts in ((), []):
            continue
        if option.kind == "toggle":
            if (positive := name.removeprefix("no_")) in given:
                both = f"{options[positive].name} and {options[f'no_{positive}'].name}"
                raise Refusal(f"{both} cannot be used together", "give only one of them")
            given[positive] = [name == positive]
        elif option.kind in ("flag", "argument"):
            given[name] = [texts]
        else:
            given[name] = sweep.values(option, texts)
    return given


def calculator(
    function: Callable[..., Result], options: Mapping[str, Option]
) -> Callable[..., None]:
    declared = Declared(function)

    def prepare(first: Mapping[str, Any]) -> Callable[[Mapping[str, Any]], Result]:
        read = {name: reader(first) for name, reader in declared.once.items()}
        return lambda inputs: declared(inputs, **read)

    def command(context: typer.Context, **_: Any) -> None:
        given = _given(options, context.params)
        output = Output(**{name: given.pop(name)[0] for name in Output._fields if name in given})
        call = sweep.Call(context.command.name or "", options, given, context.obj)
        raise typer.Exit(sweep.answer(call, prepare, output))

    parameters = list(_parameters(options))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = function.__doc__
    return command
