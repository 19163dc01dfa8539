"""The screens of a rating study, from its instructions to its last trial."""

from dataclasses import replace

from optseg.experiment.rating.design import RatingTrial
from optseg.experiment.rating.settings import RatingSettings, TaskTexts
from optseg.experiment.rating.task import Task
from optseg.experiment.screens import NEXT_BUTTON_BOX, Prompt, button_elements, page_screens
from optseg.experiment.timeline import UNKNOWN, Screen, response_target

UNKNOWN_BOX = NEXT_BUTTON_BOX._replace(x=0.39, width=0.38)


def timeline(
    s: RatingSettings,
    task: Task,
    task_texts: TaskTexts,
    pictures: frozenset[str],
    trials: list[RatingTrial],
    done: int,
) -> list[Screen]:
    texts = s.texts
    timeline = page_screens(s, task_texts.instructions)
    block, since_break = None, 0
    for at, trial in enumerate(trials[done:], done):
        # A break is no use if the block's own is about to follow.
        goes_on = at + 2 < len(trials) and trials[at + 2].block == trial.block
        if trial.block != block and not block:
            timeline += page_screens(s, texts.start if trial.block else texts.practice)
        elif trial.block != block or (since_break == s.break_every > 0 and goes_on):
            timeline += page_screens(s, texts.pause)
            since_break = 0
        block, since_break = trial.block, since_break + (trial.trial_type == "main")
        timeline += task.screens(_prompt(s, task, task_texts, trial, at / len(trials), pictures))
        timeline[-1]["trial"] = trial.number
        if texts.unknown and trial.trial_type != "attention":
            timeline[-1]["elements"] += button_elements(texts.unknown, UNKNOWN_BOX)
            timeline[-1]["response"]["pass"] = response_target(UNKNOWN, UNKNOWN_BOX, "x")
    return timeline


def _prompt(
    s: RatingSettings,
    task: Task,
    texts: TaskTexts,
    trial: RatingTrial,
    progress: float,
    pictures: frozenset[str],
) -> Prompt:
    heading, low, high, question = s.texts.attention, texts.low, texts.high, texts.check
    if trial.trial_type != "attention":
        own = next(a for a in s.attributes if a.name == trial.attribute)
        heading, low, high = own.label, own.low or low, own.high or high
        question = (own.question or texts.question).replace("{label}", own.label)
    prompt = Prompt(s, heading, question, trial.items, low, high, progress, pictures)
    if trial.expected:
        fills = task.check_field_values(prompt, trial.expected)
        for name, fill in zip(task.check_fields, fills, strict=True):
            question = question.replace(f"{{{name}}}", str(fill))
    return replace(prompt, question=question)
