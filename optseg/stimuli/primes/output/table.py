"""The table primes.csv: each target with each of its primes, and the group that sees that pair."""

import numpy as np
import pandas as pd
from rapidfuzz.distance import Hamming

from optseg.files.tables.names import renames_for_clashing_columns
from optseg.files.tables.table import as_integers_if_whole
from optseg.stimuli.form_overlap import without_accents
from optseg.stimuli.letters import compose_characters, unpack_letters
from optseg.stimuli.primes.listed_cues import with_cues_in_use
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks
from optseg.stimuli.primes.spec import LETTER_CHANGE_KINDS
from optseg.stimuli.primes.targets import Targets

PRIME_FEATURES = ("letters", "frequency", "neighbours", "old20", "bigram_frequency")


def latin_square_table(
    pool: PrimePool,
    links: SemanticLinks,
    primes: pd.DataFrame,
    lists: pd.Series,
    changed_cues: pd.DataFrame,
) -> pd.DataFrame:
    """Return primes.csv, from `primes` with a row for each target and a column for each kind.

    The design comes first, then the targets' own columns, and then the primes' features.
    """
    targets = pool.targets
    n_kinds = primes.shape[1]
    rows = primes.index.repeat(n_kinds)
    kind_numbers = np.tile(np.arange(n_kinds), len(primes))
    list_numbers = lists[rows].to_numpy()
    pairs = pd.DataFrame(
        {
            "target": targets.items.ids[rows].tolist(),
            "kind": primes.columns[kind_numbers],
            "target_form": list(targets.forms[rows]),
            "prime_form": primes.to_numpy().ravel().tolist(),
            "is_target_word": targets.is_word[rows].to_numpy(),
        }
    )
    pairs["is_prime_word"] = _are_primes_words(pool, pairs)
    design = pd.DataFrame(
        {
            "target": pairs["target"],
            "prime_type": pairs["kind"],
            "prime": _written_primes(pool, pairs),
            # In the Latin square, list 1 has the first kind in group 1, and the second in group 2.
            "group": (kind_numbers - (list_numbers - 1)) % n_kinds + 1,
            "list": list_numbers,
        }
    )
    features = _prime_features(pool, links, pairs).add_prefix("prime_")
    target_columns = with_cues_in_use(_target_columns(targets, lists), changed_cues)
    target_columns = target_columns.rename(
        columns=renames_for_clashing_columns(target_columns, [*design, *features])
    )
    return pd.concat([design, target_columns.loc[rows].reset_index(drop=True), features], axis=1)


def _are_primes_words(pool: PrimePool, pairs: pd.DataFrame) -> pd.Series:
    """Return whether each pair's prime is a word, from its kind and its target's lexicality."""
    kinds = pairs["kind"]
    is_word = pairs["is_target_word"] | kinds.isin(["related", "control"])
    is_word &= ~kinds.isin(LETTER_CHANGE_KINDS)
    if "related" in pool.spec.kinds:  # Then nonwords have unrelated words too.
        is_word |= (kinds == "unrelated") & pairs["prime_form"].isin(pool.words["form"])
    return is_word


def _prime_features(pool: PrimePool, links: SemanticLinks, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return each prime's lexicality and features, and its overlap and link with its target."""
    targets = list(pairs["target_form"])
    primes = list(pairs["prime_form"])
    is_word = pairs["is_prime_word"].to_numpy()
    features = pd.DataFrame({"lexicality": np.where(is_word, "word", "nonword")})
    items = pool.as_items(primes)
    for name in PRIME_FEATURES:
        if name in items.catalogue:
            values = items.values(name)
            if name == "frequency":
                values = values.where(is_word)
            features[name] = as_integers_if_whole(values)
    features["overlap"] = [
        Hamming.similarity(without_accents(target), without_accents(prime))
        for target, prime in zip(targets, primes, strict=True)
    ]
    are_two_words = is_word & pairs["is_target_word"] & (pairs["kind"] != "identity")
    for name, values in links.measure_pairs(targets, primes).items():
        features[name] = np.where(are_two_words, values, np.nan)
    return features


def _target_columns(targets: Targets, lists: pd.Series) -> pd.DataFrame:
    """Return the user's columns and the matched features, for the targets that are in `lists`."""
    table = targets.items.frame(targets.matched_features, lists.index)
    table = table.drop(columns=targets.items.id)
    column = targets.table.find_column("list")
    if column and (table[column].nunique() <= 1 or table[column].tolist() == lists.tolist()):
        table = table.drop(columns=column)  # It says nothing more than the new lists do.
    if not (targets.table.find_column("lexicality") or targets.is_word.all()):
        table.insert(0, "lexicality", targets.lexicality)
    return table


def _written_primes(pool: PrimePool, pairs: pd.DataFrame) -> list[str]:
    """Return each pair's prime as it is shown, with its target's capitals.

    If only some targets start with a capital, a prime that is a word keeps its own case.
    """
    upper = pool.language.upper
    are_all_capitalised = all(target[0].isupper() for target in pairs["target"])
    words = pool.as_written(list(pairs["prime_form"]))
    texts = []
    for pair, word in zip(pairs.itertuples(), words, strict=True):
        text = word if pair.is_prime_word else unpack_letters(pair.prime_form)
        if pair.kind == "identity":
            text = pair.target
        elif pair.target.isupper():
            text = upper(text)
        elif pair.target[0].isupper() and (are_all_capitalised or not pair.is_prime_word):
            text = upper(text[0]) + text[1:]
        texts.append(compose_characters(text))
    return texts


def kinds_in(table: pd.DataFrame) -> list[str]:
    """Return the kinds of prime in primes.csv, in their order."""
    return table["prime_type"].unique().tolist()


def primes_by_target(table: pd.DataFrame) -> pd.DataFrame:
    """Return primes.csv with a row for each target, and a column for each kind of prime."""
    wide = table.pivot(index="target", columns="prime_type", values="prime")
    return wide.loc[table["target"].unique(), kinds_in(table)].rename_axis(columns=None)


def spread_over_rows(values: pd.Series, table: pd.DataFrame, targets: Targets) -> pd.Series:
    """Return for each row of primes.csv its target's value, from `values` for all the targets."""
    return table["target"].map(values.set_axis(targets.items.ids))
