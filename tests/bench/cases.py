"""What is timed against what, and the ratio that is wanted."""

from typing import NamedTuple

from tests.bench import peers


class Case(NamedTuple):
    ours: str  # treebound's arguments; {0} is `file`, and a leading | pipes it in
    peer_name: str
    peer: list[str] | str  # a command, or other arguments to treebound
    at_least: float | None = None  # times as fast as the peer
    at_most: float | None = None  # times the peer's time
    file: str | None = None
    peer_file: str | None = None
    second_file: str | None = None  # {1}
    megabytes: float | None = None
    exit_code: int = 0


LIKE = "exchangeable -v 4 -c 3"
CLASS = "-J 10 -K 4 -q 2"
COUNT = peers.sympy_count(10, 4, 2)


def startup():
    yield Case(f"{LIKE} -B 4", "its imports", peers.TYPER_RICH, at_most=1.15)
    yield Case(f"hoeffding {CLASS} -n 1000", "its imports", peers.TYPER_RICH_FLINT, at_most=1.15)
    yield Case(f"{LIKE} -B 4 --value", "import typer", peers.TYPER, at_most=1.3)
    yield Case(f"{LIKE} -B 4 --value", "qalc", peers.QALC, at_most=1)
    yield Case(f"{LIKE} -B 4 --value", "plain Python", peers.python("print(4/4 + 3*3/4)"))
    for call in ("pac -N 1000 -e 0.1", "vote -B 25 -p 0.35"):
        yield Case(call, "hoeffding", "hoeffding -N 1000 -e 0.1", at_most=1.1)
    yield Case(f"count-trees {CLASS}", "SymPy", peers.sympy(COUNT), at_least=2.4)


def sweeps():
    for call, option in (
        (LIKE, "-B"),
        (f"hoeffding {CLASS}", "-n"),
        ("hoeffding -J 10 -q 2 -n 1e6", "-K"),
    ):
        single = f"{call} {option} 1000 -f csv"
        yield Case(f"{call} {option} 1..10000 -f csv", "one call", single, at_most=20)
    errors = f"risk-bound {CLASS} -n 10000 --errors 0..1000 --value"
    yield Case(errors, "SciPy", peers.scipy_sweep(10_000, 1000), at_least=1.2)


def votes():
    for rho in (0, 0.1):
        peer = peers.scipy_vote(100_000, 0.49, rho)
        yield Case(f"vote -B 100000 -p 0.49 -r {rho}", "SciPy", peer, at_least=2)


def brackets():
    for question in (
        "hoeffding -K 16 -q 2 -n 1e4",
        "hoeffding -K 16 -q 2 -e 0.05",
        "hoeffding -K 16 -q 2 -n 1e5 -e 0.05",
        "hoeffding -q 2 -n 1e7 -e 0.05",
        "erm-gap -D 6 -q 3 --gap 0.1",
        "rounding -K 16 -n 1e5",
        "risk-bound -K 16 -q 2 -n 1e4 --errors 1000",
        "risk-bound -K 16 -n 2e4 --mse 0.52 --span 4.85",
    ):
        yield Case(f"{question} --features 10", "-J 10", f"{question} -J 10", at_most=2)


def bounds():
    for n, errors in ((1000, 100), (10**9, 10**8)):
        ours = f"risk-bound {CLASS} -n {n} --errors {errors}"
        yield Case(ours, "SciPy", peers.scipy_beta(n, errors), at_least=4)
    plain = peers.recurrence(100, 100_000, 2)
    yield Case("count-trees -J 100 -K 1e5 -q 2 --value", "the recurrence", plain, at_least=20)
    small = f"hoeffding {CLASS} -n 1000"
    yield Case("hoeffding -J 10 -K 1e12 -q 2 -n 1e15", "K = 4", small, at_most=1.3)
    yield Case("rounding -J 100 -K 16 -n 10000", "hoeffding", small, at_most=1.3)


def matrices():
    for trees, polars, numpy in ((2000, 2.8, 3), (5000, 6, 4)):
        memory = 3 * 8 * trees**2 / 1e6 + 100
        for file in (f"plain-{trees}", f"singular-{trees}"):
            for name, ratio in (("polars", polars), ("numpy", numpy)):
                yield Case(
                    "variance {0}", name, peers.MATRIX[name], ratio, file=file, megabytes=memory
                )
        file = f"plain-{trees}"
        yield Case("| variance", "polars", peers.MATRIX["polars"], 2, file=file, megabytes=memory)


