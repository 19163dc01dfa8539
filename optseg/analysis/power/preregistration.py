"""The paragraph for a preregistration: its facts, and the model that it promises to fit."""

from dataclasses import dataclass

import numpy as np

from optseg import __version__
from optseg.analysis.power.answers import Answer
from optseg.analysis.power.simulation.designs import BETWEEN_ITEMS, BETWEEN_PARTICIPANTS
from optseg.analysis.power.simulation.model import TERM_LABELS
from optseg.analysis.power.simulation.runs import Simulation
from optseg.analysis.power.simulation.variance_shares import WESTFALL, Shares
from optseg.analysis.power.spec import PowerSpec
from optseg.files.report.prose import render_text
from optseg.stimuli.prose_names import column_in_prose


@dataclass(frozen=True)
class Scenario:
    """One assumption about the variance, and the answers under it."""

    shares: Shares | None  # None for a raw effect, which has SDs in their place
    answers: list[Answer]


@dataclass(frozen=True)
class PowerFacts:
    """What a power analysis assumed and found, for its paragraph and its report."""

    spec: PowerSpec
    simulation: Simulation
    analysis: str | None  # the headline analysis; None if no mixed analysis holds its alpha
    covariates: tuple[str, ...]
    main: Scenario
    for_reaction_times: Scenario | None

    @property
    def all_shares(self) -> list[Shares]:
        """Return the variance shares of each scenario that has them, the main one's first."""
        scenarios = [self.main, self.for_reaction_times]
        return [scenario.shares for scenario in scenarios if scenario and scenario.shares]

    @property
    def uses_westfall_shares(self) -> bool:
        """Return whether any scenario assumes the default shares of Westfall and colleagues."""
        return any(shares.name == WESTFALL for shares in self.all_shares)

    @property
    def factors_in_prose(self) -> list[str]:
        """Return the factors' names as a paper would write them, or none if they have no names."""
        names = self.simulation.design.factor_names
        return [column_in_prose(name.removesuffix("_level")) for name in names]

    @property
    def effect_size_text(self) -> str:
        """Return the size of the assumed effect on the simulation's scale, to four digits."""
        n_tested_factors = len(self.simulation.design.tested_factors)
        return _significant_digits(self.simulation.model.coefficient * 2**n_tested_factors, 4)

    @property
    def is_effect_in_ms(self) -> bool:
        """Return whether the effect is in ms, as it is when a timed study's level names it."""
        return "=" in str(self.spec.effect)

    @property
    def sd_texts(self) -> dict[str, str]:
        """Return each assumed SD to three digits, by a label such as "item slopes"."""
        sds = self.simulation.model.sds
        return {TERM_LABELS[term]: _significant_digits(sd, 3) for term, sd in sds.items()}

    @property
    def slopes_in_prose(self) -> list[tuple[str, float]]:
        """Return each feature that has a slope, as a paper would name it, with that slope."""
        return [(column_in_prose(name), slope) for name, slope in self.spec.slopes.items()]

    @property
    def lme4_call(self) -> str:
        """Return the call of lmer or glmer that the headline analysis stands for."""
        design = self.simulation.design
        default_names = ["condition"] if len(design.factor_designs) == 1 else ["first", "second"]
        factors = [_r_name(name) for name in design.factor_names or default_names]

        def random_term(unit: str, between_designs: tuple[str, ...]) -> str:
            """Write a unit's random intercept, with a slope for each factor that varies in it."""
            within = [
                factor
                for factor, factor_design in zip(factors, design.factor_designs, strict=True)
                if factor_design not in between_designs
            ]
            return f"(1 + {' * '.join(within)} || {unit})" if within else f"(1 | {unit})"

        terms = [" * ".join(factors)]
        if self.analysis == "mixed+covariates":
            terms += [_r_name(name) for name in self.covariates]
        terms.append(random_term("participant", BETWEEN_PARTICIPANTS))
        terms.append(random_term("item", BETWEEN_ITEMS))
        if "crossed" in design.factor_designs:
            terms.append("(1 | participant:item)")
        right_side = " + ".join(terms)
        if self.simulation.model.baseline is None:
            return f"lmer(response ~ {right_side})"
        return f"glmer(correct ~ {right_side}, family = binomial)"


def _r_name(name: str) -> str:
    """Put a name in backticks, unless an R formula can have it as it is."""
    return name if name.isidentifier() else f"`{name}`"


def _significant_digits(value: float, digits: int) -> str:
    """Write a number with that many significant digits, with no exponent and never as -0."""
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


def preregistration_paragraph(facts: PowerFacts) -> str:
    """Return a paragraph with the assumptions, the planned model and the sample sizes."""
    template = "analysis/power/preregistration.txt.j2"
    (paragraph,) = render_text(template, facts=facts, version=__version__)
    return paragraph
