"""The fast path: plain numbers, rewritten as a JSON array and parsed by one library call.

JSON's numbers are a strict subset of what `Notation` reads, with the same values. Anything else
returns None here, and is read or refused cell by cell.
"""

import re
import struct
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from treebound_cli.inputs.cells import Notation

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles


def _by_orjson(array: str) -> "Doubles":
    import orjson

    numbers = orjson.loads(array)
    return np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))


if sys.version_info < (3, 14):
    import simdjson

    _PARSER: Any = simdjson.Parser()
    _LONG_MANTISSA = re.compile(r"[1-9][.0-9]{19}e")

    def _parse(array: str) -> "Doubles":
        # simdjson is the faster by 1.7, but the slower by 4 on the 19 digits of numpy.savetxt.
        if _LONG_MANTISSA.search(array, 0, 100):
            return _by_orjson(array)
        return np.frombuffer(_PARSER.parse(array).as_buffer(of_type="d"))

else:
    _parse = _by_orjson


_ROW_END = "1.7e308"


def doubles(text: str, delimiter: str, notation: Notation) -> "Doubles | None":
    if notation.decimal == ",":
        if "." in text or delimiter == ",":
            return None
        text = text.replace(",", ".")
    elif delimiter != "," and "," in text:
        return None
    if "[" in text or "t" in text or "f" in text:  # JSON would take a list, true or false
        return None
    try:
        return _parse(f"[{text if delimiter == ',' else text.replace(delimiter, ',')}]")
    except (ValueError, TypeError, RuntimeError, struct.error):
        return None


def cell_doubles(cells: Sequence[str], notation: Notation) -> "Doubles | None":
    """For cells that first had to be split: quoted, aligned, or beside missing ones."""
    delimiter = "," if notation.decimal == "." else ";"
    values = doubles(delimiter.join(cells), delimiter, notation)
    return values if values is not None and len(values) == len(cells) else None


def block(lines: list[str], delimiter: str, notation: Notation, width: int) -> "Doubles | None":
    """Many rows at once. A marker after each proves that all have `width` numbers."""
    marker = _ROW_END.replace(".", notation.decimal)
    values = doubles(f"{delimiter}{marker}{delimiter}".join([*lines, marker]), delimiter, notation)
    if values is None or len(values) != len(lines) * (width + 1) + 1:
        return None
    rows = values[:-1].reshape(len(lines), width + 1)
    return rows[:, :-1] if (rows[:, -1] == float(_ROW_END)).all() else None
