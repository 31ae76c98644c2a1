"""Formats that store numbers in binary, read a batch at a time: .npy, Parquet and Feather."""

import io
import json
from collections.abc import Iterator
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from treebound_cli.inputs.cells import stored
from treebound_cli.inputs.formats.source import Source
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.refusal import Refusal, quoted
from treebound_cli.validity.given import HALF_PRECISION, SINGLE_PRECISION, check_trees

_BATCH_CELLS = 1 << 18


class _Batch(NamedTuple):
    values: Doubles
    texts: dict[int, list[str]]  # the columns that are not numbers

    def cells(self, row: int) -> list[str]:
        found = list(map(stored, self.values[row].tolist()))
        return [self.texts[i][row] if i in self.texts else cell for i, cell in enumerate(found)]

    def block(self, start: int, line: int, plan: Plan) -> Block | None:
        if plan.width != self.values.shape[1] or not self.texts.keys().isdisjoint(plan.numeric):
            return None
        values = self.values[start:]
        if len(plan.numeric) < plan.width:
            values = values[:, plan.numeric]
        if np.isinf(values).any() or (np.isnan(values).any() and not plan.has_gaps):
            return None
        texts = [
            self.texts[i][start:]
            if i in self.texts
            else list(map(stored, self.values[start:, i].tolist()))
            for i in plan.texts
        ]
        lines = range(line, line + len(values))
        if not plan.has_classes:
            return Block(lines, values, texts)
        classes, places = np.unique(values, return_inverse=True)
        labels = list(map(stored, classes.tolist()))
        return Block(lines, places.reshape(values.shape).astype(float), texts, labels)


def _table(name: str, batches: Iterator[_Batch], header: list[str] | None, **details: Any) -> Table:
    batch, taken, line = _Batch(np.empty((0, 0)), {}), 0, 0 if header is None else 1

    def has_more() -> bool:
        nonlocal batch, taken
        while taken == len(batch.values) and (following := next(batches, None)):
            batch, taken = following, 0
        return taken < len(batch.values)

    def rest(plan: Plan | None) -> Iterator[Any]:
        nonlocal taken, line
        while has_more():
            block = batch.block(taken, line + 1, plan) if plan else None
            for _ in range(1 if block or not plan else len(batch.values) - taken):
                size = len(block.lines) if block else 1
                taken, line = taken + size, line + size
                yield block or Row(line, batch.cells(taken - 1))

    def rows() -> Iterator[Row]:
        if header is not None:
            yield Row(1, header)
        yield from rest(None)

    return Table(name, rows(), "row", header is not None, bulk=rest, **details)


def read_npy(stream: IO[bytes]) -> Table:
    fix = "save a two-dimensional array of numbers with numpy.save"
    try:
        is_old = npy.read_magic(stream) == (1, 0)
        shape, by_column, dtype = (
            npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        )(stream)
    except Exception as error:  # the header is Python source, and fails in as many ways
        raise Refusal(f"the .npy file is damaged ({quoted(str(error))})", fix) from None
    if dtype.kind not in "fiubU" or len(shape) > 2 or min((*shape, dtype.itemsize)) < 1:
        cause = f"the .npy file holds {dtype} values in the shape {shape}; nothing is unpickled"
        raise Refusal(cause, fix)
    rows, columns = (*shape, 1, 1)[:2]
    check_trees(min(rows, columns), f"the .npy file has the shape {shape}")

    def batches() -> Iterator[_Batch]:
        step = rows if by_column else max(1, _BATCH_CELLS // columns)
        for start in range(0, rows, step):
            # In pieces, so that a header which promises more than the file holds reserves nothing.
            data, size = bytearray(), min(step, rows - start) * columns * dtype.itemsize
            while len(data) < size and (piece := stream.read(min(1 << 22, size - len(data)))):
                data += piece
            if len(data) < size:
                raise Refusal(f"the .npy file is truncated: it should hold {shape} values", fix)
            array = np.frombuffer(data, dtype).reshape(-1, columns, order="F" if by_column else "C")
            for part in np.array_split(array, -(-array.size // _BATCH_CELLS)):
                if dtype.kind == "U":
                    yield _Batch(np.zeros(part.shape), dict(enumerate(part.T.tolist())))
                    continue
                with np.errstate(all="ignore"):
                    doubles = np.ascontiguousarray(part, float)
                yield _Batch(doubles, {})
        if stream.read(1):
            raise Refusal("more data follow the array's end, such as a second array", fix)

    precision = HALF_PRECISION if dtype.kind == "f" and dtype.itemsize == 2 else SINGLE_PRECISION
    return _table("a NumPy array", batches(), None, precision=precision)


def _arrow_parts(content: str | bytes, kind: str) -> Iterator[Any]:
    """What `_table` needs to know, and then the batches."""
    from arro3.core import DataType
    from arro3.io import read_ipc, read_parquet

    read = read_parquet if kind == "Parquet" else read_ipc
    reader = read(content if isinstance(content, str) else io.BytesIO(content))
    names, types = reader.schema.names, reader.schema.types
    saved = json.loads(reader.schema.metadata.get(b"pandas", b"{}")).get("index_columns", [])
    index = [names.index(name) for name in saved if name in names]
    order = index + [i for i in range(len(names)) if i not in index]  # pandas stores its index last
    yield {
        "header": ["" if names[i].startswith("__index_level_") else names[i] for i in order],
        "has_index": True if index else None,
        "precision": HALF_PRECISION if any(map(DataType.is_float16, types)) else SINGLE_PRECISION,
    }
    for batch in reader:
        values = np.zeros((len(order), batch.num_rows))
        texts: dict[int, list[str]] = {}
        for place, column in enumerate(map(batch.column, order)):
            if not DataType.is_numeric(column.type):
                texts[place] = list(map(stored, column.to_pylist()))
            elif column.null_count:
                values[place] = np.array(column.to_pylist(), float)
            else:
                values[place] = column.cast(DataType.float64()).to_numpy()
        step = max(1, _BATCH_CELLS // len(order))
        for rows in (slice(start, start + step) for start in range(0, batch.num_rows, step)):
            part = np.ascontiguousarray(values[:, rows].T)
            yield _Batch(part, {place: column[rows] for place, column in texts.items()})


def read_arrow(file: Source, kind: str) -> Table:
    """In a worker, since a damaged file can make the library abort its process."""
    from treebound_cli import workers

    def parts(content: str | bytes) -> Iterator[Any]:
        try:
            yield from workers.in_turn([partial(_arrow_parts, content, kind)])
        except workers.Died:
            cause = f"the {kind} file is damaged or cut short, or too large for the memory"
            raise Refusal(cause, "save it again, or as CSV") from None

    found = parts(file.path or file.seekable_copy().read())
    return _table(kind, found, **next(found))
