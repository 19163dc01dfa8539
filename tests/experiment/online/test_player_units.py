"""The player's unit tests, which are in JavaScript, and the cases that Python shares with them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from optseg.experiment.runners.shaping import is_right_to_left

UNIT_TESTS = Path(__file__).with_name("player")


def test_the_unit_tests_pass():
    if not (node := shutil.which("node")):
        pytest.skip("needs node")
    files = sorted(UNIT_TESTS.glob("*.test.js"))
    assert files
    run = subprocess.run([node, "--test", *files], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_window_reads_each_paragraph_from_the_same_side():
    for case in json.loads((UNIT_TESTS / "directions.json").read_text("utf-8")):
        assert is_right_to_left(case["text"]) == (case["direction"] == "rtl"), case
