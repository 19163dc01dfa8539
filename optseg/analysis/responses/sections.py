"""Rows from several loops or procedures count together only if they are blocks of one task.

A section is one such loop or procedure, as the program that ran the experiment names it.
"""

import re

import pandas as pd

from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import role_or_blank
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.files.tables import name_key

# What tells the blocks of one task apart: numbers, or a last letter, as in blockA or block_a.
_BLOCK_NUMBERING = re.compile(
    r"(?<=[a-z])[A-Z]$|[\W_][A-Za-z]$|[\W\d_]|(?i:one|two|three|four|five|six|first|second|third)"
)


def refuse_mixed_sections(
    source: ResponseSource, rows: pd.Series, conditions: pd.Series, where_columns: list[str]
) -> None:
    """Refuse trials from different parts of an experiment, such as two tasks, that would be pooled.

    They pass, with a note, if the parts look like blocks or lists of one task, or if no condition
    mixes them. `rows` masks the trials that count, and `conditions` labels each trial's condition.
    Nothing is checked if the column of sections is among `where_columns`.
    """
    column = source.section_column
    if not column or name_key(column) in map(name_key, where_columns):
        return
    sections = source.column(column)[rows]
    if sections.nunique() < 2:
        return
    people = role_or_blank(source.trials, "participant")[rows]
    sizes = sections.groupby([sections, people]).size().groupby(level=0).median()
    sizes = sizes.sort_values(ascending=False)
    has_similar_sizes = sizes.min() >= sizes.max() / 2
    has_one_stem = len({_BLOCK_NUMBERING.sub("", name).lower() for name in sizes.index}) == 1
    has_one_per_person = sections.groupby(people).nunique().max() == 1
    is_one_task = has_similar_sizes and (has_one_stem or has_one_per_person)
    has_one_per_condition = sections.groupby(conditions[rows]).nunique().max() == 1
    description = listing(f'"{name}" ({size:g} trials a person)' for name, size in sizes.items())
    if not (has_one_per_condition or is_one_task):
        raise OptsegError(
            f'The trials come from different parts of the experiment. "{column}" has '
            f"{description}. Keep those that you mean, as in "
            f"{option('where', f'{column}={sizes.index[0]}')}. To count several, name them with "
            "commas between."
        )
    source.notes.append(
        f"The trials of {description} count together. To keep only some, add "
        f"{option('where', f'{column}=...')}."
    )
