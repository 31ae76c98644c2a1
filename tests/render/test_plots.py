from unittest.mock import patch

import numpy as np
import pytest

from tests.render.test_formats import LABELLED
from tests.support import CALLS, as_csv, refusal, run

WITH_A_PICTURE = [
    call for call in CALLS if call.startswith(("variance", "exchangeable", "floor", "estimate"))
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


def picture(call, stdin=b""):
    """What follows the assumptions."""
    code, out, err = run(f"{call} --plot", stdin)
    assert code == 0 and "\nassumed " in out, err
    return out.rpartition("\n\n")[2]


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize("call", WITH_A_PICTURE + SWEEPS)
def test_a_terminal_plot_fits_and_shows_something(call, columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    drawn = picture(call)
    assert max(map(len, drawn.splitlines())) <= columns
    assert "\x1b" not in drawn
    inside = "".join(
        line[line.index("\u2502") + 1 : -1]
        for line in drawn.splitlines()
        if line.count("\u2502") == 2
    )
    assert inside.strip()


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
