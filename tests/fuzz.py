"""Coverage-guided fuzzing: `python -m tests.fuzz expression|table [libFuzzer options]`.

It needs `pip install atheris`. The only outcomes allowed are an answer and a refusal.
"""

import io
import math
import sys
import warnings
from contextlib import suppress
from fractions import Fraction

import atheris

with atheris.instrument_imports(include=["treebound_cli"]):
    from treebound_cli.inputs.source import Source

    from treebound_cli.core import covariance, validity
    from treebound_cli.inputs import expression, fast, grid, matrix, predictions, ranges, typed  # noqa: F401
    from treebound_cli.numerics.digits import decimal_text
    from treebound_cli.refusal import Refusal

# The app turns an overflow of doubles into a refusal too.
REFUSALS = (Refusal, OverflowError)


def expressions(data):
    text = data.decode(errors="surrogateescape")
    with suppress(Refusal):
        value = expression.number_or_function(text)
        decimal_text(value.at(3) if isinstance(value, FunctionOfB) else value)
    with suppress(Refusal):
        ranges.expand(text) if ".." in text else typed.from_text(text)


def tables(data):
    def grid_of(is_matrix):
        return grid.read(Source(io.BytesIO(data)), grid.Hints(), is_matrix)

    if not data:
        return
    with suppress(*REFUSALS):
        given = matrix.read(grid_of(is_matrix=True))
        validity.check(given)
        ones = [Fraction(1)] * len(given.labels)
        assert covariance.average(given.matrix, ones, None).variance >= 0
    for transpose in (None, True):
        with suppress(*REFUSALS):
            choices = predictions.Choices(False, transpose, None, ())
            moments = predictions.read(grid_of(is_matrix=False), choices).moments
            assert 0 <= moments.variances.min() <= moments.variances.max() < math.inf


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv[1:], {"expression": expressions, "table": tables}[sys.argv[1]])
    atheris.Fuzz()
