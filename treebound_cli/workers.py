"""Generators that run in processes of their own.

A worker only writes to its socket, and ends when that is closed. So none outlives the program.
"""

import multiprocessing
import os
import pickle
import signal
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import Any, TypeVar

START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_BACKLOG = 1 << 22  # bytes that a worker may be ahead by

Item = TypeVar("Item")


class Died(Exception):
    """A worker failed, was killed or could not start."""


def _work(
    job: Callable[[], Iterator[Any]], end: socket.socket, others: list[socket.socket]
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the parent says what went wrong
    for other in others:
        other.close()
    with suppress(OSError):
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BACKLOG)
    with end.makefile("wb") as out:
        for item in job():
            pickle.dump(item, out, protocol=5)
            out.flush()
        pickle.dump(None, out)


def in_turn(jobs: Sequence[Callable[[], Iterator[Item]]]) -> Iterator[Item]:
    """An item from each job in turn, until one has no more."""
    context: Any = multiprocessing.get_context(START_METHOD)
    ends: list[socket.socket] = []
    try:
        with ExitStack() as stack:
            for job in jobs:
                ours, theirs = socket.socketpair()
                ends.append(stack.enter_context(ours))
                inherited = ends if START_METHOD == "fork" else []
                worker = context.Process(target=_work, args=(job, theirs, inherited), daemon=True)
                with theirs:
                    worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
            streams = cycle([stack.enter_context(end.makefile("rb")) for end in ends])
            while (item := pickle.load(next(streams))) is not None:
                yield item
    except (EOFError, OSError, pickle.UnpicklingError):
        raise Died from None
