"""Open this file in PsychoPy's Coder and press Run. The window asks for the participant."""

from pathlib import Path

import optseg

PILOT = False  # True runs a short version in a window, and saves it apart from the real data
MACHINE = None  # this machine's name under [machines] in study.toml, if not the computer's own

if __name__ == "__main__":
    try:
        print(optseg.run_study(Path(__file__).parent, pilot=PILOT, machine=MACHINE))
    except optseg.OptsegError as error:
        raise SystemExit(f"Error: {error}") from None
