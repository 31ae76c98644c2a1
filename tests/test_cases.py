"""The worked cases in cases/, whose values come from an independent implementation."""

import json
import re

import pytest

from tests.support import ROOT, run

CASES = [
    json.loads(line)
    for path in sorted((ROOT / "tests" / "cases").glob("*.jsonl"))
    for line in path.read_text().splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["args"][:60])
def test_case(case):
    as_json = "expect" in case or "fields" in case
    code, out, err = run(case["args"] + " --json" * as_json, case.get("stdin", ""))
    if code == 2 and "or_refused" in case:
        case, as_json = {"exit": 2, "stderr": case["or_refused"]}, False
    assert code == case.get("exit", 0), err
    assert code != 2 or (err and not out)
    assert re.search(case.get("stdout", ""), out, re.I)
    assert re.search(case.get("stderr", ""), err, re.I)
    assert not re.search(case.get("not_stdout", "(?!)"), out, re.I)
    assert out.count("\n") == case.get("lines", out.count("\n"))
    if as_json:
        check_json(case, json.loads(out.splitlines()[-1]))


def check_json(case, report):
    assert report["assumptions"]
    for key, wanted in case.get("expect", {}).items():
        if wanted is None:
            assert key not in report["results"]
        elif isinstance(wanted, str):
            assert report["results"][key]["exact"] == wanted
        else:
            assert report["results"][key]["value"] == pytest.approx(wanted, rel=1e-8, abs=0)
    for path, wanted in case.get("fields", {}).items():
        found = report
        for name in path.split("."):
            found = found[name]
        assert found == wanted
