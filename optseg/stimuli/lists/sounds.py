"""Keep words that sound alike out of one list."""

import numpy as np
import pandas as pd

from optseg.core.arguments import number
from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.engine.problem import Conflict
from optseg.features.sources import SOURCES
from optseg.features.spoken import ipa_beside, ipa_kind, transcribed
from optseg.files.tables import name_key
from optseg.phonology.ipa import Word
from optseg.stimuli.lists.pool import Pool, drop_absent

ONE_SOUND_IN_THREE = 0.34


def _parts(rule: str) -> tuple[str, str, str]:
    """Of "prime.sound:0.2": the column, the name and the distance."""
    head, _, limit = rule.partition(":")
    column, _, name = head.rpartition(".")
    return column, name_key(name), limit


def sound_limit(pool: Pool, rule: str) -> float | None:
    """The distance in "sound" or "sound:0.2". None for any other rule, or a column of that name."""
    _, name, limit = _parts(rule)
    if name != "sound" or any(table.find(rule) for table in pool.items.tables):
        return None
    distance = number(limit, option("apart")) if limit else ONE_SOUND_IN_THREE
    if not 0 <= distance < 1:
        raise OptsegError(f'In "{rule}", the distance must be from 0 to below 1.')
    return distance


def _column(pool: Pool, rule: str) -> str | None:
    """Where the sounds come from. None is the ids."""
    items = pool.items
    if named := _parts(rule)[0]:
        if (table := items.table_with(column := items.resolve(named))) is None:
            raise OptsegError(f'In "{rule}", "{named}" is not a column.')
        return ipa_beside(table, column)
    columns = [column for table in items.tables for column in table.columns if ipa_kind(column)]
    plain = [c for kind in ("segments", "ipa") for c in columns if name_key(c) == kind]
    if len(columns) > 1 and not plain:
        raise OptsegError(
            f"Say which to keep apart: {listing((f'{c}.sound' for c in columns), last='or')}."
        )
    return next(iter(plain or columns), None)


def _sounds(pool: Pool, rule: str) -> list[Word]:
    column = _column(pool, rule)
    texts = pool.ids if column is None else pool.items.texts(column)[pool.rows]
    column = column or pool.items.id
    return transcribed(texts, column, pool.items.measuring.language_of(column))


def need_sounds(pool: Pool, rule: str) -> None:
    absent = np.array([not word for word in _sounds(pool, rule)], bool)
    if absent.any() and (pool.items.table is not None or absent.all()):
        raise OptsegError(
            f"{pool.items.lacking('pronunciation', pool.rows[absent])} To keep sounds apart, give "
            f'every item a transcription in a column "ipa", here or in {option("norms")}.'
        )
    if not ipa_kind(column := _column(pool, rule) or pool.items.id):
        known = pool.items.measuring.language_of(column).dictionary
        pool.origin |= {source := known.source if known and known.as_ipa else "espeak"}
        how = f"Words that are not between slashes were pronounced as in {SOURCES[source].title}."
        pool.notes += [how] * (pool.items.table is not None)
    drop_absent(pool, "pronunciation", absent)


def sound_conflict(pool: Pool, name: str, rule: str, limit: float, across_lists: bool) -> Conflict:
    from scipy import sparse

    from optseg.phonology.distance import close_pairs

    words = _sounds(pool, rule)
    pairs = close_pairs(words, None, limit)
    links = sparse.csr_matrix((np.ones(len(pairs), bool), pairs.T), shape=(len(words),) * 2)
    homophones = pd.factorize(pd.Series(words, dtype=object))[0]
    return Conflict(name, homophones, across_lists, links + links.T)
