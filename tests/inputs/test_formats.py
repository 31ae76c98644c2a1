"""Containers, options for files, and the causes that refusals name."""

import bz2
import gzip
import io
import lzma
import zipfile
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from tests.inputs.test_matrix import saved
from tests.support import DATA, ROOT, refusal, report, results
from treebound_cli import limits

PLAIN = b"4,1\n1,4\n"


def zipped(*contents):
    def save(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, content in enumerate(contents):
                archive.writestr(f"table{number}", content)

    return saved(save)


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
@pytest.mark.parametrize(
    "name", ["pd_named.csv", "pd.xlsx", "pd.parquet", "pd.feather", "np_cov.npz", "pd_to_json.json"]
)
def test_any_format_in_any_container(name, pack, tmp_path):
    content, expected = pack((DATA / name).read_bytes()), np.load(DATA / "np_cov.npy").mean()
    (tmp_path / "file").write_bytes(content)
    assert results("variance", content)["variance"] == pytest.approx(expected)
    assert results(f"variance {tmp_path}/file")["variance"] == pytest.approx(expected)
    assert "cut short" in refusal("variance", content[:-9])


def test_only_what_is_loaded_whole_has_a_limit_on_its_size():
    rows = np.random.default_rng(0).normal(size=(9000, 4))
    with patch.object(limits, "UNPACKED_BYTES", 100_000):
        assert (
            results("estimate --rows reruns", gzip.compress(pd.DataFrame(rows).to_csv().encode()))[
                "rows"
            ]
            == 9000
        )
        assert "1 GB" in refusal(
            "estimate --rows reruns", gzip.compress(str(rows.tolist()).encode())
        )


@pytest.mark.parametrize(
    ("text", "options", "variance"),
    [
        ("4~1\n1~4", "--delimiter '~'", "2.5"),
        ("4,5;1,5\n1,5;4,5", "--delimiter semicolon", "3"),
        ("a b\tc d\n4\t1\n1\t4", "--delimiter tab", "2.5"),
        ("1,4,1\n2,1,4", "", "2.5"),
        ("7,4,1\n9,1,4", "--index", "2.5"),
        ("a,b\n1,0\n0,4", "--no-index", "1.25"),
        ('"1,200",5\n5,"1,300"', "--decimal point", "627.5"),
        (",a,b,c\na,4,1,5\nb,1,4,5\nc,5,5,10", "", "40/9"),
        (",oak,ash,elm\noak,4,1,2.5\nash,1,4,2.5\nelm,2.5,2.5,4", "", "8/3"),
        (",oak,ash,elm\noak,4,4,4\nash,4,4,4\nelm,4,4,4", "", "4"),
        (",# kids,age\n# kids,4,1\nage,1,2", "", "2"),
        ("i,j,n,cov\na,a,9,4\na,b,9,1\nb,b,9,4", "", "2.5"),
        ("A 2 x 2 matrix, x = 10, lambda = 1e-3\n4,1\n1,4", "", "2.5"),
        ("[[4.875,1.125],[1.125,4.875]]", "", "3"),
    ],
)
def test_readings(text, options, variance):
    assert results(f"variance {options}", text)["variance"] == Fraction(variance)


def test_a_counting_column_can_be_declared_a_tree():
    text = "1,5,9\n2,9,4\n3,4,8"
    assert results("estimate --rows reruns", text)["trees"] == 2
    assert results("estimate --rows reruns --no-index", text)["trees"] == 3
    assert "square" in refusal("variance --no-index", "1,4,1\n2,1,4")


def test_a_stored_number_has_no_decimal_mark():
    mixed = pd.DataFrame([[4.875, "1,125"], ["1,5", 4.875]]).replace("1,125", "1,5")
    workbook = saved(lambda file: mixed.to_excel(file, header=False, index=False))
    assert results("variance", workbook)["variance"] == Fraction("3.1875")
    assert "--decimal" in refusal("variance --decimal comma", "[[4.875,1.125],[1.125,4.875]]")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("4,5;1,5\n1,5;4.875", "decimal mark"),
        ("4.5e-1,1\n1,4.5e-", "cut short"),
        (",a,b\na,4,1\n,(0.01),(0.20)\nb,1,4\n,(0.20),(0.01)", "p-values"),
        (",a,b\na,4,1\np-value,0.01,0.2\nb,1,4\np-value,0.2,0.01", "p-values"),
        (",a,b,Mittel\na,4,1,2.5\nb,1,4,2.5\nMittel,2.5,2.5,2.5", "--no-summary"),
        ("a,b\n1.5,2.5\n\nc,d\n4,1\n1,4", "second table"),
        ("4,1\n1,4\n\n5,2\n2,5", "second table"),
        ("a,b,c\n4,1,\n1,4,\n,,", "missing"),
        ("i,j,r,p\na,a,1,0\na,b,0.5,0.1\nb,b,1,0", "long form"),
        ("4,1\n1,#DIV/0!", "error cell"),
        ("<table><tr><td>4</td></tr></table>", "format is not known"),
        (b"\x80\x04\x95\0\0\0\0", "format is not known"),
        (zipped(PLAIN, PLAIN), "2 files"),
        (saved(lambda file: np.savez(file, a=np.eye(2), b=np.eye(2))), "2 files or arrays"),
        (saved(lambda file: np.save(file, np.eye(2))) * 2, "array's end"),
        (b"PAR1 and no more", "Parquet file is damaged"),
        (saved(pd.DataFrame({"a": [4, 1], "b": [1, None]}).to_parquet), "missing"),
        ("4,1,1\n1,4,NA\n1,NA,NA\n", "missing"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refusal_names_the_true_cause(content, cause):
    assert cause in refusal("variance", content)


def test_all_that_is_skipped_is_reported():
    text = "Run 3\n# seed 7\n,a,b\na,4,1 # first\n# so far\nb,1,4\nSource: our forest\n"
    reading = next(
        a["text"] for a in report("variance", text)["assumptions"] if a["id"] == "reading"
    )
    assert reading.endswith(
        "skipped as a title: line 1; skipped as a comment: line 2, 4, 5; skipped as a "
        "footnote: line 7"
    )


ROWS = "1.5,2.5,2.1\n3.5,3.1,4.2\n5.5,6.1,5.2\n"
WORST = np.loadtxt(io.StringIO(ROWS), delimiter=",").var(axis=1, ddof=1).max() / 3
POINTS = "estimate --rows points --no-transpose"


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (f"{POINTS} --ignore y", '"","","","","y"\n"57",1.5,2.5,2.1,2\n"4",3.5,3.1,4.2,3\n'),
        ("estimate --oob", "| | t0 | t1 | t2 |\n|-|-|-|-|\n|0|1.5|2.5|2.1|\n|1|3.5|3.1|4.2|\n"),
        ("estimate --oob", ",t0,t1,t2,\n0,1.5,2.5,2.1,\n1,3.5,3.1,4.2,\n"),
        (f"{POINTS} --ignore y", "# t1,t2,t3,y\n# seed 1\n1.5 2.5 2.1 9\n3.5 3.1 4.2 8\n"),
        ("estimate --rows points", "[1] 3.5 3.1\n[3] 4.2\n"),
        (POINTS, saved(lambda file: np.save(file, [[0, 1.5, 2.5, 2.1], [1, 3.5, 3.1, 4.2]]))),
    ],
)
def test_an_index_or_a_response_is_no_tree(call, text):
    assert results(call, text)["max_variance"] == pytest.approx(WORST)


