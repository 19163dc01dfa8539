"""Made-up raters. Each item has a normal true score, and each rater a bias."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.experiment.rating.design import RatingTrial
from optseg.experiment.rating.settings import RatingSettings
from optseg.experiment.rating.task import Task
from optseg.experiment.timeline import Answer

RATER_SD = 0.5  # of raters' biases, in SDs of the noise


class Raters:
    def __init__(
        self,
        settings: RatingSettings,
        task: Task,
        items: dict[str, list[str]],
        effects: list[str],
        rng: np.random.Generator,
    ) -> None:
        if effects:
            raise OptsegError(f"{option('effect')} is in ms, and so for timed tasks only.")
        self.task, self.rng, names = task, rng, [a.name for a in settings.attributes]
        keys = [(i, kind, name) for kind, own in items.items() for name in names for i in own]
        self.scores = dict(zip(keys, rng.standard_normal(len(keys)).round(4), strict=True))
        table = pd.DataFrame(keys, columns=["item", "item_type", "attribute"])
        self.truth = {"true_scores.csv": table.assign(true_score=list(self.scores.values()))}

    def answers(self, trials: list[RatingTrial]) -> list[Sequence[Answer]]:
        bias = np.full(len(trials), self.rng.normal(0, RATER_SD))
        scores = [
            [self.scores.get((i, t.item_type, t.attribute), 0) for i in t.items] for t in trials
        ]
        given = self.task.simulate(np.array(scores), bias, self.rng).tolist()
        times = self.rng.lognormal(np.log(7), 0.3, len(trials)).tolist()
        return [
            [Answer(trial.expected or tuple(values), rt, rt / 2)]
            for trial, values, rt in zip(trials, given, times, strict=True)
        ]
