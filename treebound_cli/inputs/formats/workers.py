"""Parses a large file on every core: each worker takes every n-th range of its bytes.

A worker only writes to its pipe, and ends when that is closed. So none outlives the program.
"""

import io
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import IO

from treebound_cli.inputs.formats.plain import Parsed
from treebound_cli.refusal import Refusal

START_METHOD = "fork" if sys.platform == "linux" else "spawn"

Parse = Callable[[str], Parsed | None]


def _line_start(file: IO[bytes], offset: int, longest: int) -> int:
    file.seek(offset - 1)
    return offset - 1 + len(file.readline(longest))


def _work(
    path: str,
    encoding: str,
    parse: Parse,
    ranges: range,
    size: int,
    pipe: Connection,
    inherited: list[Connection],
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for end in inherited:
        end.close()
    with suppress(OSError, MemoryError), open(path, "rb") as file:
        for offset in ranges:
            stop, start = _line_start(file, offset + size, size), _line_start(file, offset, size)
            data = file.read(stop - start)
            text = (
                io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read()
                if b"\r" in data
                else data.decode(encoding, "replace")
            )
            parsed = parse(text) if data.endswith(b"\n") else None
            pipe.send((stop, parsed and parsed._replace(values=b"")))
            if parsed is None:
                return
            pipe.send_bytes(parsed.values)


def in_parallel(
    path: str, encoding: str, parse: Parse, ranges: range, cores: int
) -> Iterator[tuple[int, Parsed]]:
    """Each range's end and its rows, in order, until one is not plain."""
    context = multiprocessing.get_context(START_METHOD)
    pipes: list[Connection] = []
    workers = []
    try:
        for number in range(cores):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            inherited = pipes if START_METHOD == "fork" else []
            task = (path, encoding, parse, ranges[number::cores], ranges.step, theirs, inherited)
            workers.append(context.Process(target=_work, args=task))  # type: ignore[attr-defined]
            workers[-1].start()
            theirs.close()
        for number in range(len(ranges)):
            stop, parsed = pipes[number % cores].recv()
            if parsed is None:
                return
            yield stop, parsed._replace(values=pipes[number % cores].recv_bytes())
    except (EOFError, OSError):
        cause = "a worker process died, or could not start, so the file was not read"
        raise Refusal(cause, "check the free memory, or pipe the file in to use one core") from None
    finally:
        for worker in workers:
            if worker.pid:
                worker.kill()
                worker.join()
        for pipe in pipes:
            pipe.close()
