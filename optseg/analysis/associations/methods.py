"""A methods paragraph, from what was done."""

from optseg import __version__
from optseg.analysis.associations.inference import PERMUTATIONS
from optseg.analysis.associations.result import Associations
from optseg.core.errors import counted, listing

_SOURCES = {
    "given": "transcribed by us",
    "dictionary": "taken from the CMU Pronouncing Dictionary",
    "guessed": "guessed from spelling with eSpeak NG",
}


def methods_paragraph(found: Associations) -> str:
    rows, items = found.regression, found.items
    kinds, sources = rows["item_type"].unique(), items["ipa_source"].value_counts()
    within = f", separately for each kind of item ({listing(kinds)})" * (len(kinds) > 1)
    regressors = "ridge regression" + " and, for embeddings, a neural network" * any(
        rows["regressor"] == "network"
    )
    spoken = [
        f"{how} for {counted(sources[s], 'item')}" for s, how in _SOURCES.items() if s in sources
    ]
    folds = sorted(set(found.held_out.groupby(["attribute", "item_type", "model"])["fold"].max()))
    related = "a stem, a pronunciation or a near spelling"
    if (groups := found.reader.spec.groups) is not None:
        related = f'a value of "{groups}"'
    sentences = [
        f"With optseg {__version__} (seed {found.seed}), we predicted the scores from "
        f"{listing(rows['model'].unique())} by {regressors}{within}.",
        f"Pronunciations were {listing(spoken)}." * bool(spoken),
        f"Scores and predictors were first adjusted for {listing(found.controls)}."
        * bool(found.controls),
        f"We used nested cross-validation with {listing(folds, last='or')} folds.",
        f"Items that shared {related} formed a family ({len(items):,} items, "
        f"{items['family'].nunique():,} families), and each family was held out as a whole.",
        "r and r² compare held-out scores with their predictions, both as deviations from the "
        "training items' baseline; for r, each fold's predictions were put on one scale.",
        f"p values came from {PERMUTATIONS} permutations of whole families, with the held-out r at "
        "a fixed ridge penalty as the statistic, and were corrected over all "
        f"{counted(len(rows), 'test')} by Westfall and Young's step-down method.",
        "The 95% intervals of r were based on a jackknife over families, were no narrower than the "
        "permutations' spread, and were not corrected.",
        *found.warnings,
    ]
    return " ".join(filter(None, sentences))
