"""What kinds of trial a study has, and a sample of them for the spare trials to copy."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA

from optseg.experiment.timed.spare.symbols import is_masked
from optseg.experiment.timed.spare.vocabulary import Vocabulary
from optseg.files.tables import Table, name_key
from optseg.stimuli.lists.roles import lexicality_of

Relation = Literal["none", "neutral", "identity", "masked", "form", "meaning", "unrelated"]
_TRANSLATION = "transl|tradu|vertal|übersetz"
# Spellings cannot show that a pair is related in meaning, so the name of its condition must.
_RELATED = re.compile(
    r"(?<![a-z])(rel\b|relat|relac|relaz|reli[ée]|li[ée]e?s?\b|correlat|gerelateerd|verwan[dt]|s[eé]m[aáâ]nt"
    r"|ass?o[cz]|synonym|" + _TRANSLATION + ")"
)
_UNRELATED = re.compile(r"(?<![a-z])(un|non|not?\b|nicht|niet|não|contr[oô]l|filler|baseline)")
_LABEL_COLUMN = re.compile(r"relat|cond|type")
_MIN_TARGETS_OF_NEUTRAL_PRIME = 4  # a prime that stands before fewer targets is not neutral


@dataclass(frozen=True)
class RealTrial:
    """One row of a study's items, described so that a spare trial can be modelled on it."""

    answer: str
    label: str  # the names of its conditions, in lower case
    relation: Relation  # of the prime to the target
    target: str
    is_word: bool
    is_pseudohomophone: bool
    prime: str
    prime_is_word: bool
    weight: float  # the share of the participants who see it

    @property
    def kind(self) -> str:
        """Return the name of the trial's kind of prime, which is the first part of its label."""
        return self.label.partition(";")[0]


def are_words(items: pd.DataFrame) -> pd.Series:
    """Return whether each item is a word. One that is not marked as a nonword is."""
    if "lexicality" not in items:
        return pd.Series(True, items.index)
    return items["lexicality"].map(lexicality_of) != "nonword"


def overlap_in_form(target: str, prime: str) -> bool:
    """Return whether a prime is spelled much like its target.

    It is if at most half of the letters need an edit. With three letters or more, it also is if
    one contains the other, or if they are anagrams.
    """
    if OSA.normalized_similarity(target, prime) >= 0.5:
        return True
    if len(prime) < 3:
        return False
    return prime in target or target in prime or sorted(prime) == sorted(target)


def describe_trials(
    items: pd.DataFrame, table: Table, targets: Vocabulary, primes: Vocabulary
) -> list[RealTrial]:
    """Describe each row of the study's `items`, with how its prime relates to its target.

    The items were read from `table`, whose other columns may name their conditions.
    """
    has_primes = "prime" in items
    rows = items.assign(
        answer=items["expected"],
        is_word=are_words(items),
        is_pseudohomophone=items.get("sounds_like", "") != "",
        weight=1 / items.groupby("item")["item"].transform("size"),
        prime=items["prime"] if has_primes else "",
        label=_condition_labels(table)[items.index] if has_primes else "",
    )
    n_targets_of = Counter(rows.drop_duplicates(["item", "prime"])["prime"])
    min_targets_if_neutral = max(_MIN_TARGETS_OF_NEUTRAL_PRIME, rows["item"].nunique() / 2)
    trials = []
    for row in rows.itertuples(index=False):
        target = targets.form(row.item)
        prime = primes.form(row.prime)
        if prime == target:
            prime_is_word = row.is_word
        else:
            prime_is_word = has_primes and primes.is_word(row.prime)
        is_shared = n_targets_of[row.prime] >= min_targets_if_neutral
        relation: Relation = "unrelated"
        if not has_primes:
            relation = "none"
        elif prime == target:
            relation = "identity"
        elif not is_shared and is_masked(target, prime):
            relation = "masked"
            prime_is_word = False
        elif _is_filler_string(prime) or is_shared:
            relation = "neutral"
        # A translation is related in meaning, even if it looks like its target.
        elif overlap_in_form(target, prime) and not _says_translation(row.label):
            relation = "form"
        elif row.is_word and prime_is_word and says_related(row.label):
            relation = "meaning"
        trials.append(
            RealTrial(
                answer=row.answer,
                label=row.label,
                relation=relation,
                target=row.item,
                is_word=row.is_word,
                is_pseudohomophone=row.is_pseudohomophone,
                prime=row.prime,
                prime_is_word=prime_is_word,
                weight=row.weight,
            )
        )
    return trials


def _is_filler_string(prime: str) -> bool:
    """Return whether the prime is like xxxx or ####, or empty."""
    letters = set(filter(str.isalpha, prime))
    return not letters or (len(letters) == 1 and prime.isascii())


def _condition_labels(table: Table) -> pd.Series:
    """Return each row's conditions as one text, with the kind of prime first."""
    names = [name for name in table.columns if _LABEL_COLUMN.search(name_key(name))]
    names.sort(key=lambda name: not re.search("prime|relat", name_key(name)))
    labels = pd.Series("", table.cells.index, object)
    for name in names:
        levels = table.text(name).str.lower().str.replace("_", " ")
        if "relat" in name_key(name) or levels.isin(["u", "ur"]).any():
            levels = levels.mask(levels.isin(["yes", "true", "1", "r"]), "related")
        if levels.nunique() <= max(2, len(levels) / 2):
            labels += levels + ";"
    return labels


def says_related(label: str) -> bool:
    """Return whether a condition's name, in lower case, says that its pairs are related."""
    return bool(_RELATED.search(label)) and not _UNRELATED.search(label)


def _says_translation(label: str) -> bool:
    """Return whether a condition's name says that its primes are translations of the targets."""
    return says_related(label) and bool(re.search(_TRANSLATION, label))


def sample_evenly(trials: list[RealTrial], count: int) -> list[RealTrial]:
    """Return `count` trials at even steps through the kinds of prime, and each kind's lengths.

    So each kind keeps its share, and two answers with the same kinds get the same sample of them.
    """

    def sort_key(trial: RealTrial) -> tuple[object, ...]:
        """Return a key that orders trials by their prime's kind, and then by their target's."""
        target = trial.is_word, trial.is_pseudohomophone, len(trial.target)
        return trial.kind, trial.relation, trial.prime_is_word, target

    ordered = sorted(trials, key=sort_key)
    cumulative_weights = np.cumsum([trial.weight for trial in ordered])
    # The points lie just off the middle of each step, which may be the border between two kinds.
    points = (np.arange(count) + 0.499) / count * cumulative_weights[-1]
    return [ordered[position] for position in cumulative_weights.searchsorted(points)]
