"""Unrelated primes: as long as their target and as frequent, with no letter in the same place."""

from collections import Counter

import numpy as np
import pandas as pd

import optseg
from optseg.core.errors import OptsegError
from optseg.features.form import bigram_frequency
from optseg.languages.own import Own
from optseg.stimuli.nonwords.letters import WORD, unpacked
from optseg.stimuli.primes.cues import form_of
from optseg.stimuli.primes.meaning import Meaning
from optseg.stimuli.primes.overlap import likeness, plain, same_places
from optseg.stimuli.primes.stock import Stock

_LEAST_OF_A_LENGTH = 16  # nonwords to choose from, however few the targets


def unrelated_primes(
    stock: Stock, meaning: Meaning, targets: pd.Series
) -> tuple[pd.Series, dict[int, str]]:
    """The primes, and why the other targets have none."""
    found = [stock.kept("unrelated", targets)]
    targets = targets.drop(found[0].index)
    # Primes of meaning are mostly read, and a nonword among them would give the answer away.
    gets_word = stock.targets.is_word[targets.index] | ("related" in stock.spec.kinds)
    words, nonwords = targets[gets_word], targets[~gets_word]
    frequencies = _frequencies_to_match(stock, words)
    for size, own in words.groupby(words.map(len)):
        free = stock.free_words()
        free = free[free["form"].map(len) == size]
        forms, primes = list(own), list(free["form"])
        # Squared, so that no target is left with a far worse match than the others.
        costs = (
            10 * (frequencies[own.index].to_numpy()[:, None] - free["frequency"].to_numpy()) ** 2
        )
        # German nouns have a capital, and so get nouns.
        capitals = [[w[0].isupper() for w in stock.as_written(some)] for some in (forms, primes)]
        costs += 2 * np.not_equal.outer(*capitals) + meaning.costs(forms, primes) / 2
        found.append(_pair(stock, own, primes, costs))
    made = _nonwords_like(stock, list(nonwords)) if len(nonwords) else []
    for size, own in nonwords.groupby(nonwords.map(len)):
        primes = [form for form in made if len(form) == size]
        ours, theirs = (_wordlikeness(stock, some) for some in (list(own), primes))
        found.append(_pair(stock, own, primes, 10 * (ours[:, None] - theirs) ** 2))
    chosen, lexicality = pd.concat(found), stock.targets.lexicality
    return chosen, {
        row: f"no unrelated prime: no {lexicality[row]} of its length is left that has no letter "
        "in the same place"
        for row in targets.index.difference(chosen.index)
    }


def _frequencies_to_match(stock: Stock, targets: pd.Series) -> pd.Series:
    """Return each target's log frequency. A nonword takes its word's, or else any word's."""
    forms, is_word = stock.targets.forms, stock.targets.is_word
    models = stock.targets.models()[targets.index]
    if (lacks_word := ~is_word[models].to_numpy()).any():
        words = stock.rng("unrelated models").permutation(forms.index[is_word])
        models[lacks_word] = np.resize(words, lacks_word.sum())
    models = models.mask(is_word[targets.index], targets.index.to_series())
    return pd.Series(stock.log_frequency(list(forms[models])), targets.index)


def _pair(stock: Stock, targets: pd.Series, primes: list[str], costs: np.ndarray) -> pd.Series:
    if not primes:
        return pd.Series([], dtype=object)
    forms = list(targets)
    # Letters in other places prime a little too.
    alike = likeness(forms, primes)
    costs = costs + alike + _shared_letters(forms, primes)
    costs += stock.rng(f"unrelated {len(primes[0])}").random(costs.shape) / 10
    costs[(same_places(forms, primes) > 0) | (alike >= 0.5)] = np.inf
    return stock.pair("unrelated", targets, primes, costs)


def _shared_letters(targets: list[str], primes: list[str]) -> np.ndarray:
    """The share of each target's letters that each prime has, in any place."""
    letters = list(set(plain("".join(targets))))
    ours, theirs = (
        np.array([[letter in form for letter in letters] for form in map(plain, some)], float)
        for some in (targets, primes)
    )
    return ours @ theirs.T / ours.sum(axis=1, keepdims=True)


def _wordlikeness(stock: Stock, forms: list[str]) -> np.ndarray:
    """A nonword has no frequency, but its pairs of letters have."""
    usual = bigram_frequency(list(map(unpacked, forms)), stock.language.lexicon)
    return np.log10(1 + np.nan_to_num(usual))


def _nonwords_like(stock: Stock, targets: list[str]) -> list[str]:
    """Return more nonwords than are needed."""
    language, rng = stock.language, stock.rng("nonwords")
    wanted = {n: max(_LEAST_OF_A_LENGTH, 3 * k // 2) for n, k in Counter(map(len, targets)).items()}
    # Words of the pool are the models, since a nonword is made to resemble its model.
    by_length = stock.words["form"].groupby(stock.words["form"].map(len))
    models = {
        n: rng.permutation(own.tolist())[: wanted[n]].tolist()
        for n, own in by_length
        if n in wanted
    }
    if "nonwords" in language.lacks:
        made = [
            a[: n // 2] + b[n // 2 :]
            for n, own in models.items()
            for a, b in zip(own, own[1:] + own[:1], strict=True)
        ]
    else:
        made = _pronounceable(stock, [form for own in models.values() for form in own])
    forms = (form for form in dict.fromkeys(made) if WORD.fullmatch(unpacked(form)))
    return [form for form in forms if stock.fault(form, "") is None]


def _pronounceable(stock: Stock, models: list[str]) -> list[str]:
    language = stock.language
    try:
        made = optseg.make_nonwords(
            list(map(unpacked, models)),
            language=None if language.code == "und" else language.code,
            lexicon=language.table if isinstance(language, Own) else None,
            cross_language=True,
            seed=int(stock.rng("spelling").integers(2**31)),
        )
    except OptsegError:  # not one could be made, and each target will be named for it
        return []
    return [form_of(text, language) for text in made.table["nonword"]]
