"""Titles, comments and footnotes: reported as skipped, unless they would change the numbers."""

import re
from itertools import takewhile

from treebound_cli.inputs.cells import counts, is_label, is_number
from treebound_cli.inputs.table import LOOK, SPACES, Row, Table
from treebound_cli.refusal import Refusal, quoted

_POWER = r"(?:10\s*(?:\^|\*\*|[⁻⁰¹²³⁴-⁹])|1(?:\.0*)?e[-+]?\d)"
_TIMES = r"(?<![\w)])(?<!\d )x|[×*·]|(?<!\d)/|\\times|\\cdot|\btimes|\bunits?(?: of|:)"
_SCALE = re.compile(
    rf"(?i)(?:{_TIMES})\s*[($]?(?:1[,. ]?00+|10|0\.0*1)\b(?![-/:]\d)"  # x 1000
    rf"|(?:{_TIMES}|\bx|\bin |^[#\s\[]*|\()\s*[($]?{_POWER}"  # (10^-3)
    r"|^[#\s]*[-+./\de]+(?:\s*[×*]|\s+x)\s*$|^[#\s(]*e[-+]\d|000'?s\b|\bin \$1,?000"  # 1/4 *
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


def skip(table: Table, row: Row, kind: str, like: Row) -> None:
    """A line that ends in a whole row of numbers is no title and no footnote."""
    check_scale(table, row, row.filled)
    words = re.split(r"[\s,;]+", " ".join(row.cells))
    run = list(takewhile(is_number, reversed(words)))[::-1]
    kind = "a comment" if row.cells[0].startswith("#") else kind
    is_exempt = kind == "a comment" or counts(run) or "=" in words or table.choices.is_matrix
    if 1 < like.values <= len(run) and not is_exempt:
        cause = f"{table.unit} {row.line} ends in a row of numbers, but is not laid out like one"
        raise Refusal(cause, "quote its label and use the table's delimiter, or start it with #")
    table.skipped.setdefault(kind, []).append(row.line)


def is_comment(row: Row, width: int) -> bool:
    """A line that starts with #, unless it is as wide as the table and holds its numbers."""
    first = row.cell(0)
    is_marked = row.text.lstrip().startswith("#") if row.text else first.startswith("# ")
    if not (is_marked and is_label(first)) or first[1:].isdigit():
        return False
    if first[:2] in ("#", "# ") and counts(" ".join(row.filled).split()[1:]):
        return True  # savetxt's header
    is_as_wide = len(row.cells) - (first == "#") == width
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
    is_phrase = row.delimiter == SPACES or " " in " ".join(row.filled)
    return starts_with_word and is_phrase and not holds_numbers(row)
