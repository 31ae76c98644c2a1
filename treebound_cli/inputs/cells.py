"""What a cell holds: a number in some notation, a mark for a missing value, or a label."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from treebound_cli.core import limits
from treebound_cli.core.refusal import Refusal, quoted

_POWER = "[eE][+-]?[0-9]{1,9}"
_PLAIN = re.compile(rf"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:{_POWER})?")
_FRACTION = re.compile(r"[+-]?[0-9]{1,40}/(?!0+$)[0-9]{1,40}")
_TYPESET = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '")
_MARKS = ["NA", "N/A", "<NA>", "NaN", "-NaN", "NaT", "Null", "None", "Missing", "#N/A", "#NV"]
MISSING = frozenset(
    [
        "",
        "-",
        ".",
        "?",
        "\u2013",
        "\u2014",
        *_MARKS,
        *map(str.lower, _MARKS),
        *map(str.upper, _MARKS),
    ]
)
ELLIPSES = frozenset(["..", "...", "\u2026", "\u22ee", "\u22ef", "\u22f1"])
FAILED = re.compile(r"[+-]?(?:inf|infinity|\u221e)|#(?:[a-z/0]+[!?]|#+)|err:\d+", re.IGNORECASE)

DECORATION = re.compile(r"```\w*|\[\d+ rows x \d+ columns\]|\x1a|(?=[-=+|: ]*$).*[-=]{5}.*")
NEVER_A_TREE = re.compile(
    r"(\w+_)?id|index|seed|fold|(re)?run|rep(licate)?|data_?set|point|tree|estimator"
    r"|y(_true|_test)?|target|label|truth|actual|response|total|mean|average",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.*?)\d+(\D*)", re.DOTALL)


class Notation(NamedTuple):
    """The decimal mark. Until it is `known`, the other mark is not taken to group thousands."""

    decimal: str = "."
    known: bool = False

    def number(self, cell: str) -> str | None:
        """The cell as Python would write it, with all its printed digits; None if no number."""
        if len(cell) > limits.CELL_LENGTH:
            return None
        if self.decimal == "." and _PLAIN.fullmatch(cell):
            return cell
        cell = cell.translate(_TYPESET)
        if cell.startswith("(") and cell.endswith(")"):  # an accountant's minus
            cell = "-" + cell[1:-1]
        if _FRACTION.fullmatch(cell) or (self.decimal == "." and _PLAIN.fullmatch(cell)):
            return cell
        written = _written(self).fullmatch(cell)
        if written is None:
            return None
        whole, group, part, power = written.groups("")
        return f"{whole.replace(group, '')}{part and '.'}{part}{power}"


@cache
def _written(notation: Notation) -> re.Pattern[str]:
    """A number with this decimal mark, its thousands grouped or not."""
    groups = " '" + (",.".replace(notation.decimal, "") if notation.known else "")
    grouped = rf"[1-9][0-9]{{0,2}}([{groups}])[0-9]{{3}}(?:\2[0-9]{{3}})*"
    mark = re.escape(notation.decimal)
    return re.compile(rf"([+-]?(?:[0-9]+|{grouped}|(?={mark}[0-9])))(?:{mark}([0-9]+))?({_POWER})?")


POINT, COMMA = Notation(".", known=True), Notation(",", known=True)


def is_number(cell: str) -> bool:
    """In either notation."""
    return bool(POINT.number(cell) or COMMA.number(cell))


def is_label(cell: str) -> bool:
    return not (cell in MISSING or cell in ELLIPSES or is_number(cell) or FAILED.fullmatch(cell))


def counts(cells: Sequence[str]) -> bool:
    """Whether the cells run 0..n-1 or 1..n."""
    if not cells or cells[0] not in ("0", "1"):
        return False
    return all(cell == str(i) for i, cell in enumerate(cells, int(cells[0])))


def stem(name: str) -> tuple[str, ...] | None:
    """What tree_7 has in common with tree_8."""
    found = _NUMBERED.fullmatch(name) if len(name) < 200 else None
    return found.groups() if found else None


def shared_stem(names: Sequence[str]) -> tuple[str, ...] | None:
    stems = Counter(filter(None, map(stem, names))).most_common(1)
    return stems[0][0] if stems and stems[0][1] > 1 else None


def to_float(number: str) -> float:
    """From the text that `Notation.number` returns."""
    top, is_fraction, bottom = number.partition("/")
    return int(top) / int(bottom) if is_fraction else float(number)


def truncated(place: str) -> Refusal:
    return Refusal(
        f"{place}: this print is truncated, so some entries are not in it",
        "save the table in full, with to_csv, numpy.savetxt or write.csv",
    )


def out_of_range(place: str, cell: str) -> Refusal:
    return Refusal(
        f"{place}: {quoted(cell)} is outside the limit of a double's range, 1e-308 to 1e308",
        "change the unit of the values",
    )


def bad_cell(place: str, cell: str, notation: Notation, fix_for_text: str) -> Refusal:
    """Why a cell that should hold a number does not."""
    if cell in ELLIPSES:
        return truncated(place)
    if cell in MISSING:
        mark = f" ({quoted(cell)})" if cell else ""
        return Refusal(f"{place}: the value is missing{mark}", "fill it in; nothing is guessed")
    if len(cell) > limits.CELL_LENGTH:
        return Refusal(
            f"{place}: the cell is longer than the limit of {limits.CELL_LENGTH} characters",
            "check the delimiter (--delimiter)",
        )
    if notation.number(cell):
        return out_of_range(place, cell)
    if is_number(cell):
        return Refusal(
            f"{place}: {quoted(cell)} is not written like the table's other numbers",
            "use one decimal mark throughout, and name it with --decimal",
        )
    return Refusal(f"{place}: {quoted(cell)} is not a finite number", fix_for_text)
