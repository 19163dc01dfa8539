"""A test of a lab computer: are short durations shown as they should be?"""

import pandas as pd

from optseg.core.errors import OptsegError
from optseg.experiment.runners.frames import frames_for, timing_warnings
from optseg.experiment.runners.window import open_window
from optseg.experiment.settings import Window
from optseg.experiment.spec import TimingSpec
from optseg.experiment.study import load_study
from optseg.experiment.timed.screens import LINE, SIZE
from optseg.experiment.timeline import Runner, Stopped, text_element

USUAL = {"mask_ms": 500, "prime_ms": 50, "target_ms": 200}
LONGEST_MS, MOST_WRONG = 600, 0.02  # a long stage tells nothing more


def measure(spec: TimingSpec) -> pd.DataFrame:
    study = None if spec.folder is None else load_study(spec.folder)
    window = study.settings.window if study else Window()
    durations = (study.durations if study else {}) or USUAL
    try:
        with open_window(window, {}, False) as runner:
            return measured(runner, durations, window.font, spec.trials)
    except Stopped:
        raise OptsegError("The test was stopped.") from None


def measured(runner: Runner, durations: dict[str, int], font: str, trials: int) -> pd.DataFrame:
    asked = {name: min(ms, LONGEST_MS) for name, ms in durations.items()}
    answers = []
    for trial in range(1, trials + 1):
        stages = [
            {"name": name, "ms": ms, "elements": [text_element(f"{name[:-3]} {trial}", LINE, SIZE)]}
            for name, ms in asked.items()
        ]
        screen = {"name": "timed", "blank_ms": 300, "stages": stages, "shown_ms": 0, "font": font}
        response = {"kind": "keys", "keys": {}, "timeout_ms": 50}
        answers.append(runner.show(screen | {"elements": [], "response": response}))
    shown, rate, rows = pd.DataFrame([own.stage_ms for own in answers]), runner.frame_rate, []
    for name, ms in asked.items():
        frames, own = frames_for(ms, rate), shown[name]
        wrong = ((own * rate / 1000).round() != frames).mean()
        rows.append((name[:-3], ms, frames, own.mean(), own.std(), own.min(), own.max(), wrong))
    columns = "stage asked_ms frames mean_ms sd_ms least_ms most_ms wrong".split()
    table = pd.DataFrame(rows, columns=columns).round(2)
    doubts = timing_warnings(durations, runner)
    if (worst := table["wrong"].max()) > MOST_WRONG:
        doubts.append(
            f"{worst:.0%} of one stage's durations were wrong by a frame or more. Close other "
            "programs, turn off power saving, and test again."
        )
    dropped = sum(own.dropped_frames > 0 for own in answers)
    said = f"{rate:g} frames a second. {dropped} of the {trials} trials had a dropped frame."
    fine = "This computer shows these durations well, as far as software can tell."
    table.attrs |= {"frame_rate": rate, "verdict": "\n".join([said, *(doubts or [fine])])}
    return table
