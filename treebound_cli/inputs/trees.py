"""Which columns of a table of predictions are trees, and whether it has a tree a row instead."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import combinations
from typing import NamedTuple

from treebound_cli.inputs import cells, layout
from treebound_cli.inputs.layout import Layout
from treebound_cli.inputs.table import Choices, Table
from treebound_cli.refusal import Refusal, listing, quoted
from treebound_cli.validity.given import check_trees

_SAYS_NO_TREE = re.compile(r"(?i)(column|point)?[ _]?\d+")
_SAYS_TREE = re.compile(r"(?i)tree|estimator")
_ALL = "if all are trees, give --columns '*'"


class Columns(NamedTuple):
    names: list[str]
    used: list[int]  # the trees or, if the table is transposed, the points
    is_transposed: bool
    is_one_forest: bool  # in a single column


def _matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern never matches a column with no name, such as a second index."""
    is_named = not cells.NO_NAME.fullmatch(name)
    return any(name == each or (is_named and fnmatchcase(name, each)) for each in patterns)


def is_chosen(name: str, choices: Choices) -> bool:
    return name not in choices.named and (not choices.columns or _matches(name, choices.columns))


def check_one_family(names: list[str], kind: str) -> None:
    """An id, a response or a summary must never be averaged in as a tree."""
    members = [names[i] for i in cells.family(names)]
    if len(members) == len(names) or (len(names) == 1 and names[0].isdigit()):
        name, uses = Counter(names).most_common(1)[0]
        if uses > 1:
            raise Refusal(f"the {kind} {quoted(name)} appears {uses} times", "give each tree once")
    elif not members:
        fix = f"name the trees, as in --columns {quoted(names[0])}; {_ALL}"
        raise Refusal(f"nothing says which of the {kind}s {listing(names)} are trees", fix)
    else:
        others = list(Counter(names) - Counter(members))
        pattern = re.sub(r"\d+", "[0-9]*", re.sub(r"[\[*?]", r"[\g<0>]", members[0]))
        is_exact = [name for name in names if fnmatchcase(name, pattern)] == members
        call = f"give --columns '{pattern}'" if is_exact else "name each with --columns"
        if all(others):
            call += f", or leave the others out, as in --ignore {quoted(others[0])}"
        cause = f"the {kind}s {listing(members)} are one family, and {listing(others)} not of it"
        more = f"--truth names a response, and --group a data set; {_ALL}"
        raise Refusal(cause, f"if only that family is the trees, {call}. {more}")


def checked_names(
    trees: list[str], known: list[str], are_named: bool, kind: str, choices: Choices
) -> list[str]:
    """The trees' own names, if the options name what is there and only trees are left."""
    check_trees(len(trees), f"the table has {len(trees):,} {kind}s")
    lacking = [name for name in choices.named if name not in known]
    lacking += [each for each in choices.columns if not any(_matches(t, [each]) for t in trees)]
    if lacking and not choices.are_counts:
        members = {known[i] for i in cells.family(known)}
        fix = f"name one of {listing(sorted(filter(None, known), key=members.__contains__))}"
        raise Refusal(f"there is no {kind} {quoted(lacking[0])}", fix)
    if not trees:
        raise Refusal(f"no {kind} of predictions is left", "check --ignore and --index")
    if are_named and not any(_matches(name, choices.columns) for name in trees):
        check_one_family(trees, kind)
    return trees if are_named else []


def _check_not_long(table: Table, found: Layout, keys: list[int]) -> None:
    """Two columns of keys that run through every pair of their values."""
    columns = [c for c in map(found.column, keys) if cells.wholes(c) or all(map(cells.is_label, c))]
    for a, b in combinations(columns, 2):
        few, many = sorted((len(set(a)), len(set(b))))
        is_grid = few * many == len(a) > many if table.is_whole else few * many < len(a) + many
        if is_grid and len(set(zip(a, b, strict=True))) == len(a):
            fix = f"in pandas, df.pivot(index=POINT, columns=TREE, values=PREDICTION); {_ALL}"
            raise Refusal("this is a long table, with a row for each point and tree", fix)


def _check_not_ids(table: Table, found: Layout, free: list[int]) -> None:
    """Without names, ids show only by standing out, in the first two columns or the last."""
    for i in (*free[:2], free[-1]):
        others = [j for j in free[2:20] if j != i] or [j for j in free if j != i]
        if cells.could_be_ids(found.column(i), [*map(found.column, others)], table.notation):
            if i > 0:
                fix = f"leave it out with --ignore {i + 1}; {_ALL}"
                raise Refusal(f"column {i + 1}, of whole numbers, could be ids", fix)
            if table.has_index is None:
                raise layout.in_doubt("column 1, of whole numbers,", "index")


def _is_transposed(table: Table, found: Layout, names: list[str]) -> bool:
    """`names` are those of the columns that could be trees; none without a header."""
    choices, example = table.choices, "".join(names[i] for i in cells.family(names)[:1])
    if choices.transpose is not None or len(found.data) == 1 or _SAYS_TREE.search(example):
        return bool(choices.transpose)
    labels = list(filter(cells.is_label, found.column(0) if found.labels else ()))
    are_rows_named = 2 * len(cells.family(labels)) > len(found.data)
    are_columns_named = names and not _SAYS_NO_TREE.fullmatch(example)
    if are_rows_named and (choices.rows_are_points or _SAYS_TREE.search(labels[0])):
        cause = f"the rows have names such as {quoted(labels[0])}, so they could be the trees"
    elif not table.is_oriented or (choices.rows_are_points and not are_columns_named):
        cause = "nothing says which side of the table is the trees"
    else:
        return False
    rows, columns = ("row", "column") if table.is_oriented else ("inner key or place", "outer key")
    more = "; for one column with decimal commas, --decimal comma" if found.width == 2 else ""
    fix = f"add --transpose if each {rows} is a tree (scikit-learn's natural export)"
    raise Refusal(cause, f"{fix}, or --no-transpose if each {columns} is{more}")


def select(table: Table, found: Layout) -> Columns:
    choices, family = table.choices, cells.family(found.names)
    names, places = found.names or [""] * found.width, range(found.labels, found.width)
    if cells.lack_names(names):  # unnamed columns go by their numbers
        names = [name or str(number) for number, name in enumerate(names, 1)]
    free = [i for i in places if names[i] not in choices.named]
    used = [i for i in free if _matches(names[i], choices.columns)] or free
    is_named = bool(found.names) and any(found.names[i] for i in free)
    are_votes = cells.are_votes(row.cells for row in found.data)
    if len(free) <= 3 and not (choices.columns or are_votes):
        index = range(0 if {*family} >= {*free} else found.labels)
        _check_not_long(table, found, [*index, *free[:-1]])
    if free and not (choices.columns or is_named or choices.classes or choices.are_counts):
        _check_not_ids(table, found, free)
    says_more = (choices.transpose, choices.truth, choices.group) != (None, None, None)
    is_one_forest = len(used) == 1 and used[0] not in family and not says_more
    candidates = [names[i] for i in used] if found.names else []
    if is_transposed := not is_one_forest and _is_transposed(table, found, candidates):
        used = sorted({*free, *(i for i in places if names[i].isdigit())})  # a number names a row
    if not used:
        raise Refusal("no column of predictions is left", "check --ignore and --index")
    return Columns(names, used, is_transposed, is_one_forest)
