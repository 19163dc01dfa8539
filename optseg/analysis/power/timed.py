"""The power of a timed study, from its own design and the people that `study simulate` makes up."""

from pathlib import Path

from optseg.analysis.power.spec import PowerSpec
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.experiment.study import Study, load_study
from optseg.experiment.timed.simulate import FIXED_SHARE, LOG_SDS, effect_of
from optseg.experiment.timed.study import TimedStudy

# What a kind of prime is usually compared with. Any other level is compared with "unrelated".
CONTROLS = {"transposed": "substituted", "related": "control"}
LEAST_EFFECT_SD = 10  # ms, among people and among items, as in masked priming


def _example(study: Study) -> str:
    if isinstance(study, TimedStudy) and study.conditions:
        name = next((own for own in study.conditions if own != "lexicality"), "lexicality")
        return f"{name}={max(study.items[name])}:-15"
    return "prime_type=transposed:-15"


def as_plain_design(spec: PowerSpec, notes: list[str]) -> tuple[PowerSpec, str, int]:
    """The same question without the study, the name of its factor, and the participants in a round
    of its counterbalancing."""
    study = load_study(Path(spec.lists))
    if not isinstance(study, TimedStudy) or not isinstance(spec.effect, str):
        raise OptsegError(
            "For a timed study, name the condition and its effect in ms, as in "
            f"{option('effect', _example(study))}. For an effect on accuracy, or one in SDs, give "
            "the folder of your lists in place of the study."
        )
    if given := [name for name in ("design", "test", "slopes") if getattr(spec, name)]:
        raise OptsegError(f"The study settles {listing(map(option, given))}. Leave that out.")
    effect, items = effect_of(spec.effect, study), study.items
    values, about_words = (
        effect.values,
        "lexicality" in items and effect.values.name not in ("lexicality", "expected"),
    )
    is_used = (values != "") & (items["lexicality"] == "word" if about_words else True)
    others = [level for level in values[is_used].unique() if level != effect.level]
    if not others:
        raise OptsegError(f'"{effect.name}" has no other level than "{effect.level}".')
    usual = [level for level in (CONTROLS.get(effect.level), "unrelated") if level in others]
    control = (usual or others)[0]
    compared = items[is_used & values.isin([effect.level, control])]
    n_items = compared["item"].nunique()
    is_rotated = compared.groupby("item")[str(values.name)].nunique().mean() > 1.5
    seen = len(compared) / len(study.groups) / n_items
    lost = round(1 - study.task.usual_accuracy + 0.02, 3) if spec.lost is None else spec.lost
    notes.append(
        f'"{effect.level}" is compared with "{control}", on {n_items} '
        f"{'words' if about_words else 'items'}. Each person has {round(seen * n_items)} such "
        f"trials, of which {lost:.0%} are taken to be lost."
    )
    changes = {
        "lists": None,
        "design": ["counterbalanced" if is_rotated else "items-within"],
        "effect": effect.ms,
        "n_items": spec.n_items or [str(n_items)],
        "lost": 1 - seen * (1 - lost),
    }
    if spec.pilot_data is None:
        varying, half = study.task.usual_ms * (1 - FIXED_SHARE), max(effect.sd, LEAST_EFFECT_SD) / 2
        sds = {term: varying * sd for term, sd in LOG_SDS.items()}
        sds |= {"participant_slope": half, "item_slope": half * is_rotated}
        changes |= {f"{term}_sd": round(sd, 1) for term, sd in (sds | spec.sds).items()}
        notes.append(
            "The SDs are those of optseg's simulated people, who resemble real ones in lexical "
            f"decision. {option('pilot_data')} from your own task is better."
        )
    return spec.but(**changes), effect.name, study.round
