"""The SDs that a pilot shows, and cautious ones that allow for how little it can show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import expit

from optseg.analysis.effects.models.predictors import (
    Predictor,
    Predictors,
    Term,
    code_products,
    make_predictor,
)
from optseg.analysis.effects.models.random_structure import (
    PAIR_GROUP,
    RandomStructure,
    maximal_structure,
)
from optseg.analysis.power.simulation.designs import Design, parse_test
from optseg.analysis.power.simulation.model import LOGISTIC_SD
from optseg.analysis.power.simulation.variance_shares import REACTION_TIMES, parse_shares
from optseg.analysis.power.sources.pilot_trials import PilotTrials
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.stats.mixed.fit import fit_mixed
from optseg.stats.mixed.matrices import INTERCEPT, RandomEffectsTerm
from optseg.stats.mixed.result import MixedFit

MIN_PARTICIPANTS_AND_ITEMS = 4
# A variance this many times too small turns a power of .80 into .70.
TOLERATED_VARIANCE_RATIO = 1.27
# How sure the true variance is to be within that ratio. A pilot bounds slopes less well.
CONFIDENCE_FOR_SLOPES = 0.93
CONFIDENCE_FOR_INTERCEPTS = 0.9


@dataclass(frozen=True)
class _VarianceComponent:
    """The random terms of the pilot's fit that stand for one SD of the simulation."""

    random_terms: list[RandomEffectsTerm]
    scale: float  # turns the terms' SD into the simulation's units


@dataclass(frozen=True)
class PilotFit:
    """A pilot's trials, with the mixed model that was fitted to them."""

    trials: PilotTrials
    factors: list[Predictor]
    fit: MixedFit

    @cached_property
    def noise_sd(self) -> float:
        """Return the fit's residual SD."""
        return float(np.sqrt(self.fit.solution.residual_variance))

    @property
    def baseline(self) -> float:
        """Return the proportion correct at the intercept of a fit to accuracy."""
        return float(expit(self.fit.solution.estimates[0]))

    @property
    def factor_designs(self) -> dict[str, str]:
        """Return the design of each of the pilot's factors, as in {"prime": "counterbalanced"}."""
        return {factor.name: self._infer_design(factor.name) for factor in self.factors}

    def _infer_design(self, factor_name: str) -> str:
        """Return the name of a factor's design, judged by who saw which items in which level."""

        def varies_within(*columns: str) -> bool:
            """Return whether trials that share these columns have over 1.5 levels on average."""
            return self.trials.table.groupby(list(columns))[factor_name].nunique().mean() > 1.5

        if varies_within("participant", "item"):
            return "crossed"
        if varies_within("participant"):
            return "counterbalanced" if varies_within("item") else "items-within"
        return "participants-within" if varies_within("item") else "both-within"

    def tested_term(self, test: str | None, design: Design) -> Term:
        """Return the pilot's factor, or two for an interaction, that the planned test is about."""
        names = [factor.name for factor in self.factors]
        if len(names) == 1:
            return (self.factors[0],)
        positions: tuple[int, ...] | None
        # The user's lists may have the factors in another order, or under other names.
        if design.factor_names and set(design.factor_names) <= set(names):
            positions = tuple(names.index(design.factor_names[f]) for f in design.tested_factors)
        else:
            positions = parse_test(test, names)
        if positions is None:
            choices = listing([*names, "interaction"], conjunction="or")
            raise OptsegError(
                f"The pilot has several factors. Choose with {option('test')}: {choices}."
            )
        return tuple(self.factors[position] for position in sorted(positions))

    def _variance_components(self, tested: Term, design: Design) -> dict[str, _VarianceComponent]:
        """Return the fit's random terms for each SD of the simulation, such as "item_slope"."""
        components: dict[str, _VarianceComponent] = {}
        random_terms = self.fit.model.random
        for term in random_terms:
            name = "participant_item" if term.name == PAIR_GROUP else term.name
            if term.matrix.names == [INTERCEPT]:
                components[name] = _VarianceComponent([term], 1.0)
                continue
            # In an interaction, a factor that is constant for an item only sets the slope's sign.
            group_slopes = {t.matrix.names[0] for t in random_terms if t.name == term.name}
            varying = tuple(factor for factor in tested if factor.codes[0] in group_slopes)
            tested_slopes = [set(codes) for codes in code_products(varying)]
            if set(term.matrix.names[0].split(":")) not in tested_slopes:
                continue
            # The simulation's codes are -1 and 1. The levels of one factor may be a 2 x 2's cells.
            levels_are_cells = (
                len(self.factors) == 1
                and len(tested_slopes) > 2
                and len(design.factor_designs) == 2
            )
            scale = 8**-0.5 if levels_are_cells else 0.5 ** len(varying)
            component = components.setdefault(f"{name}_slope", _VarianceComponent([], scale))
            component.random_terms.append(term)
        return components

    def estimated_sds(self, tested: Term, design: Design) -> dict[str, float]:
        """Return the pilot's estimate of each SD that it can show, in the simulation's units."""
        variances = {id(term): covariance[0, 0] for term, covariance in self.fit.covariances()}
        sds = {}
        for name, component in self._variance_components(tested, design).items():
            mean_variance = np.mean([variances[id(term)] for term in component.random_terms])
            sds[name] = component.scale * float(np.sqrt(mean_variance))
        if self.fit.family == "gaussian":
            return sds | {"noise": self.noise_sd}
        return sds | {"participant_item": 0.0}  # which one binary answer cannot show

    def cautious_sds(self, tested: Term, design: Design, coefficient: float) -> dict[str, float]:
        """Return SDs that allow for the pilot's uncertainty, for the two terms that limit power.

        Each comes from its posterior, with the other SDs held as they are. For slopes, the prior's
        scale is the effect's `coefficient`, as larger effects vary more. For intercepts it is
        their SD in real reaction times.
        """
        noise_sd = self.noise_sd if self.fit.family == "gaussian" else LOGISTIC_SD
        usual_shares = parse_shares(REACTION_TIMES).by_term
        components = self._variance_components(tested, design)
        estimates = self.estimated_sds(tested, design)
        limiting_terms = [
            "participant_slope" if design.varies_within_participants else "participant",
            "item_slope" if design.varies_within_items else "item",
        ]
        cautious_sds = {}
        for name in limiting_terms:
            if name not in components:
                continue
            if name.endswith("_slope"):
                prior_scale = max(abs(coefficient), noise_sd / 50)
                confidence = CONFIDENCE_FOR_SLOPES
            else:
                prior_scale = noise_sd * np.sqrt(usual_shares[name] / usual_shares["noise"])
                confidence = CONFIDENCE_FOR_INTERCEPTS
            median, upper_bound = self._posterior_quantiles(
                components[name], estimates[name], prior_scale, [0.5, confidence]
            )
            cautious_sds[name] = float(max(median, upper_bound / np.sqrt(TOLERATED_VARIANCE_RATIO)))
        return cautious_sds

    def _posterior_quantiles(
        self,
        component: _VarianceComponent,
        estimated_sd: float,
        prior_scale: float,
        probabilities: list[float],
    ) -> np.ndarray:
        """Return quantiles of one SD's posterior. The prior is half a t distribution with 3 df."""
        coarse_sds = max(prior_scale, estimated_sd) * np.linspace(0, 2.4, 25) ** 2
        relative_variances = [(sd / component.scale / self.noise_sd) ** 2 for sd in coarse_sds]
        deviances = [
            self.fit.deviance_with_variance(component.random_terms, variance)
            for variance in relative_variances
        ]
        fine_sds = np.linspace(0, coarse_sds[-1], 2000)
        log_likelihood = -CubicSpline(coarse_sds, deviances)(fine_sds) / 2
        log_prior = -2 * np.log1p((fine_sds / prior_scale) ** 2 / 3)
        log_posterior = log_likelihood + log_prior
        cumulative = np.exp(log_posterior - log_posterior.max()).cumsum()
        return np.interp(probabilities, cumulative / cumulative[-1], fine_sds)


