"""Both ways: what is valid is accepted, and nothing that is added changes an answer unseen."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.inputs.test_matrix import saved
from tests.support import as_csv, results, run

SEEDS = st.integers(0, 10**6)


def r_print(frame, digits):
    """R gives each column the decimals that its smallest entry needs."""
    places = (digits - 1 - np.floor(np.log10(frame.abs().min()))).clip(0, 12).astype(int)
    return frame.to_string(
        formatters={c: f"{{:.{places[c]}f}}".format for c in frame}, line_width=80
    )


def numpy_print(frame, digits):
    return np.array2string(frame.to_numpy(), precision=digits, threshold=10**6, suppress_small=True)


WRITERS = {
    "to_csv, decimals": lambda f, d: f.to_csv(float_format=f"%.{d}f"),
    "to_csv, digits": lambda f, d: f.to_csv(float_format=f"%.{d + 2}g"),
    "to_csv, rounded": lambda f, d: f.round(d).to_csv(),
    "whole numbers": lambda f, d: (f * 10 ** (d + 1)).round().astype(int).to_csv(),
    "whole floats": lambda f, d: (f * 10 ** (d + 1)).round().to_csv(),
    "single": lambda f, d: f.astype("f4").to_csv(),
    "to_json": lambda f, d: f.to_json(double_precision=d),
    "to_excel": lambda f, d: saved(f.round(d).to_excel),
    "to_parquet": lambda f, d: saved(f.round(d).to_parquet),
    "to_markdown": lambda f, d: f.to_markdown(floatfmt=f".{d}f"),
    "pandas print": lambda f, d: f.round(d).to_string(),
    "savetxt, rounded": lambda f, d: saved(lambda file: np.savetxt(file, f.round(d))),
    "savetxt, exponents": lambda f, d: saved(lambda file: np.savetxt(file, f, f"%.{d + 1}e")),
    "savetxt, single": lambda f, d: saved(lambda file: np.savetxt(file, f.astype("f4"))),
    "npy, single": lambda f, d: saved(lambda file: np.save(file, f.to_numpy("f4"))),
    "npy, half": lambda f, d: saved(lambda file: np.save(file, f.to_numpy("f2"))),
    "numpy print": numpy_print,
    "R print": lambda f, d: r_print(f, d + 2),
    "write.csv2": lambda f, d: f.to_csv(sep=";", decimal=",", float_format="%.15g"),
}


@pytest.mark.parametrize("writer", WRITERS)
@settings(max_examples=25)
@given(
    SEEDS,
    st.sampled_from([2, 3, 5, 12, 60, 130]),
    st.sampled_from([1, 2, 9, 200]),
    st.integers(1, 8),
)
def test_a_valid_matrix_is_accepted_however_it_was_rounded(writer, seed, size, rank, digits):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(size, rank)) + 0.5
    factors *= rng.uniform(3.5, 9, (size, 1)) / np.linalg.norm(factors, axis=1, keepdims=True)
    names = [f"t{i}" for i in range(size)]
    frame = pd.DataFrame(factors @ factors.T, names, names)
    scale = 10 ** (digits + 1) if writer.startswith("whole") else 1
    found = results("variance", WRITERS[writer](frame, digits))
    assert found["trees"] == size
    assert found["variance"] / scale == pytest.approx(frame.to_numpy().mean(), abs=0.06)


def with_margin(frame, kind, label):
    wider = frame.assign(**{label: frame.agg(kind, axis=1)})
    return pd.concat([wider, wider.agg(kind).to_frame(label).T])


def cut(text, seed):
    """Inside the last number: a cut between rows leaves a whole table."""
    return text.rstrip()[: -1 - seed % 6]


def twice(frame, **options):
    half = len(frame) // 2
    return frame[:half].to_csv(**options) + frame[half:].to_csv(**options)


def ids(frame, seed):
    return np.random.default_rng(seed).permutation(10 * len(frame))[: len(frame)]


SCALES = [
    "x 10^-3",
    "1e-3 *",
    "(×1000)",
    "Covariance (in thousands)",
    "# scaled by 100",
    "Table 2, x 1e4",
]
FOR_BOTH = {
    "sums": lambda f, s: with_margin(f, "sum", "Total").to_csv(),
    "means, in German": lambda f, s: with_margin(f, "mean", "Mittel").round(4).to_csv(),
    "sums in a workbook": lambda f, s: saved(with_margin(f, "sum", "Summe").to_excel),
    "a last row": lambda f, s: with_margin(f, "mean", "Mittel").iloc[:, :-1].to_csv(),
    "a last column": lambda f, s: with_margin(f, "sum", "Summe").iloc[:-1].to_csv(),
    "a repeated header": lambda f, s: twice(f),
    "a repeated header of numbers": lambda f, s: twice(pd.DataFrame(f.to_numpy()), index=False),
    "an id": lambda f, s: f.assign(id=ids(f, s)).to_csv(),
    "an id, no header": lambda f, s: f.set_axis(ids(f, s)).to_csv(header=False),
    "a second index": lambda f, s: f.reset_index().to_csv(),
    "two levels": lambda f, s: f.set_axis(
        pd.MultiIndex.from_arrays(divmod(np.arange(len(f)), 3))
    ).to_csv(header=s % 2 == 0),
    "a scale above": lambda f, s: f"{SCALES[s % 6]}\n{(f * 1000).to_csv(header=s % 4 < 2)}",
    "a scale below": lambda f, s: f"{(f * 1000).to_csv()}{SCALES[s % 6]}\n",
    "a scale on a print": lambda f, s: f"{SCALES[s % 6]}\n{numpy_print(f * 1000, 8)}",
    "a cut": lambda f, s: cut(f.to_csv(float_format="%.6f"), s),
    "a cut exponent": lambda f, s: cut(as_csv(f.to_numpy(), "{:.8e}".format), s),
    "a cut archive": lambda f, s: saved(lambda file: f.to_csv(file, compression="gzip"))[
        : -1 - s % 40
    ],
    "a second table": lambda f, s: f"{f.to_csv()}\nRun 2\n{(f * 2).to_csv()}",
    "a table beside": lambda f, s: pd.concat([f.assign(**{"": None}), f * 2], axis=1).to_csv(),
}


def assert_clean_or_refused(command, clean, spoiled):
    expected = results(command, clean)
    code, out, err = run(f"{command} --value --digits 12", spoiled)
    assert (code == 2 and "fix: " in err) or float(out) == pytest.approx(expected["variance"], 1e-6)


@pytest.mark.parametrize("addition", FOR_BOTH)
@settings(max_examples=15)
@given(SEEDS, st.sampled_from([2, 3, 4, 7, 55, 110]))
def test_a_matrix_with_something_added(addition, seed, size):
    names = [f"t{i}" for i in range(size)]
    matrix = np.cov(np.random.default_rng(seed).normal(size=(size, size + 5)) * 9).round(4)
    frame = pd.DataFrame(matrix, names, names)
    assert_clean_or_refused("variance", frame.to_csv(), FOR_BOTH[addition](frame, seed))


@pytest.mark.parametrize("addition", FOR_BOTH)
@settings(max_examples=15)
@given(SEEDS, st.sampled_from([6, 9, 130]), st.sampled_from([5, 8, 150]), st.booleans())
def test_predictions_with_something_added(addition, seed, rows, trees, is_transposed):
    table = np.random.default_rng(seed).normal(150, 40, (rows, trees)).round(2)
    frame = pd.DataFrame(table).add_prefix("tree_")
    frame, option = (frame.T, "--transpose") if is_transposed else (frame, "")
    spoiled = FOR_BOTH[addition](frame, seed)
    assert_clean_or_refused(f"estimate --rows datasets {option}", frame.to_csv(), spoiled)
