"""Run several optseg commands in one process, since a start under Wine takes many seconds.

It reads a line with a JSON list of commands. The named file gets their exit codes and outputs.
"""

import io
import json
import shlex
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from optseg.cli import main


def run(command):
    with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
        try:
            main(shlex.split(command))
        except SystemExit as stop:
            return stop.code, output.getvalue()
        except Exception:
            return traceback.format_exc(), output.getvalue()


if __name__ == "__main__":
    outcomes = {command: run(command) for command in json.loads(input())}
    Path(sys.argv[1]).write_text(json.dumps(outcomes), "ascii")
