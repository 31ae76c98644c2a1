"""Coverage-guided fuzzing: `python -m tests.fuzz expression|table [libFuzzer options]`.

It needs `pip install atheris`. The only outcomes allowed are an answer and a refusal.
"""

import io
import math
import sys
import warnings
from contextlib import suppress
from unittest.mock import patch

import arro3.io  # noqa: F401 (so that no worker has to)
import atheris

with atheris.instrument_imports(include=["treebound_cli"]):
    from treebound_cli.commands.forests import reading
    from treebound_cli.commands.shared.files import FileOptions, read_matrix
    from treebound_cli.core.variance import variance
    from treebound_cli.inputs import expression, matrix, ranges, typed  # noqa: F401
    from treebound_cli.inputs import table as tables
    from treebound_cli.inputs.formats import arrays, plain, workbook  # noqa: F401
    from treebound_cli.inputs.table import Choices
    from treebound_cli.numerics.digits import decimal_text
    from treebound_cli.numerics.values import FunctionOfB
    from treebound_cli.refusal import Refusal
    from treebound_cli.validity import precision, witness  # noqa: F401

CHOICES = [
    Choices(),
    Choices(transpose=True),
    Choices(rows_are_points=True, transpose=False, oob=True),
    Choices(rows_are_points=True, transpose=False, classes=True),
    Choices(rows_are_points=True, truth="y", columns=["*"]),
    Choices(transpose=True, group="y", ignore=["1"]),
]


def expressions(data):
    text = data.decode(errors="surrogateescape")
    with suppress(Refusal):
        value = expression.number_or_function(text)
        decimal_text(value.at(3) if isinstance(value, FunctionOfB) else value)
    with suppress(Refusal):
        decimal_text(expression.answer(text))
    with suppress(Refusal):
        ranges.expand(text) if ".." in text else typed.matrix(text)


def piped(data):
    return patch("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))


def table(data):
    with suppress(Refusal), piped(data):
        assert variance(read_matrix(FileOptions(), "")).variance >= 0
    # A short head lets small inputs reach the code for the rest of a large file.
    for choices in (CHOICES[0], CHOICES[len(data) % len(CHOICES)]):
        with suppress(Refusal), piped(data), patch.object(tables, "_HEAD_ROWS", 6):
            moments = reading.read(None, choices, None).forest.moments
            assert not moments or 0 <= moments.variances.min() <= moments.variances.max() < math.inf


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv[1:], {"expression": expressions, "table": table}[sys.argv[1]])
    atheris.Fuzz()
