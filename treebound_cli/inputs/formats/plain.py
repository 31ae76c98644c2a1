"""The fast path: rows of plain numbers, rewritten as a JSON array and parsed by one library call.

JSON's numbers are a strict subset of what `Notation` reads, with the same values. Anything else
gives None here, and is read or refused cell by cell. Worker processes run this, without NumPy.
"""

import io
import re
import struct
import sys
from collections import defaultdict
from itertools import chain, count
from typing import Any, NamedTuple

from treebound_cli.inputs.table import LOOK, ONE_COLUMN, SPACES, Block, Plan

_ROW_END, _GAP = b"1.7e308", b"1.6e308"
_LONG_MANTISSA = re.compile(rb"[1-9][.0-9]{19}e")

if sys.version_info < (3, 14):
    import simdjson

    _PARSER: Any = simdjson.Parser()


def doubles(numbers: bytes) -> memoryview | None:
    """Of numbers with commas between them, in square brackets."""
    if numbers.find(b"[", 1) > 0 or b"t" in numbers or b"f" in numbers:  # a list, true or false
        return None
    try:
        # simdjson is the faster by 1.7, but the slower by 4 on the 19 digits of numpy.savetxt.
        if sys.version_info < (3, 14) and not _LONG_MANTISSA.search(numbers, 0, 100):
            return memoryview(_PARSER.parse(numbers).as_buffer(of_type="d")).cast("B")
        import orjson

        parsed = orjson.loads(numbers)
        return memoryview(struct.pack(f"{len(parsed)}d", *parsed))
    except (ValueError, TypeError, RuntimeError, struct.error):
        return None


def with_points(text: str, delimiter: str, decimal: str) -> str | None:
    """With decimal points, and commas between the cells."""
    other_mark = "." if decimal == "," else ","
    if delimiter == decimal or (other_mark != delimiter and other_mark in text):
        return None
    text = text.replace(",", ".") if decimal == "," else text
    return text if delimiter in (",", ONE_COLUMN) else text.replace(delimiter, ",")


class Parsed(NamedTuple):
    rows: int
    texts: list[list[str]]
    classes: list[str]
    values: Any  # a buffer of doubles: each row's, and a mark

    def block(self, last_line: int, plan: Plan) -> Block:
        import numpy as np

        values = np.frombuffer(self.values).reshape(self.rows, -1)[:, :-1]
        if values.shape[1] > len(plan.numeric):
            values = values[:, np.subtract(plan.numeric, plan.numeric[0])]
        if plan.has_gaps and not plan.has_classes:
            values = np.where(values == float(_GAP), np.nan, values)
        lines = range(last_line - self.rows + 1, last_line + 1)
        return Block(lines, values, self.texts, self.classes)


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].strip() if cell[:1] == '"' == cell[-1:] and cell != '"' else cell


def _numbers(text: str, delimiter: str, decimal: str, plan: Plan) -> Parsed | None:
    if (pointed := with_points(text, delimiter, decimal)) is None:
        return None
    lines = io.BytesIO(pointed.encode("ascii", "replace")).readlines()  # 10x as fast as replace
    lines[:1], rows = [b"[ " + b"".join(lines[:1])], len(lines)
    numbers = (b",%b, " % _ROW_END).join([*lines, b"0]"])
    if plan.has_gaps and delimiter not in (SPACES, ONE_COLUMN):
        for before, after in ((b" ", b","), (b",", b","), (b",", b","), (b",", b"\n")):
            numbers = numbers.replace(before + after, before + _GAP + after)
    for mark in (b"NA", b"NaN", b"nan") if plan.has_gaps else ():
        numbers = numbers.replace(mark, b" %b " % _GAP)
    return Parsed(rows, [], [], values[:-8]) if (values := doubles(numbers)) else None


def _classes(text: str, delimiter: str, *_: object) -> Parsed:
    places: dict[str, float] = defaultdict(count(1.0).__next__, {"\0": 0.0})
    tokens = text.replace("\n", f"{delimiter}\0{delimiter}").split(delimiter)[:-1]
    values = memoryview(struct.pack(f"{len(tokens)}d", *map(places.__getitem__, tokens)))
    return Parsed(text.count("\n"), [], list(map(_unquoted, places)), values)


def _cut_off(text: str, delimiter: str, lead: int, trail: int) -> tuple[str, list[list[str]]]:
    """The text without its outer columns, and those; nothing if a line has too few."""
    lines, outer = text.split("\n")[:-1], list[list[str]]()
    for cuts, cut, kept in ((lead, str.split, -1), (trail, str.rsplit, 0)):
        if cuts:
            parts = [cut(line, delimiter, cuts) for line in lines]
            if any(len(part) <= cuts for part in parts):
                return "", []
            lines = [part.pop(kept) for part in parts]
            outer += ([_unquoted(part[i]) for part in parts] for i in range(cuts))
    return "\n".join([*lines, ""]), outer


def parse(delimiter: str, decimal: str, plan: Plan, text: str) -> Parsed | None:
    """Whole lines. A mark after each row proves that all have the same number of cells."""
    lead, trail = plan.numeric[0], plan.width - plan.numeric[-1] - 1
    inner = plan.width - lead - trail
    if "#" in text or any(lead <= column < lead + inner for column in plan.texts):
        return None
    if not plan.has_gaps and delimiter != ONE_COLUMN and text.endswith(f"{delimiter}\n"):
        text = text.replace(f"{delimiter}\n", "\n")
    text, outer = _cut_off(text, delimiter, lead, trail) if lead or trail else (text, [])
    found = (_classes if plan.has_classes else _numbers)(text, delimiter, decimal, plan)
    if not (found and found.rows) or len(found.values) != 8 * found.rows * (inner + 1):
        return None
    marks = set(found.values.cast("d")[inner :: inner + 1])
    is_marked = marks == {0 if plan.has_classes else float(_ROW_END)}
    words = [*found.classes, *chain.from_iterable(outer)]
    if not is_marked or re.search('["\t]', "".join(words)) or (delimiter == SPACES and "" in words):
        return None
    if names := plan.names[lead : lead + min(inner, LOOK)]:  # a row may repeat them
        numbers = None if plan.has_classes else doubles(f"[{','.join(names)}]".encode())
        if {*names} <= {*found.classes} or (numbers and bytes(numbers) in bytes(found.values)):
            return None
    return found._replace(texts=[outer[i if i < lead else i - inner] for i in plan.texts])
