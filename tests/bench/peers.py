"""The one-liners that treebound replaces. {0} stands for the input file."""


def python(code):
    return ["python", "-c", code]


QALC = ["qalc", "-t", "4/4+(4-1)*3/4"]
TYPER = python("import typer")
TYPER_RICH = python("import typer, rich.console, rich.table, fractions")
TYPER_RICH_FLINT = python("import typer, rich.console, rich.table, fractions, flint")

_CHECKED = "assert np.allclose(C, C.T); e = np.linalg.eigvalsh(C); print(e[0], C.mean())"
_MOMENTS = "S = X.mean(1).var(ddof=1); W = X.var(1, ddof=1).mean(); print(S, S - W / X.shape[1])"
_READERS = {
    "numpy": "import numpy as np; {} = np.loadtxt('{{0}}', delimiter=',')",
    "polars": "import numpy as np, polars; "
    "{} = polars.read_csv('{{0}}', has_header=False).to_numpy()",
    "pandas": "import numpy as np, pandas; {} = pandas.read_csv('{{0}}', header=None).to_numpy()",
}
MATRIX = {name: python(f"{read.format('C')}; {_CHECKED}") for name, read in _READERS.items()}
MOMENTS = {name: python(f"{read.format('X')}; {_MOMENTS}") for name, read in _READERS.items()}


def sympy(expression):
    return python(f"from sympy import *; print({expression})")


def sympy_count(rules, leaves, labels):
    return f"sum(catalan(m-1) * {rules}**(m-1) * {labels}**m for m in range(1, {leaves}+1))"


def scipy_beta(n, errors):
    return python(
        f"from scipy.stats import beta; print(beta.isf(0.05/81642, {errors + 1}, {n - errors}))"
    )


def recurrence(rules, leaves, labels):
    return python(
        f"import sys; sys.set_int_max_str_digits(0); total = t = {labels}\n"
        f"for m in range(1, {leaves}):\n"
        f"  t = t * ({2 * rules * labels} * (2*m-1)) // (m+1); total += t\n"
        "print(total)"
    )


def scipy_sweep(n, most_errors):
    return python(
        f"import numpy as np; from scipy.stats import beta; k = np.arange({most_errors + 1})\n"
        f"print(*beta.isf(0.05/81642, k + 1, {n} - k), sep='\\n')"
    )


def scipy_vote(voters, rate, rho=0):
    shapes = f"{rate} * (1-{rho})/{rho}, (1-{rate}) * (1-{rho})/{rho}"
    law = f"betabinom({voters}, {shapes})" if rho else f"binom({voters}, {rate})"
    half = voters // 2
    return python(
        f"from scipy import stats; X = stats.{law}; print(X.sf({half}) + X.pmf({half})/2)"
    )


READ_WITH_PANDAS = python("import pandas; pandas.read_csv('{0}')")
INBAG = python(
    """
import numpy as np, pandas
T, N = (pandas.read_csv(name).to_numpy() for name in ('{0}', '{1}'))
T = T - T.mean(1, keepdims=True); A = T.T @ T / len(T); B = len(A); W = A.trace() / (B - 1)
for X, f in ((N, N.mean() / N.var(1, ddof=1).mean()), (N == 0, 1 / (N == 0).mean())):
    X = X - X.mean(1, keepdims=True); G = f**2 * (X.T @ X)
    print(((G * A).sum() - W * G.trace()) / (B - 1)**2)
"""
)
