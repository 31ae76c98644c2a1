"""The transpose of a stream of blocks, by way of a temporary file if it is large."""

from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import numpy as np

from treebound_cli.numerics.arrays import Doubles

_SLAB_CELLS, _HELD_IN_MEMORY = 1 << 20, 1 << 24


def transposed(blocks: Iterable[Doubles]) -> Iterator[Doubles]:
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as file:
        stored, size = [], 0
        for block in blocks:
            stored.append((file.tell(), len(block)))
            size = block.shape[1]
            file.write(block.T.tobytes())
        step = max(1, _SLAB_CELLS // max(1, sum(height for _, height in stored)))
        for start in range(0, size, step):
            count, parts = min(step, size - start), []
            for offset, height in stored:
                file.seek(offset + 8 * start * height)
                parts.append(np.frombuffer(file.read(8 * count * height)).reshape(count, height))
            yield np.hstack(parts)
