"""The experiment's first routine, which finds the participant's trials and counts the frames."""

import inspect

from optseg.experiment.export import embedded
from optseg.experiment.export.components import (
    code_component,
    experimenter_note_component,
    keyboard_component,
    timing_in_seconds,
)
from optseg.experiment.export.psyexp import Routine, python_literal
from optseg.experiment.export.text_pictures import LINUX_SUBSTITUTES
from optseg.experiment.runners import keys
from optseg.experiment.runners.frames import MIN_FRAME_RATE_HZ, frames_for

TRIALS_FILE = "conditions/participant_{}.xlsx"
_PATCHING_CODE = "mend_saving(data.ExperimentHandler)\nmend_keyboard(keyboard)\n"
_SETUP_CODE = """\
study_font = first_installed({fonts})
durations_ms = {durations}
frames = {{name: frames_for(ms, 1 / frameDur) for name, ms in durations_ms.items()}}

# Psychtoolbox does not use the window's keys, but on Linux a typed answer's accents need this too.
if keyboard.KeyboardDevice._backend == 'event' or sys.platform == 'linux':
    name_keys_by_place(win.winHandle)

doubts = []  # for the experimenter to read before the participant starts
ending = None  # the pages for someone who does not take part
verdict, verdicts = None, []  # right, wrong or late

number = '1' if PILOTING else expInfo['participant'].strip().lstrip('0')
trials_file = {trials_file!r}.format(number)
can_start = number.isdigit() and os.path.isfile(trials_file)
if not can_start:
    doubts.append('The participant must be a number from 1 to {participants}. Start again.')
elif 1 / frameDur < {slowest_rate}:
    can_start = False
    doubts.append(f'This screen shows only {{1 / frameDur:.0f}} frames a second.')
    doubts.append('Turn off Low Power Mode or use another screen, and start again.')
else:
    first_row = data.importConditions(trials_file)[0]
    instructions_file = first_row['instructions_file']
    if not PILOTING:
        expInfo['participant'] = number
        if has_data(number, 'data'):
            doubts.append(f'There is a data file of participant {{number}} already.')
    if not expInfo.get('frameRate'):
        doubts.append('The frame rate could not be measured, so no duration can be trusted.')
    if keyboard.KeyboardDevice._backend == 'event':
        doubts.append('Psychtoolbox is not in use, so reaction times are only exact to a frame.')
    for name, ms in durations_ms.items():
        shown_ms = 1000 * frames[name] * frameDur
        if abs(shown_ms - ms) > max(1, ms / 50):
            doubts.append(f'On this screen, {{name}} lasts {{shown_ms:.1f}} ms instead of {{ms}}.')
note = '\\n\\n'.join(doubts + ['SPACE:  Go on      ESCAPE:  Stop' if can_start else 'SPACE:  Stop'])

# `optseg analyse` reads these columns.
expInfo.update({about})
expInfo['mode'] = 'pilot' if PILOTING else 'real'
"""
_QUITTING_CODE = """\
if {when}:
    thisExp.abort()  # so that nothing is stored
    win.close()
    core.quit()
"""


def setup_routine(
    font: str, durations: dict[str, int], n_participants: int, data_columns: dict[str, object]
) -> Routine:
    """Return the first routine, which finds the trials, counts frames and warns the experimenter.

    It holds the copied source of the helper functions. `durations` are in ms, by name.
    `data_columns` have values that go into every row of the data.
    """
    functions = [inspect.getsource(source) for source in (embedded, keys, frames_for)]
    begin = _SETUP_CODE.format(
        fonts=python_literal([font, *LINUX_SUBSTITUTES.get(font, [])]),
        durations=durations,
        trials_file=TRIALS_FILE,
        participants=n_participants,
        slowest_rate=MIN_FRAME_RATE_HZ,
        about=python_literal(data_columns),
    )
    components = [
        code_component(
            "setup_code",
            before_experiment="\n\n".join([*functions, _PATCHING_CODE]),
            begin_experiment=begin,
            end_routine=_QUITTING_CODE.format(when="not can_start"),
        ),
        experimenter_note_component("setup_text", "note"),
        keyboard_component("setup_keys", "['space']", timing_in_seconds() | {"store": "nothing"}),
    ]
    description = "Sets the durations, and warns the experimenter if something is wrong."
    # With skipIf, a first routine that is skipped makes PsychoPy's script fail.
    return Routine(
        "setup", description, components, {"stopType": "condition", "stopVal": "not doubts"}
    )


def leaving_routine() -> Routine:
    """Return a routine that quits without saving, if the person declined or is not eligible."""
    leave = code_component("leave_code", begin_routine=_QUITTING_CODE.format(when="ending"))
    return Routine("leave", "Ends the run of someone who does not take part.", [leave])
