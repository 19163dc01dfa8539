"""The manual's commands for Standalone PsychoPy, as far as they can be checked without one."""

import re
import shlex


def test_each_shell_has_a_command_in_its_own_syntax(root):
    page = (root / "docs/window.md").read_text("utf-8")
    powershell, prompt, mac = re.findall(r"(?m)^    (.*PsychoPy.* -m pip install .*)$", page)
    assert powershell == f"& {prompt}"
    assert re.match(r'"[^"]+\\python\.exe" -m pip', prompt)  # in quotes, and never pythonw
    home, packages, python, *arguments = shlex.split(mac)
    assert home == "PYTHONHOME=" + python.replace("MacOS/python", "Resources")
    assert packages == "PYTHONUSERBASE=$HOME/.psychopy3/packages" and "--user" in arguments
    assert "pythonw.exe" in page and "starts with 3.8" in page
