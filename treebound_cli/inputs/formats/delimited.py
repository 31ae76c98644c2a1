"""Delimited text as rows and, where it is plain, as blocks."""

import io
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from treebound_cli import limits
from treebound_cli.cores import usable_cores
from treebound_cli.inputs import cells
from treebound_cli.inputs.formats import marks
from treebound_cli.inputs.formats.source import Source
from treebound_cli.inputs.table import ONE_COLUMN, Block, Choices, Plan, Row, Table
from treebound_cli.refusal import Refusal, quoted

BOM = "\ufeff"
_CHUNK = 1 << 18  # small enough to stay in the processor's cache
_WORTH_WORKERS = 1 << 24
_QUOTED_LINES = 20
_DECLARED = re.compile(r'(?i)"?sep=([^\w\n"])"?[,;]*\n')  # Excel's first line
_END_COMMENT = re.compile(r'(?<=\d)\s+(#\s[^"]*)$')
_OMITTED = re.compile(r"max\.print|^# \D*[\d,]+ more (?:row|variable)")  # R's prints say so


class Lines:
    def __init__(self, file: Source, sample: str, stream: io.TextIOWrapper, choices: Choices):
        if declared := _DECLARED.match(sample):
            stream.readline()
        mark = choices.delimiter or (declared[1] if declared else marks.delimiter(sample, choices))
        self.file, self.stream, self.delimiter = file, stream, mark
        self.count, self.held = int(bool(declared)), ""  # the lines read, and one that was put back
        name = f"text separated by {marks.NAMES.get(mark, quoted(mark))}"
        self.table = Table(name, iter(()), delimiter=mark)
        self.table.replace_rows(self._rows(iter(self._line, "")), self._bulk)

    def _line(self) -> str:
        line, self.held = self.held or self.stream.readline(limits.LINE_LENGTH), ""
        if len(line) == limits.LINE_LENGTH:
            cause = f"a line is longer than the limit of {limits.LINE_LENGTH:,} characters"
            raise Refusal(cause, f"give a row a line, with at most {limits.TREES:,} trees")
        return line

    def _rows(self, lines: Iterator[str]) -> Iterator[Row]:
        open_quote = re.compile(rf'(?:^|{re.escape(self.delimiter)}) *"(?:[^"]|"")*$')
        for line in lines:
            number = self.count = self.count + 1
            line, self.table.is_unended = line.removeprefix(BOM), not line.endswith("\n")
            if line.count('"') % 2 and open_quote.search(line) and not line.startswith("#"):
                following = iter(lambda: next(lines, "") or self._line(), "")
                for more in islice(following, _QUOTED_LINES):
                    line, self.count = line + more, self.count + 1  # a label with line breaks
                    if line.count('"') % 2 == 0:
                        break
            if _OMITTED.search((text := line.strip())[:60]):
                raise cells.truncated(f"line {number}")
            if text == '""' and self.delimiter == ONE_COLUMN:  # pandas' missing value
                line = "NA"
            if "#" in text and (comment := _END_COMMENT.search(text)):
                yield Row(number, comment[1], ONE_COLUMN)
                line = text[: comment.start()]
            has_cells = text or self.delimiter in line[:-1].strip(" ")
            if has_cells and not cells.DECORATION.fullmatch(text):
                yield Row(number, line, self.delimiter)

    def _on_every_core(self, path: str, parse: Any, plan: Plan) -> Iterator[Block]:
        """As far as the rows are plain. The stream then goes on from there."""
        from treebound_cli.inputs.formats import parallel

        encoding, cores, end = self.stream.encoding, usable_cores(), None
        for end, part in parallel.parsed(path, encoding, parse, self.count, 2 * _CHUNK, cores):
            self.count, self.file.position = self.count + part.rows, end
            yield part.block(self.count, plan)
        if end:
            self.stream = io.TextIOWrapper(self.file.from_offset(end), encoding, "replace")

    def _bulk(self, plan: Plan) -> Iterator[Block | Row]:
        from treebound_cli.inputs.formats import plain

        parse = partial(plain.parse, self.delimiter, self.table.notation.decimal, plan)
        is_plain = self.stream.newlines in ("\n", "\r\n") and "16" not in self.stream.encoding
        if (path := self.file.path) and os.path.getsize(path) > _WORTH_WORKERS and is_plain:
            yield from self._on_every_core(path, parse, plan) if usable_cores() > 1 else ()
        while True:
            text = self._line() + self.stream.read(_CHUNK) + self._line()
            end = text.rfind("\n", 0, -1) + 1  # the file's last line must be a Row: it may be cut
            text, self.held = text[:end], text[end:]
            if not text:
                break
            if parsed := parse(text):
                self.count += parsed.rows
                yield parsed.block(self.count, plan)
            else:
                yield from self._rows(iter(io.StringIO(text)))
        yield from self._rows(iter(self._line, ""))
