"""Labelled tables as pandas and R print them: right-aligned columns, wrapped in blocks."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby, islice, pairwise

from treebound_cli.inputs import cells
from treebound_cli.inputs.table import SPACES, Row, Table
from treebound_cli.refusal import Refusal

_NAME = re.compile(r"(\S+)(?:(?<=\d) {1,3})?")
_TITLE_LINES, _LONGEST_BLOCK, _WIDEST_BLOCK = 6, 2_000, 200


def _text(row: Row) -> str:
    """Without the backslash that ends a wrapped line. Quoted cells need no alignment."""
    return "" if '"' in row.text or row.cell(0).startswith("#") else row.text.rstrip(" \\\n")


def _without_axis_names(head: list[Row], rows: Iterator[Row]) -> Iterator[Row]:
    """pandas puts the columns' name in the corner, and the index's on a padded line below it."""
    top, name = map(_text, head[:2]) if head[2:] else ("", "")
    if not (name and len(name) + 2 < len(top) < len(head[1].text)) or head[1].values:
        return rows
    corner = re.compile(f"^{re.escape(top.partition('  ')[0])}  ")
    kept = (row for row in rows if _text(row) != name)
    return (Row(r.line, corner.sub(lambda m: " " * len(m[0]), r.text), SPACES) for r in kept)


def _cut(row: Row, edges: list[int], indent: int) -> Row | None:
    """A label and a value for each column, if the line is laid out so."""
    line = _text(row)
    label, _, first = line.ljust(edges[0])[: edges[0]].rpartition(" ")
    values = [first, *(line[start:stop].strip() for start, stop in pairwise(edges))]
    words = label.split()
    has_numbers = any(cells.is_number(word) and not word.isdigit() for word in words)
    if has_numbers or [*words, *filter(None, values)] != line.split():
        return None
    return Row(row.line, [label.rstrip(), *values]) if 0 < len(label.rstrip()) < indent else None


def _block(header: Row, rows: Iterator[Row]) -> Iterator[Row]:
    """Cutting by position lets names and labels hold spaces, and cells be blank."""
    sample, names = list(islice(rows, 100)), _text(header)
    # A name ends where its column's numbers do, but pandas pads 7 to the width of 1000.
    ends = {word.end() for row in sample for word in re.finditer(r"\S+", _text(row))}
    places = (range(word.end(1), word.end() + 1) for word in _NAME.finditer(f"{names}   "))
    edges = [min(found) for place in places if (found := ends.intersection(place))]
    indent, rows = len(names) - len(names.lstrip()), chain(sample, rows)
    if not edges or edges[-1] < len(names) or not _cut(sample[0], edges, indent):
        return chain([header], rows)
    header = Row(header.line, ["", *(names[a:b].strip() for a, b in pairwise([0, *edges]))])
    return chain([header], (_cut(row, edges, indent) or row for row in rows))


def _in_blocks(rows: Iterator[Row]) -> Iterator[Row]:
    """A header is the indented line above rows that start with their labels."""
    indented: list[Row] = []
    for is_indented, group in groupby(rows, lambda row: _text(row).startswith(" ")):
        lines = iter(group)
        if indented:
            yield from chain(indented[:-1], _block(indented[-1], lines))
        indented = list(lines) if is_indented else []
        yield from lines
    yield from indented


def _join_numbered_labels(table: Table) -> None:
    """Where there is no alignment to go by, "Tree 1" and "Tree 2" are labels, not four cells."""
    head = [row for row in table.head if row.cells]
    names = next((r.cells for r in head[:_TITLE_LINES] if r.cells[2:3] == r.cells[:1]), None)
    word = (names or head[-1].cells)[0]
    start = next(i for i, row in enumerate(head) if row.cells[0] == word)
    numbers = names[1::2] if names else [row.cell(1) for row in head[start:]]
    is_set_apart = re.match(r"\s*\S+ \d+\s\s", _text(head[-1])) and len({*numbers}) == len(numbers)
    are_ids = len(numbers) > 1 and (cells.counts(numbers) or is_set_apart)
    fits_as_it_is = start and len(head[start - 1].cells) == len(head[start].cells)
    if are_ids and cells.is_label(word) and not fits_as_it_is:
        quote = partial(re.compile(rf"(?<!\S){re.escape(word)} \d+(?!\S)").sub, r'"\g<0>"')
        rows = chain(head, table.rows)
        table.replace_rows(Row(row.line, quote(_text(row)) or row.text, SPACES) for row in rows)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.padded[not row.cell(0) :] if cell != "\\"]


def _tops(rows: list[Row]) -> list[int]:
    """The places of the rows that could be a block's header: they lack only a label."""
    sizes = enumerate(pairwise(len(_filled(row)) for row in rows))
    return [i for i, (a, b) in sizes if 0 < a == b - 1 < _WIDEST_BLOCK and rows[i].text[:1] != '"']


def _unwrapped(rows: list[Row], rest: Iterator[Row]) -> Iterator[Row]:
    """Joins the blocks of a table that was too wide for the screen: other names, the same rows."""
    start, stop = next(((a, b) for a, b in pairwise(_tops(rows)) if b - a > 1), (0, 0))
    has_other_names = rows[start].cells != rows[stop].cells
    if not (has_other_names and rows[start + 1].cell(0) == rows[stop + 1].cell(0)):
        return chain(rows, rest)
    rows, period = [*rows, *rest], stop - start
    joined = [["", *_filled(rows[start])], *map(_filled, rows[start + 1 : stop])]
    for top in range(stop, len(rows), period):
        names, *below = map(_filled, rows[top : top + period])
        expected = [(row[:1], len(names) + 1) for row in joined[1:]]
        if [(row[:1], len(row)) for row in below] != expected:
            cause = f"line {rows[top].line}: a second table, or a wrapped print that is truncated"
            raise Refusal(cause, "paste one print with every block whole, or save it as CSV")
        for target, more in zip(joined, [["", *names], *below], strict=True):
            target += more[1:]
    return chain(rows[:start], map(Row, (row.line for row in rows[start:]), joined))


def rejoin(table: Table) -> None:
    """Of text that is separated by spaces."""
    head = table.head
    opening = islice(_in_blocks(_without_axis_names(head, iter(head))), _TITLE_LINES)
    if any(row.cells[:1] == [""] for row in opening):
        table.replace_rows(_in_blocks(_without_axis_names(head, chain(head, table.rows))))
    else:
        _join_numbered_labels(table)
    if _tops(table.head[:_TITLE_LINES]):
        rows = table.head + list(islice(table.rows, _LONGEST_BLOCK))
        table.replace_rows(_unwrapped(rows, table.rows))
