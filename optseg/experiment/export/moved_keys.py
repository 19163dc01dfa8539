"""The routine that finds those of a study's keys whose place depends on the keyboard.

On a Mac and on Linux, Psychtoolbox names each key by its place on a US keyboard. So the A of a
French keyboard would count as Q.
"""

from collections.abc import Iterable

from optseg.experiment.export.components import code, in_seconds, keyboard, note
from optseg.experiment.export.psyexp import EachRepeat, Flow, Loop, Routine

MOVED_KEYS = frozenset("amqwyz")  # QWERTY, QWERTZ and AZERTY have every other key in one place
# A French M is where the US has its semicolon.
_PLACES = [*"abcdefghijklmnopqrstuvwxyz", "semicolon"]
_BEGIN = """\
moved_keys = {moved}
if keyboard.KeyboardDevice._backend != 'ptb' or sys.platform == 'win32':
    moved_keys = []  # they have their own names already
free_places, keys_by_place = {places}, {{}}
"""
_ASK = """\
sought_key = moved_keys[len(keys_by_place)]
key_request = f'Experimenter: press the key {sought_key.upper()} on this keyboard.'
"""
_STORE = """\
keys_by_place[find_key_keys.keys] = sought_key
free_places.remove(find_key_keys.keys)
if len(keys_by_place) == len(moved_keys):
    rename_keys(keyboard.keyNames, keys_by_place)
"""


def finding_keys(keys: Iterable[str]) -> Flow:
    """Return a loop that asks for each of these keys that may have moved, if there is one."""
    keys = set(keys)
    if not (moved := sorted(keys & MOVED_KEYS)):
        return []
    places = [place for place in _PLACES if place not in keys - MOVED_KEYS]
    begin = _BEGIN.format(moved=moved, places=places)
    components = [
        code("find_key_code", begin_experiment=begin, begin_routine=_ASK, end_routine=_STORE),
        note("find_key_text", "key_request"),
        keyboard("find_key_keys", EachRepeat("$free_places"), in_seconds() | {"store": "nothing"}),
    ]
    routine = Routine("find_key", "Finds a key whose place depends on the keyboard.", components)
    return [Loop("find_keys", [routine], repeats="len(moved_keys)")]
