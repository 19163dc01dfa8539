"""Compiles an exported experiment with PsychoPy, and runs it while telling what is on the screen.

Arguments: the .psyexp, what to type into the start dialog, and the frame rate. Without the last
two, it is only compiled. A virtual display has no refresh, so the rate is given and kept here.
"""

import json
import runpy
import socket
import sys
import time
from pathlib import Path
from types import SimpleNamespace


def refuse(*_):
    raise AssertionError("the experiment tried to use the network")


socket.socket.connect = socket.socket.sendto = socket.getaddrinfo = refuse

from psychopy import experiment, logging  # noqa: E402

path = Path(sys.argv[1])
script = path.with_suffix(".py")
source = experiment.Experiment.fromFile(str(path)).writeScript(str(script))
script.write_text(source, "utf-8")
compile(source, str(script), "exec")
logging.flush()
if len(sys.argv) == 2:
    sys.exit()

from psychopy import data, gui, visual  # noqa: E402
from psychopy.constants import STARTED  # noqa: E402

typed, rate = sys.argv[2], float(sys.argv[3])
now = SimpleNamespace(routine=None, is_told=True, frames=None)
frames = path.with_name("frames.jsonl").open("w", buffering=1)


def dialog(dictionary, **_):
    dictionary["participant"] = typed
    return SimpleNamespace(OK=True)


def begin(routine, *arguments, usual=data.Routine.__init__, **options):
    usual(routine, *arguments, **options)
    now.routine, now.is_told = routine, False


def flip(win, *arguments, usual=visual.Window.flip, **options):
    time.sleep(1 / rate - time.perf_counter() % (1 / rate))
    flipped = usual(win, *arguments, **options)
    if now.routine is not None:
        parts = now.routine.components
        shown = {
            own.name: str(own.image if isinstance(own, visual.ImageStim) else own.text)
            for own in parts
            if getattr(own, "autoDraw", False) is True
        }
        print(json.dumps([now.routine.name, shown]), file=frames)
        waits = [own for own in parts if hasattr(own, "getKeys") or getattr(own, "editable", 0)]
        if not now.is_told and any(own.status == STARTED for own in waits or parts):
            print("showing", now.routine.name, flush=True)
            now.is_told = True
    return flipped


gui.DlgFromDict, data.Routine.__init__, visual.Window.flip = dialog, begin, flip
visual.Window.getActualFrameRate = lambda *_, **__: rate
sys.argv = [str(script), *["--pilot"] * (typed == "pilot")]
runpy.run_path(str(script), run_name="__main__")
