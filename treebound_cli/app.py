"""The Typer app and the exit codes: 0 answered, 1 the answer is no, 2 refused."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from treebound_cli import __version__
from treebound_cli.core.refusal import Refusal

COMMANDS = (
    "variance",
    "exchangeable",
    "floor",
    "total-variance",
    "estimate",
    "count-trees",
    "hoeffding",
    "erm-gap",
    "rounding",
    "risk-bound",
    "completion",
)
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


def build(names: Iterable[str] = COMMANDS) -> typer.Typer:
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
        identifier = name.replace("-", "_")
        command = getattr(import_module(f"treebound_cli.commands.{identifier}"), identifier)
        app.command(name, short_help=command.__doc__.partition("\n")[0])(command)
    return app


def _refuse(cause: str, fix: str) -> int:
    from treebound_cli.render.text import printable

    with suppress(OSError, AttributeError):  # standard error may be full or closed too
        sys.stderr.write(f"error: {printable(cause)}\nfix: {printable(fix)}\n")
        sys.stderr.flush()
    return REFUSED


def run(arguments: Sequence[str]) -> int:
    """Only the command that is called is loaded, which saves a third of the start-up."""
    first = arguments[0] if arguments else ""
    app = build([first] if first in COMMANDS else () if first == "--version" else COMMANDS)
    try:
        app(args=list(arguments), prog_name="treebound", windows_expand_args=False)
    except SystemExit as finished:
        return int(finished.code or 0)
    except Refusal as refusal:
        return _refuse(refusal.cause, refusal.fix)
    except OverflowError:
        return _refuse(
            "the numbers are too large for doubles: a sum or a square passes the limit of 1e308",
            "change the unit of the values",
        )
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
