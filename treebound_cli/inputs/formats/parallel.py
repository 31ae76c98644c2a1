"""Parses a large file on every core: each worker takes every n-th range of its bytes."""

import io
import os
from collections.abc import Callable, Iterator
from functools import partial
from pickle import PickleBuffer
from typing import IO

from treebound_cli import workers
from treebound_cli.inputs.formats.plain import Parsed
from treebound_cli.refusal import Refusal

Parse = Callable[[str], Parsed | None]
Ends = Iterator[tuple[int, Parsed]]  # each range's end, and its rows


def _line_start(file: IO[bytes], offset: int, longest: int) -> int:
    file.seek(offset - 1)
    return offset - 1 + len(file.readline(longest))


def _share(path: str, encoding: str, parse: Parse, starts: range, size: int) -> Ends:
    with open(path, "rb") as file:
        for offset in starts:
            stop, start = _line_start(file, offset + size, size), _line_start(file, offset, size)
            data = file.read(stop - start)
            text = data.decode(encoding, "replace")
            if "\r" in text:
                text = io.StringIO(text, newline=None).read()
            if not (parsed := parse(text) if data.endswith(b"\n") else None):
                return
            yield stop, parsed._replace(values=PickleBuffer(parsed.values))  # sent with no copy


def parsed(path: str, encoding: str, parse: Parse, lines_read: int, size: int, cores: int) -> Ends:
    """In order, until a range is not plain, and never the file's end."""
    with open(path, "rb") as file:
        size = max(size, *(4 * len(file.readline()) for _ in range(lines_read)))
        starts = range(file.tell(), os.path.getsize(path) - 3 * size, size)
    jobs = [partial(_share, path, encoding, parse, starts[i::cores], size) for i in range(cores)]
    try:
        yield from workers.in_turn(jobs)
    except workers.Died:
        cause = "a worker process died, or could not start, so the file was not read"
        raise Refusal(cause, "check the free memory, or pipe the file in to use one core") from None
