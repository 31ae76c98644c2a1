"""The mathematics: no I/O, no Typer, no Rich."""
