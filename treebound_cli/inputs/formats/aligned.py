"""Labelled tables as pandas and R print them: right-aligned columns, wrapped in blocks."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise

from treebound_cli.inputs import cells
from treebound_cli.inputs.table import Row, Table
from treebound_cli.refusal import Refusal

_WORD = re.compile(r"\S+")
_NAME = re.compile(r"(\S+)(?:(?<=\d) {1,3})?")
_ROWS_THAT_PLACE_COLUMNS = 100
_TITLE_LINES = 6


def _text(row: Row) -> str:
    """Without the backslash that ends a wrapped line. Quoted cells need no alignment."""
    is_plain = row.text and '"' not in row.text and not row.text.startswith("#")
    return str(row.content).rstrip(" \\\n") if is_plain else ""


def _without_axis_names(head: list[Row], rest: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """pandas puts the columns' name in the corner, and the index's on a padded line below it."""
    if len(head) < 3 or len(head[1].content) <= len(_text(head[0])):
        return head, rest
    corner, name = _text(head[0]).partition("  ")[0], _text(head[1])
    is_padded = len(name) + 2 < len(_text(head[0]))
    if not (name and is_padded and all(map(cells.is_label, name.split()))):
        return head, rest

    def blanked(rows: Iterator[Row]) -> Iterator[Row]:
        for row in rows:
            if corner and (text := _text(row)).startswith(f"{corner}  "):
                yield Row(row.line, " " * len(corner) + text[len(corner) :], row.delimiter)
            elif _text(row) != name:
                yield row

    return list(blanked(iter(head))), blanked(rest)


def _cut(line: str, edges: list[int], indent: int) -> list[str] | None:
    """A label and a value for each column; None for a line that is not laid out so."""
    label, _, first = line.ljust(edges[0])[: edges[0]].rpartition(" ")
    label, values = label.rstrip(), line[edges[0] :].split()
    has_numbers = any(cells.is_number(word) and not word.isdigit() for word in label.split())
    if not 0 < len(label) < indent or has_numbers or len(line) > edges[-1]:
        return None
    if len(values) != len(edges) - 1:  # a triangle, whose other half is blank
        pieces = [line[start:stop].ljust(stop - start) for start, stop in pairwise(edges)]
        values = [piece.lstrip() for piece in pieces]
        if any(piece[0] != " " for piece in pieces) or any(" " in value for value in values):
            return None
    elif line[edges[0] : edges[0] + 1].strip():
        return None
    return [label, *(value or "NA" for value in (first, *values))]


def _edges(names: str, sample: list[Row]) -> list[int]:
    """A name ends where its column's numbers do, but pandas pads 7 to the width of 1000."""
    ends = {word.end() for row in sample for word in _WORD.finditer(_text(row))}
    places = (range(w.end(1), w.end() + 1) for w in _NAME.finditer(f"{names}   "))
    return [min(found) for place in places if (found := ends.intersection(place))]


def _block(header: Row, rows: Iterator[Row]) -> Iterator[Row]:
    """Cutting by position lets names and labels hold spaces, and cells be blank."""
    sample, names = list(islice(rows, _ROWS_THAT_PLACE_COLUMNS)), _text(header)
    edges, indent = _edges(names, sample), len(names) - len(names.lstrip())
    if not edges or edges[-1] < len(names) or not _cut(_text(sample[0]), edges, indent):
        yield from chain([header], sample, rows)
        return
    yield Row(header.line, ["", *(names[a:b].strip() for a, b in pairwise([0, *edges]))])
    for row in chain(sample, rows):
        found = _cut(_text(row), edges, indent)
        yield Row(row.line, found) if found else row


def _in_blocks(rows: Iterator[Row]) -> Iterator[Row]:
    """A header is the indented line above rows that start with their labels."""
    header = None
    for is_indented, group in groupby(rows, lambda row: _text(row).startswith(" ")):
        lines = iter(group)
        if is_indented:
            header = next(lines)
            for row in lines:
                yield header
                header = row
        else:
            yield from _block(header, lines) if header else lines
            header = None
    if header:
        yield header


