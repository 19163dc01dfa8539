"""Choose words that have a strong related prime, as `optseg primes` will then find it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.engine.problem import Conflict
from optseg.features.items import Items
from optseg.features.stems import stems
from optseg.files.codebook import Column, origin
from optseg.files.tables import Table, read_table
from optseg.languages.language import Language
from optseg.stimuli.nonwords.letters import unpacked
from optseg.stimuli.primes.cues import can_prime, read_associations

CUE = "strongest_cue"
STRENGTH = "cue_strength"
USUAL_LEAST = 0.1  # one person in ten answers the cue with the word
RULE = "the rule that each word has its strongest cue to itself"


@dataclass(frozen=True)
class Cues:
    """The strongest usable cue of each response in association norms."""

    norms: Table  # with the columns word, `CUE` and `STRENGTH`
    source: str

    def limits(self, limited: list[str]) -> list[tuple[str, str]]:
        """Return the usual limit on strength, unless it is among the `limited` features."""
        if STRENGTH in limited:
            return []
        if (highest := self.norms.values(STRENGTH).max()) > 1:
            raise OptsegError(
                f"The strengths in {self.norms.name} go up to {highest:g}, so they are not "
                "proportions. Say how strong a cue must be, as in "
                f"{option('where', f'{STRENGTH}=10..')}."
            )
        return [(STRENGTH, f"{STRENGTH}={USUAL_LEAST}..")]

    def describe(self, name: str) -> Column | None:
        """Return the codebook's entry for one of the two features."""
        if name == CUE:
            return Column("The strongest cue that can be the word's prime", source=self.source)
        if name == STRENGTH:
            meaning = "How strongly the word's strongest usable cue brings it to mind"
            return Column(meaning, "forward association strength of the strongest cue", self.source)
        return None


def strongest_cues(
    associations: Table, columns: dict[str, str], language: Language, tables: list[Table]
) -> Cues:
    """Return the cues that pass the screens of `primes`. `tables` are the items and norms."""
    for table in tables:
        if taken := table.find(CUE) or table.find(STRENGTH):
            raise OptsegError(
                f'{option("associations")} adds the feature "{taken}", and {table.name} has such a '
                f"column already. Rename that column, or leave out {option('associations')}."
            )
    pairs, notes = read_associations(associations, columns, language)
    pairs = pairs[pairs["strength"] > 0]
    pairs = pairs[can_prime(pairs, language)]
    if pairs.empty:
        raise OptsegError(f"No cue in {associations.name} can be a prime for its response.")
    best = pairs.sort_values("strength", ascending=False, kind="stable").drop_duplicates("response")
    frame = pd.DataFrame(
        {
            "word": language.as_written(map(unpacked, best["response"])),
            CUE: language.as_written(map(unpacked, best["cue"])),
            STRENGTH: best["strength"].round(4).to_numpy(),
        }
    )
    norms = replace(read_table(frame), name=associations.name, notes=notes)
    return Cues(norms, origin(associations))


def cue_conflict(items: Items, rows: pd.Index, is_settled: np.ndarray) -> Conflict:
    """Return the pairs of candidates of which one would cost the other its strongest cue.

    No prime serves two targets, and none is of a target's family. Two words that the user has
    settled on may both stay all the same.
    """
    from scipy.sparse import csr_matrix

    cues, words = items.texts(CUE)[rows].tolist(), items.ids[rows].tolist()
    families = stems(cues + words, items.language)
    cued = pd.DataFrame({"row": range(len(rows)), "cue": cues, "family": families[: len(rows)]})
    cued = cued[cued["cue"] != ""]
    targets = pd.DataFrame({"row": range(len(rows)), "family": families[len(rows) :]})
    pairs = pd.concat([cued.merge(cued, on="cue"), cued.merge(targets, on="family")])
    first, second = pairs["row_x"].to_numpy(), pairs["row_y"].to_numpy()
    clash = (first != second) & ~(is_settled[first] & is_settled[second])
    ends = first[clash], second[clash]
    links = csr_matrix((np.ones(clash.sum(), bool), ends), shape=(len(rows), len(rows)))
    return Conflict(RULE, np.full(len(rows), -1), True, links + links.T)
