"""Could this class, sample and target be those of a bound?"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, TypedDict

from treebound_cli import limits
from treebound_cli.numerics import domains
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import COUNT, NOT_NEGATIVE, POSITIVE, SIZE
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, flag, refuse_both, refuse_given, refuse_unknown


class ClassKeywords(TypedDict, total=False):
    leaves: int | None
    depth: int | None
    rules: int | None
    levels: Sequence[int] | None
    features: int | None
    labels: int | None
    class_size: int | None


class GivenClass(NamedTuple):
    class_size: int | None = None
    leaves: int | None = None
    depth: int | None = None
    rules: int = 0
    levels: Sequence[int] = ()
    features: int = 0
    labels: int = 0


def given_class(given: ClassKeywords, needs_size: bool) -> GivenClass:
    refuse_unknown(given, ClassKeywords.__optional_keys__)
    if class_size := COUNT("class_size", given.get("class_size")):
        refuse_given("with --class-size, which is the whole class", **{**given, "class_size": None})
        return GivenClass(class_size)
    if all(value is None for value in given.values()):
        fix = "give its size as -N 1000, or describe its trees: -K 4 (or -D 2) -J 10 -q 2"
        raise Refusal("the class is missing", fix)
    leaves, depth = SIZE("leaves", given.get("leaves")), domains.DEPTH("depth", given.get("depth"))
    rules, listed = COUNT("rules", given.get("rules")) or 0, given.get("levels")
    levels = domains.LEVELS.each("levels", () if listed is None else listed)
    features = COUNT("features", given.get("features")) or 0
    labels = COUNT("labels", given.get("labels")) or 0
    if needs_size and leaves is None and depth is None:
        raise Refusal("the size of the trees is missing", "give --leaves K or --depth D: -K 4")
    if not (has_splits := rules or levels or features) or not labels:
        splits = (
            "-J for fixed rules, --levels for factors or, in a bound, --features for thresholds"
        )
        raise Refusal(
            f"{'--labels' if has_splits else '--rules'} must be given: shapes alone bound "
            "nothing, because one shape is a different predictor for every choice of splits and "
            "leaf labels",
            "give -q, the number of leaf labels" + ("" if has_splits else f", and {splits}"),
        )
    return GivenClass(None, leaves, depth, rules, levels, features, labels)


def require_finite(given: ClassKeywords) -> None:
    if given.get("features") is not None:
        cause = "--features allows any threshold, so the class is not finite"
        raise Refusal(cause, "ask `treebound risk-bound --errors 0`, with the same class and -n")


def failure_chance(delta: Number | None, confidence: Number | None) -> Fraction:
    """δ, or 1 - confidence, or 0.05."""
    refuse_both(delta=delta, confidence=confidence)
    if confidence is not None:
        return 1 - domains.CONFIDENCE("confidence", confidence)
    return domains.DELTA("delta", delta) or Fraction(1, 20)


def loss_range(max_loss: Number | None) -> Fraction:
    return POSITIVE("max_loss", max_loss) or Fraction(1)


def sample_size(samples: int | None) -> int:
    if samples is None:
        raise Refusal("the bound needs the number of observations", "give it as -n 1000")
    return SIZE("samples", samples)


def size_for_epsilon(n: int | None) -> int:
    if n is None:
        raise Refusal("neither n nor epsilon is given", "give -n to get epsilon, or -e to get n")
    return n


def require_sample_or_gap(samples: int | None, gap: Number | None) -> None:
    if samples is None and gap is None:
        fix = "give a class with -n or --gap, as in -N 1000 -n 500, or --epsilon alone"
        raise Refusal("there is nothing to find the gap from", fix)


def tolerated(name: str, gap: Number, max_loss: Fraction) -> Fraction:
    """A gap in risk that is worth asking for: 5 is more likely to mean 5%."""
    if (value := POSITIVE(name, gap)) >= max_loss:
        raise Refusal(
            f"{flag(name)} {short_text(value)} is the loss's whole range or more, so it "
            "says nothing",
            f"give less than {short_text(max_loss)}: type five percent as 5% or 0.05",
        )
    return value


def too_many_brackets() -> Refusal:
    cause = f"so small a gap needs more than the limit of 2^{limits.FINEST_GRID} brackets"
    return Refusal(cause, "choose a target that a real sample could meet")


def possible_risk(best_risk: Number | None, top: Fraction) -> Fraction | None:
    if (best := NOT_NEGATIVE("best_risk", best_risk)) is not None and best > top:
        cause = f"a risk of {short_text(best)} is impossible for a loss of at most"
        fix = "give it as a proportion, such as 0.1 or 10%, or set --max-loss"
        raise Refusal(f"{cause} {short_text(top)}", fix)
    return best


def grid_spacing(spacing: Number | None, given: ClassKeywords, is_alone: bool) -> Fraction | None:
    refuse_given("on a grid", labels=given.get("labels"), class_size=given.get("class_size"))
    if spacing is None and is_alone:
        raise Refusal("no grid is given", "give -s 0.1, or a class and n: -J 10 -K 4 -n 1000")
    return domains.SPACING("spacing", spacing)
