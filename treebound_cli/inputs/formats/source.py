"""A file or a pipe as one unpacked stream, whose beginning can be looked at first."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib import import_module
from math import inf
from typing import IO, Any, cast

from treebound_cli import limits, progress
from treebound_cli.refusal import Refusal, listing

_HEAD = 1 << 16
_NOT_ASCII = bytes(range(128, 256))
_KINDS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma", b"PK\x03\x04": "zip"}
_KINDS |= {b"\x93NUMPY": "npy", b"PAR1": "Parquet", b"ARROW1": "Feather"}
_KINDS |= {b"\xd0\xcf\x11\xe0": "workbook", b"": "text"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}


def too_large_unpacked() -> Refusal:
    cause = "this file must be loaded whole, and unpacks to more than the limit of 1 GB"
    return Refusal(cause, "unpack it first, or save it as CSV, which is streamed")


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # each decompressor has errors of its own
        cause = f"the compressed file or workbook is damaged or cut short ({error})"
        raise Refusal(cause, "copy it again") from None


class Source(io.RawIOBase):
    def __init__(self, stream: IO[bytes], path: str | None = None, is_packed: bool = False) -> None:
        self._stream, self._is_packed, self._limit = cast(io.BufferedReader, stream), is_packed, inf
        self._copy: IO[bytes] | None = None
        self.path = path  # of a regular file, whose bytes these are
        self.position, self.head = 0, b""
        self.head = io.BufferedReader(self, 1).read(_HEAD)
        self.position, self.is_long = 0, len(self.head) == _HEAD
        self.kind = next(kind for opening, kind in _KINDS.items() if self.head.startswith(opening))

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        """The stream belongs to whoever opened it."""

    def readinto(self, buffer: Any) -> int:
        unread = self.head[self.position : self.position + len(buffer)]
        buffer[: len(unread)] = unread
        with _unpacking() if self._is_packed else nullcontext():
            count = len(unread) or self._stream.readinto(buffer)
        self.position += count
        if self.position > self._limit:
            raise too_large_unpacked()
        return count

    def binary(self) -> IO[bytes]:
        return io.BufferedReader(self, _HEAD)

    def from_offset(self, offset: int) -> IO[bytes]:
        self.head, self.position = b"", self._stream.seek(offset)
        return self.binary()

    def limit_size(self) -> None:
        self._limit = limits.UNPACKED_BYTES if self._is_packed else inf

    def seekable_copy(self) -> IO[bytes]:
        self.limit_size()
        self._copy = self._copy or (self._stream if self.path else io.BytesIO(self.binary().read()))
        self._copy.seek(0)
        return self._copy

    def text(self) -> tuple[str, io.TextIOWrapper]:
        """The text's beginning, and all of it as a stream, both with \\n for any line end."""
        from charset_normalizer import from_bytes

        head = self.head.rstrip(_NOT_ASCII) if self.is_long else self.head  # no half character
        # A table is no prose, so the library is asked what decodes, and not what reads well.
        match = from_bytes(head, 1, 1, inf, _ENCODINGS, preemptive_behaviour=False).best()
        is_markup = str(match).lstrip().startswith(("<?", "<!", "<html", "<table"))
        if match is None or "\0" in str(match) or is_markup:
            cause = "this format is not known: it is not text with a table, JSON, NumPy, Excel,"
            raise Refusal(f"{cause} Parquet or Feather, compressed or not", "save it as CSV")
        stream = io.TextIOWrapper(self.binary(), match.encoding, errors="replace")
        stream._CHUNK_SIZE = 1 << 17  # type: ignore[attr-defined]  # long lines read 4x as fast
        return io.StringIO(str(match), newline=None).read(), stream


def _only_member(source: Source) -> Source:
    import zipfile

    with _unpacking():
        archive = zipfile.ZipFile(source.seekable_copy())
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if not _WORKBOOK_PARTS.isdisjoint(names):
            source.kind = "workbook"
            return source
        if len(names) == 1:
            return Source(archive.open(names[0]), is_packed=True)
    cause = f"the archive holds {len(names):,} files or arrays, not one: {listing(names)}"
    raise Refusal(cause, "save the table alone, or pipe it in: unzip -p ARCHIVE NAME")


def _unpacked(source: Source) -> Source:
    for _ in range(4):  # an .npz in a .zip is two layers
        if source.kind == "zip":
            source = _only_member(source)
        elif source.kind in ("gzip", "bz2", "lzma"):
            source = Source(import_module(source.kind).open(source.binary()), is_packed=True)
    return source


@contextmanager
def opened(path: str | None, how_to_give: str) -> Iterator[Source]:
    """A named file, or standard input for None and "-"."""
    name = "standard input" if path in (None, "-") else f"'{path}'"
    with ExitStack() as stack:
        try:
            if path is not None and path != "-":
                stream = stack.enter_context(open(path, "rb"))
                size = os.fstat(stream.fileno()).st_size if os.path.isfile(path) else None
                packed = Source(stream, os.path.realpath(path) if size else None)
            elif sys.stdin is None or (path is None and sys.stdin.isatty()):
                raise Refusal("no input was given", how_to_give)
            else:
                packed, size = Source(sys.stdin.buffer), None
            if not (source := _unpacked(packed)).head:
                raise Refusal(f"{name} is empty", how_to_give)
            stack.enter_context(progress.shown("Reading", lambda: packed.position, size))
            yield source
        except OSError as error:
            fix = "give the path of a file that you may read, or pipe the table in"
            raise Refusal(f"cannot read {name}: {error.strerror}", fix) from None
