"""What a cell holds: a number in some notation, a mark for a missing value, or a label."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from treebound_cli import limits
from treebound_cli.refusal import Refusal, quoted

_POWER = "[eEdD][+-]?[0-9]{1,9}"
_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,9})?")
_FRACTION = re.compile(r"[+-]?[0-9]{1,40}/(?!0+$)[0-9]{1,40}")
_GROUPED = r"[1-9][0-9]{0,2}([ '.,])[0-9]{3}(?:\2[0-9]{3})*"
_WRITTEN = re.compile(rf"([+-]?(?:[0-9]+|{_GROUPED}|(?=[.,][0-9])))(?:([.,])([0-9]+))?({_POWER})?")
_TYPESET = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '")
_MARKS = ["NA", "N/A", "<NA>", "NaN", "-NaN", "NaT", "Null", "None", "Missing", "#N/A", "#NV"]
MISSING = frozenset(
    ["", *"-.?\u2013\u2014", *_MARKS, *map(str.lower, _MARKS), *map(str.upper, _MARKS)]
)
ELLIPSES = frozenset(["..", "...", "\u2026", "\u22ee", "\u22ef", "\u22f1"])
NO_NAME = re.compile(r"|Unnamed: \d[.\d]*|\.\.\.\d")  # as pandas and readr write an empty one
_DIGITS = re.compile(r"\d+")
_INFINITE = re.compile(r"[+-]?(?:inf|infinity|\u221e)", re.IGNORECASE)
ERROR = re.compile(r"#(?:[a-z/0]+[!?]|#+)|err:\d+", re.IGNORECASE)
DECORATION = re.compile(r"```\w*|\[\d+ rows x \d+ columns\]|\x1a|(?=[-=+|: ]*$).*[-=]{5}.*")


class Stored(str):
    """A number that the file stores as a number, so that no decimal mark applies to it."""


def stored(value: object, missing: str = "") -> str:
    """With the fewest digits that keep it."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Stored(repr(value).removesuffix(".0"))
    return value if isinstance(value, Stored) else missing if value is None else str(value).strip()


class Notation(NamedTuple):
    decimal: str = "."
    may_group: bool = True  # whether the other mark, as in 4,875, may separate thousands

    def number(self, cell: str) -> str | None:
        """The cell as Python would write it, with all its printed digits; None if no number."""
        if len(cell) > limits.CELL_LENGTH:
            return None
        if (self.decimal == "." or isinstance(cell, Stored)) and _PLAIN.fullmatch(cell):
            return cell
        cell = cell.translate(_TYPESET)
        if cell.startswith("(") and cell.endswith(")"):  # an accountant's minus
            cell = "-" + cell[1:-1]
        if _FRACTION.fullmatch(cell):
            return cell
        if (written := _WRITTEN.fullmatch(cell)) is None:
            return None
        whole, group, mark, part, power = written.groups("")
        if group == self.decimal or mark == group != "":
            return None
        if mark not in ("", self.decimal):  # only a lone group of thousands can look like this
            is_group = self.may_group and not power and re.fullmatch(f"([+-]?){_GROUPED}", cell)
            return whole + part if is_group else None
        power = power and f"e{power[1:]}"
        return f"{whole.replace(group, '')}{part and '.'}{part}{power}"


POINT, COMMA = Notation("."), Notation(",")


def is_number(cell: str) -> bool:
    """In either notation."""
    return bool(POINT.number(cell) or COMMA.number(cell))


def is_label(cell: str) -> bool:
    is_value = cell in MISSING or cell in ELLIPSES or is_number(cell)
    return not (is_value or _INFINITE.fullmatch(cell) or ERROR.fullmatch(cell))


def to_float(number: str) -> float:
    """From the text that `Notation.number` returns."""
    top, is_fraction, bottom = number.partition("/")
    return int(top) / int(bottom) if is_fraction else float(number)