def layouts():
    kinds = (
        "pandas",
        "r",
        "savetxt",
        "semicolons",
        "digits6",
        "digits6_singular",
        "npy",
        "invalid",
    )
    for trees in (2000, 5000):
        for kind in kinds:
            yield Case(
                "variance {0}",
                "numpy, plain file",
                peers.MATRIX["numpy"],
                at_least=None if kind == "invalid" else 1,
                file=f"{kind}-{trees}",
                peer_file=f"plain-{trees}",
                megabytes=700,
                exit_code=2 if kind == "invalid" else 0,
            )


def forests():
    ours = "estimate {0} --rows datasets"
    for name, ratio in (("numpy", 4), ("pandas", 2), ("polars", 2)):
        yield Case(ours, name, peers.MOMENTS[name], ratio, file="predictions-50000", megabytes=150)
    yield Case(ours, "numpy", peers.MOMENTS["numpy"], file="narrow-500000")
    yield Case(ours, "one core", ours, 1.5, file="predictions-50000")


def one_forest():
    inbag = {"file": "forest-2000", "second_file": "inbag-10000", "megabytes": 250}
    yield Case("estimate {0} --inbag {1}", "pandas", peers.INBAG, 2, **inbag)
    plain, files = (
        "estimate {0} --rows points",
        {"file": "truth-10000", "peer_file": "forest-10000"},
    )
    yield Case("estimate {0} --truth y", "without", plain, at_most=1.3, **files)
    for size in (2000, 20_000):
        read = peers.READ_WITH_PANDAS
        yield Case("estimate {0} --classes", "pandas", read, at_most=1, file=f"classes-{size}")


def memory():
    points = "estimate {0} --rows points --no-transpose"
    yield Case(f"{points} --json", "a table", points, file="narrow-200000", megabytes=150)
    yield Case(f"{LIKE} -B 1..50000 --json", "CSV", f"{LIKE} -B 1..50000 -f csv", megabytes=150)
    many = f"variance --variances {','.join(['1'] * 20_000)} --covariances"
    for ending, code in (("0.5 --plot", 0), ("-0.001", 2)):
        yield Case(f"{many} {ending}", "valid", f"{many} 0.5", megabytes=150, exit_code=code)


def scaling():
    """Ten times the input: the matrix has ten times the entries, and 32 times the arithmetic."""
    ours = "estimate {0} --rows datasets"
    yield Case(
        ours, "a tenth", ours, at_most=10, file="predictions-50000", peer_file="predictions-5000"
    )
    yield Case(
        "variance {0}",
        "a tenth",
        "variance {0}",
        at_most=32,
        file="plain-5000",
        peer_file="plain-1581",
    )
    for form in ("-f csv", "--json", ""):
        yield Case(
            f"{LIKE} -B 1..100000 {form}", "a tenth", f"{LIKE} -B 1..10000 {form}", at_most=10
        )
    count = "count-trees -J 100 -q 2 --value -K"
    yield Case(f"{count} 1e6", "a tenth", f"{count} 1e5", at_most=20)


