"""The SDs that a pilot shows, and cautious ones that allow for how little it can show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import expit

from optseg.analysis.effects.predictors import Predictor, Predictors, Term, columns_of, predictor_of
from optseg.analysis.effects.structure import PAIRS, Structure, maximal
from optseg.analysis.power.designs import Design, tested_by
from optseg.analysis.power.model import LOGISTIC_SD
from optseg.analysis.power.pilot import PilotTrials
from optseg.analysis.power.shares import REACTION_TIMES, shares_of
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.stats.mixed.fit import MixedFit, fit_mixed
from optseg.stats.mixed.matrices import INTERCEPT, Grouped

FEWEST = 4
# A variance this many times too small turns a power of .80 into .70.
SLACK = 1.27
# How sure the true variance is to be within that slack. A pilot bounds slopes less well.
SURE_OF_SLOPES, SURE_OF_INTERCEPTS = 0.93, 0.9


@dataclass(frozen=True)
class PilotFit:
    trials: PilotTrials
    factors: list[Predictor]
    fit: MixedFit

    @cached_property
    def noise(self) -> float:
        return float(np.sqrt(self.fit.solution.noise))

    @property
    def baseline(self) -> float:
        return float(expit(self.fit.solution.estimates[0]))

    def design_for(self, tested: Term) -> list[str]:
        """Who saw which items, for each of those factors."""
        names = []
        for factor in tested:
            within = [
                self.trials.table.groupby(unit)[factor.name].nunique().mean() > 1.5
                for unit in ("participant", "item", ["participant", "item"])
            ]
            kinds = ["both-within", "participants-within", "items-within", "counterbalanced"]
            names.append("crossed" if within[2] else kinds[2 * within[0] + within[1]])
        return names

    def tested(self, test: str | None, design: Design) -> Term:
        """The pilot's term that stands for the one to be tested."""
        names = [factor.name for factor in self.factors]
        if len(names) == 1:
            return (self.factors[0],)
        # The user's lists may have the factors in another order, or under other names.
        known = design.names if set(design.names) <= set(names) else ()
        places = (
            [names.index(known[at]) for at in design.tested] if known else tested_by(test, names)
        )
        if places is None:
            choices = listing([*names, "interaction"], last="or")
            raise OptsegError(
                f"The pilot has several factors. Choose with {option('test')}: {choices}."
            )
        return tuple(self.factors[at] for at in sorted(places))

    def components(self, tested: Term, design: Design) -> dict[str, tuple[list[Grouped], float]]:
        """Each SD's random terms, and what their SD is in units of the simulation's."""
        found: dict[str, tuple[list[Grouped], float]] = {}
        random = self.fit.model.random
        for term in random:
            # In an interaction, a factor that is constant for an item only sets the slope's sign.
            own = {other.matrix.names[0] for other in random if other.name == term.name}
            within = tuple(factor for factor in tested if factor.codes[0] in own)
            slopes = [set(slope) for slope in columns_of(within)]
            # The simulation's codes are -1 and 1. The levels of one factor may be a 2 x 2's cells.
            is_cells = len(self.factors) == 1 and len(slopes) > 2 and len(design.factors) == 2
            unit = 8**-0.5 if is_cells else 0.5 ** len(within)
            name = "participant_item" if term.name == PAIRS else term.name
            if term.matrix.names == [INTERCEPT]:
                found[name] = [term], 1.0
            elif set(term.matrix.names[0].split(":")) in slopes:
                found.setdefault(f"{name}_slope", ([], unit))[0].append(term)
        return found

    def sds(self, tested: Term, design: Design) -> dict[str, float]:
        variances = {id(term): own[0, 0] for term, own in self.fit.covariances()}
        found = {
            name: unit * float(np.sqrt(np.mean([variances[id(term)] for term in terms])))
            for name, (terms, unit) in self.components(tested, design).items()
        }
        if self.fit.family == "gaussian":
            return found | {"noise": self.noise}
        return found | {"participant_item": 0.0}  # which one binary answer cannot show

    def cautious(self, tested: Term, design: Design, coefficient: float) -> dict[str, float]:
        """For the SDs that limit power, from their posterior with the others held as they are.

        The prior is half of a t distribution with 3 df. For slopes its scale is the effect itself,
        as larger effects vary more. For intercepts it is their SD in real reaction times.
        """
        noise = self.noise if self.fit.family == "gaussian" else LOGISTIC_SD
        shares, components = shares_of(REACTION_TIMES).of, self.components(tested, design)
        estimates, found = self.sds(tested, design), {}
        within = {
            "participant": design.varies_within_participants,
            "item": design.varies_within_items,
        }
        for group, is_slope in within.items():
            if (name := group + "_slope" * is_slope) not in components:
                continue
            terms, unit = components[name]
            usual = noise * np.sqrt(shares[name] / shares["noise"])
            scale = max(abs(coefficient), noise / 50) if is_slope else usual
            grid = max(scale, estimates[name]) * np.linspace(0, 2.4, 25) ** 2
            deviances = [
                self.fit.deviance_with(terms, (sd / unit / self.noise) ** 2) for sd in grid
            ]
            fine = np.linspace(0, grid[-1], 2000)
            logs = -CubicSpline(grid, deviances)(fine) / 2 - 2 * np.log1p((fine / scale) ** 2 / 3)
            mass = np.exp(logs - logs.max()).cumsum()
            sure = SURE_OF_SLOPES if is_slope else SURE_OF_INTERCEPTS
            middle, upper = np.interp([0.5, sure], mass / mass[-1], fine)
            found[name] = float(max(middle, upper / np.sqrt(SLACK)))
        return found


def fit_pilot(trials: PilotTrials, family: str = "gaussian") -> PilotFit:
    """With all the uncorrelated random effects that its design allows."""
    table = trials.table.copy()
    factors: list[Predictor] = []
    people, items = table["participant"].nunique(), table["item"].nunique()
    if min(people, items) < FEWEST or len(table) < 2 * max(people, items):
        raise OptsegError(
            f"A pilot needs {FEWEST} or more participants and items, with several trials each. "
            f"This one has {people:,} and {items:,}, in {len(table):,} trials."
        )
    for place, name in enumerate(trials.factors, 1):
        factor, table[name] = predictor_of(name, table[name], place, True)
        table[factor.codes], factors = factor.coded(table[name]), [*factors, factor]
    predictors = Predictors(factors, [Predictor(name, [name]) for name in trials.covariates])
    predictors.check_cells(table, "pilot's trials")
    structure = Structure(maximal(table, predictors, family).slopes, is_correlated=False)
    fit = fit_mixed(table, f"response ~ {predictors.fixed} + {structure}", family)
    if not fit.converged:
        raise OptsegError("The pilot's model did not converge. Give its SDs as options instead.")
    return PilotFit(trials, factors, fit)
