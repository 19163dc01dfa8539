"""The effect and the sources of variation around it.

With conditions coded c = -1 and +1, a response is
c (effect / 2 + participant slope + item slope) + intercepts + participant-by-item effect + noise.
"""

import math
from dataclasses import dataclass, field

from optseg.analysis.power.designs import Design
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option

# Westfall, Kenny & Judd's (2014) defaults.
SHARES = {
    "noise": 0.3,
    "item": 0.2,
    "participant": 0.2,
    "participant_item": 0.1,
    "item_slope": 0.1,
    "participant_slope": 0.1,
}
TERMS = {
    "noise": "trial noise",
    "item": "item intercepts",
    "participant": "participant intercepts",
    "participant_item": "participant-by-item effects",
    "item_slope": "item slopes",
    "participant_slope": "participant slopes",
}
LOGISTIC_SD = math.pi / math.sqrt(3)


@dataclass(frozen=True)
class Model:
    coefficient: float  # of the tested term's code
    sds: dict[str, float] = field(default_factory=dict)  # a term that is absent plays no part
    baseline: float | None = None  # for accuracy: the proportion correct at a logit of zero effects
    lost: float = 0.0  # the share of trials that is missing, at random

    def sd(self, term: str) -> float:
        return self.sds.get(term, 0.0)


def option_for(term: str) -> str:
    return option(f"{term}_sd")


def needed_terms(design: Design, accuracy: bool) -> list[str]:
    """The SDs that decide power. The rest cancel, or cannot be told apart from one of these."""
    terms = ["participant", "item", "participant_item"] if accuracy else ["noise"]
    terms.append("participant_slope" if design.varies_within_participants else "participant")
    terms.append("item_slope" if design.varies_within_items else "item")
    block = design.blocks[0]
    terms += ["participant_item"] * (len(block.codes) > 1 and block.sign != 0)
    return list(dict.fromkeys(terms))


def limiting_terms(model: Model, design: Design, items: int, participants: float) -> list[str]:
    """The terms that make most of the effect's error in a study of this size, the largest first."""
    # An intercept cancels where its item, or participant, is in both conditions.
    units = {
        "item_slope": items,
        "item": math.inf if design.varies_within_items else items,
        "participant_slope": participants,
        "participant": math.inf if design.varies_within_participants else participants,
        "noise": items * participants,
    }
    errors = {term: model.sd(term) ** 2 / count for term, count in units.items()}
    large = [term for term, error in errors.items() if error > 0.1 * sum(errors.values())]
    return sorted(large, key=lambda term: -errors[term])


def check_sds(sds: dict[str, float], design: Design, accuracy: bool, source: str) -> None:
    if absent := [option_for(t) for t in needed_terms(design, accuracy) if t not in sds]:
        raise OptsegError(
            f"The design {design} also needs {listing(absent)}{source}. "
            "If you mean that there is no such variation, give it as 0."
        )
    if sds.get("noise") == 0:
        raise OptsegError("The noise is 0, and no real response is without noise.")


def effect_notes(model: Model, size: float, is_raw: bool) -> list[str]:
    """The effect in other terms, so that a slip in its units shows."""
    if model.baseline is not None:
        odds = model.baseline / (1 - model.baseline)
        low, high = (
            1 / (1 + math.exp(-sign * min(abs(model.coefficient), 50)) / odds) for sign in (-1, 1)
        )
        return [f"The effect is in log-odds: {low:.1%} against {high:.1%} correct, typically."]
    d = size / math.hypot(*model.sds.values())
    doubt = " That is huge: are the effect and the SDs in the same units?" * (abs(d) > 3)
    return [f"Against these SDs together, the effect is d = {d:.3g}.{doubt}"] * is_raw
