"""What `estimate` is asked, checked before any prediction is read."""

from fractions import Fraction
from typing import Any, NamedTuple

from treebound_cli.numerics.domains import LEVEL, NOT_NEGATIVE, PROPORTION, SIZE
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, refuse_both, refuse_given


class Question(NamedTuple):
    rows: str
    trees: int | None
    target: Fraction | None
    tolerance: Fraction | None
    confidence: Fraction


def question(
    rows: str | None,
    trees: int | None,
    target: Number | None,
    tolerance: Number | None,
    confidence: Number | None,
    group: Any,
    truth: Any,
    inbag: Any,
    classes: bool | None,
    oob: bool,
) -> Question:
    if rows is None and (truth is not None or inbag is not None or classes or oob):
        rows = "points"
    if rows not in ("datasets", "reruns", "points"):
        raise Refusal(
            f"--rows is {'unknown' if rows else 'missing'}. What a row is decides the answer, and "
            "the numbers cannot reveal it",
            "say --rows points if the rows are test points of one forest (--truth, --classes, "
            "--inbag and --oob imply it); --rows datasets if each is a forest fitted to another "
            "training set; or --rows reruns if each is a new seed on the same data (both at one x)",
        )
    refuse_both(target=target, tolerance=tolerance)
    if rows != "points":
        refuse_given(
            "unless the rows are points", truth=truth, inbag=inbag, classes=classes, oob=oob
        )
    if rows != "reruns":
        refuse_given("unless the rows are reruns", group=group)
    if group is not None:
        reason = "with --group; for a floor, give one rerun of each data set with --rows datasets"
        refuse_given(reason, trees=trees, target=target, tolerance=tolerance, confidence=confidence)
    if inbag is not None:
        refuse_given("with --inbag, which needs numbers at new points", classes=classes, oob=oob)
    elif rows == "points":
        refuse_given("with points, which give an interval only with --inbag", confidence=confidence)
        if classes or truth is None:
            reason = (
                "here, as the limit is 0; ask with --target, or for numbers add --truth or --inbag"
            )
            refuse_given(reason, tolerance=tolerance)
    return Question(
        rows,
        SIZE("trees", trees),
        (PROPORTION if classes else NOT_NEGATIVE)("target", target),
        NOT_NEGATIVE("tolerance", tolerance),
        LEVEL("confidence", confidence) or Fraction(95, 100),
    )
