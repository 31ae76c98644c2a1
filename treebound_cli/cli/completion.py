"""`treebound completion`: static scripts, so that Tab never starts Python."""

import sys
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer

from treebound_cli.commands.shared.options import Option, choice

_SHELL = choice("SHELL", ("bash", "zsh", "fish", "powershell"), "The shell.")

Commands = Mapping[str, tuple[str, Mapping[str, Option]]]  # each with its summary and its options


def _script(shell: str, commands: Commands) -> str:
    """shtab writes the scripts from an argparse parser, which serves only as their description."""
    import argparse

    import shtab

    parser = argparse.ArgumentParser(prog="treebound")
    parser.add_argument("--version", action="store_true", help="Show the version.")
    subcommands = parser.add_subparsers()
    for name, (summary, options) in commands.items():
        subcommand = subcommands.add_parser(name, help=summary, description=summary)
        for option in options.values():
            details: dict[str, Any] = {"action": "append" if option.metavar else "store_true"}
            if "|" in option.metavar:
                details["choices"] = option.metavar.split("|")
            if option.kind == "argument":
                details["action"] = "store"
            help = option.help.replace("%", "%%")
            added: Any = subcommand.add_argument(*option.flags.split(), help=help, **details)
            if option.metavar.strip("[]") == "FILE":
                added.complete = shtab.FILE
    # shtab's script for zsh expects eval or $fpath. It must also work when sourced.
    return shtab.complete(parser, shell).replace("[-1] == eval ]]", "[-1] == (eval|file) ]]")


def command(commands: Callable[[], Commands]) -> Callable[..., None]:
    def completion(
        shell: Annotated[str, typer.Argument(metavar=_SHELL.metavar, help=_SHELL.help)],
    ) -> None:
        """Print the script that makes Tab complete treebound's words.

        \b
        Examples:
          treebound completion bash
          treebound completion zsh

        \b
        To install it:
          bash        save as ~/.local/share/bash-completion/completions/treebound
          zsh         save as _treebound in a folder on your $fpath
          fish        save as ~/.config/fish/completions/treebound.fish
          powershell  append it to $PROFILE
        """
        itself = ("Print a completion script.", {"shell": _SHELL._replace(kind="argument")})
        sys.stdout.write(_script(_SHELL.values(shell)[0], {**commands(), "completion": itself}))

    return completion
