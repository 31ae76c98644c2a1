"""Parses a large file on every core: each worker takes every n-th range of its bytes.

A worker only writes to its socket, and ends when that is closed. So none outlives the program.
"""

import io
import multiprocessing
import pickle
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

from treebound_cli.inputs.formats.plain import Parsed
from treebound_cli.refusal import Refusal

START_METHOD = "fork" if sys.platform == "linux" else "spawn"

_BACKLOG = 1 << 22  # bytes that a worker may be ahead by


class Task(NamedTuple):
    path: str
    encoding: str
    parse: Callable[[str], Parsed | None]
    ranges: range  # their first bytes


def _line_start(file: IO[bytes], offset: int, longest: int) -> int:
    file.seek(offset - 1)
    return offset - 1 + len(file.readline(longest))


def _work(task: Task, share: slice, ours: socket.socket, inherited: list[socket.socket]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for end in inherited:
        end.close()
    size = task.ranges.step
    with suppress(OSError, MemoryError), open(task.path, "rb") as file, ours.makefile("wb") as out:
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BACKLOG)
        for offset in task.ranges[share]:
            stop, start = _line_start(file, offset + size, size), _line_start(file, offset, size)
            data = file.read(stop - start)
            text = data.decode(task.encoding, "replace")
            if "\r" in text:
                text = io.StringIO(text, newline=None).read()
            if parsed := task.parse(text) if data.endswith(b"\n") else None:
                parsed = parsed._replace(values=pickle.PickleBuffer(parsed.values))  # not copied
            pickle.dump((stop, parsed), out, protocol=5)
            out.flush()


def in_parallel(task: Task, cores: int) -> Iterator[tuple[int, Parsed]]:
    """Each range's end and its rows, in order, until one is not plain."""
    context = multiprocessing.get_context(START_METHOD)
    ends: list[socket.socket] = []
    try:
        with ExitStack() as stack:
            for number in range(cores):
                ours, theirs = socket.socketpair()
                ends.append(stack.enter_context(ours))
                inherited = ends if START_METHOD == "fork" else []
                arguments = (task, slice(number, None, cores), theirs, inherited)
                worker = context.Process(target=_work, args=arguments)  # type: ignore[attr-defined]
                with theirs:
                    worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
            streams = [stack.enter_context(end.makefile("rb")) for end in ends]
            for number in range(len(task.ranges)):
                stop, parsed = pickle.load(streams[number % cores])
                if parsed is None:
                    return
                yield stop, parsed
    except (EOFError, OSError, pickle.UnpicklingError):
        cause = "a worker process died, or could not start, so the file was not read"
        raise Refusal(cause, "check the free memory, or pipe the file in to use one core") from None
