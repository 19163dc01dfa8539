"""What the columns of a study's design and of its response files mean."""

from optseg.experiment.rating.task import Task
from optseg.experiment.study import Study
from optseg.experiment.task_classes import tasks_of_kind
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.codebook import (
    ColumnDescription,
    Meanings,
    declared_description,
    input_column_description,
    write_codebook,
)
from optseg.files.tables import Table

# Where a column's values come from, as the codebook says it.
_FROM_ITEMS = "the study's items"
FROM_PARTICIPANT = "the participant"
_MEANINGS: Meanings = {
    "participant": ("The participant's number, which decides their trials", "number, from 1"),
    "rater": "A random id of this person alone",
    "trial": ("The trial's place in the session", "number, from 1"),
    "of_trials": ("How many trials the session has", "count"),
    "trial_type": "practice, main, attention, filler, or study for an item to be remembered",
    "block": ("The block. 0 is the practice", "number"),
    "item_type": ("The kind of item", "text", _FROM_ITEMS),
    "attribute": ("What is rated", "text", "study.toml"),
    "item": ("The item that is shown", "text", _FROM_ITEMS),
    "option*": ("Item {} from the top", "text", _FROM_ITEMS),
    "expected": "The right answer, or the one that an attention check asks for",
    "best": ("The item that was chosen as the most", "text", FROM_PARTICIPANT),
    "worst": ("The item that was chosen as the least", "text", FROM_PARTICIPANT),
    "rating": (
        "The answer",
        "0 to 100 on a slider, or the point of a Likert scale",
        FROM_PARTICIPANT,
    ),
    "rt": (
        "The time from the screen's appearance to the confirmation, or to the key",
        "seconds",
        FROM_PARTICIPANT,
    ),
    "group": ("The participant's counterbalancing group", "text", _FROM_ITEMS),
    "lexicality": ("word or nonword", "text", _FROM_ITEMS),
    "condition": ("The item's condition", "text", _FROM_ITEMS),
    "*_level": ("The item's level of {}", "text", _FROM_ITEMS),
    "prime_type": ("The kind of prime", "text", _FROM_ITEMS),
    "prime": ("What was shown before the item", "text", _FROM_ITEMS),
    "status": "old if the participant studied the item, and else new",
    "expected_key": "The key of the right answer",
    "key": ("The key that was pressed. It is empty after a time-out", "text", FROM_PARTICIPANT),
    "response": ("The answer that this key gives", "text", FROM_PARTICIPANT),
    "correct": ("Whether that is the right answer", "1 or 0", FROM_PARTICIPANT),
    "confidence": ("How sure they were", "1 guess to 3 sure", FROM_PARTICIPANT),
    "unknown": ("Whether they said that they do not know the item", "1 or 0", FROM_PARTICIPANT),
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
    "rt_first": (
        "The time from the screen's appearance to the first choice",
        "seconds",
        FROM_PARTICIPANT,
    ),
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


def describe_column(study: Study, file_name: str, column: str) -> ColumnDescription | None:
    """Return the codebook's entry for a column of a study's design or responses, or else None."""
    for question in study.settings.questions:
        if column == question.name:
            return ColumnDescription(
                f'The answer to "{question.text}"', "as answered", FROM_PARTICIPANT
            )
    if column in getattr(study.task, "conditions", ()):
        return ColumnDescription(f'The item\'s condition "{column}"', "text", _FROM_ITEMS)
    return declared_description({"*": _MEANINGS}, file_name, column)


def _possible_response_columns(study: Study) -> dict[str, None]:
    """Return the columns that the study's response files may have, as the keys of a dictionary.

    A rating study has the columns of every rating task, since study.toml may yet be changed.
    """
    columns = dict.fromkeys(study.columns)
    if isinstance(study.task, Task):
        tasks = tasks_of_kind("rating").values()
        options = [f"option{n + 1}" for n in range(max(task.set_size for task in tasks))]
        answers = [name for task in tasks for name in task.answer_columns]
        columns |= dict.fromkeys(["item", *options, *answers, "unknown"])
    return columns


def write_study_codebook(study: Study, items: Table, items_file_name: str) -> None:
    """Write the codebook of a new study, for its items, its design and its future responses.

    `items_file_name` is that of the study's copy of `items`.
    """

    def describe_any_column(file_name: str, column: str) -> ColumnDescription | None:
        """Return the codebook's entry for a column of any of the study's files, items included."""
        if file_name != items_file_name:
            return describe_column(study, file_name, column)
        if column == PICTURE_FILE_COLUMN and study.pictures:
            return ColumnDescription("Where the copy of the picture is")
        return input_column_description(items, column)

    item_columns = dict.fromkeys(items.columns)
    if study.pictures:
        item_columns[PICTURE_FILE_COLUMN] = None
    columns_by_file = {
        items_file_name: item_columns,
        "data/participant-*.csv": _possible_response_columns(study),
    }
    write_codebook(study.folder, describe_any_column, columns_by_file)
