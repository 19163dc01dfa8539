"""`--apart sound`: words that sound alike never share a list."""

import numpy as np
import pandas as pd

from optseg.arguments import number
from optseg.engine.problem import Conflict
from optseg.errors import OptsegError
from optseg.features.spoken import transcribed
from optseg.lists.pool import Pool, drop_absent
from optseg.phonology.ipa import Word
from optseg.tables import name_key

ONE_SOUND_IN_THREE = 0.34


def sound_limit(pool: Pool, rule: str) -> float | None:
    """The distance in "sound" or "sound:0.2". None for any other rule, or a column of that name."""
    name, colon, limit = rule.partition(":")
    if name_key(name) != "sound" or any(table.find(rule) for table in pool.items.tables):
        return None
    if not 0 <= (distance := number(limit, "--apart") if colon else ONE_SOUND_IN_THREE) < 1:
        raise OptsegError(f'In "{rule}", the distance must be from 0 to below 1.')
    return distance


def _sounds(pool: Pool) -> list[Word]:
    items = pool.items
    named = (table.find(name) for table in items.tables for name in ("segments", "ipa"))
    if column := next(filter(None, named), None):
        return transcribed(items.texts(column)[pool.rows], column, items.language)
    pool.origin |= {"cmudict"} if items.language == "en" else set()
    return transcribed(pool.ids, items.id, items.language)


def need_sounds(pool: Pool) -> None:
    absent = np.array([not word for word in _sounds(pool)], bool)
    if absent.any() and (pool.items.table is not None or absent.all()):
        raise OptsegError(
            f"{pool.items.lacking('pronunciation', pool.rows[absent])} To keep sounds apart, give "
            'every item a transcription in a column "ipa", here or in --norms.'
        )
    drop_absent(pool, "pronunciation", absent)


def sound_conflict(pool: Pool, name: str, limit: float, across_lists: bool) -> Conflict:
    from scipy import sparse

    from optseg.phonology.distance import close_pairs

    words = _sounds(pool)
    pairs = close_pairs(words, None, limit)
    links = sparse.csr_matrix((np.ones(len(pairs), bool), pairs.T), shape=(len(words),) * 2)
    homophones = pd.factorize(pd.Series(words, dtype=object))[0]
    return Conflict(name, homophones, across_lists, links + links.T)