def interfaces():
    """Every command, small and large, through every way of printing."""

    def epsilon(count, n):
        return f"sqrt(log(40 * {count}) / (2 * {n})).n()"

    large, large_count = "-J 700 -K 1000", peers.sympy_count(700, 1000, 3)
    log_sum = peers.sympy(f"log({large_count}).n()")
    sympy, many = peers.sympy, ",".join(str(i % 17 + 1) for i in range(5000))
    calls = [
        ("variance {0}", "", "numpy", peers.MATRIX["numpy"], "plain-7"),
        ("variance {0}", "", "polars", peers.MATRIX["polars"], "plain-1300"),
        (
            "exchangeable -v 7/3 -r 0.3 -B 37",
            "-B 1..99",
            "SymPy",
            sympy("S(7)/3*(S(3)/10+S(7)/370)"),
            None,
        ),
        (
            "exchangeable {0} --pool -B 9",
            "-B 1..99",
            "polars",
            peers.MATRIX["polars"],
            "plain-1300",
        ),
        (
            "floor -v 9 -c 2 --target 2.03",
            "--target 3..101",
            "SymPy",
            sympy("ceiling(7/S('3/100'))"),
            None,
        ),
        (
            "floor {0} --pool --target 900",
            "--target 901..999",
            "polars",
            peers.MATRIX["polars"],
            "plain-1300",
        ),
        (
            "total-variance --variances 2,7 --between 3",
            "--between 1..99",
            "SymPy",
            sympy("S(9)/2+3"),
            None,
        ),
        (
            f"total-variance --variances {many} --between 3",
            "--between 1..9",
            "SymPy",
            sympy(f"Add({many})/5000+3"),
            None,
        ),
        (
            "estimate {0} --rows datasets -B 9",
            "-B 1..99",
            "numpy",
            peers.MOMENTS["numpy"],
            "narrow-50",
        ),
        (
            "estimate {0} --rows datasets -B 9",
            "-B 1..99",
            "polars",
            peers.MOMENTS["polars"],
            "predictions-5000",
        ),
        (f"count-trees {CLASS}", "-K 1..99", "SymPy", sympy(COUNT), None),
        (f"count-trees {large} -q 3", "-q 4..9", "SymPy", log_sum, None),
        (f"hoeffding {CLASS} -n 730", "-n 1..99", "SymPy", sympy(epsilon(COUNT, 730)), None),
        (
            f"hoeffding {large} -q 3 -n 7e8",
            "-n 1..99",
            "SymPy",
            sympy(epsilon(large_count, 7e8)),
            None,
        ),
        (f"erm-gap {CLASS} -n 730", "-n 1..99", "SymPy", sympy(f"2*{epsilon(COUNT, 730)}"), None),
        (
            f"erm-gap {large} -q 3 -n 7e8",
            "-n 1..99",
            "SymPy",
            sympy(f"2*{epsilon(large_count, 7e8)}"),
            None,
        ),
        (
            "rounding -J 10 -K 4 -s 1 -n 730",
            "-n 1..99",
            "SymPy",
            sympy(f"2+{epsilon(COUNT, 730)}"),
            None,
        ),
        (
            f"rounding {large} -s 0.5 -n 7e8",
            "-n 1..99",
            "SymPy",
            sympy(f"1+{epsilon(large_count, 7e8)}"),
            None,
        ),
        (
            f"risk-bound {CLASS} -n 730 --errors 41",
            "--errors 1..99",
            "SciPy",
            peers.scipy_beta(730, 41),
            None,
        ),
        (
            f"risk-bound {CLASS} -n 7e11 --errors 3e10",
            "--errors 1e9..9e9:1e9",
            "SciPy",
            peers.scipy_beta(7e11, 3e10),
            None,
        ),
    ]
    pac, pandas = "log(20 * 973) * 10", peers.READ_WITH_PANDAS
    calls += [
        ("pac -N 973 -e 0.1", "-N 1..99", "SymPy", sympy(f"ceiling({pac})"), None),
        (f"pac {large} -q 3 -n 7e8", "-n 1..99", "SymPy", log_sum, None),
        ("vote -B 37 -p 0.31", "-B 1..99", "SciPy", peers.scipy_vote(37, 0.31), None),
        (
            "vote -B 980 -p 0.31 -r 0.07",
            "-B 1..99",
            "SciPy",
            peers.scipy_vote(980, 0.31, 0.07),
            None,
        ),
        (
            "risk-bound --features 7 -D 5 -q 2 -n 73000 --errors 410",
            "--errors 1..99",
            "SciPy",
            peers.scipy_beta(73000, 410),
            None,
        ),
        ("estimate {0} --truth y -B 9", "-B 1..99", "pandas", pandas, "truth-1000"),
        ("estimate {0} --classes -B 9", "-B 1..99", "pandas", pandas, "classes-2000"),
    ]
    for call, sweep, name, peer, file in calls:
        for ending in filter(None, (" ", "--json", "--value", "--steps", sweep)):
            yield Case(f"{call} {ending}".strip(), name, peer, file=file)


def python():
    """The Python interface, imports included."""

    def calling(name, arguments, key, times=1):
        return peers.python(
            f"from treebound_cli.core.{name} import {name}; import numpy as np\n"
            f"for i in range(1, {times} + 1): float({name}({arguments}).{key})"
        )

    # Here the call is the peer of the command, so that both are in one table.
    for ours, peer in (
        (f"{LIKE} -B 1..1000", ("exchangeable", "variance=4, covariance=3, trees=i", "variance")),
        ("pac -N 973 -n 1..1000", ("pac", "class_size=973, samples=i", "epsilon")),
        ("vote -p 0.31 -B 1..1000", ("vote", "trees=i, error_rate=0.31", "error")),
        (
            "hoeffding --features 7 -K 9 -q 2 -n 1..1000",
            ("hoeffding", "features=7, leaves=9, labels=2, samples=i", "epsilon"),
        ),
        (
            "risk-bound -N 973 -n 9000 --errors 1..1000",
            ("risk_bound", "class_size=973, samples=9000, errors=i", "risk_upper"),
        ),
    ):
        yield Case(f"{ours} --value", "from Python", calling(*peer, 1000))
    peer = calling("variance", "np.load('{0}')", "variance")
    yield Case("variance {0} --value", "from Python", peer, file="npy-2000")


_GROUPS = (startup, sweeps, bounds, votes, brackets, matrices, layouts, forests, one_forest)
GROUPS = {group.__name__: group for group in (*_GROUPS, memory, scaling, interfaces, python)}
