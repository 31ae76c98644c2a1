import io
import json
import re
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support import DATA, as_csv, refusal, report, results, run
from treebound_cli.inputs.formats import plain

NAMES = {
    "count": lambda i: str(i),
    "stem": lambda i: f"tree_{i}",
    "spaced": lambda i: f"tree {i}",
    "awkward": lambda i: f'\u00c4, "{i}"; x',
    "ids": lambda i: str(10 + 3 * i),
}


def covariance(size, seed, replicates=None):
    rng = np.random.default_rng(seed)
    return np.atleast_2d(np.cov(rng.normal(size=(size, replicates or size + 3)) * 40))


@st.composite
def delimited_files(draw, sizes):
    """A valid matrix in a random layout and precision, and the numbers as they were printed."""
    size = draw(sizes)
    matrix = covariance(size, draw(st.integers(0, 999)), draw(st.sampled_from([None, 4])))
    style = draw(st.sampled_from([".2f", ".4f", ".6g", ".6e", ".17g"]))
    printed = [[format(x, style) for x in row] for row in matrix]
    delimiter, decimal = draw(st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", "|."]))
    # Where every cell is like 494,563 the decimal mark is ambiguous, which has its own test.
    assume(not all(re.fullmatch(r"-?\d{1,3}(\.\d{3})?", x) for row in printed for x in row))
    triangle = draw(st.sampled_from(["full", "full", "lower", "upper"]))
    blank = draw(st.sampled_from(["NA", "nan"] + [""] * (delimiter != " ")))
    header, index, naming = (
        draw(st.booleans()),
        draw(st.booleans()),
        draw(st.sampled_from(list(NAMES))),
    )
    names = list(
        map(NAMES[naming if naming != "ids" or (header and index) else "stem"], range(size))
    )
    quote_all = draw(st.booleans())

    def quoted(cell):
        needs = quote_all or delimiter in cell or '"' in cell
        return '"' + cell.replace('"', '""') + '"' if needs else cell

    rows = [
        [names[i]] * index
        + [
            blank
            if (triangle, i < j) == ("lower", True) or (triangle, i > j) == ("upper", True)
            else x.replace(".", decimal)
            for j, x in enumerate(row)
        ]
        for i, row in enumerate(printed)
    ]
    if header and index and triangle == "full" and draw(st.booleans()):
        rows = draw(st.permutations(rows))
    corner = [draw(st.sampled_from(["", "name"]))] * index
    lines = [delimiter.join(map(quoted, row)) for row in [corner + names] * header + rows]
    above = draw(
        st.sampled_from([[], [], ["# exported"], ["Covariance of the trees at x = 0.5", ""]])
    )
    ending = draw(st.sampled_from(["", delimiter])) + draw(st.sampled_from(["\n", "\r\n", "\r"]))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return "".join(line + ending for line in above + lines).encode(encoding), printed


@given(delimited_files(st.integers(2, 7) | st.sampled_from([50, 51, 120])))
def test_any_layout_gives_the_mean_of_the_printed_numbers(file):
    content, printed = file
    found = results("variance", content)
    expected = sum(Fraction(x) for row in printed for x in row) / len(printed) ** 2
    assert found["trees"] == len(printed)
    assert found["variance"] == (expected if len(printed) <= 50 else pytest.approx(expected, 1e-12))


@given(delimited_files(st.sampled_from([60, 130])), st.data())
def test_the_fast_path_reads_and_refuses_as_the_general_one(file, data):
    content = file[0]
    if data.draw(st.booleans()) and b"\0" not in content:
        at = data.draw(st.integers(0, len(content)))
        damage = data.draw(
            st.sampled_from(
                [b",", b";", b" ", b"\t", b"e9999", b"true", b"[", b'"', b".", b"-", b"0", b"\n"]
            )
        )
        content = content[:at] + damage + content[at:]
    quick = run("variance --json --per-tree", content)
    with patch.object(plain, "doubles", return_value=None):
        assert run("variance --json --per-tree", content) == quick


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def long_form(frame):
    return frame.stack().rename_axis(["i", "j"]).reset_index(name="cov")


EXPORTS = {
    "print": lambda f: f.to_string(),
    "wrapped print": lambda f: f.to_string(line_width=40),
    "named axes": lambda f: f.rename_axis(index="tree").to_string(),
    "both axes named, wrapped": lambda f: f.rename_axis(index="a", columns="b c").to_string(
        line_width=40
    ),
    "spaced names, wrapped": lambda f: (
        f.add_prefix("my ").add_prefix("my ", axis=0).to_string(line_width=50)
    ),
    "lower print, wrapped": lambda f: f.where(np.tril(f == f)).to_string(na_rep="", line_width=40),
    "upper print, wrapped": lambda f: f.where(np.triu(f == f)).to_string(na_rep="", line_width=40),
    "ruled": lambda f: f.to_markdown(tablefmt="grid", floatfmt=".6f"),
    "psql": lambda f: f.to_markdown(tablefmt="psql", floatfmt=".6f"),
    "markdown": lambda f: f.to_markdown(floatfmt=".6f"),
    "numpy print": lambda f: np.array2string(f.to_numpy(), threshold=10**6),
    "numpy repr": lambda f: (
        np.array_repr(f.to_numpy()[:30, :30].astype("f4")) if len(f) < 30 else f.to_csv()
    ),
    "nested lists": lambda f: json.dumps(f.to_numpy().tolist(), indent=1),
    "lists of scalars": lambda f: str([list(row) for row in f.to_numpy()]),
    "long": lambda f: long_form(f).to_csv(index=False),
    "long with row numbers": lambda f: long_form(f).to_csv(),
    "long, no header": lambda f: long_form(f).to_csv(index=False, header=False),
    "long, one triangle": lambda f: (
        long_form(f.where(np.triu(f == f))).dropna().to_csv(index=False)
    ),
    "stacked": lambda f: f.stack().to_csv(),
    "latex": lambda f: (
        "\\begin{pmatrix}\n"
        + as_csv(f.to_numpy(), separator=" & ").replace("\n", " \\\\\n")
        + "\\end{pmatrix}"
    ),
    "savetxt with a header": lambda f: saved(lambda file: np.savetxt(file, f, header="my forest")),
    "npy": lambda f: saved(lambda file: np.save(file, np.ascontiguousarray(f))),
    "npy by column, single": lambda f: saved(
        lambda file: np.save(file, np.asfortranarray(f, ">f4"))
    ),
    "xlsx": lambda f: saved(lambda file: f.to_excel(file, startrow=2, startcol=3)),
    "xlsx, bare": lambda f: saved(lambda file: f.to_excel(file, header=False, index=False)),
    "json lines": lambda f: f.to_json(orient="records", lines=True),
} | {
    f"json {orient}": lambda f, orient=orient: f.to_json(orient=orient)
    for orient in ("columns", "index", "split", "records", "values", "table")
}


@pytest.mark.parametrize("naming", ["count", "stem"])
@pytest.mark.parametrize("size", [2, 3, 4, 9, 75])
@pytest.mark.parametrize("export", EXPORTS)
def test_real_exports(export, size, naming):
    names = list(range(size)) if naming == "count" else list(map(NAMES[naming], range(size)))
    frame = pd.DataFrame(covariance(size, size), names, names)
    found = results("variance", EXPORTS[export](frame))
    assert found["trees"] == size
    assert found["variance"] == pytest.approx(frame.to_numpy().mean(), rel=1e-6)


@pytest.mark.parametrize(
    "name", sorted(p.name for p in DATA.glob("[npr][pd_]*") if "pred" not in p.name)
)
def test_a_pipe_reads_as_a_file(name):
    assert run("variance", (DATA / name).read_bytes()) == run(f"variance {name}")


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\n4;1\n1;4",
        "Trees,2\nSeed,7\n\n,a,b\na,4,1\nb,1,4",
        "Title,,\n,,\n,a,b\na,4,1\nb,1,4",
        "a,b\n4,1\n1,4\nSource: our forest",
        "Covariance matrix\n4 1\n1 4",
        "> cov(x)\n  a b\na 4 1\nb 1 4",
        ",a,b\n,kg,kg\na,4,1\nb,1,4",
        "a,4\nb,1,4",
        ",a,b\n,-,-\na,4,1\nb,1,4",
        ",A,B\na,4,1\nb,1,4",
        "4,1\n4",
        "4,1 # first\n1,4",
        "4\u00a0,1\n1,4",
        "cov = [4 1; 1 4];",
        "tensor([[4., 1.],\n        [1., 4.]])",
        "       tree 1  tree 2\ntree 1  4  1\ntree 2  1  4",
        ',"a\nb",c\n"a\nb",4,1\nc,1,4',
        ",#1,#2\n#1,4,1\n#2,1,4",
        '"","V1","V2"\n"a",4,1\n"b",1,4',
        "```\n|4|1|\n|-|-|\n|1|4|\n```",
        "+4,1.\n.1e1,4E0",
        saved(lambda file: np.savetxt(file, [[0, 0, 4], [0, 1, 1], [1, 0, 1], [1, 1, 4]])),
        "i,j,cov\n1,1,4\n1,2,1\n2,2,4",
        "\\begin{array}{cc} \\frac{8}{2} & 1 \\\\ 1 & 4 \\end{array}",
        '{"cov": [[4, 1], [1, 4]]}',
        "4 , 1\n1 , 4\n\x1a",
        "     a  2 e\n0  4.0  1.0\n1  1.0  4.0",
        "Tree 1\tTree 2\n4\t1\n1\t4",
        "Tree 1\t4\nTree 2\t1\t4",
        "Tree 1 | 4 | 1\nTree 2 | 1 | 4",
        "Tree 1 Tree 2\n4 1\n1 4",
        "Tree 1  4  1\nTree 2  1  4",
        '"a;x" "4" "1"\n"b;x" "1" "4"',
        "a\t4 1\nb\t1 4",
        "Covariance matrix\nA 4 1\nB 1 4",
        "My covariance matrix\nA 4 1\nB 1 4",
        "Forest A, run 2\nT1,4,1\nT2,1,4",
        "# cov\nRun 3\n4,1;1,4\n",
        "4, 1;\n1, 4\n",
        "\\[ \\Sigma_1 = \\left(\\begin{matrix}4&1\\\\1&4\\end{matrix}\\right) \\]",
        "4,500\t,500\n,500\t4,500",
        "     Cov\n4.0  1.0\n1.0  4.0",
        " 4.0 1.0\n1.00 4.0",
        "-----  -----\n4      1\n1      4\n-----  -----",
        str(pd.DataFrame([[2.5]])),
        "tree,a,b\na,4,1\nb,1,4\n# ntree 500; mtry 3\n",
        "4,\t1\n1,\t4\n",
        "4,1\t\n1,4\t\n",
        ",rf|1,rf|2\nrf|1,4,1\nrf|2,1,4\n",
        ">>> print(df)\n   a  b\na  4  1\nb  1  4\n>>> \n",
        "4,1  # first\n1,4  # second\n",
        ',"tree\none","tree\ntwo"\n"tree\none",4,1\n"tree\ntwo",1,4\n',
        "\\begin{tabular}{l|rr}\n&$T_1$&$T_2$\\\\\n$T_1$&4&1\\\\\n$T_2$&1&4\\end{tabular}",
        "tree 1,tree 1,4\ntree 1,tree 2,1\ntree 2,tree 1,1\ntree 2,tree 2,4\n",
    ],
)
def test_ways_to_write_one_matrix(text):
    assert results("variance", text)["variance"] == Fraction(5, 2)


