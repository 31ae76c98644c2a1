"""Titles, comments and footnotes: reported as skipped, unless they would change the numbers."""

import re

from treebound_cli.inputs.cells import is_label
from treebound_cli.inputs.table import LOOK, SPACES, Row, Table
from treebound_cli.refusal import Refusal, quoted

_POWER = r"(?:10\s*(?:\^|\*\*|[⁻⁰¹²³⁴-⁹])|1(?:\.0*)?e[-+]?\d)"
_TIMES = r"(?<![\w)])(?<!\d )x|[×*·]|(?<!\d)/|\\times|\\cdot|\btimes|\bunits?(?: of|:)"
_SCALE = re.compile(
    rf"(?i)(?:{_TIMES})\s*[($]?(?:1[,. ]?00+|10|0\.0*1)\b(?![-/:]\d)"  # x 1000
    rf"|(?:{_TIMES}|\bx|\bin |^[#\s\[]*|\()\s*[($]?{_POWER}"  # (10^-3)
    r"|^[#\s]*[-+./\de]+(?:\s*[×*]|\s+x)\s*$"  # 1/4 *
    r"|\b(?:in|of) (?:thousand|million|hundred|percent)|\b(?:scaled|multipl|divide).{0,30}\bby\b"
    r"|\bscal(?:e|ing)(?: factor)?(?: is|\s*[=:,;])?\s*\d"
)
_SIZE = re.compile(r"\b\d+ [^\W\d]+ [x×*] \d+ [^\W\d]")  # 2 trees x 100 runs


def scaled(text: str) -> Refusal:
    cause = f"{quoted(text.strip('# '))} is a scale factor, which would change the table's numbers"
    return Refusal(cause, "multiply the factor in, and delete it")


def check_scale(table: Table, row: Row, words: list[str]) -> None:
    if _SCALE.search(_SIZE.sub("", text := " ".join(words)[:2_000])):
        raise scaled(text).within(f"{table.unit} {row.line}")


def skip(table: Table, kind: str, row: Row) -> None:
    check_scale(table, row, row.filled)
    table.skipped.setdefault(kind, []).append(row.line)


def is_comment(row: Row, width: int) -> bool:
    """A line that starts with #, unless it is as wide as the table and holds its numbers."""
    first = row.cell(0)
    is_marked = row.text.lstrip().startswith("#") if row.text else first.startswith("# ")
    if not (is_marked and is_label(first)):
        return False
    is_as_wide = len(row.cells) - (first == "#") == width or re.fullmatch(r"#\d+", first)
    return not (is_as_wide and row.cells[1:] and not any(map(is_label, row.cells[1:LOOK])))


def holds_numbers(row: Row) -> bool:
    """Spaces make cells of a sentence too: that has two words a number, or ends like `n = 5`."""
    if row.delimiter != SPACES:
        return row.values > 0
    is_wordy = len(row.filled) > 3 * row.values - (len(row.cells) > 3)
    return not is_wordy and row.filled[-2:-1] != ["="]


def is_words(row: Row) -> bool:
    """Several words and none of the table's numbers: a footnote, or a second table's top."""
    starts_with_word = bool(row.filled) and is_label(row.filled[0])
    return starts_with_word and " " in " ".join(row.filled) and not holds_numbers(row)
