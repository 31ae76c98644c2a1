import gzip
import tracemalloc
from statistics import NormalDist
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.inputs.test_matrix import saved
from tests.support import as_csv, refusal, report, results, run
from treebound_cli.inputs.formats import plain

TABLE = np.random.default_rng(0).normal(100, 20, (120, 6)).round(4)
FRAME = pd.DataFrame(TABLE).add_prefix("tree_")
NAMED = FRAME.set_axis([f"run {i}" for i in range(120)])
SHUFFLED = FRAME.sample(frac=1, random_state=0)
EXPORTS = {
    "bare": ("", as_csv(TABLE)),
    "pandas": ("", pd.DataFrame(TABLE).to_csv()),
    "pandas, header only": ("", pd.DataFrame(TABLE).to_csv(index=False)),
    "pandas, index only": ("", FRAME.to_csv(header=False)),
    "shuffled index": ("", SHUFFLED.to_csv()),
    "shuffled, no corner": ("", SHUFFLED.to_csv(index_label=False)),
    "shuffled, no corner, spaces": ("", SHUFFLED.to_csv(sep=" ", index_label=False)),
    "shuffled print": ("", SHUFFLED.set_axis(list("abcdef"), axis=1).to_string()),
    "shuffled print, stripped": ("", SHUFFLED.to_string().strip()),
    "print with spaced names": ("", NAMED.add_prefix("my ").to_string(line_width=40)),
    "two header rows": ("", pd.concat({"rf": pd.DataFrame(TABLE)}, axis=1).to_csv(index=False)),
    "unnamed trees": ("--ignore y", "y,,,,,,\n" + as_csv(np.c_[TABLE[:, 0] + 7, TABLE])),
    "ids, said to be so": ("--index", SHUFFLED.to_csv(header=False)),
    "text index": ("", NAMED.to_csv()),
    "text index, no header": ("", NAMED.to_csv(header=False)),
    "counting id": ("", FRAME.to_csv(index_label="id")),
    "quoted": ("", FRAME.to_csv(quoting=1)),
    "semicolons": ("", FRAME.to_csv(sep=";", decimal=",")),
    "tabs, spaced index": ("", NAMED.to_csv(sep="\t", header=False)),
    "tabs, spaced names": ("", pd.DataFrame(TABLE).add_prefix("Tree ").to_csv(sep="\t")),
    "spaces, spaced index": ("", NAMED.to_csv(header=False).replace(",", " ")),
    "print without a header": ("", NAMED[::-1].to_string(header=False)),
    "no corner": ("", NAMED.to_csv(sep=" ", index_label=False)),
    "print": ("", FRAME.to_string()),
    "wrapped print": ("", FRAME.to_string(line_width=40)),
    "title": ("", "Forest run 3, all trees\n\n" + FRAME.to_csv()),
    "ignored last": ("--ignore y", FRAME.assign(y=7).to_csv()),
    "ignored inside": (
        "--ignore y --ignore z",
        FRAME.iloc[:, :3].assign(y="a b", z=None).join(FRAME.iloc[:, 3:]).to_csv(),
    ),
    "comment header": (
        "--ignore y",
        saved(lambda f: np.savetxt(f, FRAME.assign(y=7), header=" ".join([*FRAME, "y"]))),
    ),
    "transposed": ("--transpose", FRAME.T.to_csv()),
    "transposed with a response": ("--transpose --ignore y", FRAME.assign(y=7).T.to_csv()),
    "npy": ("", saved(lambda file: np.save(file, TABLE))),
    "xlsx": ("", saved(FRAME.to_excel)),
    "json": ("", FRAME.to_json()),
    "json, a tree an inner key": ("--transpose", FRAME.to_json(orient="index")),
    "parquet": ("", saved(NAMED.to_parquet)),
    "parquet, a tree a row": ("--transpose", saved(NAMED.T.to_parquet)),
    "feather": ("--ignore y", saved(FRAME.assign(y="a").to_feather)),
    "npz": ("", saved(lambda file: np.savez_compressed(file, TABLE))),
    "gzip": ("", gzip.compress(FRAME.to_csv().encode())),
    "joined with cat": ("", FRAME[:110].to_csv() + FRAME[110:].to_csv()),
    "joined, numbered": (
        "",
        "".join(pd.DataFrame(part).to_csv(index=False) for part in (TABLE[:110], TABLE[110:])),
    ),
    "named by hand": (
        "--columns oak --columns '[a-e]'",
        FRAME.set_axis(["oak", *"abcde"], axis=1).assign(y=7).to_csv(),
    ),
    "footnote": ("", FRAME.to_csv() + "Source: our forest\n"),
    "two prints, joined": ("", f"{FRAME[:60].to_string()}\n{FRAME[60:].to_string()}"),
    "a second index, and a pattern": (
        "--columns '*'",
        SHUFFLED.reset_index(names="Unnamed: 0").to_csv(),
    ),
    "dates for an index": ("", FRAME.set_axis([f"Jan {i} 2024" for i in range(120)]).to_csv()),
    "a comment that gives x": ("", "# x = 0.5, 1.2, 3.4, 1, 1, 9, 4\n" + as_csv(TABLE)),
    "a row of text first": (
        "--transpose --ignore city",
        FRAME.assign(city="Oslo")[["city", *FRAME]].T.to_csv(),
    ),
    "lists": ("", str(TABLE.tolist())),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_exports(export):
    options, content = EXPORTS[export]
    found = results(f"estimate --rows datasets {options}", content)
    assert (found["rows"], found["trees"]) == TABLE.shape
    assert found["variance"] == pytest.approx(TABLE.mean(axis=1).var(ddof=1), rel=1e-10)


@given(
    st.sampled_from([name for name, (_, text) in EXPORTS.items() if isinstance(text, str)]),
    st.data(),
)
def test_the_fast_path_reads_and_refuses_as_the_general_one(export, data):
    options, text = EXPORTS[export]
    at = data.draw(st.integers(0, len(text)))
    damage = data.draw(
        st.sampled_from(
            ["", ",", ";", " ", "\t", "e999", "false", "]", '"', ".", "\n", ",1.7e308,"]
        )
    )
    text = text[:at] + damage + text[at + data.draw(st.integers(0, 9)) :]
    quick = run(f"estimate --rows datasets --json --digits 12 {options}", text)
    with patch.object(plain, "doubles", return_value=None):
        assert run(f"estimate --rows datasets --json --digits 12 {options}", text) == quick


@pytest.mark.parametrize(
    ("options", "text", "evidence"),
    [
        ("datasets", FRAME.assign(y=7).to_csv(), "--ignore 'y'"),
        ("datasets", FRAME.assign(x1=7, x2=8).to_csv(), "'x1', 'x2'"),
        ("datasets", FRAME.set_axis(range(500, 620)).to_csv(index_label="id"), "--ignore 'id'"),
        ("datasets", "id,oak,ash\n7,2,3\n5,4,4\n9,6,1", "'id', 'oak', 'ash'"),
        ("datasets --transpose", FRAME.assign(y=7).T.to_csv(), "--ignore 'y'"),
        ("datasets", EXPORTS["comment header"][1], "--ignore 'y'"),
        ("datasets --ignore z", FRAME.to_csv(), "no column 'z'"),
        ("datasets", NAMED.to_csv() + "Total,1,1,1,1,1,1\n", "Total"),
        ("datasets", pd.concat([FRAME, FRAME.agg(["std", "max"])]).to_csv(), "labelled 'std'"),
        ("datasets", FRAME[:9].round().to_csv(header=False) * 2, "--index"),
        ("datasets", SHUFFLED.to_csv(header=False), "--index"),
        ("datasets", as_csv(np.c_[range(120), TABLE.round()]), "--index"),
        ("datasets", as_csv(np.r_[[range(3)], TABLE[:6, :3]]), "--header"),
        ("datasets", pd.DataFrame(TABLE).drop(columns=1).to_csv(index=False), "--header"),
        ("datasets", "11,12,13\n" + as_csv(TABLE[:, :3] > 100), "--header"),
        ("datasets", "run,tree,pred\n7,0,2.5\n7,1,4\n9,0,1\n9,1,3", "pivot"),
        ("datasets", "tree_a,tree_b\n1,5\n2,8\n3,2", "--columns"),
        ("datasets", "a,b,y\n7,2,3\n5,4,4\n9,6,1", "--ignore 'y'"),
        ("points", pd.DataFrame(TABLE).add_prefix("point_").to_csv(), "--transpose"),
        ("points", pd.DataFrame(TABLE).add_prefix("column_").to_csv(), "--transpose"),
        ("datasets", SHUFFLED.round().to_csv(header=False), "--index"),
        ("datasets", as_csv(np.c_[TABLE, TABLE[:, 0] > 100]), "--ignore 7"),
        ("datasets", NAMED.to_csv() + "Mean:,1,1,1,1,1,1\n", "Mean:"),
        ("datasets", FRAME[:10].to_string() + "\n# \u2139 110 more rows", "truncated"),
        ("datasets", "# Tree 1,Tree 2,y\n" + as_csv(TABLE[:, :3]), "--ignore 'y'"),
        ("datasets", "# columns: t1 t2 y\n" + as_csv(TABLE[:, :3]), "--ignore 'y'"),
        ("datasets", "t1 t2 y\n" + as_csv(TABLE[:, :3]), "--ignore 'y'"),
        ("datasets", as_csv(TABLE[:, :3]) + "9.5 6.5 8.25\n", "line 121"),
        ("datasets", '{"run0": [1, 2, 4.5], "run1": [5, 7, 6], "run2": [2, 2, 5]}', "--transpose"),
        ("points", "Predictions: 2.5, 4.5, 9.5, 3", "--index"),
        ("points", "t1 2,5\nt2 4,5\nt3 9,5", "--decimal comma"),
        ("points --classes", "dog,cat,cat,cat", "--index"),
        ("points --classes", "1\n0\n0\n0", "--header"),
        ("datasets", "0,1\n1,1\n0,0\n1,0", "--header"),
        ("points --no-transpose", "0,1,1,0\n1,1,0,0", "--index"),
        ("points", FRAME.T.add_prefix("point").to_csv(), "--transpose"),
        ("points", "151,5\n98,25\n203,5", "--decimal"),
        ("datasets", "0,1,2,3,4,\n" + as_csv(TABLE), "line 2, column 6"),
        ("datasets", as_csv(TABLE) + "1,2,3\n", "line 121, column 4"),
        ("datasets", as_csv(TABLE) + "1,2,3,4,5,6,7\n", "line 121, column 7"),
        ("datasets", as_csv(TABLE) + "#N/A,2,3,4,5,6\n", "line 121, column 1"),
        ("datasets", "4,x,2\n5,5,3\n6,2,2\n7,1,1", "line 1, column 2"),
        ("datasets", ",5,2\n5,5,3\n6,2,2\n4,1,1", "--header"),
        ("points --columns p", 'p\n4.5\n""\n7.5', "line 3"),
        ("points", "V1,V2\nTRUE,FALSE\nTRUE,TRUE", "--classes"),
        ("points", "7.5", "two trees"),
        ("reruns --group g", "g,t1,t2\na,1,2\na,3,5\nb,2,2", "'b' has one row"),
        ("reruns --group g", "g,t1,t2\na,1,2\na,3,5\n,2,2", "line 4, column 1"),
        ("datasets", "1e200,2\n-1e200,3\n5,5", "too large"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals(options, text, evidence):
    assert evidence in refusal(f"estimate --rows {options}", text)


@pytest.mark.parametrize(
    "text",
    [
        "7\n9\n14",
        ",0\n0,7\n1,9\n2,14",
        "[7, 9, 14]",
        "[ 7.  9. 14.]",
        str(list(np.array([7.0, 9, 14]))),
        pd.Series([7, 9, 14]).to_json(),
        "     [,1] [,2]\n[1,]    7    9\n     [,3]\n[1,]   14\n",
    ],
)
def test_a_single_column_is_one_forest(text):
    assert results("estimate --rows points", text)["max_variance"] == pytest.approx(13 / 3)


@pytest.mark.parametrize("text", ["400 100\n150 450\n130 310", "a,b,c\n4,1,745\n5,5,890\n2,0,658"])
def test_small_tables_that_could_be_mistaken(text):
    assert results("estimate --rows datasets", text)["variance"] == pytest.approx(4900 / 3)


def test_a_first_row_with_no_prediction_is_no_title():
    text = ",0,1,2\ntree_0,,,\ntree_1,1.5,2.5,\ntree_2,3.5,6.5,1.5\n"
    assert results("estimate --oob --transpose", text)["trees"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "0\n1\n1\n1\n0",
        '["no", "yes", "yes", "yes", "no"]',
        "['low risk' 'high' 'high' 'high' 'low risk']",
        "[false, true, true, true, false]",
    ],
)
def test_one_column_of_votes(text):
    u = np.sqrt((1 - 0.2**2) * 5 / 4)
    expected = NormalDist().cdf(-0.2 * np.sqrt(5) / u)
    assert results("estimate --classes", text)["flip_rate"] == pytest.approx(expected)


def test_equal_row_means_have_no_skewness():
    notes = report("estimate --rows reruns", "0.1,0.2,0.3\n0.3,0.2,0.1\n0.2,0.3,0.1")["notes"]
    assert notes and not any("skew" in note for note in notes)


def test_each_point_has_a_row_with_its_label():
    rows = report("estimate --rows points --target 10", NAMED.to_csv())["table"]["rows"]
    assert [row[0] for row in rows] == list(NAMED.index)
    assert [row[1]["value"] for row in rows] == pytest.approx(TABLE.mean(axis=1))
    assert [row[3]["value"] for row in rows] == list(np.ceil(TABLE.var(axis=1, ddof=1) / 10))
    assert "The 20 worst of 120" in run("estimate --rows points", NAMED.to_csv()).out


def test_groups_may_be_text_in_any_order_or_a_row():
    frame = FRAME.assign(set=["a", "b", "c"] * 40)
    means = pd.Series(TABLE.mean(axis=1)).groupby(frame["set"])
    for options, text in (("", frame.to_csv()), ("--transpose", frame.T.to_csv())):
        found = results(f"estimate --rows reruns --group set {options}", text)
        assert found["within"] == pytest.approx(means.var().mean())


def test_a_group_beside_a_counter_is_not_one_label():
    text = "set rep t1 t2\nA 1 1 3\nA 2 3 5\nB 1 7 9\nB 2 9 11"
    assert results("estimate --rows reruns --group set --ignore rep", text)["within"] == 2


def test_rows_are_streamed():
    content = (as_csv(np.random.default_rng(0).normal(size=(100, 500))) * 40).encode()
    run("estimate --rows reruns", as_csv(TABLE))  # loads the modules
    tracemalloc.start()
    found = results("estimate --rows reruns", content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["rows"] == 4000
    assert peak < 4000 * 500 * 8 / 2
