"""Which rows and columns of a table of predictions are labels, and which are trees."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs import cells
from treebound_cli.inputs.cells import NEVER_A_TREE, shared_stem, stem
from treebound_cli.inputs.grid import Grid
from treebound_cli.inputs.rows import SPACES, Row, split

_INDEX_NAME = re.compile(r"|Unnamed: 0|\.\.\.1|index|_row")
_VOTES = {"0", "1", "0.0", "1.0"}


class Columns(NamedTuple):
    names: list[str] | None  # one for every column, "" for an index
    data: list[Row]  # the rows in hand, below the header
    width: int
    has_index: bool
    index_counts: bool  # taken for an index only because it counts, so it must go on counting


def check_all_trees(names: Sequence[str], kind: str) -> None:
    """An id or a response must never be averaged in as a tree."""
    common = shared_stem(names)
    strays = [n for n in names if (stem(n) != common if common else NEVER_A_TREE.fullmatch(n))]
    if strays and not (strays == ["y"] and "z" in names):  # trees may be called x, y and z
        listing = ", ".join(map(quoted, strays[:5])) + ", ..." * (len(strays) > 5)
        raise Refusal(
            f"the {kind}s {listing} are not named like trees"
            if len(strays) > 1
            else f"the {kind} {listing} is not named like a tree",
            f"leave out what is not a prediction with --ignore {quoted(strays[0])}, or group "
            "reruns by their data set with --group. Pivot a long table to a column for each tree",
        )
    name, uses = Counter(names).most_common(1)[0]
    if common and uses > 1:
        raise Refusal(f"the {kind} {quoted(name)} appears {uses} times", "give each tree once")


def _could_be_data(grid: Grid, row: Row, option: str) -> Refusal:
    what = f"{grid.unit} {row.line}" if option == "header" else "the first column"
    return Refusal(
        f"{what} could be labels or predictions: it starts with {quoted(row.cells[0])}",
        f"say which with --{option} or --no-{option}",
    )


def _look_like_ids(grid: Grid, line: Sequence[str], rows: Sequence[Row]) -> bool:
    """Whether a first row or column has distinct whole numbers that chance does not explain."""

    def values(found: Iterable[str]) -> list[float]:
        return [cells.to_float(number) for number in map(grid.notation.number, found) if number]

    ids = values(line[:100])
    if len(set(ids)) < max(3, len(line[:100])) or not all(map(float.is_integer, ids)):
        return False
    others = values(cell for row in rows[:20] for cell in row.cells[1:20])
    whole = 0 if set(others) <= {0, 1} else sum(map(float.is_integer, others))
    share = (whole + 1) / (len(others) + 1)
    if cells.counts([f"{number:.0f}" for number in ids]):
        return len(ids) >= 5 or share < 0.2
    return share < 0.2 and share ** len(ids) < 1e-4


def _has_header(grid: Grid) -> bool:
    first, below = grid.head[0], grid.head[1:]
    corner, firsts = first.cells[0], [row.cells[0] for row in below]
    values = [cell for cell in first.cells if cell and not cells.is_label(cell)]
    if not values:
        return True
    has_text_index = bool(firsts) and all(map(cells.is_label, firsts))
    if cells.counts(values) and (len(values) > 1 or len(first.cells) == 1 or not corner):
        is_named = not corner or (len(values) < len(first.cells) and not has_text_index)
        votes = len(values) == 2 and all(_VOTES.issuperset(r.cells[-2:]) for r in grid.head)
        if not is_named and (len(values) == 1 or votes or not below):
            raise _could_be_data(grid, first, "header")
        return True
    if corner and not cells.is_label(corner):
        if below and _look_like_ids(grid, first.cells, below):
            raise _could_be_data(grid, first, "header")
        return False
    if len(values) < len(first.cells) - 1 or not below:
        return False
    # Numbers after an empty or text corner: labels such as point ids, or the first row of data.
    if not corner and (has_text_index or cells.counts(firsts)):
        return True
    if corner and has_text_index and shared_stem(firsts) in (None, stem(corner)):
        return False
    raise _could_be_data(grid, first, "header")


def _are_alike(names: Sequence[str]) -> bool:
    """As a, b, c are, or tree_a and tree_b."""
    beginnings = {name[:3] if len(name) > 1 else "a letter" for name in names}
    return len(names) > 1 and len(beginnings) == 1


def _has_index(grid: Grid, names: Sequence[str], data: list[Row]) -> bool:
    """For a first column whose header cell, if it has one, is neither absent nor empty."""
    firsts, common = [row.cells[0] for row in data], shared_stem(names)
    is_tree = common is not None and stem(names[0]) == common
    if is_tree and not names[0].isdigit():
        return False
    if all(map(cells.is_label, firsts)):
        return not is_tree
    if not cells.counts(firsts):
        if common is None and _look_like_ids(grid, firsts, data):
            raise _could_be_data(grid, data[0], "index")
        return False
    votes = all(_VOTES.issuperset(row.cells) for row in data)
    if is_tree or (common is None and (votes or len(data) == 1 or _are_alike(names))):
        raise _could_be_data(grid, data[0], "index")
    return True


def _names_in_comment(grid: Grid) -> list[str] | None:
    """numpy.savetxt writes its header as a comment."""
    if grid.comment is None or grid.has_header is False:
        return None
    names = grid.comment.cells
    return names if len(names) == len(grid.head[0].cells) and shared_stem(names) else None


def _cell_count(row: Row) -> int:
    """With the empty cells at its end: R's cbind(y, trees) names only the first column."""
    return len(split(row.content, row.delimiter) if isinstance(row.content, str) else row.content)


def find(grid: Grid, claimed: Sequence[str]) -> Columns:
    """`claimed` names the columns that --group and --ignore account for."""
    names = (
        _names_in_comment(grid) if not any(map(cells.is_label, grid.head[0].cells[1:])) else None
    )
    header = names is None and (_has_header(grid) if grid.has_header is None else grid.has_header)
    names, data = grid.head[0].cells if header else names, grid.head[header:]
    if not data:
        raise Refusal("the table has a header but no rows of predictions", "give the whole table")
    widths = Counter(len(row.cells) for row in data)
    width = max(widths, key=lambda size: (widths[size], size))
    firsts = [row.cells[0] for row in data]
    if names is not None:
        is_index = grid.has_index or all(map(cells.is_label, firsts)) or cells.counts(firsts)
        is_index = is_index or (all(map(str.isdigit, firsts)) and len(set(firsts)) == len(data) > 2)
        if len(names) == width - 1 and (is_index or data[0].delimiter == SPACES):
            names = ["", *names]  # R and pandas print no corner cell
        elif len(names) + 1 < width == _cell_count(grid.head[0]) and not shared_stem(names):
            names = [*names, *map(str, range(len(names) + 1, width + 1))]
        width = len(names)
    name = names[0] if names else None
    if grid.has_index is not None:
        return Columns(names, data, width, grid.has_index, False)
    if width == 1 or ("1" if name is None else name) in claimed:
        return Columns(names, data, width, False, False)
    if name is not None and _INDEX_NAME.fullmatch(name):
        return Columns(names, data, width, True, False)
    index = _has_index(grid, names or (), data)
    return Columns(names, data, width, index, index and cells.counts(firsts))
