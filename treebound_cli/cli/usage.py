"""A command's help, in groups, and the refusal of options that belong to other commands."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from typer.core import TyperCommand

from treebound_cli.commands.shared.options import SECTIONS, Option
from treebound_cli.refusal import Refusal

Options = Mapping[str, Option]


def _term(option: Option) -> str:
    if option.kind == "argument":
        return option.flags
    short_first = sorted(option.flags.split(), key=lambda flag: flag.startswith("--"))
    return f"{', '.join(short_first)} {option.metavar}".strip()


def with_grouped_help(options: Options) -> type[TyperCommand]:
    class Grouped(TyperCommand):
        def format_options(self, ctx: Any, formatter: Any) -> None:
            for section in SECTIONS:
                if rows := [(_term(o), o.help) for o in options.values() if o.section == section]:
                    with formatter.section(section):
                        formatter.write_dl(rows, col_max=24)

    return Grouped


def _by_flag(options: Options) -> dict[str, Option]:
    return {flag: option for option in options.values() for flag in option.flags.split()}


def typed_flags(arguments: Sequence[str], options: Options) -> list[str]:
    """Without their values: the -1/4 of `-c -1/4` is no flag."""
    known, flags, words = _by_flag(options), [], iter(arguments)
    for word in words:
        if word == "--":
            break
        if word.startswith("--") or (word.startswith("-") and word[1:2].isalpha()):
            flags.append(word.partition("=")[0] if word.startswith("--") else word[:2])
            if word in known and known[word].metavar:
                next(words, None)
    return flags


def check_flags(
    command: str,
    flags: Sequence[str],
    options_of: Callable[[str], Options],
    commands: Sequence[str],
) -> None:
    """Typer reports a flag that no command has, with its guess at the spelling."""
    own = _by_flag(options_of(command))
    if not (
        foreign := [flag for flag in flags if flag not in own and flag not in ("-h", "--help")]
    ):
        return
    known = {name: _by_flag(options_of(name)) for name in commands}
    fits = {
        name: sum(flag in known[name] for flag in flags)
        for name in known
        if foreign[0] in known[name]
    }
    if fits:
        best = [f"`treebound {name}`" for name, fit in fits.items() if fit == max(fits.values())]
        raise Refusal(
            f"{foreign[0]} is not an option of {command}: it belongs to {' and '.join(best)}",
            f"use that command, or see `treebound {command} --help`",
        )
