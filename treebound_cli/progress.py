"""A progress bar for work that lasts over a second, on a terminal only."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0

Position = Callable[[], int]


def _draw(task: str, position: Position, total: int | None, finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        console.show_cursor()  # Ctrl-C ends the process at once, and would leave it hidden
        shown_task = bar.add_task(task, total=total)
        while not finished.wait(0.1):
            stage = "Finishing" if position() == total else task
            bar.update(shown_task, completed=position(), description=stage, refresh=True)


@contextmanager
def shown(task: str, position: Position, total: int | None) -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    finished = threading.Event()
    drawer = threading.Thread(target=_draw, args=(task, position, total, finished), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        finished.set()
        drawer.join()