def _cut_by_position(table: Table) -> bool:
    head, rest = _without_axis_names(table.head, table.rows)
    if all(row.cells[:1] != [""] for row in islice(_in_blocks(iter(head)), _TITLE_LINES)):
        return False
    table.replace_rows(_in_blocks(chain(head, rest)))
    return True


def _word_before_numbers(head: list[Row]) -> str | None:
    """The Tree of "Tree 1" and "Tree 2", in a header or down the first column."""
    names = next((r.cells for r in head[:_TITLE_LINES] if r.cells[2:3] == r.cells[:1]), None)
    word = (names or head[-1].cells)[0]
    start = next(i for i, row in enumerate(head) if row.cells[0] == word)
    numbers = names[1::2] if names else [row.cell(1) for row in head[start:]]
    are_ids = 1 < len(numbers) == len(set(numbers)) and all(map(str.isdigit, numbers))
    is_set_apart = re.match(r"\s*\S+ \d+\s\s", _text(head[-1]))
    fits_as_it_is = start and len(head[start - 1].cells) == len(head[start].cells)
    if are_ids and (cells.counts(numbers) or is_set_apart) and not fits_as_it_is:
        return word if cells.is_label(word) else None
    return None


def _join_numbered_labels(table: Table) -> None:
    """Where there is no alignment to go by, join the labels that were split at a space."""
    if (word := _word_before_numbers([row for row in table.head if row.cells])) is None:
        return
    label = re.compile(rf"(?<!\S){re.escape(word)} \d+(?!\S)")

    def quoted(row: Row) -> Row:
        text = label.sub(r'"\g<0>"', _text(row))
        return Row(row.line, text, row.delimiter) if text else row

    table.replace_rows(map(quoted, chain(table.head, table.rows)))


def _unwrap(table: Table) -> None:
    """Join the blocks of columns of a table that was too wide for the screen."""

    def filled(row: Row) -> list[str]:
        return [cell for cell in row.cells if cell not in ("", "\\")]

    head, rest = table.head, table.rows
    sizes = [len(filled(row)) for row in head[:_TITLE_LINES]]
    starts = [i for i, (a, b) in enumerate(pairwise(sizes)) if 0 < a == b - 1 < 200]
    start = min(starts, key=lambda i: cells.is_label(filled(head[i + 1])[-1]), default=None)
    if start is None or len(head) < start + 4 or '"' in head[start].text:
        return None
    rows = head[start:] + list(islice(rest, 2_000))
    firsts = [row.cells[:1] for row in rows]
    repeats = (i for i in range(3, len(rows)) if firsts[i] == firsts[1])
    period = next((i - 1 for i in repeats if len(filled(rows[i - 1])) < len(filled(rows[i]))), None)
    if period is None:
        return table.replace_rows(chain(head[:start], rows, rest))
    rows += rest
    joined = [Row(row.line, filled(row)) for row in rows[:period]]
    joined[0].cells.insert(0, "")
    for i, row in enumerate(rows[period:]):
        target, above = joined[i % period], rows[period + i - i % period]
        fits = row.cells[:1] == target.cells[:1] and len(filled(row)) == len(filled(above)) + 1
        if i % period and not fits:
            raise Refusal(
                f"line {row.line} does not continue line {target.line} of the wrapped print",
                "paste every block of the print whole, or save the table as CSV",
            )
        target.cells.extend(filled(row)[bool(i % period) :])
    if len(rows) % period:
        raise cells.truncated(f"line {rows[-1].line}")
    return table.replace_rows(chain(head[:start], joined))


def rejoin(table: Table) -> None:
    """Of text that is separated by spaces."""
    if any(row.cells for row in table.head) and not _cut_by_position(table):
        _join_numbered_labels(table)
    _unwrap(table)
