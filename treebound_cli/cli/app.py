"""The Typer app and the exit codes: 0 answered, 1 the answer is no, 2 refused."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from treebound_cli import __version__
from treebound_cli.cli import completion, usage
from treebound_cli.cli.calculator import calculator, every_option
from treebound_cli.numerics.doubles import out_of_range
from treebound_cli.refusal import Refusal
from treebound_cli.render.text import encodable, printable
from treebound_cli.result import Result

CALCULATORS = (
    "variance",
    "exchangeable",
    "floor",
    "total-variance",
    "vote",
    "estimate",
    "count-trees",
    "hoeffding",
    "pac",
    "erm-gap",
    "rounding",
    "risk-bound",
)
COMMANDS = (*CALCULATORS, "completion")
REFUSED = 2


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"treebound {__version__}")
        raise typer.Exit


def _treebound(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """How much an average of decision trees varies, and how far a tree's training risk can be
    from its true risk.

    \b
    Examples:
      treebound exchangeable -v 4 -c 3 -B 4 --steps
      printf '4,1\\n1,4\\n' | treebound variance
      treebound floor -v 4 -c 3 --target 3.01
      treebound risk-bound -J 100 -K 16 -q 2 -n 10000 --errors 0

    Numbers are exact expressions: 0.05, 5%, -1/4, 1e6, 2^20. Repeat an option, or give it a
    range (1..20, 0..1:0.1, 10..1e6:x10), to get a table. `treebound COMMAND --help` has examples.
    """


def _function(name: str) -> Callable[..., Result]:
    identifier = name.replace("-", "_")
    module = import_module(f"treebound_cli.commands.{identifier}")
    function: Callable[..., Result] = getattr(module, identifier)
    return function


def _options(name: str) -> usage.Options:
    return every_option(_function(name))


def _summary(function: Callable[..., object]) -> str:
    return (function.__doc__ or "").partition("\n")[0]


def _descriptions() -> completion.Commands:
    return {name: (_summary(_function(name)), _options(name)) for name in CALCULATORS}


def build(names: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        name="treebound",
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_treebound)
    for name in names:
        if name == "completion":
            command, kind = completion.command(_descriptions), None
        else:
            options = _options(name)
            command, kind = calculator(_function(name), options), usage.with_grouped_help(options)
        app.command(name, cls=kind, short_help=_summary(command))(command)
    return app


def _refuse(cause: str, fix: str) -> int:
    with suppress(OSError, AttributeError):  # standard error may be full or closed too
        message = f"error: {printable(cause)}\nfix: {printable(fix)}\n"
        sys.stderr.write(encodable(message) if sys.stdout else message)
        sys.stderr.flush()
    return REFUSED


def run(arguments: Sequence[str]) -> int:
    """Only the command that is called is loaded, which saves a third of the start-up."""
    first = arguments[0] if arguments else ""
    app = build([first] if first in COMMANDS else () if first == "--version" else COMMANDS)
    try:
        flags = usage.typed_flags(arguments, _options(first)) if first in CALCULATORS else []
        if flags:
            usage.check_flags(first, flags, _options, CALCULATORS)
        app(args=list(arguments), prog_name="treebound", windows_expand_args=False, obj=flags)
    except SystemExit as finished:
        return int(finished.code or 0)
    except Refusal as refusal:
        return _refuse(refusal.cause, refusal.fix)
    except OverflowError:
        return _refuse(*out_of_range("large").args)
    return 0


def run_safely(arguments: Sequence[str]) -> int:
    """As `run`, with whatever the machine can do to a call turned into a message."""
    if sys.stdout is None:
        return _refuse("standard output is closed", "redirect it to a file or a pipe")
    try:
        code = run(arguments)
        sys.stdout.flush()
    except MemoryError:
        return _refuse(
            "there is not enough memory for this input",
            "a matrix of B trees needs about 20*B^2 bytes; `treebound estimate` streams "
            "per-tree predictions in far less",
        )
    except OSError as error:
        return _refuse(f"cannot write the output: {error.strerror}", "check where it is sent")
    except Exception as error:
        return _refuse(
            f"treebound could not finish: {type(error).__name__}: {str(error).strip()[-200:]}",
            "check that there is enough memory and that the installation is whole; otherwise "
            "this is a fault in treebound",
        )
    return code
