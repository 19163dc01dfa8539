"""The record of finished lists from which their summary, page, table and paragraph are made."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from optseg.files.codebook import ColumnDescription
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool
from optseg.stimuli.lists.quality.comparison import Comparison
from optseg.stimuli.lists.quality.extremes import Extremes
from optseg.stimuli.lists.quality.shortfalls import Shortfall
from optseg.stimuli.lists.quality.unmatched import UnmatchedGaps
from optseg.stimuli.lists.spec import ListsSpec


@dataclass(frozen=True)
class Findings:
    """Finished lists, how they were made, and all that was measured of them."""

    items: pd.DataFrame
    balance: pd.DataFrame
    changes: pd.DataFrame | None  # from earlier lists
    spec: ListsSpec | None  # None for lists that were made elsewhere
    seed: int | None
    inputs: Inputs
    pool: Pool
    comparison: Comparison
    shortfalls: list[Shortfall]
    extremes: list[Extremes]
    confounds: UnmatchedGaps | None  # None unless conditions differ much in an unmatched feature
    # Takes the name of a column of `items`, and returns the codebook's entry for it.
    describe_column: Callable[[str], ColumnDescription | None]
