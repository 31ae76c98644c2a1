"""Makes a Typer command from a function of parsed options that returns a Result.

The function's parameters carry `Option` annotations, or are named tuples of such fields. Sweeps,
marking, formats and plots are added here, once, for every command.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any, get_args

import typer

from treebound_cli.commands.shared import sweep
from treebound_cli.commands.shared.options import Option, Without, refuse_both
from treebound_cli.commands.shared.output import Output
from treebound_cli.result import Result

_TYPES = {"flag": bool, "toggle": bool, "argument": str | None}


def _declared(annotations: Mapping[str, Any]) -> tuple[dict[str, Option], dict[str, Any]]:
    """Every option by its parameter's name, and the groups that some of them come in."""
    options, groups = {}, {}
    for name, annotation in annotations.items():
        kind, note = get_args(annotation) or (annotation, Without(()))
        if isinstance(note, Option):
            options[name] = note
        else:
            groups[name] = kind
            fields = _declared(inspect.get_annotations(kind))[0].items()
            options |= {field: option for field, option in fields if field not in note.fields}
    return options, groups


def _parameters(options: Mapping[str, Option]) -> Iterator[inspect.Parameter]:
    """Values reach us as lists of text: Typer's float takes nan, and it hides a repeated option."""

    def parameter(name: str, option: Option) -> inspect.Parameter:
        kind = _TYPES.get(option.kind, list[str] | None)
        default = False if kind is bool else None
        metavar = option.metavar or None
        if option.kind == "argument":
            info = typer.Argument(default, metavar=metavar, help=option.help, show_default=False)
        else:
            flags = option.flags.split()
            info = typer.Option(
                default, *flags, metavar=metavar, help=option.help, show_default=False
            )
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=info, annotation=kind
        )

    yield inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    for name, option in options.items():
        if option.kind == "toggle":
            yes, _, no = option.help.partition(" | ")
            yield parameter(name, option._replace(help=yes))
            yield parameter(f"no_{name}", option._replace(flags=f"--no-{option.name[2:]}", help=no))
        else:
            yield parameter(name, option)


def _given(options: Mapping[str, Option], typed: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each option that was given, in the order of the command line."""
    given = {}
    for name, texts in typed.items():
        option = options.get(name)
        if option is None:
            continue
        if option.kind == "toggle":
            negated = typed[f"no_{name}"]
            refuse_both({option.name: texts, f"--no-{option.name[2:]}": negated})
            if texts or negated:
                given[name] = [bool(texts)]
        elif option.kind in ("flag", "argument"):
            if texts is not None and texts is not False:
                given[name] = [texts]
        elif texts:
            given[name] = sweep.values(option, texts)
    return given


def calculator(function: Callable[..., Result]) -> Callable[..., None]:
    annotations = inspect.get_annotations(function)
    del annotations["return"]
    options, groups = _declared(annotations)
    every_option = options | _declared({"output": Output})[0]

    def prepare(given: Mapping[str, list[Any]]) -> Callable[[Mapping[str, Any]], Result]:
        """The function of one combination. What a sweep does not vary is put together once."""
        owners = {name: key for key, group in groups.items() for name in group._fields}
        first = {name: values[0] for name, values in given.items()}
        fixed = {name: value for name, value in first.items() if name not in owners}
        for key, group in groups.items():
            fixed[key] = group(**{name: first[name] for name in group._fields if name in first})
        varied = [(name, owners.get(name)) for name, values in given.items() if len(values) > 1]

        def calculate(inputs: Mapping[str, Any]) -> Result:
            arguments = fixed.copy()
            for name, key in varied:
                value = inputs[name]
                arguments[key or name] = arguments[key]._replace(**{name: value}) if key else value
            return function(**arguments)

        return calculate

    def command(context: typer.Context, **_: Any) -> None:
        given = _given(every_option, context.params)
        output = Output(**{name: given.pop(name)[0] for name in Output._fields if name in given})
        name = context.command.name or ""
        raise typer.Exit(sweep.answer(name, prepare(given), options, given, output))

    parameters = list(_parameters(every_option))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = function.__doc__
    return command