@pytest.mark.parametrize(
    "text",
    [
        "4 1\n  4\n",
        "# 2 trees x 100 runs\n4,1\n1,4\n",
        "4,1.0000\n1.0000,4",
        "a,b,cov\ntree 1,tree 1,4\ntree 1,tree 2,1\ntree 2,tree 2,4\n",
    ],
)
def test_small_typed_matrices(text):
    assert results("variance", text)["variance"] == 2.5


@pytest.mark.parametrize(
    "text",
    [
        "   t1  t2\n1 cat cat\n2 dog cat\n   t3  t4\n1 cat dog\n2 dog dog\n",
        '     [,1] [,2] [,3] [,4]\n[1,] "a"  "a"  "a"  "b"\n[2,] "b"  "a"  "b"  "b"\n',
        "[[true,true,true,false],[false,true,false,false]]",
        "Class 1,Class 1,Class 1,Class 2\nClass 2,Class 1,Class 2,Class 2\n",
        "      t1     t2     t3     t4\n0  (0,5]  (0,5]  (0,5]  (5,9]\n"
        "1  (5,9]  (0,5]  (5,9]  (5,9]\n",
        saved(lambda file: np.save(file, [list("aaab"), list("babb")])),
    ],
)
def test_class_labels_as_programs_print_them(text):
    clean = results("estimate --classes", "t1,t2,t3,t4\na,a,a,b\nb,a,b,b\n")
    assert results("estimate --classes --no-transpose", text) == clean


def test_a_header_of_numbers_does_not_recur_in_the_index():
    votes = pd.DataFrame(np.random.default_rng(0).choice(["yes", "no"], (30, 9)))
    clean = results("estimate --classes", votes.add_prefix("tree_").to_csv())
    assert results("estimate --classes --no-transpose", votes.to_csv(index_label="id")) == clean


def test_what_looks_like_a_table_of_another_kind_is_refused(tmp_path):
    assert "--header" in refusal("estimate --rows datasets", f"0,0,0\n{ROWS}")
    drawn = np.random.default_rng(0).integers(0, 30, (30, 3))
    np.savetxt(tmp_path / "drawn", drawn, "%d", ",")
    assert "row numbers" in refusal(f"{POINTS} --inbag {tmp_path}/drawn", ROWS)


def test_a_feather_file_that_aborts_its_library_is_refused():
    assert "damaged" in refusal(f"variance {ROOT}/tests/data/damaged.feather")


def test_a_matrix_under_names_like_a_long_forms_is_a_matrix():
    assert results("variance", "x1,x2,y\n4,1,1\n1,4,1\n1,1,4\n")["variance"] == 2


def test_a_table_whose_rows_are_all_words_has_no_numbers():
    lines = [
        "            tree4_0       tree_1       tree_2       tree_3       tree_4",
        "tree_0  5833974",
        "tree_4 -1047.500000   802.3461;4  -469.217949  1894.\x1733974  5600.496:95",
        "",
    ]
    assert "no numbers" in refusal("estimate --rows datasets", "\n".join(lines))
