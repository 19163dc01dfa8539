"""The order of a timed study's screens, from its instructions to its last trial."""

from optseg.experiment.timed.screens import MESSAGE, Stand, key_name
from optseg.experiment.timed.task import TimedTask
from optseg.experiment.timed.trial import TimedTrial
from optseg.experiment.timeline import Screen, text_element


def timed_timeline(
    stand: Stand, task: TimedTask, trials: list[TimedTrial], done: int
) -> list[Screen]:
    texts = stand.settings.texts
    keys = trials[0].keys
    listed = "\n".join(f"{key_name(key)}:  {stand.label(answer)}" for key, answer in keys.items())
    found = stand.pages(texts.instructions.replace("{keys}", listed))
    for key, answer in keys.items():  # so that a key which does not work shows before any trial
        words = texts.press.replace("{key}", key_name(key)).replace("{answer}", stand.label(answer))
        shown = [text_element(words, MESSAGE, 0.04, role="text"), *stand.hints(keys)]
        found.append(stand.timed(shown, {key: answer}, 0, name="key", blank_ms=200))

    def screens(own: list[TimedTrial], last: TimedTrial | None) -> list[Screen]:
        made = []
        for trial in own:
            *parts, final = task.screens(stand, trial)
            made += task.between(stand, last, trial)
            made += [*(part | {"is_part": True} for part in parts), final | {"trial": trial.number}]
            last = trial
        return made

    # Someone who stopped before the real trials practises again, though that is stored only once.
    practice = [trial for trial in trials if trial.block == 0]
    if practice and done <= len(practice):
        found += stand.pages(texts.practice)
        found.append(
            {
                "name": "practice",
                "screens": screens(practice, None),
                "again": stand.pages(texts.again),
            }
            | {"criterion": task.practice_criterion, "most": task.practice_rounds}
            | {"question": "practice_rounds"}
        )
    last = trials[done - 1] if done > len(practice) else None
    return found + screens(trials[max(done, len(practice)) :], last)
