"""A file or a pipe as one stream, whose beginning can be looked at first."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from math import inf
from typing import Any, BinaryIO, cast

from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs import progress

_CHUNK = 1 << 17
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]  # the first that fits is taken


class Source(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = cast(io.BufferedReader, stream)
        self.position = 0
        self.head = stream.read(_CHUNK)
        while self.head[-1:] > b"\x7f" and len(self.head) < 2 * _CHUNK and (more := stream.read(2)):
            self.head += more  # so that it ends on a whole character

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unread = self.head[self.position : self.position + len(buffer)]
        buffer[: len(unread)] = unread
        count = len(unread) or self._stream.readinto(buffer)
        self.position += count
        return count

    def binary(self) -> BinaryIO:
        return io.BufferedReader(self, _CHUNK)

    def text(self) -> tuple[str, io.TextIOWrapper]:
        """The text's beginning, and all of it as a stream, both with \\n for any line end."""
        from charset_normalizer import from_bytes

        fits = from_bytes(
            self.head, threshold=inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        )
        match = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=None)
        if match is None or "\0" in str(match):
            raise Refusal(
                "this is not text in UTF-8, UTF-16 with a BOM or a Windows code page, nor an "
                ".npy or .xlsx file",
                "save it as CSV in UTF-8; unpack a compressed file in the pipe: "
                "gunzip -c cov.csv.gz | treebound variance",
            )
        stream = io.TextIOWrapper(self.binary(), match.encoding, errors="replace")
        stream._CHUNK_SIZE = _CHUNK  # type: ignore[attr-defined]  # long lines read 4x as fast
        return io.StringIO(str(match), newline=None).read(), stream


@contextmanager
def opened(path: str | None, how_to_give: str) -> Iterator[Source]:
    """A named file, or standard input for None and "-"."""
    with ExitStack() as stack:
        try:
            if path not in (None, "-"):
                stream: BinaryIO = stack.enter_context(open(str(path), "rb"))
                size = os.fstat(stream.fileno()).st_size or None
            elif sys.stdin is None or (path is None and sys.stdin.isatty()):
                raise Refusal("no input was given", how_to_give)
            else:
                stream, size = sys.stdin.buffer, None
            source = Source(stream)
            if not source.head:
                name = "standard input" if path in (None, "-") else quoted(str(path))
                raise Refusal(f"{name} is empty", how_to_give)
            stack.enter_context(progress.shown(lambda: source.position, size))
            yield source
        except OSError as error:
            raise Refusal(
                f"cannot read '{path or '-'}': {error.strerror}",
                "give the path of a file that you may read, or pipe the table in",
            ) from None
