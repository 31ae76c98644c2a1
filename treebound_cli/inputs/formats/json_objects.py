"""JSON objects, in any of pandas' orientations. Nested lists are read as brackets."""

import json
import re
from collections.abc import Iterator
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


def _all(kind: type, values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _json_table(data: Any) -> tuple[list[Any] | None, list[Any] | None, list[list[Any]]]:
    """Column labels, row labels and rows."""
    if isinstance(data, dict):
        values = list(data.values())
        if isinstance(data.get("columns"), list) and _all(list, data.get("data")):
            index = data.get("index")
            if index is None or (isinstance(index, list) and len(index) == len(data["data"])):
                return data["columns"], index, data["data"]
        elif "schema" in data and _all(dict, data.get("data")):
            names, _, rows = _json_table(data["data"])
            if names and names[0] == "index":  # pandas' name for an index that has none
                return names[1:], [row[0] for row in rows], [row[1:] for row in rows]
            return names, None, rows
        elif _all(dict, values):
            index = list(dict.fromkeys(key for column in values for key in column))
            return list(data), index, [[column.get(key) for column in values] for key in index]
        elif _all(str, values):  # a Series
            return None, list(data), [[value] for value in values]
        elif len(values) == 1 and _all(list, values[0]):
            return None, None, values[0]
        elif _all(list, values) and len({len(column) for column in values}) == 1:
            return list(data), None, [list(row) for row in zip(*values, strict=True)]
    elif _all(dict, data):
        names = list(dict.fromkeys(key for record in data for key in record))
        return names, None, [[record.get(name) for name in names] for record in data]
    raise Refusal("the JSON does not hold a table", _JSON_FIX)


def _cell(value: Any) -> str:
    return value if isinstance(value, Stored) else stored("NA" if value is None else value)


def read(text: str) -> Table:
    documents = list(_json_documents(text))
    data = documents[0] if len(documents) == 1 else documents
    names, index, rows = _json_table(data)
    if index is not None:
        rows = [[label, *row] for label, row in zip(index, rows, strict=True)]
    if names is not None:
        rows.insert(0, names if index is None else ["", *names])
    listed = (Row(number, list(map(_cell, row))) for number, row in enumerate(rows, 1))
    # pandas' orientations "columns" and "index" are alike, and each is the other's transpose.
    is_oriented = not (isinstance(data, dict) and _all(dict, list(data.values())))
    has_header, has_index = (None if side is None else True for side in (names, index))
    return Table("JSON", listed, "row", has_header, has_index, is_oriented=is_oriented)
