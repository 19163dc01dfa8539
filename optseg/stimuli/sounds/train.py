"""The step `train_sounds`, which trains a network on counts, scores or word lists."""

from functools import partial

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.progress import partial_progress, progress_bar
from optseg.files.tables import Reader
from optseg.phonology import fit
from optseg.stimuli.sounds.result import SoundModel
from optseg.stimuli.sounds.spec import TrainSpec
from optseg.stimuli.sounds.training_data import read_training_data

MIN_SOURCE_SOUNDS = 10  # for a change network
MIN_PAIRS = 50  # for a correspondence network
# Of the ten folds, those before this one are held out for the report. This one decides when to
# stop, and those after it are trained on.
_STOPPING_FOLD = 2


def train_sounds(spec: TrainSpec) -> SoundModel:
    """Train a network on part of the data and test it on the rest, then fit it again to all."""
    notes: list[str] = []
    reader = Reader(spec, holds_items=False)
    kind, pairs, wordlist_counts = read_training_data(spec, reader, notes)
    reader.checked_input_files()
    options = spec.with_changes(l2=fit.DEFAULT_L2[kind]) if spec.l2 is None else spec

    rng = np.random.default_rng(spec.seed)
    folds = _assign_folds(pairs, kind, rng)
    training_pairs = pairs[folds > _STOPPING_FOLD]
    stopping_pairs = pairs[folds == _STOPPING_FOLD]
    fit_network = fit.fit_correspondence
    if kind == "change":
        fit_network = partial(fit.fit_change, targets=sorted(set(pairs["target"])))
    with progress_bar("Training") as progress:
        trial_network, history = fit_network(
            training_pairs, stopping_pairs, options, rng, partial_progress(progress, 0, 0.5)
        )
        if spec.patience:
            options = options.with_changes(epochs=1 + int(np.argmin(history)))
        network, _ = fit_network(pairs, None, options, rng, partial_progress(progress, 0.5, 1))
    held_out, figures = fit.evaluate_network(trial_network, pairs[folds < _STOPPING_FOLD])
    return SoundModel(
        network=network,
        held_out=held_out,
        counts=wordlist_counts,
        figures=figures,
        history=history,
        options=options,
        reader=reader,
        notes=list(dict.fromkeys(notes)),
    )


def _assign_folds(pairs: pd.DataFrame, kind: str, rng: np.random.Generator) -> np.ndarray:
    """Return a random fold from 0 to 9 for each pair, and refuse data that are too few or alike.

    For a change network, all the pairs of one source sound are in the same fold.
    """
    if kind == "change":
        unit_of_pair = pd.factorize(pairs["source"])[0]
        min_units = MIN_SOURCE_SOUNDS
        unit_name = "sounds that change"
    else:
        unit_of_pair = np.arange(len(pairs))
        min_units = MIN_PAIRS
        unit_name = "pairs"
    n_units = len(set(unit_of_pair))
    if n_units < min_units or pairs["value"].nunique() < 2:
        raise OptsegError(
            f"Training needs {min_units} {unit_name} with varied values, and there are {n_units}."
        )
    return rng.permutation(n_units)[unit_of_pair] % 10
