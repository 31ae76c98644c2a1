"""A progress bar for reading that lasts over a second, on a terminal only."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0


def _draw(position: Callable[[], int], size: int | None, finished: threading.Event) -> None:
    if finished.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), DownloadColumn())
    bar = Progress(
        *columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False
    )
    with bar:
        console.show_cursor()  # Ctrl-C ends the process at once, and would leave it hidden
        task = bar.add_task("Reading", total=size)
        while not finished.wait(0.1):
            stage = "Checking" if position() == size else "Reading"
            bar.update(task, completed=position(), description=stage, refresh=True)


@contextmanager
def shown(position: Callable[[], int], size: int | None) -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    finished = threading.Event()
    drawer = threading.Thread(target=_draw, args=(position, size, finished), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        finished.set()
        drawer.join()
