"""What the columns of a study's design and of its response files mean."""

from optseg.experiment.study import Study, tasks_of
from optseg.experiment.task import Task
from optseg.features.pictures.copies import FILE_COLUMN
from optseg.files.codebook import Column, Meanings, declared, own_column, write_codebook
from optseg.files.tables import Table

_ITEMS, PERSON = "the study's items", "the participant"
_MEANINGS: Meanings = {
    "participant": ("The participant's number, which decides their trials", "number, from 1"),
    "rater": "A random id of this person alone",
    "trial": ("The trial's place in the session", "number, from 1"),
    "of_trials": ("How many trials the session has", "count"),
    "trial_type": "practice, main, attention, filler, or study for an item to be remembered",
    "block": ("The block. 0 is the practice", "number"),
    "item_type": ("The kind of item", "text", _ITEMS),
    "attribute": ("What is rated", "text", "study.toml"),
    "item": ("The item that is shown", "text", _ITEMS),
    "option*": ("Item {} from the top", "text", _ITEMS),
    "expected": "The right answer, or the one that an attention check asks for",
    "best": ("The item that was chosen as the most", "text", PERSON),
    "worst": ("The item that was chosen as the least", "text", PERSON),
    "rating": ("The answer", "0 to 100 on a slider, or the point of a Likert scale", PERSON),
    "rt": (
        "The time from the screen's appearance to the confirmation, or to the key",
        "seconds",
        PERSON,
    ),
    "group": ("The participant's counterbalancing group", "text", _ITEMS),
    "lexicality": ("word or nonword", "text", _ITEMS),
    "condition": ("The item's condition", "text", _ITEMS),
    "*_level": ("The item's level of {}", "text", _ITEMS),
    "prime_type": ("The kind of prime", "text", _ITEMS),
    "prime": ("What was shown before the item", "text", _ITEMS),
    "status": "old if the participant studied the item, and else new",
    "expected_key": "The key of the right answer",
    "key": ("The key that was pressed. It is empty after a time-out", "text", PERSON),
    "response": ("The answer that this key gives", "text", PERSON),
    "correct": ("Whether that is the right answer", "1 or 0", PERSON),
    "confidence": ("How sure they were", "1 guess to 3 sure", PERSON),
    "unknown": ("Whether they said that they do not know the item", "1 or 0", PERSON),
    "*_ms": ("How long the {} was in fact shown", "ms"),
    "dropped_frames": ("The frames that came late, from the fixation or mask to the item", "count"),
    "focus_lost": ("How often another window or tab took over during the trial", "count"),
    "focus_lost_before": ("How often that happened between the last trial and this", "count"),
    "seconds_away": ("How long all those losses of focus lasted", "seconds"),
    "practice_rounds": (
        "How often the participant did the practice. Only the first is stored",
        "count",
    ),
    "picture_file": "Where the copy of the picture is",
    "term": "The factor whose effect was planted",
    "level": "Its level that has the effect",
    "ms": ("What that level adds to a time", "ms"),
    "rt_first": ("The time from the screen's appearance to the first choice", "seconds", PERSON),
    "passed": ("Whether an attention check was answered as asked", "1 or 0"),
    "time": ("When the answer was given", "ISO 8601 date and time"),
    "mode": "real, pilot or simulated",
    "task": ("The task", "text", "study.toml"),
    "machine": "The computer that ran the trial, or online or jatos",
    "versions": "The versions of the software",
    "frame_rate": ("The screen's measured refresh rate", "Hz"),
    "format": ("The version of the file's format", "number"),
    "design": "A fingerprint of the study's design",
    "true_score": ("The made-up score that the answers were simulated from", "SDs of the noise"),
}


def describe(study: Study, file: str, name: str) -> Column | None:
    for question in study.settings.questions:
        if name == question.name:
            return Column(f'The answer to "{question.text}"', "as answered", PERSON)
    if name in getattr(study.task, "conditions", ()):
        return Column(f'The item\'s condition "{name}"', "text", _ITEMS)
    return declared({"*": _MEANINGS}, file, name)


def write_study_codebook(study: Study, items: Table, file: str) -> None:
    """For a new study, whose `file` is its copy of `items`.

    A rating study has the columns of every rating task, since study.toml may yet be changed.
    """
    names = dict.fromkeys(study.columns)
    if isinstance(study.task, Task):
        tasks = tasks_of("rating").values()
        options = [f"option{n + 1}" for n in range(max(task.set_size for task in tasks))]
        answers = [name for task in tasks for name in task.answer_columns]
        names |= dict.fromkeys(["item", *options, *answers, "unknown"])

    def described(table: str, name: str) -> Column | None:
        if table != file:
            return describe(study, table, name)
        is_copy = name == FILE_COLUMN and bool(study.pictures)
        return Column("Where the copy of the picture is") if is_copy else own_column(items, name)

    own = dict.fromkeys([*items.columns, *[FILE_COLUMN] * bool(study.pictures)])
    write_codebook(study.folder, described, {file: own, "data/participant-*.csv": names})
