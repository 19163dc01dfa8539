"""Items for practice and fillers: the user's own, or else words like the study's."""

from dataclasses import replace

import pandas as pd

import optseg
from optseg.core.arguments import folder_of
from optseg.core.errors import OptsegError
from optseg.experiment.spec import NewSpec
from optseg.experiment.timed.items import RELATED
from optseg.features.measuring import with_remembered
from optseg.files import manifest
from optseg.files.pictures.folder import is_picture, locate
from optseg.files.recipe import recipe_in
from optseg.files.tables import Hints, Reader, Table, read_table
from optseg.languages import identify
from optseg.stimuli.lists.spec import ListsSpec

SPARE, LEFT_OUT, MOST_PICTURES = "spare.csv", "left_out.csv", 60


def own_spare(spec: NewSpec, reader: Reader, are_pictures: bool) -> Table | None:
    """Those that were given, or else those of the user's own pool that no list took."""
    if spec.practice is not None:
        return reader.read(spec.practice)
    folder = folder_of(spec.items)
    if not (folder and manifest.kind_of(folder) == "lists" and (folder / LEFT_OUT).is_file()):
        return None
    table = read_table(folder / LEFT_OUT, Hints(is_ours=True))
    if "left_out" not in table.cells or not (rows := table.text("left_out") == "not chosen").any():
        return None
    table = replace(table, cells=table.cells[rows], original=None)
    if not are_pictures:
        return table
    # Only the chosen pictures were copied. The others may still be where the lists found them.
    home = (
        folder / str(recipe.files.get("pictures", "")) if (recipe := recipe_in(folder)) else folder
    )
    cells = table.cells.sample(min(len(table.cells), MOST_PICTURES), random_state=0).sort_index()
    is_there = all(
        is_picture(name) and locate(home, name).is_file() for name in map(str, cells.iloc[:, 0])
    )
    return replace(table, cells=cells, folder=home) if is_there else None


def lists_like(spec: NewSpec, words: list[str]) -> ListsSpec:
    """With the language and the lexicon of the items."""
    known = with_remembered(
        ListsSpec.of({"seed": spec.seed, "size": 1, "match": "letters"}), spec.items
    )
    if known.language is not None or known.lexicon is not None:
        return known
    return known.but(language=identify.language_of(identify.sample_of(words)) or spec.language)


def drawn_spare(
    like: ListsSpec, items: pd.DataFrame, counts: dict[str, int], has_primes: bool
) -> pd.DataFrame:
    """From the built-in pool, at the items' lengths. Each `expected` is word or nonword."""
    taken = items.reindex(columns=["item", "prime", *RELATED]).stack().dropna()
    taken = sorted({text for text in taken if text})
    low, high = items["item"].str.len().quantile([0.1, 0.9]).round().astype(int)
    # With primes, each needs a second string as its own.
    wanted = {answer: count * (1 + has_primes) for answer, count in counts.items()}
    language = {"language": like.language, "lexicon": like.lexicon, "seed": like.seed}
    words = optseg.make_lists(
        size=wanted["word"] + 2 * wanted.get("nonword", 0),
        where=f"letters={min(low, 8)}..{max(high, low + 1, 4)}",
        match="letters", exclude=[taken], method="random", **language,
    ).items.iloc[:, 0].sample(frac=1, random_state=like.seed % 2**32).tolist()  # fmt: skip
    found = {"word": words[: wanted["word"]]}
    if "nonword" in wanted:
        made = optseg.make_nonwords(words[wanted["word"] :], **language).table["nonword"]
        found["nonword"] = made[~made.isin(taken)].tolist()[: wanted["nonword"]]
    if any(len(found[answer]) < count for answer, count in wanted.items()):
        raise OptsegError("Too few spare items could be made.")
    parts = []
    for answer, own in found.items():
        own = sorted(own, key=len) if has_primes else own  # so that a prime is about as long
        part = {"item": own[::2], "prime": own[1::2]} if has_primes else {"item": own}
        parts.append(pd.DataFrame(part).sample(frac=1, random_state=0).assign(expected=answer))
    return pd.concat(parts, ignore_index=True)
