"""Keep words that sound alike out of one list, by a rule such as "sound" or "prime.sound:0.2"."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from optseg.core.arguments import read_number
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.core.slow_imports import sound_distance
from optseg.engine.problem import Conflict
from optseg.features.sources import SOURCES
from optseg.features.transcriptions import transcribe, transcription_column, transcription_kind
from optseg.files.tables import name_key
from optseg.phonology.ipa import Word
from optseg.stimuli.lists.candidates.pool import Pool

DEFAULT_SOUND_DISTANCE = 0.34  # one sound in three


class _RuleParts(NamedTuple):
    """The parts of a rule such as "prime.sound:0.2". One that is left out is ""."""

    column: str
    name: str
    distance: str


def _split_rule(rule: str) -> _RuleParts:
    """Split "prime.sound:0.2" into the column "prime", the name "sound" and the distance "0.2"."""
    before_colon, _, distance = rule.partition(":")
    column, _, name = before_colon.rpartition(".")
    return _RuleParts(column, name_key(name), distance)


def sound_distance_limit(pool: Pool, rule: str) -> float | None:
    """Return the distance up to which words sound alike, under the rule "sound" or "sound:0.2".

    Return None for any other rule, and if the user has a column of that name.
    """
    parts = _split_rule(rule)
    if parts.name != "sound" or any(table.find_column(rule) for table in pool.items.tables):
        return None
    if not parts.distance:
        return DEFAULT_SOUND_DISTANCE
    distance = read_number(parts.distance, option("apart"))
    if not 0 <= distance < 1:
        raise OptsegError(f'In "{rule}", the distance must be from 0 to below 1.')
    return distance


def _column_to_pronounce(pool: Pool, rule: str) -> str | None:
    """Return the column of words or transcriptions that a rule compares, or None for the ids.

    Refuse a rule that names no column, if there are several of transcriptions to choose from.
    """
    items = pool.items
    named_column = _split_rule(rule).column
    if named_column:
        column = items.resolve(named_column)
        table = items.table_with(column)
        if table is None:
            raise OptsegError(f'In "{rule}", "{named_column}" is not a column.')
        return transcription_column(table, column)
    ipa_columns = [
        name for table in items.tables for name in table.columns if transcription_kind(name)
    ]
    for plain_name in ("segments", "ipa"):
        for column in ipa_columns:
            if name_key(column) == plain_name:
                return column
    if len(ipa_columns) > 1:
        choices = listing((f"{column}.sound" for column in ipa_columns), conjunction="or")
        raise OptsegError(f"Say which to keep apart: {choices}.")
    return ipa_columns[0] if ipa_columns else None


def _pronunciations(pool: Pool, rule: str) -> list[Word]:
    """Return the sounds that a rule compares, for each candidate. An unknown word has none."""
    column = _column_to_pronounce(pool, rule)
    texts = pool.ids if column is None else pool.items.texts(column)[pool.rows]
    column = column or pool.items.id
    return transcribe(texts, column, pool.items.measurement_options.language_of(column))


def require_pronunciations(pool: Pool, rule: str) -> None:
    """Drop built-in words that have no pronunciation, and refuse such items of the user's.

    Also record in the pool where the pronunciations for this rule come from.
    """
    is_missing = np.array([not word for word in _pronunciations(pool, rule)], bool)
    if is_missing.any() and (not pool.is_built_in or is_missing.all()):
        lacking = pool.items.describe_missing_values("pronunciation", pool.rows[is_missing])
        raise OptsegError(
            f"{lacking} To keep sounds apart, give every item a transcription in a column "
            f'"ipa", here or in {option("norms")}.'
        )
    column = _column_to_pronounce(pool, rule) or pool.items.id
    if not transcription_kind(column):
        dictionary = pool.items.measurement_options.language_of(column).dictionary
        source = dictionary.source if dictionary and dictionary.as_ipa else "espeak"
        pool.defining_sources.add(source)
        if not pool.is_built_in:
            title = SOURCES[source].title
            pool.notes.append(f"Words that are not between slashes were pronounced as in {title}.")
    pool.drop_missing("pronunciation", is_missing)


def sound_conflict(
    pool: Pool, name: str, rule: str, max_distance: float, across_lists: bool
) -> Conflict:
    """Return the conflict, called `name`, between candidates that sound within `max_distance`."""
    words = _pronunciations(pool, rule)
    pairs = sound_distance.close_pairs(words, None, max_distance)
    entries = np.ones(len(pairs), bool), pairs.T
    links = scipy.sparse.csr_matrix(entries, shape=(len(words), len(words)))
    homophone_codes = pd.factorize(pd.Series(words, dtype=object))[0]
    return Conflict(name, homophone_codes, across_lists, links + links.T)
