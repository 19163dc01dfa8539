"""The environments in which a sound has each of its partners, found by decision trees."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from optseg.core.slow_imports import sklearn_tree
from optseg.phonology.features import feature_value
from optseg.stimuli.cognates.sites import WORD_EDGE, Site

MIN_CASES = 3  # in which a rule holds
MIN_SHARE_OF_CASES = 0.2
# In log likelihood: what a rule must gain, and what each of its conditions costs.
MIN_GAIN = 2.0
BROAD_CONDITION_COST = 2.0  # for any vowel, any consonant, or a word's edge
NARROW_CONDITION_COST = 3.5


class SoundClass(NamedTuple):
    """A natural class of sounds that a rule can name."""

    description: str
    includes: Callable[[str], bool]


def _test_for_features(**signs: int) -> Callable[[str], bool]:
    """Return a test of whether a sound has each feature given as 1, and lacks each given as -1."""

    @cache
    def has_features(sound: str) -> bool:
        if sound == WORD_EDGE or feature_value(sound, "tone"):
            return False
        return all((feature_value(sound, name) > 0) == (sign > 0) for name, sign in signs.items())

    return has_features


# The keys are the rules' notation. Of two classes that divide the cases alike, the first is used.
SOUND_CLASSES = {
    WORD_EDGE: SoundClass("", lambda sound: sound == WORD_EDGE),
    "V": SoundClass("a vowel", _test_for_features(vowel=1)),
    "C": SoundClass("a consonant", _test_for_features(vowel=-1)),
    "V[front]": SoundClass("a front vowel", _test_for_features(vowel=1, front=1)),
    "V[back]": SoundClass("a back vowel", _test_for_features(vowel=1, back=1)),
    "V[long]": SoundClass("a long vowel", _test_for_features(vowel=1, long=1)),
    "V[short]": SoundClass("a short vowel", _test_for_features(vowel=1, long=-1)),
    "V[high]": SoundClass("a high vowel", _test_for_features(vowel=1, hi=1)),
    "V[round]": SoundClass("a rounded vowel", _test_for_features(vowel=1, round=1)),
    "C[voiceless]": SoundClass("a voiceless consonant", _test_for_features(vowel=-1, voi=-1)),
    "C[voiced]": SoundClass("a voiced consonant", _test_for_features(vowel=-1, voi=1)),
    "C[nasal]": SoundClass("a nasal", _test_for_features(vowel=-1, nas=1)),
    "C[sonorant]": SoundClass("a sonorant consonant", _test_for_features(vowel=-1, son=1)),
    "C[obstruent]": SoundClass("an obstruent", _test_for_features(vowel=-1, son=-1)),
    "C[fricative]": SoundClass("a fricative", _test_for_features(vowel=-1, son=-1, cont=1)),
    "C[stop]": SoundClass("a stop", _test_for_features(vowel=-1, son=-1, cont=-1)),
    "C[labial]": SoundClass("a labial", _test_for_features(vowel=-1, lab=1)),
    "C[coronal]": SoundClass("a coronal", _test_for_features(vowel=-1, cor=1)),
    "C[palatalised]": SoundClass(
        "a palatalised consonant", _test_for_features(vowel=-1, palatalized=1)
    ),
    "C[long]": SoundClass("a long consonant", _test_for_features(vowel=-1, long=1)),
}


class Condition(NamedTuple):
    """What a rule requires of a sound, or of the sound before or after it."""

    offset: int  # -1 for the sound before, 1 for the one after, 0 for the sound itself
    notation: str  # a key of SOUND_CLASSES, or one sound

    def is_met_by(self, site: Site) -> bool:
        """Return whether the site has the required sound, or class of sound, at the offset."""
        sound = site.sound_at(self.offset)
        if self.notation in SOUND_CLASSES:
            return SOUND_CLASSES[self.notation].includes(sound)
        return sound == self.notation

    @property
    def cost(self) -> float:
        """Return the log likelihood that a rule must gain to be worth this condition."""
        is_broad = len(self.notation) == 1 and self.notation in SOUND_CLASSES
        return BROAD_CONDITION_COST if is_broad else NARROW_CONDITION_COST


Conditions = tuple[Condition, ...]


@dataclass(frozen=True)
class Environment:
    """The conditions under which a sound corresponds to one partner, and the evidence for that."""

    partner: str
    conditions: Conditions  # none for what holds otherwise
    cases: list[Site]  # the sites that meet the conditions
    hits: list[Site]  # the cases that have the partner


def find_environments(base_sound: str, sites: Sequence[Site]) -> list[Environment]:
    """Return the environments that explain a sound's partners, and then what holds otherwise.

    `base_sound` has no length mark, and `sites` are all its occurrences, long or short.
    """
    is_met = _distinct_conditions(sites)
    partners = np.array([site.partner for site in sites], object)
    partner_counts = Counter(partners).most_common()
    default_partner = _default_partner(base_sound, partner_counts, len(sites))
    environments = []

    def add_environment(partner: str, conditions: Conditions, is_case: np.ndarray) -> None:
        """Add an environment with the marked sites as its cases, if enough words show it."""
        cases = [sites[index] for index in np.flatnonzero(is_case)]
        hits = [site for site in cases if site.partner == partner]
        # One word with three translations is no rule.
        if len({hit.word for hit in hits}) >= MIN_CASES:
            environments.append(Environment(partner, conditions, cases, hits))

    is_unexplained = np.ones(len(sites), bool)
    for partner, count in partner_counts:
        if partner == default_partner or count < MIN_CASES:
            continue
        has_partner = partners == partner
        for conditions, is_case in _choose_conditions(is_met, has_partner):
            add_environment(partner, conditions, is_case)
            is_unexplained &= ~(is_case & has_partner)
    for partner, count in Counter(partners[is_unexplained]).most_common():
        is_common = count >= MIN_SHARE_OF_CASES * is_unexplained.sum()
        if count >= MIN_CASES and (partner == default_partner or is_common):
            add_environment(partner, (), is_unexplained)
    return environments


def _distinct_conditions(sites: Sequence[Site]) -> dict[Condition, np.ndarray]:
    """Return which sites meet each possible condition, with one condition for each such set."""
    conditions = [Condition(offset, notation) for notation in SOUND_CLASSES for offset in (-1, 1)]
    for offset in (0, -1, 1):
        sounds = {site.sound_at(offset) for site in sites} - {WORD_EDGE}
        conditions += [Condition(offset, sound) for sound in sorted(sounds)]
    distinct: dict[bytes, tuple[Condition, np.ndarray]] = {}
    for condition in conditions:
        is_met = np.array([condition.is_met_by(site) for site in sites])
        distinct.setdefault(is_met.tobytes(), (condition, is_met))
    return dict(distinct.values())


def _default_partner(base_sound: str, partner_counts: list[tuple[str, int]], n_sites: int) -> str:
    """Return the partner that needs no explaining: the same sound if common, or the commonest.

    `partner_counts` has the commonest first.
    """
    for partner, count in partner_counts:
        if partner.rstrip("ːˑ") == base_sound and count >= MIN_SHARE_OF_CASES * n_sites:
            return partner
    commonest, _ = partner_counts[0]
    return commonest


def _choose_conditions(
    is_met: dict[Condition, np.ndarray], has_partner: np.ndarray
) -> Iterator[tuple[Conditions, np.ndarray]]:
    """Yield the sets of conditions that predict a partner, each with a mask of the sites it covers.

    The choice is greedy: each set gains most among the sites that the earlier ones leave.
    """
    cases_of = {}
    for conditions in _candidate_conditions(is_met, has_partner):
        is_case = np.all([is_met[condition] for condition in conditions], axis=0)
        if (is_case & has_partner).sum() >= MIN_SHARE_OF_CASES * is_case.sum():
            cases_of[conditions] = is_case
    is_left = np.ones(len(has_partner), bool)
    while cases_of:
        net_gains = {}
        for conditions, is_case in cases_of.items():
            gain = _log_likelihood_gain(is_case[is_left], has_partner[is_left])
            net_gains[conditions] = gain - sum(condition.cost for condition in conditions)
        best = max(net_gains, key=net_gains.__getitem__)
        if net_gains[best] < MIN_GAIN:
            return
        yield best, cases_of[best]
        is_left &= ~cases_of[best]


def _candidate_conditions(
    is_met: dict[Condition, np.ndarray], has_partner: np.ndarray
) -> list[Conditions]:
    """Return each single condition, and the twos and threes on a decision tree's branches.

    The tree predicts `has_partner`. A combination has at most one condition for each offset.
    """
    classifier = sklearn_tree.DecisionTreeClassifier(
        criterion="entropy", max_depth=5, min_samples_leaf=MIN_CASES, random_state=0
    )
    classifier.fit(np.array(list(is_met.values())).T, has_partner)
    candidates: list[Conditions] = [(condition,) for condition in is_met]
    for path in _conditions_on_paths(classifier.tree_, list(is_met)):
        for size in (2, 3):
            for conditions in combinations(sorted(path), size):
                if len({condition.offset for condition in conditions}) == size:
                    candidates.append(conditions)
    return list(dict.fromkeys(candidates))


def _conditions_on_paths(
    tree: Any, conditions: list[Condition], node: int = 0
) -> Iterator[list[Condition]]:
    """Yield, for each leaf under a node of a scikit-learn tree, the conditions met on the way."""
    if tree.children_left[node] < 0:
        yield []
        return
    yield from _conditions_on_paths(tree, conditions, tree.children_left[node])
    for rest in _conditions_on_paths(tree, conditions, tree.children_right[node]):
        yield [conditions[tree.feature[node]], *rest]


def _log_likelihood_gain(is_case: np.ndarray, has_partner: np.ndarray) -> float:
    """Return what is gained by giving the partner a higher rate among the cases than elsewhere.

    It is 0 if the partner is no commoner among the cases, or too few of them have it.
    """
    among_cases = has_partner[is_case]
    if among_cases.sum() < MIN_CASES or among_cases.mean() <= has_partner.mean():
        return 0.0
    with_two_rates = _log_likelihood(among_cases) + _log_likelihood(has_partner[~is_case])
    return with_two_rates - _log_likelihood(has_partner)


def _log_likelihood(outcomes: np.ndarray) -> float:
    """Return the log likelihood of true-or-false outcomes at their own rate."""
    counts = np.bincount(outcomes, minlength=2)
    return xlogy(counts, counts / max(1, len(outcomes))).sum()
