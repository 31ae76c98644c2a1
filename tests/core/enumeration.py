"""Every tree of a small class, built one by one: a label, or (rule, left, right)."""

from itertools import product


def with_leaves(leaves, rules, labels):
    if leaves == 1:
        return list(labels)
    return [
        tree
        for left in range(1, leaves)
        for tree in product(
            rules, with_leaves(left, rules, labels), with_leaves(leaves - left, rules, labels)
        )
    ]


def up_to_leaves(leaves, rules, labels):
    return [tree for size in range(1, leaves + 1) for tree in with_leaves(size, rules, labels)]


def up_to_depth(depth, rules, labels):
    below = up_to_depth(depth - 1, rules, labels) if depth else []
    return [*labels, *product(rules, below, below)]


def predict(tree, x):
    """A rule is a threshold on x."""
    while isinstance(tree, tuple):
        tree = tree[1] if x <= tree[0] else tree[2]
    return tree
