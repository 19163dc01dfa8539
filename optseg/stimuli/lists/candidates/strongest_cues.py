"""Choose words that have a strong related prime, as `optseg primes` will then find it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.engine.problem import Conflict
from optseg.features.families import word_families
from optseg.features.items import Items
from optseg.files.codebook import ColumnDescription, input_source_name
from optseg.files.tables import Table, read_table
from optseg.languages.language import Language
from optseg.stimuli.association_norms import can_prime, read_associations
from optseg.stimuli.letters import unpack_letters

CUE = "strongest_cue"
STRENGTH = "cue_strength"
DEFAULT_MIN_STRENGTH = 0.1  # one person in ten answers the cue with the word
UNIQUE_CUE_RULE = "the rule that each word has its strongest cue to itself"


@dataclass(frozen=True)
class StrongestCues:
    """The strongest usable cue of each response in association norms."""

    norms: Table  # with the columns word, strongest_cue and cue_strength
    source: str

    def default_strength_rule(self) -> str:
        """Return the rule "cue_strength=0.1..". Refuse norms whose strengths are no proportions."""
        highest = self.norms.values(STRENGTH).max()
        if highest > 1:
            raise OptsegError(
                f"The strengths in {self.norms.name} go up to {highest:g}, so they are not "
                "proportions. Say how strong a cue must be, as in "
                f"{option('where', f'{STRENGTH}=10..')}."
            )
        return f"{STRENGTH}={DEFAULT_MIN_STRENGTH}.."

    def codebook_entry(self, name: str) -> ColumnDescription | None:
        """Return the meaning of strongest_cue or cue_strength, and None for any other column."""
        if name == CUE:
            return ColumnDescription(
                "The strongest cue that can be the word's prime", source=self.source
            )
        if name == STRENGTH:
            meaning = "How strongly the word's strongest usable cue brings it to mind"
            return ColumnDescription(
                meaning, "forward association strength of the strongest cue", self.source
            )
        return None


def find_strongest_cues(
    associations: Table, columns: dict[str, str], language: Language, other_tables: list[Table]
) -> StrongestCues:
    """Return each response's strongest cue, among those that pass the screens of `primes`.

    `columns` names the associations' columns by their roles. Refuse if one of `other_tables`, the
    items and norms, already has a column that this adds.
    """
    for table in other_tables:
        existing = table.find_column(CUE) or table.find_column(STRENGTH)
        if existing:
            raise OptsegError(
                f'{option("associations")} adds the feature "{existing}", and {table.name} has '
                f"such a column already. Rename that column, or leave out {option('associations')}."
            )
    pairs, notes = read_associations(associations, columns, language)
    pairs = pairs[pairs["strength"] > 0]
    pairs = pairs[can_prime(pairs, language)]
    if pairs.empty:
        raise OptsegError(f"No cue in {associations.name} can be a prime for its response.")
    strongest_first = pairs.sort_values("strength", ascending=False, kind="stable")
    strongest = strongest_first.drop_duplicates("response")
    frame = pd.DataFrame(
        {
            "word": language.restore_capitals(map(unpack_letters, strongest["response"])),
            CUE: language.restore_capitals(map(unpack_letters, strongest["cue"])),
            STRENGTH: strongest["strength"].round(4).to_numpy(),
        }
    )
    norms = replace(read_table(frame), name=associations.name, notes=notes)
    return StrongestCues(norms, input_source_name(associations))


def cue_conflict(items: Items, rows: pd.Index, is_settled: np.ndarray) -> Conflict:
    """Return the rule against choosing two words of which one would cost the other its best cue.

    No prime serves two targets, and none is of a target's family. Two words that the user has
    settled on (`is_settled`) may both stay all the same.
    """
    n_words = len(rows)
    cues = items.texts(CUE)[rows].tolist()
    families = word_families(cues + items.ids[rows].tolist(), items.language)
    primes = pd.DataFrame({"row": range(n_words), "cue": cues, "family": families[:n_words]})
    primes = primes[primes["cue"] != ""]
    targets = pd.DataFrame({"row": range(n_words), "family": families[n_words:]})
    pairs = pd.concat([primes.merge(primes, on="cue"), primes.merge(targets, on="family")])
    first = pairs["row_x"].to_numpy()
    second = pairs["row_y"].to_numpy()
    is_clash = (first != second) & ~(is_settled[first] & is_settled[second])
    entries = np.ones(is_clash.sum(), bool), (first[is_clash], second[is_clash])
    links = scipy.sparse.csr_matrix(entries, shape=(n_words, n_words))
    return Conflict(UNIQUE_CUE_RULE, np.full(n_words, -1), across_lists=True, links=links + links.T)
