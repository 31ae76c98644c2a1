"""JSON objects, in any of pandas' orientations. Nested lists are read as brackets."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from treebound_cli.inputs.cells import Stored, stored
from treebound_cli.inputs.table import Row, Table
from treebound_cli.refusal import Refusal

OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
_JSON_FIX = "save nested lists, or use pandas' to_json"


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise Refusal("a JSON object has the same key twice", "give each tree its own label")
    return found


def _json_documents(text: str) -> Iterator[Any]:
    """One document, or one a line. Numbers stay text, so that their printed digits are kept."""
    decoder = json.JSONDecoder(
        parse_float=Stored, parse_int=Stored, parse_constant=str, object_pairs_hook=_distinct_keys
    )
    start, visible = 0, re.compile(r"\S")
    while found := visible.search(text, start):
        try:
            document, start = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            cause = f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
            raise Refusal(cause, _JSON_FIX) from None
        except RecursionError:
            raise Refusal("the JSON is nested too deeply to be a table", _JSON_FIX) from None
        yield document


def _all(kind: type, values: Iterable[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _sides(data: Any) -> tuple[list[Any] | None, list[Any] | None, Iterable[Iterable[Any]]]:
    """Column labels, row labels and rows."""
    match data:
        case [dict(), *_] if _all(dict, data):
            names = list(dict.fromkeys(chain.from_iterable(data)))
            return names, None, [map(record.get, names) for record in data]
        case {"columns": [*names], "data": [*rows]} if _all(list, rows):
            index = data.get("index")
            if index is None or (isinstance(index, list) and len(index) == len(rows)):
                return names, index, rows
        case {"schema": _, "data": [dict(), *_] as records} if _all(dict, records):
            header, _, cells = _sides(records)  # pandas calls an index that has no name "index"
            return ["" if name == "index" else name for name in header or ()], None, cells
        case dict() if data and _all(dict, data.values()):
            index, _, columns = _sides(list(data.values()))
            return list(data), index, zip(*columns, strict=True)
        case dict() if data and _all(str, data.values()):  # a Series
            return None, list(data), [[value] for value in data.values()]
        case dict() if _all(list, data.values()) and len(set(map(len, data.values()))) == 1:
            if len(data) == 1 and _all(list, *data.values()):
                return None, None, next(iter(data.values()))
            return list(data), None, zip(*data.values(), strict=True)
    raise Refusal("the JSON does not hold a table", _JSON_FIX)


def read(text: str) -> Table:
    documents = list(_json_documents(text))
    names, index, rows = _sides(data := documents[0] if len(documents) == 1 else documents)
    if index is not None:
        rows = [[label, *row] for label, row in zip(index, rows, strict=True)]
    header = [] if names is None else [names if index is None else ["", *names]]
    listed = (Row(i, [stored(x, "NA") for x in row]) for i, row in enumerate([*header, *rows], 1))
    # Under an object's keys could lie columns or rows, as in pandas' "columns" and "index".
    is_oriented = not (names and isinstance(data, dict)) or "data" in data
    has_header, has_index = (None if side is None else True for side in (names, index))
    return Table("JSON", listed, "row", has_header, has_index, is_oriented=is_oriented)
