"""Chooses the words for an estimate, and adds those that every kind shares."""

from treebound_cli.commands.forests import one_forest, replicates
from treebound_cli.commands.forests.reading import Data
from treebound_cli.commands.forests.words import Words, ends
from treebound_cli.core import estimate as core
from treebound_cli.numerics.digits import percent_text, short_text
from treebound_cli.result import AgainstTrees, Assumption, Quantity, Result
from treebound_cli.validity.question import Question


def _why_not(found: core.Estimate, asked: Question) -> str:
    if asked.tolerance is not None and asked.rows == "reruns" and not found.floor_low:
        return (
            "none, as the floor cannot be told from 0, so there is nothing to come close to; "
            "give --target"
        )
    return (
        "unreachable, as the estimated limit is "
        f"{short_text(found.curve.limit if found.curve else 0)}"
    )


def _asking_for_trees(
    result: Result, found: core.Estimate, asked: Question, words: Words
) -> Result:
    formula = words.trees_for_target if asked.tolerance is None else words.trees_for_tolerance
    has_noise = found.curve.noise if found.curve else found.working["F"]
    needed = Quantity(
        "trees_needed",
        "Trees needed",
        "B[t]",
        f"max(1, ceil({formula}))" if has_noise else "",
        "upper",
    )
    last = (
        [needed.step("Solve for the number of trees, and round up")] if found.trees_needed else []
    )
    if asked.tolerance is None:
        title = f"Trees needed for {words.quantity} of {short_text(asked.target or 0)}"
    else:
        title = f"Trees needed to come within {percent_text(asked.tolerance)} of the {words.limit}"
    return result._replace(
        answer="trees_needed",
        title=title,
        quantities=[needed, *result.quantities, *ends(needed.key, needed.label)],
        steps=lambda: [*result.steps(), *last],
        why_not="" if found.trees_needed else _why_not(found, asked),
        traces=(),
        band=(),
    )


def _plot(found: core.Estimate, asked: Question, words: Words) -> AgainstTrees:
    curve, band = found.curve, None
    if curve and found.floor_high is not None:
        band = (
            curve._replace(limit=found.floor_low or 0.0).at,
            curve._replace(limit=found.floor_high).at,
        )
    return AgainstTrees(
        f"{words.axis}, by the number of trees",
        words.axis,
        curve.at if curve else lambda trees: core.flip_rate(found.working["F"], trees),
        {
            words.limit.capitalize(): curve.limit if curve and curve.limit else None,
            "Target": found.target or None,
        },
        [250, asked.trees, found.trees_needed],
        found.trees,
        band,
    )


def answer(data: Data, asked: Question, is_level_default: bool) -> Result:
    found = core.answer(data.forest, asked, data.groups, data.jackknives)
    result, words = (one_forest if asked.rows == "points" else replicates).describe(
        found, asked, data
    )
    added = [Assumption("reading", "assumed", f"read as {data.reading}")]
    has_level = found.floor is not None
    if has_level:
        level = (
            f"the intervals are at the {'default ' if is_level_default else ''}level "
            f"{short_text(asked.confidence)}"
        )
        added.append(
            Assumption("confidence", "assumed", level, "the intervals are at each row's level")
        )
    plain = result
    result = result._replace(
        symbols={
            **found.working,
            **result.symbols,
            "B_prime": asked.trees,
            "t": found.target,
            "tau": asked.tolerance,
        },
        assumptions=lambda: [added[0], *plain.assumptions(), *added[1:]],
        defaults={"confidence": asked.confidence} if has_level and is_level_default else {},
        plot=lambda: _plot(found, asked, words),
    )
    return result if found.target is None else _asking_for_trees(result, found, asked, words)
