"""What a cell holds: a number in some notation, a mark for a missing value, or a label."""

import re
from collections.abc import Sequence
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
_DIGITS = re.compile(r"\d+")
_INFINITE = re.compile(r"[+-]?(?:inf|infinity|\u221e)", re.IGNORECASE)
ERROR = re.compile(r"#(?:[a-z/0]+[!?]|#+)|err:\d+", re.IGNORECASE)
DECORATION = re.compile(r"```\w*|\[\d+ rows x \d+ columns\]|\x1a|(?=[-=+|: ]*$).*[-=]{5}.*")


class Stored(str):
    """A number that the file stores as a number, so that no decimal mark applies to it."""


def stored(value: object) -> str:
    """With the fewest digits that keep it."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    return Stored(repr(value).removesuffix(".0"))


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
    found = []
    for cell in cells:
        if (number := notation.number(cell)) is None or not to_float(number).is_integer():
            return None
        found.append(int(to_float(number)))
    return found


def counts(cells: Sequence[str]) -> bool:
    """Whether the cells run 0..n-1 or 1..n."""
    if not cells or cells[0] not in ("0", "1"):
        return False
    return all(cell == str(i) for i, cell in enumerate(cells, int(cells[0])))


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
    for first in "aA":
        letters: list[int] = []
        while len(letters) < 26 and (letter := chr(ord(first) + len(letters))) in names:
            letters.append(names.index(letter))
        found.append(letters if len(letters) > 1 else [])
    return max(found, key=len)


def truncated(place: str) -> Refusal:
    return Refusal(
        f"{place}: this print is truncated, so some entries are not in it",
        "save the table in full, with to_csv, numpy.savetxt or write.csv",
    )


def cut_short(place: str, cell: str) -> Refusal:
    fix = "copy or export the file again; if the number is whole, write it like the others"
    return Refusal(f"{place}: the number {quoted(cell)} is cut short", fix)


def bad_cell(
    place: str, cell: str, notation: Notation, fix_for_text: str = "correct it"
) -> Refusal:
    """Why a cell that should hold a number does not."""
    shown = quoted(cell)
    if cell in ELLIPSES:
        return truncated(place)
    if re.fullmatch(r"[-+]?[0-9.,]+[eEdD][-+]?|[-+]", cell) and cell != "-":
        return cut_short(place, cell)
    if cell in MISSING:
        cause = f"the value is missing ({shown})" if cell else "the value is missing"
        fix = "fill it in; nothing is guessed"
    elif ERROR.fullmatch(cell):
        cause, fix = f"{shown} is a spreadsheet's error cell", "mend its formula, and save again"
    elif len(cell) > limits.CELL_LENGTH:
        cause = f"the cell is longer than the limit of {limits.CELL_LENGTH} characters"
        fix = "check the delimiter (--delimiter)"
    elif notation.number(cell) or _INFINITE.fullmatch(cell):
        cause = f"{shown} is outside the limit of a double's range, 1e-308 to 1e308"
        fix = "correct it, or change the unit of the values"
    elif is_number(cell):
        cause = f"{shown} contradicts the file's decimal mark, which is {quoted(notation.decimal)}"
        fix = "write every number with one decimal mark, and with no thousands separator"
    else:
        cause, fix = f"{shown} is text where a number belongs", fix_for_text
    return Refusal(f"{place}: {cause}", fix)
