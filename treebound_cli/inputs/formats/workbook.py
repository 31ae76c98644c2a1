"""The one sheet of a workbook that holds numbers."""

import re
import zipfile
from typing import IO
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError

from treebound_cli import limits
from treebound_cli.inputs.cells import is_number, stored
from treebound_cli.inputs.formats.source import too_large_unpacked
from treebound_cli.inputs.table import Row, Table
from treebound_cli.refusal import Refusal, listing, quoted


def _uncalculated(archive: zipfile.ZipFile, name: str) -> str | None:
    """A script saves a formula with no value, or with 0 and a request to calculate on opening."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == name)
    link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == link_id)
    content = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    is_stale = any(part.get("fullCalcOnLoad") in ("1", "true") for part in book)
    if not re.search(rb"[<:]f[ />]", content):
        return None
    for cell in ElementTree.fromstring(content).iterfind(".//{*}c[{*}f]"):
        value = cell.findtext("{*}v")
        if (is_stale and value == "0") or not (value or cell.get("t") == "str"):
            return cell.get("r", "")
    return None


def _sheet(stream: IO[bytes], wanted: str | None) -> tuple[str, list[list[str]]]:
    archive = zipfile.ZipFile(stream) if zipfile.is_zipfile(stream) else None
    if archive and sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
        raise too_large_unpacked()
    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    names = book.sheet_names
    if wanted is not None:
        chosen = {str(number): name for number, name in enumerate(names, 1)} | {n: n for n in names}
        if wanted not in chosen:
            raise Refusal(f"there is no sheet {quoted(wanted)}", f"choose one of {listing(names)}")
        names = [chosen[wanted]]
    sheets = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        sheets[name] = [[stored(c.value if type(c) is CellError else c) for c in r] for r in rows]
    numeric = [name for name, rows in sheets.items() if any(any(map(is_number, r)) for r in rows)]
    filled = numeric or [name for name, rows in sheets.items() if rows]
    if len(filled) > 1:
        raise Refusal(f"several sheets hold a table: {listing(filled)}", "choose one with --sheet")
    name = (filled or names)[0]
    is_xlsx = archive and "xl/workbook.xml" in archive.namelist()
    if archive and is_xlsx and (cell := _uncalculated(archive, name)) is not None:
        fix = "open the workbook in a spreadsheet, recalculate it and save it, or write values"
        raise Refusal(f"cell {cell} is a formula that has never been calculated", fix)
    return name, sheets[name]


def read(stream: IO[bytes], wanted: str | None) -> Table:
    try:
        name, rows = _sheet(stream, wanted)
    except (Refusal, MemoryError):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        cause = f"this is not a workbook that can be read ({quoted(str(error))})"
        raise Refusal(cause, "save it as .xlsx or CSV") from None
    filled = (Row(number, row) for number, row in enumerate(rows, 1) if any(row))
    return Table(f"sheet {quoted(name)}", filled, "row")
