"""primes.csv: each target with each of its primes, and the group that sees that pair."""

import numpy as np
import pandas as pd
from rapidfuzz.distance import Hamming

from optseg.files.tables.table import kept_as, whole_if_possible
from optseg.stimuli.nonwords.letters import composed, unpacked
from optseg.stimuli.primes import respelt
from optseg.stimuli.primes.listed_cues import with_cues_in_use
from optseg.stimuli.primes.meaning import Meaning
from optseg.stimuli.primes.overlap import plain
from optseg.stimuli.primes.stock import Stock

FEATURES = ("letters", "frequency", "neighbours", "old20", "bigram_frequency")


def rotated(
    stock: Stock, meaning: Meaning, primes: pd.DataFrame, lists: pd.Series, new_cues: pd.DataFrame
) -> pd.DataFrame:
    """`primes` has a row for each target, and a column for each kind."""
    targets, n_kinds = stock.targets, primes.shape[1]
    rows, turn = primes.index.repeat(n_kinds), np.tile(np.arange(n_kinds), len(primes))
    kinds, forms = primes.columns[turn], primes.to_numpy().ravel().tolist()
    target_forms, is_target_word = list(targets.forms[rows]), targets.is_word[rows].to_numpy()
    is_word = ~kinds.isin(respelt.KINDS) & (is_target_word | kinds.isin(["related", "control"]))
    if "related" in primes:  # then nonwords have unrelated words too
        is_word |= (kinds == "unrelated") & pd.Index(forms).isin(stock.words["form"])
    table = pd.DataFrame(
        {
            "target": targets.items.ids[rows].tolist(),
            "prime_type": kinds,
            "prime": _cased(stock, forms, list(targets.items.ids[rows]), list(kinds), is_word),
            # The Latin square: list 1 has the first kind in group 1, and the second in group 2.
            "group": (turn - (lists[rows].to_numpy() - 1)) % n_kinds + 1,
            "list": lists[rows].to_numpy(),
        }
    )
    about = pd.DataFrame({"lexicality": np.where(is_word, "word", "nonword")})
    items = stock.as_items(forms)
    for name in (name for name in FEATURES if name in items.catalogue):
        values = items.values(name)
        about[name] = whole_if_possible(values.where(is_word) if name == "frequency" else values)
    about["overlap"] = list(map(Hamming.similarity, map(plain, target_forms), map(plain, forms)))
    for name, values in meaning.of_pairs(target_forms, forms).items():
        about[name] = np.where(is_word & is_target_word & (kinds != "identity"), values, np.nan)
    about = about.add_prefix("prime_")
    own = with_cues_in_use(_own_columns(stock, lists), new_cues)
    own = own.rename(columns=kept_as(own, [*table, *about]))
    return pd.concat([table, own.loc[rows].reset_index(drop=True), about], axis=1)


def _own_columns(stock: Stock, lists: pd.Series) -> pd.DataFrame:
    targets = stock.targets
    own = targets.items.frame(targets.matched, lists.index).drop(columns=targets.items.id)
    column = targets.table.find("list")
    if column and (own[column].nunique() <= 1 or own[column].tolist() == lists.tolist()):
        own = own.drop(columns=column)  # it says nothing more
    if not (targets.table.find("lexicality") or targets.is_word.all()):
        own.insert(0, "lexicality", targets.lexicality)
    return own


def _cased(
    stock: Stock, forms: list[str], targets: list[str], kinds: list[str], is_word: np.ndarray
) -> list[str]:
    """A prime has its target's capitals, but a word keeps its own where the language has them."""
    upper, written = stock.language.upper, stock.as_written(forms)
    all_have_one = all(target[0].isupper() for target in targets)
    cased = []
    for form, word, target, kind, is_real in zip(
        forms, written, targets, kinds, is_word, strict=True
    ):
        text = word if is_real else unpacked(form)
        if kind == "identity":
            text = target
        elif target.isupper():
            text = upper(text)
        elif target[0].isupper() and (all_have_one or not is_real):
            text = upper(text[0]) + text[1:]
        cased.append(composed(text))
    return cased
