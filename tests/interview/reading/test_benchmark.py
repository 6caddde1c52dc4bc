import json
import subprocess
import sys

from tests.support.server import ROOT

CASES = [
    {"type": "number", "typed": "twelve", "expect": 12},
    {"type": "number", "typed": "6 or 7", "expect": 6},
    {"type": "number", "typed": "6 or 7", "expect": 7},
    {"type": "number", "typed": "6 or 7", "expect": 8},
    {"type": "number", "typed": "a fair crowd", "expect": 30},
    {"type": "number", "typed": "12", "expect": {"ask": True}},
]


def test_it_counts_each_outcome_and_fails_when_too_many_are_stored_wrong(tmp_path):
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, CASES)))
    command = [sys.executable, "-m", "benchmarks.typed_answers", tmp_path / "cases.jsonl"]

    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert "| number | 6 | 1 | 1 | 1 | 1 | 1 | 1 |" in done.stdout
    assert done.returncode == 1
