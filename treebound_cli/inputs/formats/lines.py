"""Delimited text as rows and, where it is plain, as blocks."""

import io
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from treebound_cli import limits
from treebound_cli.cores import usable_cores
from treebound_cli.inputs import cells
from treebound_cli.inputs.formats.cut import TAIL, cut_number
from treebound_cli.inputs.formats.source import Source
from treebound_cli.inputs.table import ONE_COLUMN, Block, Plan, Row
from treebound_cli.refusal import Refusal

BOM = "\ufeff"
_CHUNK = 1 << 18  # small enough to stay in the processor's cache
_WORTH_WORKERS = 1 << 24
_QUOTED_LINES = 20
_END_COMMENT = re.compile(r'(?<=\d)\s+(#\s[^"]*)$')


class Lines:
    def __init__(self, file: Source, sample: str, stream: io.TextIOWrapper, delimiter: str) -> None:
        self.file, self.sample, self.stream, self.delimiter = file, sample, stream, delimiter
        self.count = 0  # of the lines that have been read
        self.tail = ""

    def _line(self) -> str:
        line = self.stream.readline(limits.LINE_LENGTH)
        if len(line) == limits.LINE_LENGTH:
            cause = f"a line is longer than the limit of {limits.LINE_LENGTH:,} characters"
            raise Refusal(cause, f"give a row a line, with at most {limits.TREES:,} trees")
        return line

    def _rows(self, lines: Iterator[str]) -> Iterator[Row]:
        open_quote = re.compile(rf'(?:^|{re.escape(self.delimiter)}) *"(?:[^"]|"")*$')
        for line in lines:
            number = self.count = self.count + 1
            line, self.tail = line.removeprefix(BOM), (self.tail + line[-TAIL:])[-TAIL:]
            if line.count('"') % 2 and open_quote.search(line) and not line.startswith("#"):
                following = iter(lambda: next(lines, "") or self._line(), "")
                for more in islice(following, _QUOTED_LINES):
                    line, self.count = line + more, self.count + 1  # a label with line breaks
                    if line.count('"') % 2 == 0:
                        break
            text = line.strip()
            if "max.print" in text[:60]:
                raise cells.truncated(f"line {number}")
            if text == '""' and self.delimiter == ONE_COLUMN:  # pandas' missing value
                line = "NA"
            if "#" in text and (comment := _END_COMMENT.search(text)):
                yield Row(number, comment[1], ONE_COLUMN)
                line = text[: comment.start()]
            has_cells = text or self.delimiter in line[:-1].strip(" ")
            if has_cells and not cells.DECORATION.fullmatch(text):
                yield Row(number, line, self.delimiter)

    def rows(self) -> Iterator[Row]:
        yield from self._rows(iter(self._line, ""))
        self._check_last_number()

    def _check_last_number(self) -> None:
        if last := cut_number(self.sample, self.tail, self.delimiter):
            raise cells.cut_short(f"line {self.count}", last)

    def _on_every_core(self, path: str, plan: Plan, decimal: str) -> Iterator[Block]:
        """As far as the rows are plain, but never the file's end. The stream then goes on there."""
        from treebound_cli.inputs.formats import parallel, plain

        with open(path, "rb") as file:
            longest = max(len(file.readline()) for _ in range(self.count))
            offset, size = file.tell(), max(2 * _CHUNK, 4 * longest)
        ranges = range(offset, os.path.getsize(path) - 3 * size, size)
        parse = partial(plain.parse, delimiter=self.delimiter, decimal=decimal, plan=plan)
        cores, encoding = min(usable_cores(), len(ranges)), self.stream.encoding
        for offset, parsed in parallel.parsed(path, encoding, parse, ranges, cores):
            self.count, self.file.position = self.count + parsed.rows, offset
            yield parsed.block(self.count - parsed.rows + 1, plan)
        self.stream = io.TextIOWrapper(self.file.from_offset(offset), encoding, errors="replace")

    def bulk(self, plan: Plan, decimal: str) -> Iterator[Block | Row]:
        from treebound_cli.inputs.formats import plain

        path = self.file.path
        is_large = path and os.path.getsize(path) > _WORTH_WORKERS and usable_cores() > 1
        has_plain_lines = (
            self.stream.newlines in ("\n", "\r\n") and "16" not in self.stream.encoding
        )
        if path and is_large and has_plain_lines:
            yield from self._on_every_core(path, plan, decimal)
        while text := self.stream.read(_CHUNK) + self._line():
            parsed = text.endswith("\n") and plain.parse(text, self.delimiter, decimal, plan)
            if parsed:
                self.count, self.tail = self.count + parsed.rows, text[-TAIL:]
                yield parsed.block(self.count - parsed.rows + 1, plan)
            else:
                yield from self._rows(iter(io.StringIO(text)))
        self._check_last_number()
