"""Choosing all of each target's primes, and leaving out the targets that lack one."""

import pandas as pd

from optseg.core.errors import OptsegError
from optseg.stimuli.primes.kinds.letter_changes import choose_letter_change_primes
from optseg.stimuli.primes.kinds.related import choose_related_primes, choose_stand_in_primes
from optseg.stimuli.primes.kinds.unrelated import choose_unrelated_primes
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks
from optseg.stimuli.primes.spec import LETTER_CHANGE_KINDS
from optseg.stimuli.primes.targets import Targets


class _Exclusions:
    """The targets that are left out so far, with the reasons."""

    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self._template_rows = targets.template_rows()
        self.reasons: dict[int, str] = {}  # by row

    def remaining_forms(self) -> pd.Series:
        """Return the forms of the targets that are not left out."""
        return self._targets.forms.drop(list(self.reasons))

    def leave_out(self, failures: dict[int, str]) -> None:
        """Leave out these rows, the nonwords of such words, and words that have lost all theirs.

        A word and its nonwords go together, so that they stay matched and equally many.
        """
        self.reasons.update(failures)
        for row, word_row in self._template_rows.items():
            if row not in self.reasons and word_row in self.reasons:
                self.reasons[row] = f'its word "{self._targets.items.ids[word_row]}" is left out'
        words_of_nonwords = self._template_rows[self._template_rows != self._template_rows.index]
        still_matched = words_of_nonwords.drop(list(self.reasons), errors="ignore")
        for word_row in set(words_of_nonwords) - set(still_matched) - set(self.reasons):
            self.reasons[word_row] = "its nonword is left out"


def choose_primes(pool: PrimePool, links: SemanticLinks) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the primes of the targets that have every kind, and the table of those left out.

    The first table has a row for each target, and a column for "identity" and for each of the
    spec's kinds but the control, which needs the lists. The second is left_out.csv.
    """
    targets = pool.targets
    kinds = pool.spec.kinds
    exclusions = _Exclusions(targets)
    primes = {"identity": targets.forms}
    if letter_kinds := [kind for kind in LETTER_CHANGE_KINDS if kind in kinds]:
        changed, failures = choose_letter_change_primes(
            pool, exclusions.remaining_forms(), letter_kinds
        )
        primes |= changed
        exclusions.leave_out(failures)
    if "related" in kinds:
        primes["related"] = _related_and_stand_in_primes(pool, links, exclusions)
    if "unrelated" in kinds:
        unrelated = choose_unrelated_primes(pool, links, exclusions.remaining_forms())
        primes["unrelated"] = unrelated.primes
        exclusions.leave_out(unrelated.failures)
    cells = targets.cells
    left_out = pd.DataFrame(
        [
            (targets.items.ids[row], cells[row], why)
            for row, why in sorted(exclusions.reasons.items())
        ],
        columns=["target", "cell", "reason"],
    )
    return pd.DataFrame(primes).loc[exclusions.remaining_forms().index], left_out


def _related_and_stand_in_primes(
    pool: PrimePool, links: SemanticLinks, exclusions: _Exclusions
) -> pd.Series:
    """Return the words' related primes and the nonwords' stand-ins, and leave out those without."""
    is_word = pool.targets.is_word
    if not is_word.any():
        raise OptsegError("All the targets are nonwords, which have no related primes.")
    related = choose_related_primes(pool, links, exclusions.remaining_forms()[is_word])
    exclusions.leave_out(related.failures)
    nonwords = exclusions.remaining_forms()[~is_word]
    if nonwords.empty:
        return related.primes
    if related.primes.empty:
        exclusions.leave_out(dict.fromkeys(nonwords.index, "no word has a related prime"))
        return related.primes
    stand_ins = choose_stand_in_primes(pool, links, nonwords, related.primes)
    exclusions.leave_out(stand_ins.failures)
    return pd.concat([related.primes, stand_ins.primes])
