"""The rule that leaves out raters who agree with no one."""

import pandas as pd

from optseg.analysis.effects.screening.losses import is_concentrated_in_one_condition
from optseg.analysis.effects.screening.reasons import DISAGREEING_RATER
from optseg.analysis.responses.screening import ExclusionReasons
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.scores.agreement import rater_agreement_table
from optseg.core.errors import listing, quoted
from optseg.core.option_names import option


def exclude_disagreeing_raters(
    source: ResponseSource, reasons: ExclusionReasons, ratings: pd.Series, cells: pd.Series
) -> None:
    """Leave out raters who agree with no one, by the rule of `score`, and add a note.

    They are kept if they are mostly in one group. `cells` has the number of each row's condition.
    """
    people = source.trials["participant"]
    kept_cells = cells[reasons.is_included]
    # Each rater's own effects are removed, or those who show none would be left out for that.
    values = ratings[reasons.is_included]
    values = values - values.groupby([people, cells]).transform("mean")
    trials = source.trials[reasons.is_included].assign(value=values)
    n_conditions = kept_cells.groupby([trials["participant"], trials["item"]]).nunique()
    if n_conditions.median() > 1:  # Then an item may rightly get another rating in each condition.
        trials["item"] = trials["item"] + " " + kept_cells.astype(str)
    raters = rater_agreement_table(trials).set_index("participant")
    verdicts = raters["verdict"][raters["flagged"]]
    if is_concentrated_in_one_condition(raters["flagged"], kept_cells, people):
        source.notes.append(
            f"These raters agree with no other: {listing(verdicts.index)}. They are mostly in one "
            "group, which may just rate differently. So they count, unless they are in "
            f"{option('leave_out')}."
        )
        return
    reason_of_row = DISAGREEING_RATER + people.map(verdicts).astype(str)
    reasons.exclude(people.isin(verdicts.index), reason_of_row)
    if len(verdicts):
        source.notes.append(
            f"Left out, as they agree with no other rater: {listing(map(quoted, verdicts.index))}. "
            f"{option('keep_flagged', True)} keeps them."
        )
