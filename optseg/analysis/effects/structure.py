"""The random effects: all that the design allows, and then simpler ones by one fixed rule.

The maximal model is that of Barr, Levy, Scheepers & Tily (2013). If it is singular or does not
converge, its correlations go, and then the slopes that add next to nothing.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from optseg.analysis.effects.predictors import Predictors, columns_of
from optseg.core.errors import OptsegError
from optseg.stats.mixed.fit import MixedFit, fit_mixed
from optseg.stats.mixed.matrices import INTERCEPT

Slope = tuple[str, ...]  # a product of codes
PAIRS = "participant:item"
# The deviance that a slope must save. With 0, tests are too strict where true slopes are small, and
# with AIC's 2 they are too lenient. This keeps false positives near .05 whatever their size.
WORTH = 0.8
FEWEST_PEOPLE, FEWEST_ITEMS, MOST_SLOPES, MOST_LINKS = 3, 5, 15, 20_000_000


@dataclass(frozen=True)
class Structure:
    slopes: dict[str, list[Slope]]  # by group, each of which has intercepts
    is_correlated: bool = True

    def __str__(self) -> str:
        bar = "|" if self.is_correlated else "||"
        return " + ".join(
            f"({' + '.join(['1', *map(':'.join, own)])} {bar if own else '|'} {group})"
            for group, own in self.slopes.items()
        )


@dataclass(frozen=True)
class Attempt:
    structure: Structure
    fit: MixedFit

    @property
    def verdict(self) -> str:
        """Why it was given up, if it was."""
        if not self.fit.converged:
            return "did not converge"
        return "singular" if self.fit.singular else "weak slopes"


def maximal(trials: pd.DataFrame, predictors: Predictors, family: str) -> Structure:
    """Without items if they are too few to count as a sample."""
    slopes, sizes = {}, {}
    for group in (group for group in ("participant", "item") if group in trials):
        codes, levels = pd.factorize(trials[group])
        names = [factor.name for factor in predictors.categorical]
        between = [name for name in names if trials.groupby(codes)[name].nunique().max() == 1]
        cells = len(trials[between].drop_duplicates()) if between else 1
        if group == "participant" and len(levels) < max(FEWEST_PEOPLE, cells + 1):
            raise OptsegError(
                f"These {len(levels)} participants are too few. A mixed model needs "
                f"{FEWEST_PEOPLE} "
                "or more, and more than one in some group."
            )
        is_sample = group != "item" or len(levels) >= max(FEWEST_ITEMS, cells + 1)
        if is_sample and len(trials) >= 1.2 * len(levels):
            slopes[group], sizes[group] = _slopes(trials, codes, predictors), len(levels)
    if not slopes:
        raise OptsegError("A mixed model needs several trials from each participant, or each item.")
    if len(slopes) == 2 and family == "gaussian":
        repeats = trials.groupby(["participant", "item"]).size()
        dense = sum(sizes[group] * (1 + len(own)) for group, own in slopes.items())
        if (repeats > 1).mean() > 0.5 and len(repeats) * dense <= MOST_LINKS:
            slopes[PAIRS] = []
    return Structure(slopes)


def _slopes(trials: pd.DataFrame, codes: np.ndarray, predictors: Predictors) -> list[Slope]:
    """A term has slopes if it varies within most levels, and leaves them trials to show noise."""
    counts, kept = np.bincount(codes), [np.ones(len(codes))]
    found: list[Slope] = []
    ranks = np.ones(len(counts))
    for term in predictors.terms:
        slopes = columns_of(term)
        is_within = len(term) == 1 or all(own.codes[:1] in map(list, found) for own in term)
        if not is_within or len(found) + len(slopes) > MOST_SLOPES:
            continue
        added = [trials[list(slope)].to_numpy().prod(axis=1) for slope in slopes]
        columns = kept + [own / np.sqrt(own @ own / len(own)) for own in added]
        products = np.empty((len(counts), len(columns), len(columns)))
        for a, b in zip(*np.tril_indices(len(columns)), strict=True):
            products[:, a, b] = np.bincount(codes, columns[a] * columns[b])
        reached = (np.linalg.eigvalsh(products) > 1e-6 * counts[:, None]).sum(axis=1)
        has_noise = (counts - reached).mean() >= 0.2 and len(counts) * len(columns) < len(codes)
        if has_noise and (reached - ranks).mean() > len(slopes) / 2:
            found, kept, ranks = found + slopes, columns, reached
    return found


def simplified(
    trials: pd.DataFrame, start: str, structure: Structure, family: str
) -> list[Attempt]:
    """The models that were fitted, the last being the one to report. `start` is the fixed part."""
    attempts = []
    while True:
        attempts.append(
            last := Attempt(structure, fit_mixed(trials, f"{start} + {structure}", family))
        )
        if (simpler := _simpler(last)) == structure:
            return attempts
        structure = simpler


def _simpler(last: Attempt) -> Structure:
    structure, slopes, fit = last.structure, last.structure.slopes, last.fit
    if structure.is_correlated and fit.converged and not fit.singular:
        return structure
    if structure.is_correlated and any(slopes.values()):
        return replace(structure, is_correlated=False)
    if not fit.converged:
        return replace(structure, slopes={group: own[:-1] for group, own in slopes.items()})
    least = fit.deviance_with([], 0)
    weak = [
        (term.name, set(term.matrix.names[0].split(":")))
        for term in fit.model.random
        if term in fit.singular_terms
        or (term.matrix.names != [INTERCEPT] and fit.deviance_with([term], 0) < least + WORTH)
    ]
    kept = {
        group: [slope for slope in own if (group, set(slope)) not in weak]
        for group, own in slopes.items()
        if (group, {INTERCEPT}) not in weak or group != PAIRS
    }
    return replace(structure, slopes=kept)
