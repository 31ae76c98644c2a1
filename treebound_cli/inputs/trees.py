"""Which columns of a table of predictions are trees, and whether it has a tree a row instead."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import groupby, permutations
from typing import NamedTuple

from treebound_cli.inputs import cells
from treebound_cli.inputs.layout import VOTES, Layout, could_be_data, could_be_ids
from treebound_cli.inputs.table import Table
from treebound_cli.refusal import Refusal, listing, quoted

_SAYS_NO_TREE = re.compile(r"(?i)(column|point)?[ _]?\d+")
_SAYS_TREE = re.compile(r"(?i)tree|estimator")


class Choices(NamedTuple):
    """What the user said about the predictions."""

    rows_are_points: bool = False
    transpose: bool | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    group: str | None = None
    truth: str | None = None
    classes: bool | None = None
    oob: bool = False
    are_counts: bool = False  # an in-bag table, where the named columns need not be

    @property
    def named(self) -> list[str]:
        return [name for name in (*self.ignore, self.group, self.truth) if name is not None]

    def matches(self, name: str) -> bool:
        return bool(name) and any(
            name == pattern or fnmatchcase(name, pattern) for pattern in self.columns
        )

    def is_tree(self, name: str) -> bool:
        return name not in self.named and (not self.columns or self.matches(name))


class Columns(NamedTuple):
    names: list[str]
    used: list[int]  # the trees or, if the table is transposed, the points
    left_out: list[str]
    is_transposed: bool
    is_one_forest: bool  # in a single column

    @property
    def has_a_tree_a_row(self) -> bool:
        return self.is_transposed or self.is_one_forest


def _no_such(kind: str, name: str, names: Sequence[str]) -> Refusal:
    trees = {names[i] for i in cells.family(names)}
    known = sorted(filter(None, names), key=trees.__contains__)
    return Refusal(f"there is no {kind} {quoted(name)}", f"name one of {listing(known)}")


def check_one_family(names: Sequence[str], kind: str) -> None:
    """An id, a response or a summary must never be averaged in as a tree."""
    trees = cells.family(names)
    if len(trees) == len(names) or (len(names) == 1 and names[0].isdigit()):
        name, uses = Counter(names).most_common(1)[0]
        if uses > 1:
            raise Refusal(f"the {kind} {quoted(name)} appears {uses} times", "give each tree once")
        return
    if not trees:
        call = (
            f"--columns {quoted(names[0])} if it holds one forest's trees"
            if len(names) == 1
            else "--columns NAME for each tree, or a pattern: --columns '*' if all are trees"
        )
        raise Refusal(
            f"nothing says which of the {kind}s {listing(names)} are trees", f"add {call}"
        )
    members = [names[i] for i in trees]
    others = [names[i] for i in sorted({*range(len(names))} - {*trees})]
    pattern = re.sub(r"\d+", "[0-9]*", re.sub(r"[\[*?]", r"[\g<0>]", members[0]))
    calls = [f"name each with --ignore, as in --ignore {quoted(others[0])}"] if all(others) else []
    if [name for name in names if fnmatchcase(name, pattern)] == members:
        calls.insert(0, f"give --columns '{pattern}'")
    raise Refusal(
        f"the {kind}s {listing(members)} are one family of names, and {listing(others)} not of it",
        f"if only that family is the trees, {' or '.join(calls) or 'name each with --columns'}. "
        "--truth names a response, and --group a data set; if all are trees, give --columns '*'",
    )


def check_names(
    trees: list[str], known: list[str], kind: str, has_names: bool, choices: Choices
) -> None:
    """That the options name what is there, and that only trees are left."""
    if not choices.are_counts:
        for name in choices.named:
            if name not in known:
                raise _no_such(kind, name, known)
        for pattern in choices.columns:
            if not any(map(Choices(columns=[pattern]).matches, trees)):
                raise _no_such(f"{kind} for --columns", pattern, known)
    if has_names and not any(map(choices.matches, trees)):
        check_one_family(trees, kind)


def _is_long(keys: list[list[str]]) -> bool:
    """Whether one column stays the same while another runs through the same labels again."""
    labels = [key for key in keys if cells.wholes(key) or all(map(cells.is_label, key))]
    for outer, inner in permutations(labels, 2):
        grouped = groupby(zip(outer, inner, strict=True), lambda pair: pair[0])
        first, *others = runs = [[label for _, label in run] for _, run in grouped]
        repeats = others[:1] == [first] and all(run == first[: len(run)] for run in others)
        is_key = len(set(first)) == len(first) > 1 and len(runs) == len(set(outer))
        if is_key and (repeats or len(first) > 50):
            return True
    return False


def _check_not_keys(table: Table, found: Layout, free: list[int], choices: Choices) -> None:
    """Of a table whose trees --columns does not name."""

    def column(place: int) -> list[str]:
        return [row.cell(place) for row in found.data]

    is_family = found.names and len(cells.family([found.names[i] for i in free])) == len(free)
    keys = [*range(0 if is_family else found.labels), *free[:-1]]
    are_votes = not found.names and all(VOTES.issuperset(row.cells) for row in found.data)
    if len(free) <= 3 and not are_votes and _is_long(list(map(column, keys))):
        raise Refusal(
            "this is a long table, with a row for each point and tree",
            "pivot it to a column for each tree: in pandas, df.pivot(index=POINT, columns=TREE, "
            "values=PREDICTION). If its columns are trees after all, give --columns '*'",
        )
    is_named = found.names and any(found.names[i] for i in free)
    if is_named or choices.classes or choices.are_counts:
        return
    wholes = {i: cells.wholes(column(i), table.notation) for i in (*free[:20], free[-1])}
    first, second = (wholes[i] for i in (free[0], free[:2][-1]))
    pairs = list(zip(first or (), second or (), strict=False))
    stand_out = len(free) > 2 and not any(wholes[i] for i in free[2:20])
    if stand_out and len(set(pairs)) == len(pairs) >= 5:
        cause = "columns 1 and 2, of whole numbers, could be an index of two levels"
        raise Refusal(cause, "add --ignore 1 --ignore 2; if all are trees, give --columns '*'")
    for i in (free[0], free[-1]):
        others = [numbers for j, numbers in wholes.items() if j != i]
        if could_be_ids(wholes[i], others) and (i or table.has_index is None):
            fix = f"leave it out with --ignore {i + 1}; if all are trees, give --columns '*'"
            by_number = Refusal(f"column {i + 1}, of whole numbers, could be ids", fix)
            raise by_number if i else could_be_data("column 1, of whole numbers,", "index")


def _is_transposed(table: Table, found: Layout, names: list[str], choices: Choices) -> bool:
    """`names` are those of the columns that could be trees; none without a header."""
    if choices.transpose is not None or (table.is_whole and len(found.data) == 1):
        return bool(choices.transpose)
    labels = [row.cells[0] for row in found.data if found.labels and cells.is_label(row.cells[0])]
    example = "".join(names[i] for i in cells.family(names)[:1])
    if _SAYS_TREE.search(example):
        return False
    are_rows_named = 2 * len(cells.family(labels)) > len(found.data)
    are_columns_named = names and not _SAYS_NO_TREE.fullmatch(example)
    if are_rows_named and (choices.rows_are_points or _SAYS_TREE.search(labels[0])):
        cause = f"the rows have names such as {quoted(labels[0])}, so they could be the trees"
    elif not table.is_oriented or (choices.rows_are_points and not are_columns_named):
        cause = "nothing says which side of the table is the trees"
    else:
        return False
    rows, columns = ("row", "column") if table.is_oriented else ("inner key", "outer key")
    comma_hint = "; for one column with decimal commas, --decimal comma" if found.width == 2 else ""
    raise Refusal(
        cause,
        f"add --transpose if each {rows} is a tree (scikit-learn's natural export), or "
        f"--no-transpose if each {columns} is{comma_hint}",
    )


def select(table: Table, found: Layout, choices: Choices) -> Columns:
    family, places = cells.family(found.names), range(found.labels, found.width)
    names = found.names or [""] * found.width
    if not family:  # unnamed columns go by their numbers
        names = [name or str(number) for number, name in enumerate(names, 1)]
    free = [i for i in places if names[i] not in choices.named]
    used = [i for i in free if choices.matches(names[i])] or free
    if free and not choices.columns:
        _check_not_keys(table, found, free, choices)
    says_more = (choices.transpose, choices.truth, choices.group) != (None, None, None)
    is_one_forest = len(used) == 1 and used[0] not in family and not says_more
    candidates = [names[i] for i in used] if found.names else []
    if is_transposed := not is_one_forest and _is_transposed(table, found, candidates, choices):
        used = sorted({*free, *(i for i in places if names[i].isdigit())})  # a number names a row
    if not used:
        raise Refusal("no column of predictions is left", "check --ignore and --index")
    left_out = [names[i] for i in sorted({*places} - {*used})]
    return Columns(names, used, left_out, is_transposed, is_one_forest)
