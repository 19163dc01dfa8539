"""The reasons for which an analysis leaves out a row, and a record of the rules that it applied."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from optseg.analysis.responses.screening import ExclusionReasons

# These are whole reasons, as exclusions.csv has them.
TIME_OUT = "no response in time"
ONLY_RATED = f"{TIME_OUT}, so only the rating counts"
NO_TIME = "no time was recorded"
FILLER = "a nonword, which is a filler"
UNLISTED_ITEM = "not among the items"

# These are the starts of reasons, which a limit or a verdict follows.
ANTICIPATION = "an anticipation"
TOO_SLOW = "slower than"
DISAGREEING_RATER = "rater "

# The reason of a single trial that gave no usable time starts with one of these.
TRIAL_LOSSES = (TIME_OUT, NO_TIME, ANTICIPATION, TOO_SLOW)


@dataclass
class AppliedRules:
    """The rules that were applied, whether or not they left anything out. Each adds itself here."""

    min_rt_ms: float | None = None
    max_rt_ms: float | None = None
    is_max_rt_default: bool = False
    min_accuracy: dict[str, float] = field(default_factory=dict)  # for "participant" and "item"
    counts_misses: bool = False  # so that a trial without a response counts for accuracy


def exclusions_table(trials: pd.DataFrame, reasons: ExclusionReasons) -> pd.DataFrame:
    """Return the file, row, participant, item and reason of each row that was left out."""
    columns = [name for name in ("file", "row", "participant", "item") if name in trials]
    table = trials[columns].assign(reason=reasons.texts)
    return table[~np.asarray(reasons.is_included)].reset_index(drop=True)
