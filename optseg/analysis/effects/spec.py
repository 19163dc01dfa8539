"""The options of `optseg analyse`."""

from typing import Literal

from pydantic import model_validator

from optseg.analysis.responses.spec import MAX_FOCUS_LOST_SETTING, SCALE_SETTING, Scale
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.core.spec import (
    ENCODING,
    SHEET,
    Encoding,
    NamedTexts,
    Names,
    OneTable,
    Responses,
    Rules,
    Spec,
    Texts,
    Values,
    setting,
)

# These options steer optseg's own screening and models, so they cannot go with a formula.
_OPTIONS_WITHOUT_FORMULA = """factors covariates rt_unit min_rt max_rt min_accuracy
min_item_accuracy max_focus_lost linear count_misses trust_ids keep_flagged""".split()


class AnalyseSpec(Spec):
    """Test a study's effects on times, accuracy and ratings, with mixed models.

    Returns
    -------
    Analysis
        Its `effects` has a row for each `outcome` and `term`. It also has the `means`, the pairwise
        `contrasts`, their `robustness`, the `participant_effects`, the `trials` that counted and
        the `exclusions`.

    Examples
    --------
    >>> import pandas as pd
    >>> trials = pd.DataFrame(
    ...     {"participant": p, "item": i, "condition": "ab"[i % 2],
    ...      "rt": 500 + 20 * p + 40 * (i % 2) + (7 * i + 3 * p * i) % 23}
    ...     for p in range(8) for i in range(20)
    ... )
    >>> effects = optseg.analyse(trials).effects.set_index("term")
    >>> round(float(effects.at["condition", "estimate_ms"]), -1)
    40.0
    """

    responses: Responses = setting(
        ..., "A study's folder, or a folder or file with a row for each trial.", argument=True
    )
    factors: Names = setting(
        [],
        "The columns whose effects you want to test, with their interactions. Default: the "
        'contrasts of your lists, or the column "condition".',
    )
    covariates: Names = setting(
        [],
        "Columns to control for, or none. Default: the features that your lists were matched on.",
    )
    items: OneTable = setting(
        None, "The stimuli, with their conditions and features: a folder of lists, or a table."
    )
    participant_table: Responses = setting(
        None,
        "A table with a row for each participant. Its columns can be factors or covariates, or "
        "limit the rows.",
    )
    linear: Names = setting(
        [], "Columns whose few numbers are a scale, and not levels, such as a word's length."
    )
    columns: NamedTexts = setting(
        {},
        "Which of your columns holds the participant, item, rt, correct or rating, if their names "
        "are not the usual ones, as in item=word,rt=key_resp.rt. Write none for one to do without.",
        "ROLE=COLUMN,..",
    )
    where: Rules = setting(
        [], "Analyse only the rows that fit, as in lexicality=word.", "COLUMN=VALUE"
    )
    wide: Texts = setting(
        [], "If each item has a column of its own: the first and last of those.", "FIRST..LAST"
    )
    formula: str | None = setting(
        None,
        'Fit this model to the rows as they are, as in "rt ~ condition + (1 | participant)".',
        "FORMULA",
    )
    family: Literal["gaussian", "binomial", "ordinal"] | None = setting(
        None, "The kind of response in your formula. Default: gaussian."
    )
    rt_unit: Literal["s", "ms", "log-ms", "log10-ms"] | None = setting(
        None, "The unit of your times. Default: the one that their size shows."
    )
    min_rt: float | None = setting(
        None,
        "Leave out faster responses than this, in ms. Default: 100, or less in a very fast task.",
        "MS",
        ge=0,
    )
    max_rt: float | None = setting(
        None,
        "Leave out slower responses than this, in ms. Default: a minute, or more in a slow task.",
        "MS",
        gt=0,
    )
    min_accuracy: float | None = setting(
        None,
        "Leave out participants with a lower proportion correct. Default: 0.6, unless the task is "
        "hard.",
        ge=0,
        le=1,
    )
    min_item_accuracy: float | None = setting(None, "The same for items.", ge=0, le=1)
    count_misses: bool = setting(
        False, "Count a trial without a response as an error. In go/no-go, that is the default."
    )
    trust_ids: bool = setting(
        False, "Count each id as one person or item, even if other columns suggest two."
    )
    leave_out: Names = setting([], "The ids of participants who should not count.", "ID,ID")
    max_focus_lost: int | None = MAX_FOCUS_LOST_SETTING
    keep_flagged: bool = setting(False, "Keep raters who agree with no one.")
    scale: Scale = SCALE_SETTING
    missing: Values = setting(
        [],
        "Codes or labels that mean no value, such as 8,-99. For one column, write age=99.",
        "A,B",
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING

    @model_validator(mode="after")
    def _refuse_conflicting_options(self) -> "AnalyseSpec":
        """Refuse options that need a formula or cannot go with one, and limits given in seconds."""
        conflicts = [
            option(name) for name in _OPTIONS_WITHOUT_FORMULA if _is_set(getattr(self, name))
        ]
        if self.formula is not None and conflicts:
            raise OptsegError(
                f"With {option('formula')}, the rows are fitted as they are. Leave out "
                f"{listing(conflicts)}. To limit the rows, use {option('where')}."
            )
        if self.formula is None and self.family:
            raise OptsegError(f"{option('family')} goes with {option('formula')}.")
        for name, limit in {"min_rt": self.min_rt, "max_rt": self.max_rt}.items():
            if limit is not None and 0 < limit < 20:
                raise OptsegError(f"{option(name)} is in milliseconds, whatever your file has.")
        return self


def _is_set(value: object) -> bool:
    """Return whether an option has a value other than None, False or an empty list. 0 counts."""
    return bool(value) or type(value) in (int, float)