@pytest.mark.parametrize(
    "text",
    [
        "1.200,5;-100\n-100;1.200,5",
        "1 200,5;\u2212100\n\u2212100;1\u00a0200,5",
        '"1200,5",-100\n-100,"1200,5"',
        "1'200.5\t(100)\n(100)\t1'200.5",
        "900 200.5\n200.5 900",
        "900 200\n200 901",
    ],
)
def test_ways_to_write_a_number(text):
    assert results("variance", text)["variance"] == Fraction("550.25")


@pytest.mark.parametrize(
    ("text", "options", "variance"),
    [
        ("1,200;1,100\n1,100;1,200", "--decimal comma", "1.15"),
        ("1,200;1,100\n1,100;1,200", "--decimal point", "1150"),
        ("1.200;100\n100;1.200", "--decimal comma", "650"),
        (",0.12345,0.5\n0.12345,4,1\n0.5,1,4", "--header --index", "2.5"),
    ],
)
def test_two_readings_need_the_option_that_decides(text, options, variance):
    assert options.split()[0] in refusal("variance", text)
    assert results(f"variance {options}", text)["variance"] == Fraction(variance)


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("4,x,1\n1,4,1\n1,1,4", "line 1, column 2"),
        ("4,1,1\n1,4,1,7\n1,1,4", "line 2, column 4"),
        ("# note\n\n4,1,1\n1,,1\n1,1,4", "line 4, column 2"),
        ("4,1,1\n1,4,1\n1,1", "line 3, column 3"),
        ("#N/A,1,2\n1,4,1\n2,1,4", "line 1, column 1"),
        (",1.25\n1.25,3.5", "line 1, column 1"),
        ("\uff14.5,1.25\n1.25,3.5", "line 1, column 1"),
        ("inf,1\n1,4", "line 1, column 1"),
        ("4x,1,2\n1,4,1\n2,1,4", "line 1, column 1"),
        (",-1.5,2.25\n-1.5,4,1\n2.25,1,4", "line 1, column 1"),
        ("4,1,1\n#DIV/0!,4,1\n1,1,4", "line 2, column 1"),
        ("4.5;1\n1;4,5", "line 2, column 2"),
        ("1e-999,0\n0,1", "line 1, column 1"),
        (",a,b\na,4,1\nc,1,4", "line 3, column 1"),
        (",a,a\na,4,1\na,1,4", "twice"),
        (",a,b\na,4,1\nb,1,4\nTotal,5,5", "margin"),
        ("a,b,c\n4,1\n1,4", "labels"),
        ("a,NA\n4,1\n1,4", "column 2"),
        ("i,j,cov\na,a,4\nb,b,4", "lacks the pair"),
        ("i,j,cov\na,a,4\na,a,5", "twice"),
        ("[[4,1],[1,4]", "truncated"),
        ("[[[4,1],[1,4]]]", "two dimensions"),
        ("[[4,1],[1,4]]\n[[4,1],[1,4]]", "one table"),
        ('{"a": {"a": 4, "a": 5}}', "twice"),
        ('{"a": ', "JSON"),
        ('"4,1\n1,4', "quote"),
        ("1,2,.0\n2,1,.0\n.0,.0,1", "valid"),
        ("# only a comment", "no numbers"),
        ("4O\n1,9\n2,3,16", "line 1, column 1"),
        ("Sigma = 4\n1 9\n2 3 16", "line 1, column 1"),
        ("S = 4 1 2\n1 9 3\n2 3 16", "line 1, column 1"),
        ("Values in 1000s\n4,1\n1,4", "factor"),
        ("1e-3 *\n4,1\n1,4", "factor"),
        ("S = \\frac{1}{4}\n\\begin{pmatrix}4&1\\\\1&4\\end{pmatrix}", "factor"),
        ("\\begin{pmatrix}4&1\\\\1&4\\end{pmatrix} \\times 10^{-3}", "factor"),
        (saved(pd.DataFrame([[4, "=1"], ["=1", "=4"]]).to_excel), "C2 is a formula"),
        ("t     0     1\nt  \x1e          \n0   4.0   1.0", "square"),
        (b"\x1f\x8b\x08\0\0\0", "compressed"),
        (b"PK\x03\x04junk", "workbook"),
        (b"\x93NUMPY\x01\x00junk", "damaged"),
        (str(pd.DataFrame(np.eye(99))), "truncated"),
        (saved(lambda file: np.save(file, np.array([{}]))), "unpickled"),
        (saved(lambda file: np.save(file, np.eye(9)))[:-8], "truncated"),
        (saved(lambda file: np.save(file, np.full((200, 200), np.nan))), "row 1"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_read_is_refused_with_its_place(text, evidence):
    assert evidence in refusal("variance", text)


@pytest.mark.parametrize("comments", [70, 300])
def test_a_small_matrix_under_many_comments_stays_exact(comments):
    text = "# note\n" * comments + as_csv(np.eye(50) + 1)
    assert results("variance", text)["variance"] == Fraction(51, 50)


def test_a_long_form_may_end_without_a_line_end():
    text = "a,a,0.1234\nb,b,0.25\na,b,0.0123"
    assert results("variance", text)["variance"] == Fraction("0.398") / 4


@pytest.mark.parametrize("size", [101, 160])
@pytest.mark.parametrize("half", [np.tril, np.triu, np.asarray])
@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("first", [0, 1, "t", "Tree "])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False, "tree"])
def test_every_layout_of_a_matrix_beyond_the_first_rows(size, half, gap, first, header, index):
    names = [f"{first}{i}" if isinstance(first, str) else i + first for i in range(size)]
    frame = pd.DataFrame(covariance(size, size), names, names)
    kept = frame.where(half(frame == frame)).rename_axis("tree" if index == "tree" else None)
    text = kept.to_csv(na_rep=gap, header=header, index=bool(index))
    found = results("variance", text)
    assert (found["trees"], found["variance"]) == (size, pytest.approx(frame.to_numpy().mean()))


