"""Formats that store numbers as numbers: JSON objects, .npy and .xlsx."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs.cells import is_number
from treebound_cli.inputs.rows import Form, Row, cell_text, check_trees

NPY_MAGIC = b"\x93NUMPY"
WORKBOOK_MAGICS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON_OBJECTS = re.compile(r'\s*(?:(?:```|//|#).*\n\s*)?(?:\[\s*)?\{\s*["}]')
_BARE_FORMULA = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_JSON_FIX = "save nested lists, or use pandas' to_json"


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise Refusal("a JSON object has the same key twice", "give each tree its own label")
    return found


def _json_documents(text: str) -> Iterator[Any]:
    """One document, or one a line. Numbers stay text, so that their printed digits are kept."""
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_distinct_keys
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
    """Column labels, row labels and rows, from any of pandas' orientations."""
    if isinstance(data, dict):
        values = list(data.values())
        if isinstance(data.get("columns"), list) and _all(list, data.get("data")):
            index = data.get("index")
            if index is None or (isinstance(index, list) and len(index) == len(data["data"])):
                return data["columns"], index, data["data"]
        elif "schema" in data and _all(dict, data.get("data")):
            return _json_table(data["data"])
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


def read_json(text: str) -> Form:
    documents = list(_json_documents(text))
    names, index, rows = _json_table(documents[0] if len(documents) == 1 else documents)
    if index is not None:
        rows = [[label, *row] for label, row in zip(index, rows, strict=True)]
    table = rows if names is None else [[""] * (index is not None) + names, *rows]
    listed = (Row(number, [cell_text(cell) for cell in row]) for number, row in enumerate(table, 1))
    return Form("JSON", listed, None, names is not None or None, index is not None or None, "row")


def _npy_rows(stream: BinaryIO) -> Iterator[Row]:
    import numpy as np
    from numpy.lib import format as npy

    fix = "save a two-dimensional array of numbers with numpy.save"
    try:
        is_old = npy.read_magic(stream) == (1, 0)
        header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        shape, by_column, dtype = header(stream)
    except Exception as error:  # the header is Python source, and fails in as many ways
        raise Refusal(f"the .npy file is damaged ({quoted(str(error))})", fix) from None
    if dtype.kind not in "fiub" or len(shape) > 2 or min(shape, default=1) < 1:
        cause = f"the .npy file holds {dtype} values in the shape {shape}; nothing is unpickled"
        raise Refusal(cause, fix)
    rows, columns = (*shape, 1, 1)[:2]
    check_trees(min(rows, columns), f"the .npy file has the shape {shape}")
    step = rows if by_column else max(1, (1 << 18) // columns)
    for start in range(0, rows, step):
        count = min(step, rows - start)
        # In pieces, so that a header which promises more than the file holds reserves nothing.
        data, size = bytearray(), count * columns * dtype.itemsize
        while len(data) < size and (piece := stream.read(min(1 << 22, size - len(data)))):
            data += piece
        if len(data) < size:
            raise Refusal(f"the .npy file is truncated: it should hold {shape} values", fix)
        block = np.frombuffer(data, dtype).reshape(count, columns, order="F" if by_column else "C")
        with np.errstate(all="ignore"):
            doubles = block.astype(float, copy=False)
        yield from (Row(number, row) for number, row in enumerate(doubles, start + 1))


def read_npy(stream: BinaryIO) -> Form:
    return Form("a NumPy array", _npy_rows(stream), None, False, False, "row")


def _check_calculated(workbook: BinaryIO, position: int) -> None:
    """A script can save formulas without their values, and calamine reads those as empty."""
    import zipfile

    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(workbook) as archive:
        if found := _BARE_FORMULA.search(archive.read(f"xl/worksheets/sheet{position + 1}.xml")):
            raise Refusal(
                f"cell {found[1].decode()} is a formula that has never been calculated",
                "open the workbook in a spreadsheet and save it, or write values",
            )


def read_workbook(stream: BinaryIO, sheet: str | None) -> Form:
    from python_calamine import CalamineError, CalamineWorkbook

    def content(name: str) -> list[list[str]]:
        found = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        return [[cell_text(cell) for cell in row] for row in found]

    workbook = io.BytesIO(stream.read())
    try:
        book = CalamineWorkbook.from_filelike(workbook)
        names = book.sheet_names
        if sheet is not None and sheet not in names:
            numbered = {str(number): name for number, name in enumerate(names, 1)}
            if sheet not in numbered:
                listing = ", ".join(map(quoted, names))
                raise Refusal(f"there is no sheet {quoted(sheet)}", f"choose one of {listing}")
            sheet = numbered[sheet]
        sheets = {name: content(name) for name in (names if sheet is None else [sheet])}
    except CalamineError as error:
        raise Refusal(
            f"this is not a workbook that can be read ({error})",
            "save it as .xlsx or CSV; unpack a .zip or .npz archive first",
        ) from None
    numeric = [name for name, rows in sheets.items() if any(any(map(is_number, r)) for r in rows)]
    if len(numeric) > 1:
        listing = ", ".join(map(quoted, numeric))
        raise Refusal(f"several sheets hold numbers: {listing}", "choose one with --sheet NAME")
    name = next(iter(numeric or sheets), "")
    _check_calculated(workbook, names.index(name) if name else 0)
    rows = (Row(number, row) for number, row in enumerate(sheets.get(name, []), 1))
    return Form(f"sheet {quoted(name)}", rows, unit="row")
