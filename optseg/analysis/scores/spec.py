"""The options of `optseg score`."""

from typing import Literal

from optseg.analysis.responses.spec import (
    MAX_FOCUS_LOST_SETTING,
    MISSING_SETTING,
    SCALE_SETTING,
    Scale,
)
from optseg.core.spec import (
    ENCODING,
    SHEET,
    Encoding,
    NamedTexts,
    Names,
    Responses,
    Rules,
    Spec,
    Texts,
    Values,
    setting,
)


class ScoreSpec(Spec):
    """Turn responses into a score for each item and attribute.

    Returns
    -------
    Scores
        Its `table` has `item`, `item_type`, `attribute`, `score`, `low` and `high` (a 95%
        interval), `n` and `sd`. Its `exclusions` list every row that did not count.

    Examples
    --------
    >>> import pandas as pd
    >>> ratings = pd.DataFrame({"item": ["a", "a", "b", "b"], "rating": [1, 2, 6, 7]})
    >>> optseg.score(ratings, method="means").table["score"].tolist()
    [1.5, 6.5]
    """

    responses: Responses = setting(
        ..., "A study's folder, or a folder or file of responses.", argument=True
    )
    method: Literal["model", "counts", "means"] = setting(
        "model",
        "How to score: with a statistical model, by counting best-worst choices, or as plain mean "
        "ratings.",
    )
    columns: NamedTexts = setting(
        {},
        "Which of your columns holds what, if their names are not the usual ones, as in "
        "item=word,rating=slider.response.",
        "ROLE=COLUMN,..",
    )
    where: Rules = setting([], "Score only the rows that fit, as in task=rating.", "COLUMN=VALUE")
    wide: Texts = setting(
        [], "If each item has a column of its own: the first and last of those.", "FIRST..LAST"
    )
    scale: Scale = SCALE_SETTING
    missing: Values = MISSING_SETTING
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    min_rt: float | None = setting(
        None, "Leave out trials this fast or faster, in the unit of your reaction times.", ge=0
    )
    max_rt_sd: float | None = setting(
        None, "Leave out trials whose log reaction time is over this many SDs above the mean.", ge=0
    )
    complete_only: bool = setting(False, "Leave out raters who did not finish.")
    keep_malformed: bool = setting(
        False,
        "When counting choices, keep trials that repeat an item, or have one as best and worst.",
    )
    max_focus_lost: int | None = MAX_FOCUS_LOST_SETTING
    keep_flagged: bool = setting(False, "Keep raters who agree with no one.")
    leave_out: Names = setting([], "The ids of raters who should not count.", "ID,ID")
