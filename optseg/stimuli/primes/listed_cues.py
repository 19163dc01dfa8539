"""Targets that were chosen for their associations name a cue, which may not become their prime."""

import pandas as pd

from optseg.core.arguments import join_commas
from optseg.core.errors import listing
from optseg.core.option_names import option
from optseg.files.codebook import ColumnDescription
from optseg.stimuli.letters import packed_lower_case
from optseg.stimuli.lists.candidates.strongest_cues import CUE, STRENGTH
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks

# The codebook has these entries for the two columns, once some of their cues have changed.
CHANGED_CUE_COLUMNS = {
    CUE: ColumnDescription("The word's related prime", source="your associations"),
    STRENGTH: ColumnDescription(
        "How strongly the word's related prime brings it to mind",
        "forward association strength",
        "your associations",
    ),
}


def find_changed_cues(pool: PrimePool, links: SemanticLinks, related: pd.Series) -> pd.DataFrame:
    """Return the targets whose related prime is not their listed cue, or has another strength.

    `CUE` and `STRENGTH` describe the prime, and `listed_cue` and `listed_strength` the cue. The
    table is empty if the targets list no cues.
    """
    targets = pool.targets
    if links.associations is None or not {CUE, STRENGTH} <= set(targets.table.columns):
        return pd.DataFrame()
    primes = related[targets.is_word[related.index]]
    strengths = links.measure_pairs(list(targets.forms[primes.index]), list(primes))["strength"]
    cues = pd.DataFrame(
        {
            "target": targets.items.ids,
            CUE: pd.Series(pool.as_written(list(primes)), primes.index),
            STRENGTH: pd.Series(strengths, primes.index).round(4),
            "listed_cue": targets.table.text(CUE),
            "listed_strength": pd.to_numeric(targets.table.values(STRENGTH), errors="coerce"),
        },
        primes.index,
    ).dropna()
    listed_forms = cues["listed_cue"].map(lambda text: packed_lower_case(text, pool.language))
    return cues[(listed_forms != primes[cues.index]) | (cues[STRENGTH] != cues["listed_strength"])]


def with_cues_in_use(table: pd.DataFrame, changed_cues: pd.DataFrame) -> pd.DataFrame:
    """Return a table of targets with their primes and strengths in place of the listed cues'."""
    table = table.copy()
    for column in (CUE, STRENGTH):
        if column in changed_cues and column in table:
            table.loc[changed_cues.index, column] = changed_cues[column]
    return table


def changed_cue_warnings(changed_cues: pd.DataFrame) -> list[str]:
    """Return a warning that names each changed pair and says how to replace its target, if any."""
    if changed_cues.empty:
        return []
    pairs = [
        f"{row[CUE]}:{row['target']} (strength {row[STRENGTH]:g}, where {row['listed_cue']} had "
        f"{row['listed_strength']:g})"
        for _, row in changed_cues.sort_values(STRENGTH).iterrows()
    ]
    return [
        f"Some related primes are not the cues for which their words were chosen: "
        f"{listing(pairs, 20)}. These pairs may be outside the lists' limit on {STRENGTH}, and the "
        f"conditions may differ in it. {CUE} and {STRENGTH} describe the primes in use. "
        f"{word_replacement_advice(changed_cues['target'])}"
    ]


def word_replacement_advice(words: pd.Series) -> str:
    """Return advice on replacing these target words in their lists, nonwords and primes."""
    return (
        f"To get other words, refill their lists with {option('rejected', join_commas(words))}. "
        f"Then make the nonwords and primes with {option('folder')}, which keeps the others'."
    )
