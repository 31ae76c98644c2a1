"""Formats that store numbers in binary, read a batch at a time: .npy, Parquet and Feather."""

import io
import json
from collections.abc import Iterator
from functools import partial
from itertools import chain, starmap
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from treebound_cli import workers
from treebound_cli.inputs.cells import stored
from treebound_cli.inputs.formats.source import Source
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.refusal import Refusal, quoted
from treebound_cli.validity.given import HALF_PRECISION, SINGLE_PRECISION, check_trees

_BATCH_CELLS = 1 << 18


def _as_cells(values: Doubles) -> list[str]:
    return list(map(stored, values.tolist()))


class _Batch(NamedTuple):
    values: Doubles
    texts: dict[int, list[str]]  # the columns that are not numbers

    def part(self, start: int, stop: int | None = None) -> "_Batch":
        with np.errstate(all="ignore"):
            values = np.ascontiguousarray(self.values[start:stop], float)
        return _Batch(values, {i: column[start:stop] for i, column in self.texts.items()})

    def parts(self) -> Iterator["_Batch"]:
        step = max(1, _BATCH_CELLS // self.values.shape[1])
        return (self.part(start, start + step) for start in range(0, len(self.values), step))

    def row(self, row: int, line: int) -> Row:
        found = enumerate(_as_cells(self.values[row]))
        return Row(line, [self.texts[i][row] if i in self.texts else cell for i, cell in found])

    def block(self, lines: range, plan: Plan) -> Block | None:
        if plan.width != self.values.shape[1] or not self.texts.keys().isdisjoint(plan.numeric):
            return None
        values = self.values if len(plan.numeric) == plan.width else self.values[:, plan.numeric]
        if not lines or np.isinf(values).any() or (np.isnan(values).any() and not plan.has_gaps):
            return None
        texts = [self.texts.get(i) or _as_cells(self.values[:, i]) for i in plan.texts]
        if not plan.has_classes:
            return Block(lines, values, texts)
        classes, places = np.unique(values, return_inverse=True)
        return Block(lines, places.reshape(values.shape), texts, _as_cells(classes))


def _table(name: str, batches: Iterator[_Batch], header: list[str] | None, **details: Any) -> Table:
    top = [] if header is None else [Row(1, header)]
    line, taken, opened = len(top), 0, list[_Batch]()

    def rows() -> Iterator[Row]:
        nonlocal line, taken
        for batch in batches:
            opened[:] = [batch]
            for taken in range(1, len(batch.values) + 1):
                yield batch.row(taken - 1, line := line + 1)

    def bulk(plan: Plan) -> Iterator[Block | Row]:
        last = line
        for batch in chain((batch.part(taken) for batch in opened), batches):
            lines = range(last + 1, (last := last + len(batch.values)) + 1)
            block = batch.block(lines, plan)
            yield from [block] if block else starmap(batch.row, enumerate(lines))

    return Table(name, chain(top, rows()), "row", bool(top), bulk=bulk, **details)


def read_npy(stream: IO[bytes]) -> Table:
    fix = "save a two-dimensional array of numbers with numpy.save"
    try:
        is_old = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(stream)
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
            texts = dict(enumerate(array.T.tolist())) if dtype.kind == "U" else {}
            yield from _Batch(np.zeros(array.shape) if texts else array, texts).parts()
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
        yield from _Batch(values.T, texts).parts()


def read_arrow(file: Source) -> Table:
    """In a worker, since a damaged file can make the library abort its process."""

    def parts(content: str | bytes) -> Iterator[Any]:
        try:
            yield from workers.in_turn([partial(_arrow_parts, content, file.kind)])
        except workers.Died:
            cause = f"the {file.kind} file is damaged or cut short, or too large for the memory"
            raise Refusal(cause, "save it again, or as CSV") from None

    found = parts(file.path or file.seekable_copy().read())
    return _table(file.kind, found, **next(found))
