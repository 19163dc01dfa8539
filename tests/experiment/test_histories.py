"""A few of the random histories that benchmarks/histories.py plays by the thousand."""

import os
import subprocess
import sys

import pytest


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_no_answer_is_lost_doubled_or_brought_back(root):
    # In a process of its own, since one that has threads cannot safely be forked.
    command = [sys.executable, root / "benchmarks" / "histories.py", "12"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.endswith("Histories with a fault: 0\n"), printed
    for action in ("answer", "collect", "withdraw", "set", "window"):
        assert f"| {action} | 0 |" not in printed and f"| {action} |" in printed
