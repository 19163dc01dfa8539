"""The environments in which a sound has each of its partners, found by decision trees."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from optseg.phonology.features import feature
from optseg.stimuli.cognates.contexts import EDGE, Site

LEAST_CASES, LEAST_SHARE = 3, 0.2
# In log likelihood: what a rule must gain, and what each of its conditions costs.
LEAST_GAIN, BROAD_PRICE, NARROW_PRICE = 2.0, 2.0, 3.5


def _having(**signs: int) -> Callable[[str], bool]:
    def holds(sound: str) -> bool:
        return all((feature(sound, name) > 0) == (sign > 0) for name, sign in signs.items())

    return cache(lambda sound: sound != EDGE and not feature(sound, "tone") and holds(sound))


# By their notation: in words, and the test. Of two that divide the cases alike, the first is used.
CLASSES: dict[str, tuple[str, Callable[[str], bool]]] = {
    EDGE: ("", lambda sound: sound == EDGE),
    "V": ("a vowel", _having(vowel=1)),
    "C": ("a consonant", _having(vowel=-1)),
    "V[front]": ("a front vowel", _having(vowel=1, front=1)),
    "V[back]": ("a back vowel", _having(vowel=1, back=1)),
    "V[long]": ("a long vowel", _having(vowel=1, long=1)),
    "V[short]": ("a short vowel", _having(vowel=1, long=-1)),
    "V[high]": ("a high vowel", _having(vowel=1, hi=1)),
    "V[round]": ("a rounded vowel", _having(vowel=1, round=1)),
    "C[voiceless]": ("a voiceless consonant", _having(vowel=-1, voi=-1)),
    "C[voiced]": ("a voiced consonant", _having(vowel=-1, voi=1)),
    "C[nasal]": ("a nasal", _having(vowel=-1, nas=1)),
    "C[sonorant]": ("a sonorant consonant", _having(vowel=-1, son=1)),
    "C[obstruent]": ("an obstruent", _having(vowel=-1, son=-1)),
    "C[fricative]": ("a fricative", _having(vowel=-1, son=-1, cont=1)),
    "C[stop]": ("a stop", _having(vowel=-1, son=-1, cont=-1)),
    "C[labial]": ("a labial", _having(vowel=-1, lab=1)),
    "C[coronal]": ("a coronal", _having(vowel=-1, cor=1)),
    "C[palatalised]": ("a palatalised consonant", _having(vowel=-1, palatalized=1)),
    "C[long]": ("a long consonant", _having(vowel=-1, long=1)),
}


class Condition(NamedTuple):
    step: int  # -1 for the sound before, 1 for the one after, 0 for the sound itself
    what: str  # a class's notation, or one sound

    def met_by(self, site: Site) -> bool:
        sound = site.near(self.step)
        return CLASSES[self.what][1](sound) if self.what in CLASSES else sound == self.what


@dataclass(frozen=True)
class Environment:
    partner: str
    conditions: tuple[Condition, ...]  # none for what holds otherwise
    cases: list[Site]
    hits: list[Site]


def _paths(tree: Any, questions: list[Condition], node: int = 0) -> Iterator[list[Condition]]:
    """The questions that were answered with yes on the way to each leaf."""
    if tree.children_left[node] < 0:
        yield []
        return
    yield from _paths(tree, questions, tree.children_left[node])
    for rest in _paths(tree, questions, tree.children_right[node]):
        yield [questions[tree.feature[node]], *rest]


def _candidates(
    met: dict[Condition, np.ndarray], is_partner: np.ndarray
) -> list[tuple[Condition, ...]]:
    """Single conditions, and the combinations in a tree's branches with at most one to a place."""
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        criterion="entropy", max_depth=5, min_samples_leaf=LEAST_CASES, random_state=0
    ).fit(np.array(list(met.values())).T, is_partner)
    found: list[tuple[Condition, ...]] = [(condition,) for condition in met]
    for path in _paths(tree.tree_, list(met)):
        parts = (part for size in (2, 3) for part in combinations(sorted(path), size))
        found += [part for part in parts if len({c.step for c in part}) == len(part)]
    return list(dict.fromkeys(found))


def _gain(inside: np.ndarray, is_partner: np.ndarray) -> float:
    """In log likelihood, from giving the partner a higher rate inside than outside."""

    def fit(outcomes: np.ndarray) -> float:
        counts = np.bincount(outcomes, minlength=2)
        return xlogy(counts, counts / max(1, len(outcomes))).sum()

    if is_partner[inside].sum() < LEAST_CASES or is_partner[inside].mean() <= is_partner.mean():
        return 0.0
    return fit(is_partner[inside]) + fit(is_partner[~inside]) - fit(is_partner)


def environments(letter: str, sites: Sequence[Site]) -> list[Environment]:
    """For the sites of one sound, long or short."""
    questions = [Condition(step, name) for name in CLASSES for step in (-1, 1)]
    for step in (0, -1, 1):
        questions += [
            Condition(step, s) for s in sorted({site.near(step) for site in sites} - {EDGE})
        ]
    distinct: dict[bytes, tuple[Condition, np.ndarray]] = {}
    for question in questions:
        answers = np.array([question.met_by(site) for site in sites])
        distinct.setdefault(answers.tobytes(), (question, answers))
    met = dict(distinct.values())
    partners = np.array([site.partner for site in sites], object)
    counts = Counter(partners).most_common()
    # What needs no explaining is the same sound, if it is common; or else the commonest.
    usual = next(
        (p for p, n in counts if p.rstrip("ːˑ") == letter and n >= LEAST_SHARE * len(sites)),
        counts[0][0],
    )

    def environment(
        partner: str, conditions: tuple[Condition, ...], cases: np.ndarray
    ) -> Environment:
        hits = cases & (partners == partner)
        return Environment(
            partner, conditions, *([sites[n] for n in np.flatnonzero(m)] for m in (cases, hits))
        )

    found, unexplained = [], np.ones(len(sites), bool)
    for partner in (p for p, count in counts if p != usual and count >= LEAST_CASES):
        is_partner, left = partners == partner, np.ones(len(sites), bool)
        covers = {
            own: np.all([met[c] for c in own], axis=0) for own in _candidates(met, is_partner)
        }
        covers = {
            own: c for own, c in covers.items() if (c & is_partner).sum() >= LEAST_SHARE * c.sum()
        }
        while covers:
            gains = {
                own: _gain(cases[left], is_partner[left])
                - sum(
                    BROAD_PRICE if len(c.what) == 1 and c.what in CLASSES else NARROW_PRICE
                    for c in own
                )
                for own, cases in covers.items()
            }
            if gains[best := max(gains, key=gains.__getitem__)] < LEAST_GAIN:
                break
            found.append(environment(partner, best, covers[best]))
            left &= ~covers[best]
        unexplained &= left | ~is_partner
    for partner, count in Counter(partners[unexplained]).most_common():
        if count >= LEAST_CASES and (partner == usual or count >= LEAST_SHARE * unexplained.sum()):
            found.append(environment(partner, (), unexplained))
    # One word with three translations is no rule.
    return [own for own in found if len({hit.word for hit in own.hits}) >= LEAST_CASES]
