"""Where a table starts: titles and notes above it are set aside, its header and data never."""

from treebound_cli.core.refusal import Refusal
from treebound_cli.inputs import cells
from treebound_cli.inputs.rows import SPACES, Row

_LOOK = 60  # cells of a row that are enough to tell what it is


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells[:_LOOK] if cell]


def _values(row: Row) -> int:
    return sum(not cells.is_label(cell) for cell in _filled(row))


def _is_data(row: Row, below: Row | None, width: int) -> bool:
    filled, values = _filled(row), _values(row)
    if not values:
        return False
    is_unlabelled = not row.cells[0] and below is not None and cells.is_label(below.cells[0])
    if is_unlabelled and not any(map(cells.is_number, filled)):
        return False  # a row of units, with dashes where there are none
    if below is None or not filled or not cells.is_label(filled[0]):
        return not _is_prose(row) or below is None
    if _is_prose(row):
        return False
    if values > 1:
        return True
    # A label and one number: a note such as "Trees,5", unless the next row carries on like it.
    carries_on = _values(below) > 0 and (cells.is_label(below.cells[0]) or len(row.cells) > 2)
    starts_triangle = (len(row.cells), len(below.cells)) == (2, 3) and _values(below) == 2
    return carries_on and (len(row.cells) == width or starts_triangle or len(row.cells) > 2)


def _is_prose(row: Row) -> bool:
    """Words with the odd number among them, which only a delimiter of spaces makes into cells."""
    is_wordy = len(_filled(row)) > 3 * _values(row) - (len(row.cells) > 3)
    return row.delimiter == SPACES and (is_wordy or _filled(row)[-2:-1] == ["="])


def _numbers_columns(row: Row, width: int) -> bool:
    """Whether this is a header such as pandas' ,0,1,2."""
    names = [cell for cell in row.cells if cell]
    return len(names) == width - 1 > 1 and cells.counts(names)


def _could_be_header(row: Row, data: list[Row], width: int, is_last: bool) -> bool:
    names, size = _filled(row), len(row.cells)
    has_index = cells.is_label(data[0].cells[0])
    if len(names) == 1 and size == 1:
        is_word = " " not in names[0] and not names[0].lower().startswith("sep=")
        is_column = cells.NEVER_A_TREE.fullmatch(names[0]) and row.delimiter in row.content
        return width == 1 or (width == 2 and has_index and is_word) or bool(is_column)
    if _values(row) and not is_last:
        return False
    if size == width:
        return True
    firsts = [row.cells[0] for row in data]
    is_indexed = has_index or cells.counts(firsts) or len(data) < 2
    if size == width - 1 and (is_indexed or cells.shared_stem(list(filter(cells.is_label, names)))):
        return True
    # A row of names right above the data is a header even if it does not fit: that is an error.
    is_adjacent = is_last and row.line + 1 == data[0].line
    if row.delimiter == SPACES:
        is_quoted = isinstance(row.content, str) and row.content.lstrip()[:1] == '"'
        are_numbered = bool(cells.stem(names[0])) and len(set(map(cells.stem, names))) == 1
        return is_adjacent and (is_quoted or are_numbered)
    return is_adjacent and not any(" " in name for name in names)


def _names_other_things(row: Row, data: list[Row], width: int) -> bool:
    """Whether a title above a matrix's labelled rows merely has as many words as a header."""
    names, labels = _filled(row), {below.cells[0].casefold() for below in data}
    is_loose = row.delimiter == SPACES or len(row.cells) < width
    if not is_loose or not cells.is_label(data[0].cells[0]) or '"' in row.content:
        return False
    return labels.isdisjoint(map(str.casefold, names)) and not all(map(cells.stem, names))


def _is_spoiled_entry(row: Row, data: list[Row]) -> bool:
    """Without its first line, a lower triangle can pass for a smaller one with an index."""
    is_triangle = [len(below.cells) for below in data[:2]] == [2, 3]
    has_entry = any(cell[0].isdigit() for cell in _filled(row)) and _values(row) < 2
    is_adjacent = row.line + 1 == data[0].line
    return is_triangle and has_entry and is_adjacent and data[0].cells[0] in ("0", "1")


def without_titles(head: list[Row], is_matrix: bool) -> tuple[list[Row], list[int]]:
    """The rows from the header on, and the lines that were set aside."""
    numeric = [row for row in head if _values(row) and not _is_prose(row)]
    width = max((len(row.cells) for row in numeric), default=0)
    pairs = zip(head, [*head[1:], None], strict=True)
    start = next((i for i, (row, below) in enumerate(pairs) if _is_data(row, below, width)), 0)
    above, data = head[:start], head[start:]
    if _numbers_columns(data[0], width):
        if len(data) > 2 and len(data[1].cells) == 1 and not _values(data[1]):
            above.append(data.pop(1))  # pandas prints the index's name on a line of its own
        return data, [row.line for row in above]
    headers = [row for row in above if _could_be_header(row, data, width, row is above[-1])]
    if is_matrix:
        headers = [row for row in headers if not _names_other_things(row, data, width)]
        if above and _is_spoiled_entry(above[-1], data):
            raise Refusal(
                f"line {above[-1].line}, column 1 is neither a number nor clearly a title",
                "correct the triangle's first entry, or put a blank line below the title",
            )
    # Of two header rows, the one that tells the columns apart: not a row of units.
    header = max(reversed(headers), key=lambda row: len(set(_filled(row))), default=None)
    if header and len(set(_filled(header))) < len(_filled(header)) and cells.counts(data[0].cells):
        header = None  # pandas' two levels: rf,rf,rf above 0,1,2
    return [header, *data] if header else data, [row.line for row in above if row is not header]
