"""The screens of a rating study, from its instructions to its last trial."""

from dataclasses import replace
from typing import TYPE_CHECKING

from optseg.experiment.rating.design import RatingTrial
from optseg.experiment.screens import NEXT, Prompt, button, pages
from optseg.experiment.timeline import UNKNOWN, Screen, target

if TYPE_CHECKING:
    from optseg.experiment.rating.study import RatingStudy

UNKNOWN_BOX = NEXT._replace(x=0.39, width=0.38)


def timeline(study: "RatingStudy", trials: list[RatingTrial], done: int) -> list[Screen]:
    s, texts, pictures = study.settings, study.settings.texts, frozenset(study.pictures)
    timeline = pages(s, study.task_texts.instructions)
    block, since_break = None, 0
    for at, trial in enumerate(trials[done:], done):
        # A break is no use if the block's own is about to follow.
        goes_on = at + 2 < len(trials) and trials[at + 2].block == trial.block
        if trial.block != block and not block:
            timeline += pages(s, texts.start if trial.block else texts.practice)
        elif trial.block != block or (since_break == s.break_every > 0 and goes_on):
            timeline += pages(s, texts.pause)
            since_break = 0
        block, since_break = trial.block, since_break + (trial.trial_type == "main")
        timeline += study.task.screens(_prompt(study, trial, at / len(trials), pictures))
        timeline[-1]["trial"] = trial.number
        if texts.unknown and trial.trial_type != "attention":
            timeline[-1]["elements"] += button(texts.unknown, UNKNOWN_BOX)
            timeline[-1]["response"]["pass"] = target(UNKNOWN, UNKNOWN_BOX, "x")
    return timeline


def _prompt(
    study: "RatingStudy", trial: RatingTrial, progress: float, pictures: frozenset[str]
) -> Prompt:
    s, task, texts = study.settings, study.task, study.task_texts
    heading, low, high, question = s.texts.attention, texts.low, texts.high, texts.check
    if trial.trial_type != "attention":
        own = next(a for a in s.attributes if a.name == trial.attribute)
        heading, low, high = own.label, own.low or low, own.high or high
        question = (own.question or texts.question).replace("{label}", own.label)
    prompt = Prompt(s, heading, question, trial.items, low, high, progress, pictures)
    if trial.expected:
        fills = task.check_fills(prompt, trial.expected)
        for name, fill in zip(task.check_fields, fills, strict=True):
            question = question.replace(f"{{{name}}}", str(fill))
    return replace(prompt, question=question)
