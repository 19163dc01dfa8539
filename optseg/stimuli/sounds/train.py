"""Train a network on counts, scores or word lists."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from optseg.core.arguments import several, split_commas
from optseg.core.errors import OptsegError, check_choice, check_seed
from optseg.core.progress import part, progress_bar
from optseg.files.tables import Reader, Sheets, TableLike, read_table
from optseg.phonology import fit
from optseg.phonology.networks import KINDS
from optseg.stimuli.cognates.wordlist import COLUMN_NAMES, is_wordlist, read_wordlist
from optseg.stimuli.sounds import pairs as reading
from optseg.stimuli.sounds.result import SoundModel

LEAST_SOURCES, LEAST_PAIRS = 10, 50


def train_sounds(
    data: TableLike | Sequence[TableLike],
    *,
    kind: str | None = None,
    exclude: str | Sequence[str] | None = None,
    languages: str | Sequence[str] | None = None,
    width: int = fit.Options.width,
    depth: int = fit.Options.depth,
    activation: str = fit.Options.activation,
    l2: float | None = None,
    epochs: int = fit.Options.epochs,
    patience: int = fit.Options.patience,
    sheet: Sheets = None,
    seed: int | None = None,
) -> SoundModel:
    """The arguments are `optseg sounds train`'s options. Several tables of counts are summed."""
    if kind is not None:
        check_choice("kind", kind, KINDS)
    options, seed = (
        fit.Options(width, depth, activation, l2 or 0, epochs, patience),
        check_seed(seed),
    )
    options.check()
    notes: list[str] = []
    reader = Reader(sheet)
    kind, pairs, counts = _pairs(
        reader, several(data), kind, split_commas(exclude), split_commas(languages), notes
    )
    files = reader.files()
    options = replace(options, l2=fit.USUAL_L2[kind] if l2 is None else l2)

    # Of each ten pairs, or ten source sounds, two are for the report and one for stopping.
    rng = np.random.default_rng(seed)
    unit = pd.factorize(pairs["source"])[0] if kind == "change" else np.arange(len(pairs))
    least, units = (
        (LEAST_SOURCES, "sounds that change") if kind == "change" else (LEAST_PAIRS, "pairs")
    )
    if (count := len(set(unit))) < least or pairs["value"].nunique() < 2:
        raise OptsegError(
            f"Training needs {least} {units} with varied values, and there are {count}."
        )
    tenth = rng.permutation(count)[unit] % 10
    train = fit.fit_correspondence
    if kind == "change":
        train = partial(fit.fit_change, targets=sorted(set(pairs["target"])))
    with progress_bar("Training") as progress:
        tried, history = train(
            pairs[tenth > 2], pairs[tenth == 2], options, rng, part(progress, 0, 0.5)
        )
        used = replace(options, epochs=1 + int(np.argmin(history)) if patience else epochs)
        network, _ = train(pairs, None, used, rng, part(progress, 0.5, 1))
    held_out, figures = fit.judged(tried, pairs[tenth < 2])
    return SoundModel(
        network, held_out, figures, history, used, counts, seed, list(dict.fromkeys(notes)), files
    )


def _pairs(
    reader: Reader,
    sources: list[TableLike],
    kind: str | None,
    exclude: list[str],
    languages: list[str],
    notes: list[str],
) -> tuple[str, pd.DataFrame, pd.DataFrame | None]:
    """The kind of network, its training pairs, and any counts that came from word lists."""
    if not sources:
        raise OptsegError("Name a table of counts or scores, or a word list.")
    asked = ["source", "target", "count", "score", *COLUMN_NAMES]
    sources = [source if is_wordlist(source) else reader.read(source, asked) for source in sources]
    counts = None
    if is_wordlist(sources[0]):
        if kind == "change" and not languages:
            raise OptsegError(
                "A word list does not say which way sounds changed. Name the ancestor first, as in "
                "--languages Latin,French,Spanish."
            )
        words = read_wordlist(reader, sources, languages, notes)
        kind, are_scores = kind or "correspondence", False
        counts = reading.from_wordlist(words, kind == "change", notes)
        pairs = reading.without(counts, exclude)
    else:
        if languages:
            raise OptsegError("--languages is for word lists, and this is a table of sounds.")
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
