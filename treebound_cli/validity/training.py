"""Could a tree of this class have had this result in training?"""

from fractions import Fraction
from typing import NamedTuple, TypeVar

from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NATURAL, NOT_NEGATIVE, POSITIVE, PROPORTION, SIZE
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, refuse_both, refuse_given
from treebound_cli.validity.bounds import ClassKeywords, sample_size

Bound = TypeVar("Bound")


class Training(NamedTuple):
    samples: int
    errors: int | None
    mean_loss: Fraction  # when the errors were not counted
    span: Fraction


def training(
    samples: int | None,
    errors: int | None,
    risk: Number | None,
    mse: Number | None,
    span: Number | None,
) -> Training:
    refuse_both(errors=errors, empirical_risk=risk, mse=mse)
    if (mse is None) != (span is None):
        fix = "give the training mean squared error, and the width of all possible responses"
        raise Refusal("--mse and --span go together", fix)
    n, k, width = (
        sample_size(samples),
        NATURAL("errors", errors),
        POSITIVE("span", 1 if span is None else span),
    )
    if k is not None and k > n:
        raise Refusal(f"{short_text(k)} errors in {n} observations are impossible", "check both")
    if k is None and mse is None and risk is None:
        fix = "give --errors, --empirical-risk for any loss in [0, 1], or --mse with --span"
        raise Refusal("the tree's training result is missing", fix)
    loss = PROPORTION("empirical_risk", risk or 0) if mse is None else NOT_NEGATIVE("mse", mse)
    if loss > width**2:
        cause = f"no squared error exceeds the span squared, {short_text(width**2)}, but --mse does"
        raise Refusal(cause, "give --span as the width of the range of all possible responses")
    return Training(n, k, loss, width)


def on_a_grid(given: ClassKeywords) -> ClassKeywords:
    """With the coarsest grid for its labels."""
    refuse_given("with --mse, where a grid gives the labels", labels=given.get("labels"))
    return given | {"labels": 2}


def leaves_in_class(fitted_leaves: int | None, given: ClassKeywords) -> int | None:
    if (m := SIZE("fitted_leaves", fitted_leaves)) is None:
        return None
    refuse_given("with --fitted-leaves, which needs trees", class_size=given.get("class_size"))
    by_depth = None if (depth := given.get("depth")) is None else 2**depth
    for most, limit in ((given.get("leaves"), "K"), (by_depth, "depth")):
        if most is not None and m > most:
            cause = f"a tree with {m} leaves is not in the class: its {limit} allows at most {most}"
            raise Refusal(cause, "give the limit that was fixed before fitting")
    return m


def chosen(name: str, **bounds: Bound | None) -> Bound:
    if (bound := bounds.get(name)) is None:
        fix = "choose hoeffding or kl, or binomial with --errors: it holds for the 0-1 loss only"
        raise Refusal(f"--bound {name} does not apply", fix)
    return bound
