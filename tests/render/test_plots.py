import re
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from tests.render.test_formats import LABELLED
from tests.support import CALLS, as_csv, refusal, run

WITH_A_PICTURE = [
    call
    for call in CALLS
    if call.startswith(("variance", "exchangeable", "floor", "estimate", "vote"))
]
SWEEPS = [
    "exchangeable -v 4 -r 0..1:0.25 -B 1..1000:x2",
    "total-variance --variances 2 --between 0..9",
    "count-trees -J 10 -q 2 -K 1..1e12:x10",
    "hoeffding -N 9 -e 0.1 -n 100..1e6:x10",
    "hoeffding --features 9 -q 2 -D 1..6 -n 1e5",
    "erm-gap -N 9 -n 100..1000:100",
    "rounding -J 10 -K 4 -n 1000 -s 0.001..1:x2",
    "risk-bound -N 9 -n 1000 --errors 0..100:10",
    "estimate sk_pred_datasets_x_trees.csv --rows datasets -B 1..1000:x2",
    "exchangeable -v 4 -c 4 -B 1..3",
]


def frame(drawn):
    return [m[1] for m in re.finditer(r"(?m)^[^│┤\n]*[│┤](.*)│$", drawn)]


def picture(call, stdin=b""):
    """What follows the assumptions."""
    code, out, err = run(f"{call} --plot", stdin)
    assert code == 0 and re.search("\n(assumed|omits) ", out), err
    return out.rpartition("\n\n")[2]


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize("call", WITH_A_PICTURE + SWEEPS)
def test_a_terminal_plot_fits_and_shows_something(call, columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    drawn = picture(call)
    assert max(map(len, drawn.splitlines())) <= columns
    assert "\x1b" not in drawn
    rows = frame(drawn)
    marks = [row for row in rows if row.strip()]
    is_curve = "▄▄" in drawn or "**" in drawn
    assert len(marks) >= (1 if is_curve else len(rows) // 2)
    columns_marked = {i for row in rows for i, mark in enumerate(row) if mark != " "}
    assert len(columns_marked) >= 0.9 * len(rows[0])  # from one end of the axis to the other


def heights(drawn, marks):
    """For each column of a plot that has one of the marks, its height from 0 to 1."""
    rows = frame(drawn)
    found = {
        x: 1 - y / (len(rows) - 1)
        for y, row in enumerate(rows)
        for x, mark in enumerate(row)
        if mark in marks
    }
    return np.array(sorted(found.items())).T / [[len(rows[0]) - 1], [1]]


def test_a_curve_has_the_shape_of_its_formula():
    drawn = picture("floor -v 4 -c 1")  # B from 1 to 100 on a log axis, and variance from 0 to 4
    x, y = heights(drawn, "▖▗▘▝▀▄▚▞▌▐▙▛▜▟")
    assert y == pytest.approx((1 + 3 / 100**x) / 4, abs=0.06)
    assert heights(drawn, "-")[1] == pytest.approx(1 / 4, abs=0.04)
    x, y = heights(drawn, ".")
    assert y == pytest.approx(1 / 100**x, abs=0.07)
    x, y = heights(picture("total-variance --variances 0 --between 0..9"), "▖▗▘▝▀▄▚▞▌▐▙▛▜▟")
    assert y == pytest.approx(x, abs=0.06)


@pytest.mark.parametrize(
    ("call", "parts"),
    [
        (
            "sk_forest_test.csv --truth y --tolerance 1%",
            "Mean squared error, by|Limit|Target|Now: 150",
        ),
        ("sk_forest_classes.csv --classes --truth y --target 1%", "Flip rate, by|Target|Now: 25"),
        (
            "sk_forest_test.csv --ignore y --inbag sk_forest_inbag.csv --target 400",
            "Variance, by|Floor|Target|Now: 150|interval",
        ),
    ],
)
def test_a_forests_plot_has_its_title_limit_target_and_size(call, parts):
    drawn = picture(f"estimate {call}")
    assert [part for part in parts.split("|") if part not in drawn] == []


def test_a_long_sweep_and_its_plot_fit_a_screen():
    out = run("hoeffding -N 9 -n 10..5000 --plot").out
    assert out.count("\n") < 50 and "│   10 │" in out and "│ 5000 │" in out


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_file_that_embeds_or_edits_a_plot_is_kept(kind, tmp_path):
    target = tmp_path / f"report.{kind}"
    call = f"floor -v 4 -c 3 --save-plot {target}"
    assert run(call).code == 0
    plot = target.read_bytes()
    for content in (b"Report" + plot, plot + b"notes", plot[:200] + b"edit" + plot[200:]):
        target.write_bytes(content)
        assert "exists" in refusal(call)
        assert target.read_bytes() == content


def test_a_sealed_picture_is_still_valid(tmp_path):
    for kind in ("png", "svg"):
        assert run(f"floor -v 4 -c 3 --save-plot {tmp_path}/plot.{kind}").code == 0
    with Image.open(tmp_path / "plot.png") as image:
        image.verify()
    assert ElementTree.parse(tmp_path / "plot.svg").getroot().tag.endswith("svg")


def test_variance_is_drawn_beside_its_floor_and_the_naive_curve():
    for call in ("floor -v 4 -c 3", "exchangeable -v 4 -c 3 -B 1..50"):
        assert "-- Floor" in picture(call) and "independent" in picture(call)


def test_the_interval_is_a_band():
    assert picture("estimate sk_pred_datasets_x_trees.csv --rows datasets").count("\u2591") > 40


def test_axes_are_logarithmic_where_that_suits():
    assert picture("hoeffding -N 9 -n 10..1e6:x10").count("log scale") == 2
    assert "log scale" not in picture("hoeffding -N 9 -n 100..1000:100")


def test_a_large_heat_map_shows_its_blocks():
    matrix = np.kron(np.eye(2), np.ones((100, 100))) + np.eye(200)
    rows = [line for line in picture("variance", as_csv(matrix)).splitlines() if "\u2588" in line]
    assert rows[0].rstrip("\u2502").endswith(" " * 20)
    assert rows[-2].endswith("\u2593" * 20 + "\u2588\u2588\u2502")


def test_a_heat_map_tells_variances_from_equal_covariances():
    top_row = picture("variance -m '4,1;1,4'").partition("Covariance\n")[2].splitlines()[1]
    assert "\u2588\u2593" in top_row


def test_a_count_has_whole_ticks():
    ticks = picture("hoeffding -J 10 -q 2 -n 1000 -K 2..4").partition("\u2518\n")
    assert "  3  " in ticks[2] and "2.5" not in ticks[2].rpartition("\u2518")[2]


def test_labels_stay_text_in_plots(tmp_path):
    assert all(
        label in picture("variance", LABELLED) for label in ("[red]", r"\input{x}", "$x$", "=1+1")
    )
    assert run(f"variance --save-plot {tmp_path}/map.svg", LABELLED).code == 0
    drawn = (tmp_path / "map.svg").read_text()
    assert "<!-- $x$ -->" in drawn and "Oblique" not in drawn  # as mathematics it would be italic


@pytest.mark.parametrize(
    ("kind", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
def test_a_saved_plot_replaces_only_an_earlier_plot(kind, magic, tmp_path):
    target = tmp_path / f"plot.{kind}"
    for call in (SWEEPS[2], SWEEPS[8]):
        assert run(f"{call} --save-plot {target}").code == 0
        assert target.read_bytes().startswith(magic)
    target.write_text("my thesis")
    assert "exists" in refusal(f"floor -v 4 -c 3 --save-plot {target}")
    assert target.read_text() == "my thesis"


def test_plots_that_cannot_be_made(tmp_path):
    assert ".png" in refusal("floor -v 4 -c 3 --save-plot plot.gif")
    assert "cannot write" in refusal(f"floor -v 4 -c 3 --save-plot {tmp_path}/no/plot.png")
    assert "curves" in refusal("exchangeable -v 1..20 -c 0 -B 1..20 --plot")
    with patch("treebound_cli.render.picture.find_spec", return_value=None):
        assert ".[plot]" in refusal(f"floor -v 4 -c 3 --save-plot {tmp_path}/plot.png")
    assert not list(tmp_path.iterdir())
