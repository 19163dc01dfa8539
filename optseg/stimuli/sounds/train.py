"""Train a network on counts, scores or word lists."""

from functools import partial

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.progress import part, progress_bar
from optseg.core.spelling import option
from optseg.files.tables import Reader, read_table
from optseg.phonology import fit
from optseg.stimuli.cognates.wordlist import COLUMN_NAMES, is_wordlist, read_wordlist
from optseg.stimuli.sounds import pairs as reading
from optseg.stimuli.sounds.result import SoundModel
from optseg.stimuli.sounds.spec import TrainSpec

LEAST_SOURCES, LEAST_PAIRS = 10, 50


def train(spec: TrainSpec) -> SoundModel:
    notes: list[str] = []
    reader = Reader(spec, holds_items=False)
    kind, pairs, counts = _pairs(spec, reader, notes)
    reader.files()
    options = spec.but(l2=fit.USUAL_L2[kind]) if spec.l2 is None else spec

    # Of each ten pairs, or ten source sounds, two are for the report and one for stopping.
    rng = np.random.default_rng(spec.seed)
    unit = pd.factorize(pairs["source"])[0] if kind == "change" else np.arange(len(pairs))
    least, units = (
        (LEAST_SOURCES, "sounds that change") if kind == "change" else (LEAST_PAIRS, "pairs")
    )
    if (count := len(set(unit))) < least or pairs["value"].nunique() < 2:
        raise OptsegError(
            f"Training needs {least} {units} with varied values, and there are {count}."
        )
    tenth = rng.permutation(count)[unit] % 10
    fitted = fit.fit_correspondence
    if kind == "change":
        fitted = partial(fit.fit_change, targets=sorted(set(pairs["target"])))
    with progress_bar("Training") as progress:
        tried, history = fitted(
            pairs[tenth > 2], pairs[tenth == 2], options, rng, part(progress, 0, 0.5)
        )
        used = options.but(epochs=1 + int(np.argmin(history))) if spec.patience else options
        network, _ = fitted(pairs, None, used, rng, part(progress, 0.5, 1))
    held_out, figures = fit.judged(tried, pairs[tenth < 2])
    notes = list(dict.fromkeys(notes))
    return SoundModel(network, held_out, counts, figures, history, used, reader=reader, notes=notes)


def _pairs(
    spec: TrainSpec, reader: Reader, notes: list[str]
) -> tuple[str, pd.DataFrame, pd.DataFrame | None]:
    """The kind of network, its training pairs, and any counts that came from word lists."""
    kind, exclude, languages = spec.kind, spec.exclude, spec.languages
    if not spec.data:
        raise OptsegError("Name a table of counts or scores, or a word list.")
    asked = ["source", "target", "count", "score", *COLUMN_NAMES]
    sources = [
        source if is_wordlist(source) else reader.read(source, asked) for source in spec.data
    ]
    counts = None
    if is_wordlist(sources[0]):
        if kind == "change" and not languages:
            raise OptsegError(
                "A word list does not say which way sounds changed. Name the ancestor first, as in "
                f"{option('languages', 'Latin,French,Spanish')}."
            )
        words = read_wordlist(reader, sources, languages, notes)
        kind, are_scores = kind or "correspondence", False
        counts = reading.from_wordlist(words, kind == "change", notes)
        pairs = reading.without(counts, exclude)
        counts = counts.rename(columns={"value": "count"})
    else:
        if languages:
            raise OptsegError(
                f"{option('languages')} is for word lists, and this is a table of sounds."
            )
        tables, scored = zip(
            *(reading.from_table(read_table(s), notes) for s in sources), strict=True
        )
        pairs, are_scores = (
            reading.without(pd.concat(tables, ignore_index=True), exclude),
            any(scored),
        )
        kind = kind or ("correspondence" if are_scores else "change")
        if are_scores and (kind == "change" or not all(scored)):
            raise OptsegError("Scores train the correspondence network only, and without counts.")
    differing = pairs[pairs["source"] != pairs["target"]]
    if kind == "change":
        summed = differing.groupby(["source", "target"], as_index=False)["value"].sum()
        return kind, summed[summed["value"] > 0], counts
    if are_scores or not pairs["value"].any():
        return kind, reading.unordered(differing), counts
    return kind, reading.pmi_of(pairs), counts
