"""The power of a timed study, from its design and the people that `study simulate` makes up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optseg.analysis.power.spec import PowerSpec
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.study import Study, load_study
from optseg.experiment.timed.simulate import FIXED_SHARE, LOG_SDS, effect_of
from optseg.experiment.timed.study import TimedStudy

# What a kind of prime is usually compared with. Any other level is compared with "unrelated".
USUAL_CONTROLS = {"transposed": "substituted", "related": "control"}
MIN_EFFECT_SD_MS = 10  # among people and among items, as in masked priming


@dataclass(frozen=True)
class StudyAsOptions:
    """A question about a timed study, restated so that the study itself is no longer needed."""

    spec: PowerSpec  # with a design, a number of items and an effect in ms, and no `lists`
    factor_name: str
    round_size: int  # the participants in one round of the study's counterbalancing


def restate_timed_study(spec: PowerSpec, notes: list[str]) -> StudyAsOptions:
    """Read the timed study in `spec.lists`, and fill in the options that follow from it.

    The level that `spec.effect` names, as in "prime_type=transposed:-15", is compared with its
    usual control. Trials of any other level count as lost.
    """
    study = load_study(Path(spec.lists))
    if not isinstance(study, TimedStudy) or not isinstance(spec.effect, str):
        raise OptsegError(
            "For a timed study, name the condition and its effect in ms, as in "
            f"{option('effect', _example_effect(study))}. For an effect on accuracy, or one in "
            "SDs, give the folder of your lists in place of the study."
        )
    if clashing := [option(name) for name in ("design", "test", "slopes") if getattr(spec, name)]:
        raise OptsegError(f"The study settles {listing(clashing)}. Leave that out.")

    effect = effect_of(spec.effect, study)
    items = study.items
    levels = effect.values
    counts_only_words = "lexicality" in items and levels.name not in ("lexicality", "expected")
    is_used = levels != ""
    if counts_only_words:
        is_used = is_used & (items["lexicality"] == "word")
    control = _choose_control(effect.name, effect.level, list(levels[is_used].unique()))

    compared = items[is_used & levels.isin([effect.level, control])]
    n_items = compared["item"].nunique()
    is_counterbalanced = compared.groupby("item")[str(levels.name)].nunique().mean() > 1.5
    share_seen = len(compared) / len(study.groups) / n_items  # of these items, by one participant
    lost_share = spec.lost
    if lost_share is None:
        lost_share = round(1 - study.task.usual_accuracy + 0.02, 3)
    notes.append(
        f'"{effect.level}" is compared with "{control}", on {n_items} '
        f"{'words' if counts_only_words else 'items'}. Each person has "
        f"{round(share_seen * n_items)} such trials, of which {lost_share:.0%} are taken to be "
        "lost."
    )

    changes: dict[str, Any] = {
        "lists": None,
        "design": ["counterbalanced" if is_counterbalanced else "items-within"],
        "effect": effect.ms,
        "n_items": spec.n_items or [str(n_items)],
        "lost": 1 - share_seen * (1 - lost_share),
    }
    if spec.pilot_data is None:
        sds = _simulated_sds(study, effect.sd, is_counterbalanced) | spec.sds
        changes |= {f"{term}_sd": round(sd, 1) for term, sd in sds.items()}
        notes.append(
            "The SDs are those of optseg's simulated people, who resemble real ones in lexical "
            f"decision. {option('pilot_data')} from your own task is better."
        )
    return StudyAsOptions(spec.with_changes(**changes), effect.name, study.round)


def _example_effect(study: Study) -> str:
    """Return an example of the option `effect`, with a condition of the study if it has one."""
    if isinstance(study, TimedStudy) and study.conditions:
        column = next((name for name in study.conditions if name != "lexicality"), "lexicality")
        return f"{column}={max(study.items[column])}:-15"
    return "prime_type=transposed:-15"


def _choose_control(factor_name: str, level: str, all_levels: list[str]) -> str:
    """Return the level to compare `level` with: its usual control, "unrelated", or the first."""
    other_levels = [other for other in all_levels if other != level]
    if not other_levels:
        raise OptsegError(f'"{factor_name}" has no other level than "{level}".')
    for control in (USUAL_CONTROLS.get(level), "unrelated"):
        if control is not None and control in other_levels:
            return control
    return other_levels[0]


def _simulated_sds(
    study: TimedStudy, effect_sd_ms: float, is_counterbalanced: bool
) -> dict[str, float]:
    """Return each term's SD in ms, for the people that `study simulate` makes up."""
    varying_ms = study.task.usual_ms * (1 - FIXED_SHARE)
    sds = {term: varying_ms * log_sd for term, log_sd in LOG_SDS.items()}
    slope_sd = max(effect_sd_ms, MIN_EFFECT_SD_MS) / 2
    sds["participant_slope"] = slope_sd
    sds["item_slope"] = slope_sd if is_counterbalanced else 0.0
    return sds
