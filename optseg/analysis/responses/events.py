"""Some programs write a row for every event. Only one kind of those rows is an answer."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.analysis.responses.sources import Source
from optseg.analysis.responses.trials import OPTIONS
from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.spelling import option

MOST_KINDS = 12
_KIND = re.compile(r"(?i)type|kind|screen.?number")
_EVENT = re.compile(r"(?i)event|task|phase|zone|sender|display|screen|component|routine|part\b")
# These tell one showing of an item from the next, and each showing has a true answer.
_SHOWING = re.compile(
    r"(?i)block|session|run|round|rep|time|date|day|week|wave|order|trial|list|side|position|key"
    r"|correct|response"
)


def check_events(
    source: Source, rows: pd.Series, settled: list[str], factors: Sequence[str] = ()
) -> list[str]:
    """Refuse `rows` that mix kinds of event. The user has chosen among the columns in `settled`.

    An item may come back in each level of the `factors`.
    """
    trials = source.trials[rows]
    roles = ["participant", "attribute", "item_type", "item", *OPTIONS]
    # jsPsych writes a file for each person, and often no column for them.
    has_people = "participant" in trials or len(source.tables) > 1
    keys = trials[
        [role for role in roles if role in trials] + ["file"] * ("participant" not in trials)
    ]
    keys = keys.assign(**{f"factor {name}": source.column(name)[rows] for name in factors})
    if "design" in trials or not (is_repeated := keys.duplicated(keep=False)).any():
        return []
    group = keys[is_repeated].groupby(list(keys)).ngroup()
    found = []
    for name in source.spare_columns(settled):
        kinds = source.column(name)[group.index].str.casefold()
        if not 1 < kinds.nunique() <= MOST_KINDS:
            continue
        mixed = kinds.groupby(group).nunique() > 1
        is_text = not np.mean([numbers.is_number(kind) for kind in kinds.unique() if kind]) > 0.5
        is_telling = bool(_KIND.search(name)) or (is_text and bool(_EVENT.search(name)))
        # Without raters, rows for one item may be different people's, and differ in any way.
        is_typical = has_people and is_text and not _SHOWING.search(name) and mixed.mean() > 0.9
        is_typical &= group.groupby(kinds).nunique().nlargest(2).min() > len(mixed) / 2
        if is_typical or (is_telling and mixed.any() and (has_people or _is_programs(name))):
            found.append(("type" not in name.lower(), not is_telling, kinds.nunique(), name))
    if found:
        raise _refusal(source.column(min(found)[-1])[rows], group, trials)
    repeated = counted(group.nunique(), "case")
    note = f"In {repeated}, one person answered more than once. All those count."
    return [note] * (has_people and not {"item", *OPTIONS}.isdisjoint(trials))


def _is_programs(name: str) -> bool:
    return re.sub(r"[\W_]", "", name.lower()) in (
        "zonetype",
        "responsetype",
        "trialtype",
        "task",
        "trialpart",
        "question",
    )


def _refusal(kinds: pd.Series, group: pd.Series, trials: pd.DataFrame) -> OptsegError:
    mixed = group[kinds[group.index].groupby(group).transform("nunique") > 1]
    first = trials.loc[mixed.index[mixed == mixed.iloc[0]]]
    values = [value for value in kinds.value_counts().index if value]
    likely = next((v for v in values if re.search("(?i)resp|answer|rating", v)), values[0])
    return OptsegError(
        f"{first['file'].iloc[0]}, rows {listing(first['row'], 6)}: one person has several rows "
        f'for one item, and "{kinds.name}" shows that they are different kinds of event: '
        f"{listing(map(quoted, values))}. Keep the kind that holds the answers, as in "
        f"{option('where', f'{kinds.name}={likely}')}. To count several kinds, name them with "
        "commas between."
    )