def test_a_fault_deep_in_a_large_file_is_placed():
    lines = as_csv(covariance(200, 0)).splitlines()
    lines[150] = ",".join([*lines[150].split(",")[:90], "null", *lines[150].split(",")[91:]])
    assert "line 151, column 91" in refusal("variance", "\n".join(lines))


def test_workbooks_with_several_sheets():
    def save(file):
        with pd.ExcelWriter(file) as book:
            pd.DataFrame([["read me"]]).to_excel(
                book, sheet_name="notes", header=False, index=False
            )
            for name, variance in (("small", 2), ("large", 8)):
                pd.DataFrame(np.eye(2) * variance).to_excel(book, sheet_name=name)

    assert "--sheet" in refusal("variance", saved(save))
    assert results("variance --sheet large", saved(save))["variance"] == 4
    assert "'small'" in refusal("variance --sheet other", saved(save))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_labels_survive_the_encoding(encoding):
    found = report(
        "variance --per-tree", ",\u00c4hre,\u00d6l\n\u00c4hre,4,1\n\u00d6l,1,4".encode(encoding)
    )
    assert [row[0] for row in found["table"]["rows"]] == ["\u00c4hre", "\u00d6l"]


@given(
    st.text(st.characters(categories=["L"]), min_size=1),
    st.sampled_from(["", "# charset=cp1252\n"]),
)
def test_valid_utf_8_is_never_taken_for_a_code_page(label, comment):
    text = f"{comment}Var1,Var2,Freq\nt{label},t{label},4\nt{label},b,\u22121\nb,b,4"
    assert report("variance --per-tree", text)["table"]["rows"][0][0] == f"t{label}"


def test_numbers_are_read_whatever_the_code_page():
    assert (
        results("variance", ",\u0403,\u044f\n\u0403,4,1\n\u044f,1,4".encode("cp1251"))["variance"]
        == 2.5
    )


def test_the_result_says_how_the_file_was_read():
    readings = [
        a["text"]
        for a in report("variance r_write_csv2.csv")["assumptions"]
        if a["id"] == "reading"
    ]
    assert readings == [
        "read as 5 trees; row 1 and column 1 are labels; text separated by semicolons; "
        "decimal commas"
    ]
    assert "--sd" in report("variance pd_corr.csv")["notes"][0]
