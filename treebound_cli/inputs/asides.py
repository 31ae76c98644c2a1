"""Titles, comments and footnotes: reported as skipped, unless they would change the numbers."""

import re

from treebound_cli.inputs import cells
from treebound_cli.inputs.table import SPACES, Row, Table
from treebound_cli.refusal import Refusal, quoted

LOOK = 60  # cells of a row that are enough to tell what it is
_POWER_OF_TEN = r"(?:10\s*(?:\^|\*\*|[⁻⁰¹²³⁴-⁹])|1(?:\.0*)?e[-+]?\d|1[,. ]?00+\b|10\b|0\.0*1\b)"
_TIMES = r"(?<![\w)])(?<!\d )x|[×*·]|(?<!\d)/|\\times|\\cdot|\btimes|\bunits?(?: of|:)"
_SCALE = re.compile(
    rf"(?:{_TIMES}|\bin(?= 1(?:0\^|e)))\s*[($]?{_POWER_OF_TEN}(?![-/:]\d)"
    r"|\bx\s*(?:10\s*\^|1e)"
    r"|^[#\s(\[]*(?:10\s*\^.*|1(?:\.0*)?e[-+]?\d+[\s)\]]*|[-+./\de]+(?:\s*[×*]|\s+x)\s*)$"
    r"|\(10\s*(?:\^|[⁻⁰¹²³⁴-⁹])|\(1e[-+]?\d+\)|\b(?:in|of) (?:thousand|million|hundred|percent)"
    r"|\b(?:scaled|multipl\w+|divided?)\b.{0,30}\bby\b"
    r"|\bscal(?:e|ing)(?: factor)?(?: is|\s*[=:,;])?\s*\d",
    re.IGNORECASE,
)
_SIZE = re.compile(r"\b\d+ [^\W\d]+ [x×*] \d+ [^\W\d]")  # 2 trees x 100 runs


def check_scale(table: Table, row: Row, text: str) -> None:
    if _SCALE.search(_SIZE.sub("", text[:2_000])):
        raise Refusal(
            f"{table.unit} {row.line}: {quoted(text.lstrip('# '))} is a scale factor, which "
            "would change the table's numbers",
            "multiply the factor in, and delete the line",
        )


def skip(table: Table, kind: str, row: Row) -> None:
    check_scale(table, row, " ".join(filter(None, row.cells[:LOOK])))
    table.skipped.setdefault(kind, []).append(row.line)


def is_comment(row: Row, width: int) -> bool:
    """A line that starts with #, unless it is as wide as the table and holds its numbers."""
    first = row.cell(0)
    if not first.startswith("#") or row.text.startswith('"') or not cells.is_label(first):
        return False
    if not row.text and not first.startswith("# "):
        return False  # a label in a format that has no comments
    others = row.cells[1:]
    is_as_wide = len(others) + (first != "#") == width or re.fullmatch(r"#\d+", first)
    return not (is_as_wide and others and not any(map(cells.is_label, others[:LOOK])))


def filled(row: Row) -> list[str]:
    return [cell for cell in row.cells[:LOOK] if cell]


def values(row: Row) -> int:
    return sum(not cells.is_label(cell) for cell in filled(row))


def is_prose(row: Row) -> bool:
    """Words with the odd number among them, which only a delimiter of spaces makes into cells."""
    is_wordy = len(filled(row)) > 3 * values(row) - (len(row.cells) > 3)
    return row.delimiter == SPACES and (is_wordy or filled(row)[-2:-1] == ["="])


def is_words(row: Row) -> bool:
    """A row with none of the table's numbers: a footnote, or the start of a second table."""
    found = filled(row)
    if not found or not cells.is_label(found[0]):
        return False
    return is_prose(row) or (not values(row) and (len(found) > 1 or " " in found[0]))
