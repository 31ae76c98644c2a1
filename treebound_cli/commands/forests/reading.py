"""Streams the predictions, and the in-bag counts, into what the core keeps of them."""

from itertools import compress
from typing import NamedTuple

from treebound_cli.core import floors
from treebound_cli.inputs import cells, formats
from treebound_cli.inputs.predictions import Predictions
from treebound_cli.inputs.table import Choices
from treebound_cli.numerics.streams import Summary
from treebound_cli.refusal import Refusal, listing
from treebound_cli.validity import forests

_HOW_TO_GIVE = "give per-tree predictions as FILE or on standard input, a tree a column"
_MOST_FRACTIONAL_CLASSES = 20


class Data(NamedTuple):
    forest: Summary
    labels: list[str]  # of the rows that were used; empty if they have none
    groups: list[str] | None
    jackknives: floors.Jackknives | None
    are_votes: bool
    reading: str


def _check_same_trees(ours: list[str], theirs: list[str]) -> None:
    """Tables may name their trees in different ways, but not differently in the same way."""
    if not ours or ours == theirs or len(ours) != len(theirs):
        return
    is_same_way = cells.stem(ours[0]) == cells.stem(theirs[0]) or set(ours) == set(theirs)
    if is_same_way and not (cells.counts(ours) and cells.counts(theirs)):
        differing = [b for a, b in zip(ours, theirs, strict=True) if a != b]
        raise Refusal(
            f"the in-bag table has other trees, or another order: {listing(differing)}",
            "export both tables from the same forest, with the trees in the same order",
        )


def _jackknives(
    path: str, predictions: Predictions, forest: Summary
) -> tuple[floors.Jackknives, str]:
    ours = predictions.choices
    is_transposed = predictions.columns.is_transposed or predictions.columns.is_one_forest
    # Without a header, a number names a column of the predictions only.
    named = [name for name in ours.named if predictions.tree_names or not name.isdigit()]
    columns = () if is_transposed else ours.columns
    choices = Choices(transpose=is_transposed, columns=columns, ignore=named, are_counts=True)
    try:
        with formats.opened(path, choices, "give the in-bag counts") as table:
            inbag = Predictions(table)
            bags = forests.inbag_counts((counts for counts, _ in inbag), forest.columns)
    except Refusal as refusal:
        raise refusal.within("--inbag") from None
    _check_same_trees(predictions.tree_names, inbag.tree_names)
    reading = f"; the in-bag counts as {inbag.describe(bags.rows, forest.columns)}"
    return floors.jackknives(forest, bags), reading


def _check_classes(classes: dict[str | float, int]) -> None:
    fractional = [label for label in classes if isinstance(label, float) and not label.is_integer()]
    if len(fractional) > _MOST_FRACTIONAL_CLASSES:
        cause = (
            f"{len(fractional):,} of the classes are fractions, as probabilities or quantities are"
        )
        raise Refusal(cause, "leave out --classes, or export each tree's class")


def read(path: str | None, choices: Choices, inbag: str | None) -> Data:
    if inbag == "-" and path in (None, "-"):
        raise Refusal("only one table can come from standard input", "give the other as a file")
    with formats.opened(path, choices, _HOW_TO_GIVE) as table:
        predictions = Predictions(table)
        forest = forests.predictions(
            predictions, bool(choices.classes), choices.oob, inbag is not None
        )
    _check_classes(predictions.classes)
    both, more = _jackknives(inbag, predictions, forest) if inbag is not None else (None, "")
    labels = predictions.labels
    if choices.oob:
        labels = list(compress(labels or map(str, range(1, len(forest.used) + 1)), forest.used))
    return Data(
        forest,
        labels,
        None if choices.group is None else predictions.groups,
        both,
        predictions.watch.are_votes,
        predictions.describe(len(forest.used), forest.columns) + more,
    )
