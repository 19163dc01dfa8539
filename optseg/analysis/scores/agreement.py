"""The table of how well each rater agrees with the others."""

import numpy as np
import pandas as pd

from optseg.analysis.scores.scales import split_into_scales
from optseg.stats.raters import Answers, judge_raters


def rater_agreement_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each rater, judged over all scales together, from the least agreement up.

    The columns are participant, trials, agreement, flagged and verdict. Every trial must name its
    participant, and a rating must have its number in the column "value".
    """
    trial_counts = trials["participant"].value_counts().sort_index()
    raters, cells, values = [], [], []
    first_cell = 0
    for scale in split_into_scales(trials, notes=[]):
        rater_of_trial = trial_counts.index.get_indexer(scale.trials["participant"])
        raters.append(np.repeat(rater_of_trial, scale.n_shown))
        cells.append(first_cell + scale.items.ravel())
        values.append((scale.values.ravel() - scale.values.mean()) / (scale.values.std() or 1))
        first_cell += len(scale.item_names)
    answers = Answers.from_values(
        np.concatenate(raters), np.concatenate(cells), np.concatenate(values)
    )
    is_binary = "value" in trials and trials["value"].nunique() <= 2
    verdicts = judge_raters(answers, is_binary)
    table = trial_counts.rename_axis("participant").reset_index(name="trials")
    table = table.assign(**verdicts._asdict())
    return table.sort_values("agreement", ignore_index=True, kind="stable")