def wholes(cells: Sequence[str], notation: Notation = POINT) -> list[int] | None:
    """By value, since numpy.savetxt writes 1 as 1.000e+00; None unless all are whole."""
    values = [to_float(notation.number(cell) or "nan") for cell in cells]
    return list(map(int, values)) if all(map(float.is_integer, values)) else None


def counts(cells: Sequence[str]) -> bool:
    """Whether the cells run 0..n-1 or 1..n."""
    start = int("1" in cells[:1])
    return bool(cells) and all(cell == str(i) for i, cell in enumerate(cells, start))


def are_votes(rows: Iterable[Sequence[str]]) -> bool:
    return all({"0", "1", "0.0", "1.0"}.issuperset(row) for row in rows)


def could_be_ids(line: list[str], others: list[list[str]], notation: Notation) -> bool:
    """Whole numbers with two of three signs: no other line is of their kind, they go up by one,
    and they vary over five cells or more (or are all 0, as pandas names joined columns)."""

    def kind(found: list[str]) -> tuple[bool, bool] | None:
        numbers = wholes(found, notation)
        return None if numbers is None else ({*numbers} <= {0, 1}, "." in "".join(found))

    if len(numbers := wholes(line, notation) or []) < 3 or not others:
        return False
    restarts = all(b in (a + 1, numbers[0]) for a, b in pairwise(numbers))
    goes_up = restarts and numbers[2] == numbers[0] + 2
    is_long = len(line) > 4 if len(set(numbers)) > 1 else numbers[0] == 0
    return (kind(line) not in map(kind, others)) + goes_up + is_long >= 2


def stem(name: str) -> tuple[str, ...]:
    """The text around a name's numbers."""
    return tuple(_DIGITS.split(name))


def family(names: Sequence[str]) -> list[int]:
    """The places of the most names that differ in one number alone, or that run a, b, c."""
    groups: dict[tuple[str, ...], list[int]] = {}
    for place, name in enumerate(names):
        groups.setdefault(stem(name), []).append(place)
    found: list[list[int]] = [[]]
    for group in groups.values():
        numbers = zip(*(_DIGITS.findall(names[i]) for i in group), strict=True)
        if sum(len(set(place)) > 1 for place in numbers) == 1:
            found.append(group)
    for alphabet in (ascii_lowercase, ascii_uppercase):
        letters = list(map(names.index, takewhile(names.__contains__, alphabet)))
        found.append(letters if len(letters) > 1 else [])
    return max(found, key=len)


def lack_names(names: Sequence[str]) -> bool:
    """Whether the trees are the columns with no name, as from R's cbind(y, trees)."""
    return 2 * names.count("") > len(names) and not family(names)


def truncated(place: str) -> Refusal:
    return Refusal(*fault("...", POINT)).within(place)


def fault(cell: str, notation: Notation) -> tuple[str, str]:
    """Why a cell that should hold a number does not, and the fix."""
    shown = quoted(cell)
    if cell in ELLIPSES:
        return "this print is truncated", "save it in full, with to_csv, savetxt or write.csv"
    if cell in MISSING:
        return f"the value is missing ({shown})".removesuffix(" ('')"), "fill it in"
    if re.fullmatch(r"[-+]?[0-9.,]+[eEdD][-+]?|\+", cell):
        return f"the number {shown} is cut short", "copy or export the file again"
    if ERROR.fullmatch(cell):
        return f"{shown} is a spreadsheet's error cell", "mend its formula, and save again"
    if len(cell) > limits.CELL_LENGTH:
        return f"a cell is past the limit of {limits.CELL_LENGTH} characters", "check --delimiter"
    if notation.number(cell) or _INFINITE.fullmatch(cell):
        return f"{shown} is past a double's limit, 1e-308 to 1e308", "correct it, or its unit"
    if is_number(cell):
        cause = f"{shown} contradicts the file's decimal mark, which is {quoted(notation.decimal)}"
        return cause, "write every number with one decimal mark, and with no thousands separator"
    return f"{shown} is text where a number belongs", "correct it"
