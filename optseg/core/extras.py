"""Checking for an extra, and the command that adds it to this installation of optseg."""

import json
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from optseg.core.errors import OptsegError

# Every dependency has wheels for this Python. On Windows on Arm, only the x64 build has them all.
TOOL_PYTHON = "3.11"
WINDOWS_TOOL_PYTHON = "cpython-3.11-windows-x86_64-none"
_MODULE_OF_EXTRA = {"lab": "psychopy", "models": "gensim"}


def require_module(module: str, purpose: str, extra: str) -> None:
    """Refuse to go on if a module is not installed, and say how to add the extra that brings it.

    `purpose` starts the message, as in "Training vectors".
    """
    if find_spec(module) is None:
        raise OptsegError(
            f"{purpose} needs {module}. Close optseg, and run: {command_to_add(extra)}"
        )


def command_to_add(extra: str) -> str:
    """Return the command that installs this extra, and keeps those that are installed."""
    if Path(sys.prefix, "uv-receipt.toml").exists():
        # uv makes the tool's environment anew, and removes whatever the command does not name.
        extras = [
            name for name, module in _MODULE_OF_EXTRA.items() if name == extra or find_spec(module)
        ]
        python = WINDOWS_TOOL_PYTHON if sys.platform == "win32" else TOOL_PYTHON
        return f"uv tool install --python {python} {_requirement(extras)}"
    if find_spec("pip") is None:  # as in an environment that `uv venv` made
        return f'uv pip install --python "{sys.executable}" {_requirement([extra])}'
    return f'python -m pip install "optseg[{extra}]"'


def _requirement(extras: list[str]) -> str:
    """Return the quoted requirement for optseg with these extras, from where it came before."""
    return f'"optseg[{",".join(extras)}] @ {_installed_from()}"'


def _installed_from() -> str:
    """Return the address that optseg was installed from, or else the manual's placeholder."""
    try:
        origin = json.loads(metadata.distribution("optseg").read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        return "git+URL"
    if "vcs_info" not in origin:
        return origin["url"]
    if revision := origin["vcs_info"].get("requested_revision"):
        return f"git+{origin['url']}@{revision}"
    return f"git+{origin['url']}"
