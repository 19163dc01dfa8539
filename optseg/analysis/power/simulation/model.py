"""The effect and the sources of variation around it.

With conditions coded c = -1 and +1, a response is
c (effect / 2 + participant slope + item slope) + intercepts + participant-by-item effect + noise.
Each source of variation is a "term", such as "item_slope".
"""

import math
from dataclasses import dataclass, field

from optseg.analysis.power.simulation.designs import Design
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option

# Each term's share of the variance: Westfall, Kenny & Judd's (2014) defaults.
WESTFALL_SHARES = {
    "noise": 0.3,
    "item": 0.2,
    "participant": 0.2,
    "participant_item": 0.1,
    "item_slope": 0.1,
    "participant_slope": 0.1,
}
TERM_LABELS = {
    "noise": "trial noise",
    "item": "item intercepts",
    "participant": "participant intercepts",
    "participant_item": "participant-by-item effects",
    "item_slope": "item slopes",
    "participant_slope": "participant slopes",
}
LOGISTIC_SD = math.pi / math.sqrt(3)
_MAX_PLAUSIBLE_D = 3
_MAX_LOG_ODDS = 50  # keeps exp() from overflowing


@dataclass(frozen=True)
class ResponseModel:
    """The true effect and the SDs, from which simulated responses are drawn."""

    coefficient: float  # of the tested term's code
    sds: dict[str, float] = field(default_factory=dict)  # a term that is absent plays no part
    # For accuracy: the proportion correct when all effects are 0. None for a continuous response.
    baseline: float | None = None
    lost: float = 0.0  # the share of trials that is missing, at random

    def sd(self, term: str) -> float:
        """Return the SD of a term such as "item_slope", or 0 if the model lacks the term."""
        return self.sds.get(term, 0.0)


def sd_option(term: str) -> str:
    """Return the option that sets a term's SD, spelled for the interface in use."""
    return option(f"{term}_sd")


def needed_terms(design: Design, is_accuracy: bool) -> list[str]:
    """Return the terms whose SDs decide the power of a design.

    The other terms cancel, or cannot be told apart from one of these.
    """
    terms = ["participant", "item", "participant_item"] if is_accuracy else ["noise"]
    terms.append("participant_slope" if design.varies_within_participants else "participant")
    terms.append("item_slope" if design.varies_within_items else "item")
    block = design.blocks[0]
    if len(block.codes) > 1 and block.mean_code != 0:
        terms.append("participant_item")
    return list(dict.fromkeys(terms))


def limiting_terms(
    model: ResponseModel, design: Design, n_items: int, n_participants: float
) -> list[str]:
    """Return the terms that each make over a tenth of the effect's error variance, largest first.

    `n_participants` may be infinite.
    """
    # An intercept cancels where its item, or participant, is in both conditions.
    n_averaged = {
        "item_slope": n_items,
        "item": math.inf if design.varies_within_items else n_items,
        "participant_slope": n_participants,
        "participant": math.inf if design.varies_within_participants else n_participants,
        "noise": n_items * n_participants,
    }
    variances = {term: model.sd(term) ** 2 / count for term, count in n_averaged.items()}
    total = sum(variances.values())
    large_terms = [term for term, variance in variances.items() if variance > 0.1 * total]
    return sorted(large_terms, key=lambda term: -variances[term])


def check_sds(
    sds: dict[str, float], design: Design, is_accuracy: bool, is_from_pilot: bool = False
) -> None:
    """Refuse SDs that lack a term which the design needs, or whose noise is 0."""
    missing = [sd_option(term) for term in needed_terms(design, is_accuracy) if term not in sds]
    if missing:
        reason = ", which the pilot cannot tell" if is_from_pilot else ""
        raise OptsegError(
            f"The design {design} also needs {listing(missing)}{reason}. "
            "If you mean that there is no such variation, give it as 0."
        )
    if sds.get("noise") == 0:
        raise OptsegError("The noise is 0, and no real response is without noise.")


def effect_notes(model: ResponseModel, effect_size: float, is_raw: bool) -> list[str]:
    """Return a note that restates the effect, so that a slip in its units shows.

    An effect on accuracy is restated as two percentages. One that `is_raw`, in the units of the
    response, is restated as d. One that was given as d gets no note.
    """
    if model.baseline is not None:
        odds = model.baseline / (1 - model.baseline)
        shift = min(abs(model.coefficient), _MAX_LOG_ODDS)
        low = 1 / (1 + math.exp(shift) / odds)
        high = 1 / (1 + math.exp(-shift) / odds)
        return [f"The effect is in log-odds: {low:.1%} against {high:.1%} correct, typically."]
    if not is_raw:
        return []
    d = effect_size / math.hypot(*model.sds.values())
    note = f"Against these SDs together, the effect is d = {d:.3g}."
    if abs(d) > _MAX_PLAUSIBLE_D:
        note += " That is huge: are the effect and the SDs in the same units?"
    return [note]