def fit_pilot(trials: PilotTrials, family: str = "gaussian") -> PilotFit:
    """Fit a mixed model to a pilot, with all the uncorrelated random effects its design allows.

    Refuse a pilot that is too small, or whose model does not converge.
    """
    table = trials.table.copy()
    n_participants = table["participant"].nunique()
    n_items = table["item"].nunique()
    has_few_trials = len(table) < 2 * max(n_participants, n_items)
    if min(n_participants, n_items) < MIN_PARTICIPANTS_AND_ITEMS or has_few_trials:
        raise OptsegError(
            f"A pilot needs {MIN_PARTICIPANTS_AND_ITEMS} or more participants and items, with "
            f"several trials each. This one has {n_participants:,} and {n_items:,}, in "
            f"{len(table):,} trials."
        )
    factors: list[Predictor] = []
    for position, name in enumerate(trials.factors, 1):
        factor, levels = make_predictor(name, table[name], position, True)
        table[name] = levels
        table[factor.codes] = factor.encode_values(table[name])
        factors.append(factor)
    predictors = Predictors(factors, [Predictor(name, [name]) for name in trials.covariates])
    predictors.check_cells(table, "pilot's trials")
    structure = RandomStructure(
        maximal_structure(table, predictors, family).slopes, is_correlated=False
    )
    fit = fit_mixed(table, f"response ~ {predictors.fixed_effects_formula} + {structure}", family)
    if not fit.converged:
        raise OptsegError("The pilot's model did not converge. Give its SDs as options instead.")
    return PilotFit(trials, factors, fit)
