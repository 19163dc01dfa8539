"""Association norms, and which of their cues can be primes. Lists and primes both use them."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.features.families import word_families
from optseg.features.items import Items
from optseg.features.measurement_options import MeasurementOptions
from optseg.files.tables import Table
from optseg.files.tables.columns.roles import role_columns
from optseg.languages.language import Language
from optseg.stimuli.form_overlap import share_a_part
from optseg.stimuli.letters import WORD_PATTERN, packed_lower_case, unpack_letters

_COLUMN_NAMES_BY_ROLE = {
    "cue": ["cue", "prime", "stimulus"],
    "response": ["response", "target", "associate", "association"],
    "strength": ["strength", "fsg", "fas", "forward_strength", "R1.Strength", "R123.Strength"],
}
# A table with one row for each pair may repeat this share, in pairs that differ only in capitals.
_MAX_REPEATED_SHARE = 0.1


def read_associations(
    table: Table, named_columns: dict[str, str], language: Language
) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each `cue` and `response`, with its `strength`, and notes on the reading.

    Both words are packed and in lower case. `named_columns` has the user's column for any role.
    Without a column of strengths, each row counts as one person's answer.
    """
    columns = role_columns(
        table, _COLUMN_NAMES_BY_ROLE, named_columns, "columns", needed=["cue", "response"]
    )
    pairs = pd.DataFrame({role: table.text(columns[role][0]) for role in ("cue", "response")})
    for role, texts in pairs.items():
        pairs[role] = texts.map(
            {text: packed_lower_case(text, language) for text in texts.unique()}
        )
    notes = list(table.notes)
    has_strengths = "strength" in columns
    if has_strengths:
        pairs["strength"] = _read_strengths(table, columns["strength"][0])
    else:
        _refuse_unnamed_strengths(table, pairs)
        notes.append(
            f"{table.name} has no column of strengths, so each row counts as one person's answer."
        )
        pairs["strength"] = 1 / pairs.groupby("cue")["cue"].transform("size")
    has_both_words = (pairs["cue"] != "") & (pairs["response"] != "")
    incomplete_rows = pairs.index[~has_both_words | pairs["strength"].isna()]
    if len(incomplete_rows) == len(pairs):
        names = listing(quoted(role_names[0]) for role_names in columns.values())
        raise OptsegError(f"No row of {table.name} has all of {names}.")
    if len(incomplete_rows):
        notes.append(
            f"In {table.name}, rows with an empty cell give no prime: {listing(incomplete_rows)}."
        )
    groups = pairs[has_both_words].groupby(["cue", "response"], sort=False, as_index=False)
    return groups.max() if has_strengths else groups.sum(), notes


def _read_strengths(table: Table, column: str) -> pd.Series:
    """Return the numbers in a column of strengths, and refuse a column of text."""
    strengths = table.values(column)
    if strengths.dtype != float:
        raise OptsegError(
            f'"{column}" of {table.name} holds no numbers. Name the column of strengths with '
            f"{option('columns', 'strength=COLUMN')}."
        )
    return strengths


def _refuse_unnamed_strengths(table: Table, pairs: pd.DataFrame) -> None:
    """Refuse a table that has a row for each pair, and numbers that may be the pairs' strengths.

    In a table of single answers, many people give the same pair.
    """
    if pairs.duplicated().mean() > _MAX_REPEATED_SHARE:
        return
    names = list(table.typed_frame().select_dtypes("number"))
    if names:
        raise OptsegError(
            f"{table.name} has no column named strength, but it has numbers under "
            f"{listing(map(quoted, names))}. Name the column of strengths, as in "
            f"{option('columns', f'strength={names[-1]}')}. If each row is one person's answer, "
            "delete the columns of numbers."
        )


def can_prime(pairs: pd.DataFrame, language: Language) -> np.ndarray:
    """Return whether each row's `cue` can be the prime of its `response`, whatever other targets.

    It must be a suitable single word, of another family and with no part in common.
    """
    cues = _suitable_cues(pairs["cue"].unique(), language)
    suitable = set(cues)
    forms = list(dict.fromkeys([*cues, *pairs["response"]]))
    families = word_families([unpack_letters(form) for form in forms], language)
    family = dict(zip(forms, families.tolist(), strict=True))
    can_be_prime = [
        cue in suitable and family[cue] != family[response] and not share_a_part(response, cue)
        for cue, response in zip(pairs["cue"], pairs["response"], strict=True)
    ]
    return np.array(can_be_prime, bool)


def _suitable_cues(cues: np.ndarray, language: Language) -> list[str]:
    """Return the packed cues that are single words, and neither unsuitable nor sensitive."""
    words = pd.Series({cue: unpack_letters(cue) for cue in cues}, dtype=object)
    is_usable = [
        bool(WORD_PATTERN.fullmatch(word)) and not language.is_unsuitable(word) for word in words
    ]
    words = words[np.array(is_usable, bool)]
    written = pd.Series(language.restore_capitals(words), dtype=object)
    items = Items("prime", written, MeasurementOptions(language), is_language_checked=True)
    if len(words) and "sensitive" in items.catalogue:
        words = words[(items.values("sensitive") != "yes").to_numpy()]
    return list(words.index)
