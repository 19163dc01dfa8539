"""What a person answered once, such as their age, holds for all their trials."""

import pandas as pd

from optseg.analysis.responses.participant_ids import person_level_columns
from optseg.analysis.responses.programs.common.export import filtered_columns
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import listing, quoted
from optseg.files.tables import name_key

MIN_ROWS_PER_PERSON = 5  # for one filled row to stand out


def spread_single_answers(
    source: ResponseSource, wanted_columns: list[str], where: list[str]
) -> None:
    """Copy an answer that stands on one row of a person's file, such as an age, to every row.

    This is done for `wanted_columns`, the columns of the rules in `where`, and columns that are
    named as a person's. The results become the source's joined columns. optseg's own files are left
    as they are.
    """
    trials = source.trials
    runs = trials.groupby(["participant", "file"]).ngroup()
    if "design" in trials or runs.value_counts().median() < MIN_ROWS_PER_PERSON:
        return
    user_columns = [*wanted_columns, *filtered_columns(where)]
    name_by_key = {name_key(name): name for name in [*person_level_columns(source), *user_columns]}
    filled_columns = {}
    for name in filter(source.is_in_files, name_by_key.values()):
        text = source.column(name)
        by_run = text.where(text != "").groupby(runs)
        if by_run.count().max() == 1:
            run_values = by_run.transform("first")
            person_values = run_values.groupby(trials["participant"]).transform("first")
            filled_columns[name] = run_values.where(run_values.notna(), person_values).fillna("")
    if filled_columns:
        source.joined_columns = pd.DataFrame(filled_columns)
        source.overriding_columns += list(filled_columns)
    if used_columns := [name for name in filled_columns if name in user_columns]:
        source.notes.append(
            f"Each person has one row with {listing(map(quoted, used_columns))}. Its value holds "
            "for all their trials."
        )
