"""Write what follows from the specs: the signatures that editors read, and the reference page.

python tools/describe.py
"""

import inspect
import subprocess
import sys
import textwrap
from pathlib import Path

import optseg
from optseg.cli import steps_by_command
from optseg.cli.flags import flag
from optseg.core import registry
from optseg.core.step import Step, steps

ROOT = Path(__file__).resolve().parents[1]
_STUB = """# Written by tools/describe.py, from the specs. Change those, and run it again.
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pandas import DataFrame

from optseg.core.arguments import PathLike
from optseg.files.tables import TableLike
from optseg.stimuli.sounds.compare import SoundComparison
{imports}

__version__: str

"""
_REFERENCE = """# Reference

Every option of every command, with its name in Python. `tools/describe.py` writes this page from
the code. A command that saves a folder also takes `--out DIR`, `--overwrite` and
[`--recipe FILE`](python.md#recipes). Capitals mark what you give without an option's name.
"""


def _definition(step: Step) -> str:
    function = getattr(optseg, step.name)
    signature, parts = inspect.signature(function), []
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        parts.append(f"{parameter.name}: {parameter.annotation}{default}")
    text = textwrap.indent(f'r"""{function.__doc__}\n"""', "    ")
    return f"def {step.name}({', '.join(parts)}) -> {step.returns}:\n{text}\n"


def stub() -> str:
    places = (registry.RESULT_CLASSES | registry.OTHER_PUBLIC_NAMES).values()
    imports = "\n".join("from {0} import {1} as {1}".format(*place.split(":")) for place in places)
    text = _STUB.format(imports=imports) + "\n".join(map(_definition, steps().values()))
    for action in (["check", "--select", "I", "--fix"], ["format"]):
        ruff = [
            sys.executable,
            "-m",
            "ruff",
            *action,
            "-q",
            "--stdin-filename",
            "optseg/__init__.pyi",
        ]
        text = subprocess.check_output(ruff, input=text, cwd=ROOT, encoding="utf-8")
    return text


def reference() -> str:
    lines = [_REFERENCE]
    for words, own in steps_by_command().items():
        lines.append(f"## optseg {words}\n")
        for step in own:
            lines.append(f"{step.summary} In Python: `optseg.{step.name}`.\n")
            lines.append("| Terminal | Python | Meaning |\n|---|---|---|")
            for option in step.options:
                shown = (
                    ""
                    if option.input_type.in_terminal is bool
                    else option.info.title or option.input_type.placeholder
                )
                typed = (
                    option.name.upper() if option.is_argument else f"{flag(option)} {shown}".strip()
                )
                cells = [f"`{typed}`", f"`{option.field}`", option.help]
                lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
            lines.append("")
    return "\n".join(lines)


WRITTEN = {"optseg/__init__.pyi": stub, "docs/reference.md": reference}

if __name__ == "__main__":
    for name, write in WRITTEN.items():
        (ROOT / name).write_bytes(write().encode())
