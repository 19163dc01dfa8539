"""The routine that finds those of a study's keys whose place depends on the keyboard.

On a Mac and on Linux, Psychtoolbox names each key by its place on a US keyboard. So the A of a
French keyboard would count as Q.
"""

from collections.abc import Iterable

from optseg.experiment.export.components import (
    code_component,
    experimenter_note_component,
    keyboard_component,
    timing_in_seconds,
)
from optseg.experiment.export.psyexp import EachRepeat, Flow, Loop, Routine

MOVED_KEYS = frozenset("amqwyz")  # QWERTY, QWERTZ and AZERTY have every other key in one place
# A French M is where the US has its semicolon.
_US_PLACES = [*"abcdefghijklmnopqrstuvwxyz", "semicolon"]
_SETUP_CODE = """\
moved_keys = {moved}
if keyboard.KeyboardDevice._backend != 'ptb' or sys.platform == 'win32':
    moved_keys = []  # they have their own names already
free_places, keys_by_place = {places}, {{}}
"""
_REQUEST_CODE = """\
sought_key = moved_keys[len(keys_by_place)]
key_request = f'Experimenter: press the key {sought_key.upper()} on this keyboard.'
"""
_STORING_CODE = """\
keys_by_place[find_key_keys.keys] = sought_key
free_places.remove(find_key_keys.keys)
if len(keys_by_place) == len(moved_keys):
    rename_keys(keyboard.keyNames, keys_by_place)
"""


def key_finding_flow(keys: Iterable[str]) -> Flow:
    """Return a loop in which the experimenter presses each key whose place differs by keyboard.

    The flow is empty if none of the study's `keys` is such a key.
    """
    keys = set(keys)
    moved = sorted(keys & MOVED_KEYS)
    if not moved:
        return []
    places = [place for place in _US_PLACES if place not in keys - MOVED_KEYS]
    begin = _SETUP_CODE.format(moved=moved, places=places)
    components = [
        code_component(
            "find_key_code",
            begin_experiment=begin,
            begin_routine=_REQUEST_CODE,
            end_routine=_STORING_CODE,
        ),
        experimenter_note_component("find_key_text", "key_request"),
        keyboard_component(
            "find_key_keys", EachRepeat("$free_places"), timing_in_seconds() | {"store": "nothing"}
        ),
    ]
    routine = Routine("find_key", "Finds a key whose place depends on the keyboard.", components)
    return [Loop("find_keys", [routine], repeats="len(moved_keys)")]
