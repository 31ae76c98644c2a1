"""`treebound completion`."""

import sys
from typing import Annotated

import typer

from treebound_cli.commands.shared.options import choice
from treebound_cli.core.refusal import Refusal, quoted

_SHELL = choice("SHELL", {name: name for name in ("bash", "zsh", "fish", "powershell")}, "")


def completion(
    shell: Annotated[str, typer.Argument(metavar=_SHELL.metavar, help="The shell.")],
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
    from treebound_cli import app
    from treebound_cli.render import completions

    try:
        name = _SHELL.parse(shell)
    except Refusal as refusal:
        raise refusal.within(quoted(shell)) from None
    sys.stdout.write(completions.script(name, app.build()))
