"""The options that several of the `optseg study` commands have."""

import re
from typing import Any, Literal

from pydantic import BaseModel

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.core.spec import Names, PathOption, Spec, setting

KEY_PATTERN = "[a-z0-9]|space|left|right"  # the keys with which a participant can answer


class StudySpec(Spec):
    """The base of the commands that work on an existing study."""

    folder: PathOption = setting(..., "The study's folder.", argument=True)


def _duration_option(help_text: str) -> Any:
    """Declare an option of a timed task that takes milliseconds, up to an hour."""
    return setting(None, f"In a timed task: {help_text}", "MS", ge=0, le=3_600_000)


class TaskOptions(Spec):
    """The commonest settings of tasks. study.toml shows them all, with their defaults."""

    likert_points: int | None = setting(
        None, "In a Likert task: the number of points, from 2 to 9. Default: 7.", ge=2, le=9
    )
    answer: str | None = setting(
        None, "In a timed task: the column with each item's right answer.", "COLUMN"
    )
    conditions: Names = setting(
        [], "In a timed task: the columns that hold conditions, besides condition and prime_type."
    )
    keys: Names = setting(
        [],
        "The keys, such as f,j. The first is for the answer that comes first in the alphabet, "
        "such as new or nonword.",
    )
    case: Literal["upper", "lower", "as-is"] | None = setting(None, "The letter case of the items.")
    fixation_ms: int | None = _duration_option("how long the fixation cross lasts.")
    mask_ms: int | None = _duration_option(
        "how long the mask before a prime lasts. With 0, primes are visible."
    )
    prime_ms: int | None = _duration_option("how long a prime lasts. Up to 100, it is masked.")
    target_ms: int | None = _duration_option("how long the item stays. With 0, until the answer.")
    timeout_ms: int | None = _duration_option(
        "the longest wait for an answer. With 0, there is no limit."
    )
    interval_ms: int | None = _duration_option("the blank between trials.")
    study_ms: int | None = _duration_option("how long each item is studied, in recognition.")
    delay_ms: int | None = _duration_option("the wait between study and test, in recognition.")
    max_run: int | None = setting(
        None, "The most trials in a row with one answer or condition. Default: 3.", ge=2
    )
    related_apart: int | None = setting(
        None,
        "The fewest trials between related items, such as a word and its nonword.",
        ge=0,
        le=50,
    )
    break_every: int | None = setting(None, "The trials between breaks. 0 is none.", ge=0)

    def task_settings(self, task_class: type[BaseModel]) -> dict[str, Any]:
        """Return the task's settings that the user gave, by name, with keys in lower case.

        Refuse a setting that the task lacks, a duration that looks like seconds, and an unknown
        key. `break_every` belongs to the study, and is left out.
        """
        names = [name for name in TaskOptions.model_fields if name != "break_every"]
        values = {name: getattr(self, name) for name in names}
        settings = {name: value for name, value in values.items() if value not in (None, [])}
        unsupported = [option(name) for name in settings if name not in task_class.model_fields]
        if unsupported:
            raise OptsegError(
                f"This task has no such setting as {listing(unsupported, conjunction='or')}."
            )
        for name, ms in settings.items():
            if name.endswith("_ms") and name != "prime_ms" and 0 < ms < 10:
                raise OptsegError(
                    f"{option(name)} is in milliseconds. For {ms} s, give {1000 * ms}."
                )
        for key in self.keys:
            if not re.fullmatch(KEY_PATTERN, key.lower()):
                raise OptsegError(
                    f'{option("keys")} has "{key}". A key is a letter from a to z, a digit, space, '
                    "left or right."
                )
        if self.keys:
            settings["keys"] = [key.lower() for key in self.keys]
        return settings
