"""What the kinds of estimate say alike."""

from typing import NamedTuple

from treebound_cli.core.estimate import Estimate
from treebound_cli.result import Quantity


class Words(NamedTuple):
    """For the quantity that more trees bring down."""

    axis: str
    quantity: str
    limit: str
    trees_for_target: str
    trees_for_tolerance: str = ""


VARIANCE = Words("Variance", "a variance", "floor", "W/(t - floor)", "W/(tau*floor)")
SIZES = [Quantity("trees", "Trees", "B"), Quantity("rows", "Rows", "R")]
PROJECTED = Quantity("variance_at_trees", "Variance with B′ trees", "V_prime", "floor + W/B_prime")


def ends(key: str, label: str) -> list[Quantity]:
    return [
        Quantity(f"{key}_low", f"{label}, at least", side="lower"),
        Quantity(f"{key}_high", f"{label}, at most", side="upper"),
    ]


def target_notes(found: Estimate, has_target: bool) -> list[str]:
    if (
        has_target
        and found.floor_high is not None
        and (found.floor_low or 0) <= (found.target or 0) <= found.floor_high
    ):
        return [
            "The target lies inside the floor's interval, so these data cannot tell whether any "
            "number of trees reaches it."
        ]
    return []
