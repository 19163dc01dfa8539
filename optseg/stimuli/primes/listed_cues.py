"""Targets that were chosen for their associations name a cue, which may not become their prime."""

import pandas as pd

from optseg.core.arguments import join_commas
from optseg.core.errors import listing
from optseg.core.spelling import option
from optseg.files.codebook import Column
from optseg.stimuli.lists.associations import CUE, STRENGTH
from optseg.stimuli.primes.cues import form_of
from optseg.stimuli.primes.meaning import Meaning
from optseg.stimuli.primes.stock import Stock

CUES_IN_USE = {
    CUE: Column("The word's related prime", source="your associations"),
    STRENGTH: Column(
        "How strongly the word's related prime brings it to mind",
        "forward association strength",
        "your associations",
    ),
}


def changed_cues(stock: Stock, meaning: Meaning, related: pd.Series) -> pd.DataFrame:
    """Return the targets whose related prime is not their listed cue, or not as strong as listed.

    `CUE` and `STRENGTH` describe the prime, and `listed_cue` and `listed_strength` the cue.
    """
    targets = stock.targets
    if meaning.associations is None or not {CUE, STRENGTH} <= set(targets.table.columns):
        return pd.DataFrame()
    primes = related[targets.is_word[related.index]]
    strengths = meaning.of_pairs(list(targets.forms[primes.index]), list(primes))["strength"]
    cues = pd.DataFrame(
        {
            "target": targets.items.ids,
            CUE: pd.Series(stock.as_written(list(primes)), primes.index),
            STRENGTH: pd.Series(strengths, primes.index).round(4),
            "listed_cue": targets.table.text(CUE),
            "listed_strength": pd.to_numeric(targets.table.values(STRENGTH), errors="coerce"),
        },
        primes.index,
    ).dropna()
    listed = cues["listed_cue"].map(lambda text: form_of(text, stock.language))
    return cues[(listed != primes[cues.index]) | (cues[STRENGTH] != cues["listed_strength"])]


def with_cues_in_use(table: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """Return the targets' table, with the primes in use in place of the listed cues."""
    table = table.copy()
    for name in changed.columns.intersection([CUE, STRENGTH]).intersection(table.columns):
        table.loc[changed.index, name] = changed[name]
    return table


def changed_cues_warning(changed: pd.DataFrame) -> list[str]:
    """Return a warning that names each changed pair, and says how to replace its target."""
    if changed.empty:
        return []
    pairs = [
        f"{row[CUE]}:{row['target']} (strength {row[STRENGTH]:g}, where {row['listed_cue']} had "
        f"{row['listed_strength']:g})"
        for _, row in changed.sort_values(STRENGTH).iterrows()
    ]
    names = join_commas(changed["target"])
    return [
        f"Some related primes are not the cues for which their words were chosen: "
        f"{listing(pairs, 20)}. These pairs may be outside the lists' limit on {STRENGTH}, and the "
        f"conditions may differ in it. {CUE} and {STRENGTH} describe the primes in use. To get "
        f"other words, refill their lists with {option('rejected', names)}. Then make the nonwords "
        f"and primes with {option('folder')}, which keeps the others'."
    ]
