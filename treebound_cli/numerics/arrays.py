"""A Python caller's arrays, checked. They are never changed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treebound_cli.refusal import Refusal

Doubles = NDArray[np.float64]

_BLOCK_CELLS = 1 << 16  # small enough to stay in the processor's cache


def array_of(values: Any, name: str, dimensions: int, kind: type | None = None) -> NDArray[Any]:
    """A single row may be given flat."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        array: NDArray[Any] = np.asarray(values, kind)
        if np.ma.is_masked(values):
            array = np.where(values.mask, np.nan, array)
    except (TypeError, ValueError, OverflowError) as error:
        fix = "give rows of equal length; text labels need classes=True"
        raise Refusal(f"{name} is not an array of numbers: {error}", fix) from None
    if not 0 < array.ndim <= dimensions or not array.size:
        raise Refusal(f"{name} has the shape {array.shape}", f"give {dimensions} dimensions")
    return np.atleast_2d(array) if dimensions == 2 else array


def blocks_of(array: NDArray[Any]) -> list[NDArray[Any]]:
    step = max(1, _BLOCK_CELLS // array.shape[1])
    return [array[start : start + step] for start in range(0, len(array), step)]


def codes_of(labels: NDArray[Any], known: dict[object, float]) -> Doubles:
    """A number for each distinct label, added to `known`; NaN for None, NaN and empty text."""
    flat = labels.ravel().tolist()
    for label in dict.fromkeys(flat):
        if label is not None and str(label) not in ("", "nan", "<NA>"):
            known.setdefault(label, len(known))
    return np.array([known.get(label, np.nan) for label in flat], float).reshape(labels.shape)
