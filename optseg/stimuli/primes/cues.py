"""Association norms, and which of their cues can be primes. `optseg lists` asks this too."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.spelling import option
from optseg.features.items import Items
from optseg.features.measuring import Measuring
from optseg.features.stems import stems
from optseg.files.tables import Table
from optseg.files.tables.roles import role_columns
from optseg.languages.language import Language
from optseg.stimuli.nonwords.letters import WORD, packed, unpacked
from optseg.stimuli.primes.overlap import share_a_part

_ROLES = {
    "cue": ["cue", "prime", "stimulus"],
    "response": ["response", "target", "associate", "association"],
    "strength": ["strength", "fsg", "fas", "forward_strength", "R1.Strength", "R123.Strength"],
}
_MOST_REPEATED = 0.1  # of a summary's pairs, which may differ only in their capitals


def form_of(text: str, language: Language) -> str:
    return packed(language.lower(text))


def read_associations(
    table: Table, named: dict[str, str], language: Language
) -> tuple[pd.DataFrame, list[str]]:
    """One row for each `cue` and `response`, with its `strength`; and notes on the reading."""
    found = role_columns(table, _ROLES, named, "columns", needed=["cue", "response"])
    pairs = pd.DataFrame({role: table.text(found[role][0]) for role in ("cue", "response")})
    for role, texts in pairs.items():
        pairs[role] = texts.map({text: form_of(text, language) for text in texts.unique()})
    notes = list(table.notes)
    if "strength" not in found:
        _refuse_unnamed_strengths(table, pairs)
        notes.append(
            f"{table.name} has no column of strengths, so each row counts as one person's answer."
        )
        pairs["strength"] = 1 / pairs.groupby("cue")["cue"].transform("size")
    elif (strength := table.values(column := found["strength"][0])).dtype == float:
        pairs["strength"] = strength
    else:
        raise OptsegError(
            f'"{column}" of {table.name} holds no numbers. Name the column of strengths with '
            f"{option('columns', 'strength=COLUMN')}."
        )
    is_pair = (pairs["cue"] != "") & (pairs["response"] != "")
    lacking = pairs.index[~is_pair | pairs["strength"].isna()]
    if len(lacking) == len(pairs):
        names = listing(quoted(columns[0]) for columns in found.values())
        raise OptsegError(f"No row of {table.name} has all of {names}.")
    if len(lacking):
        notes.append(f"In {table.name}, rows with an empty cell give no prime: {listing(lacking)}.")
    groups = pairs[is_pair].groupby(["cue", "response"], sort=False, as_index=False)
    pairs = groups.max() if "strength" in found else groups.sum()
    return pairs, notes


def _refuse_unnamed_strengths(table: Table, pairs: pd.DataFrame) -> None:
    """Refuse a table that has a row for each pair, and numbers that may be the pairs' strengths.

    In a table of single answers, many people give the same pair.
    """
    if pairs.duplicated().mean() > _MOST_REPEATED:
        return
    if names := list(table.tidy().select_dtypes("number")):
        raise OptsegError(
            f"{table.name} has no column named strength, but it has numbers under "
            f"{listing(map(quoted, names))}. Name the column of strengths, as in "
            f"{option('columns', f'strength={names[-1]}')}. If each row is one person's answer, "
            "delete the columns of numbers."
        )


def can_prime(pairs: pd.DataFrame, language: Language) -> np.ndarray:
    """Return whether each `cue` can be the prime of its `response`, whatever the other targets."""
    words = pd.Series({cue: unpacked(cue) for cue in pairs["cue"].unique()}, dtype=object)
    is_usable = [bool(WORD.fullmatch(word)) and not language.is_unsuitable(word) for word in words]
    words = words[np.array(is_usable, bool)]
    written = pd.Series(language.as_written(words), dtype=object)
    items = Items("prime", written, Measuring(language), is_checked=True)
    if len(words) and "sensitive" in items.catalogue:
        words = words[(items.values("sensitive") != "yes").to_numpy()]
    usable, both = set(words.index), zip(pairs["cue"], pairs["response"], strict=True)
    forms = list(dict.fromkeys([*words.index, *pairs["response"]]))
    family = dict(zip(forms, stems(list(map(unpacked, forms)), language).tolist(), strict=True))
    return np.array(
        [
            cue in usable and family[cue] != family[word] and not share_a_part(word, cue)
            for cue, word in both
        ],
        bool,
    )
