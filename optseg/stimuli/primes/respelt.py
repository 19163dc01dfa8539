"""Transposed and substituted primes, which change the same two inner letters of their target."""

import unicodedata
from collections import Counter
from functools import cache
from itertools import pairwise, product
from math import log10

import pandas as pd
import regex

from optseg.core.errors import listing
from optseg.stimuli.nonwords.letters import WORD, packed, unpacked
from optseg.stimuli.primes.overlap import base_letter, plain
from optseg.stimuli.primes.stock import Stock

KINDS = ("transposed", "substituted")
_LEARN_FROM, _MOST_LETTERS, _SHORTLIST = 20_000, 24, 10
_INDIC_VOWEL = regex.compile(r"\p{Indic_Syllabic_Category=Vowel_Independent}")
# Letters that rise above the line, or hang below it, give a word in lower case its outline.
_OUTLINE = dict.fromkeys("bdfhklt", 1) | dict.fromkeys("gjpqy", -1)
_UNCLEAR = "yßьъ"  # y is a vowel or a consonant, ß has two capitals, and the others are signs


def _swapped(form: str, at: int) -> str:
    return form[:at] + form[at + 1] + form[at] + form[at + 2 :]


class Respeller:
    def __init__(self, stock: Stock) -> None:
        self.stock, self.sort_of = stock, cache(self._sort_of)
        words = list(map(packed, stock.language.lexicon[:_LEARN_FROM]))
        self.common = set(words)
        counts = Counter(pair for word in words for pair in pairwise(word))
        self.bigrams = {pair: log10(1 + count) for pair, count in counts.items()}
        self.letters: dict[tuple[str, bool], list[str]] = {}  # the common ones of each sort
        inner = Counter("".join(word[1:-1] for word in words))
        for letter, count in inner.most_common():
            own = self.letters.setdefault(self.sort_of(letter), [])
            is_usual = count > inner.total() / 2000 and letter not in _UNCLEAR
            own += [letter] * (is_usual and len(own) < _MOST_LETTERS)

    def _sort_of(self, letter: str) -> tuple[str, bool]:
        """Its script, and whether it is a vowel."""
        first = unpacked(letter)[0]
        is_vowel = first in self.stock.language.vowels or bool(_INDIC_VOWEL.match(first))
        return unicodedata.name(first, "").partition(" ")[0], is_vowel

    def primes_for(
        self, target: str, kinds: list[str], kept: dict[str, str]
    ) -> dict[str, str] | str:
        """A prime of each kind, or else why there is none. `kept` has earlier ones, by kind."""
        if len(kept) == len(kinds):
            return kept
        if not WORD.fullmatch(unpacked(target)):
            return "it is not one word of letters"
        if len(target) < 4:
            return "it has fewer than two inner letters"
        faults, places = [], self._places(target)
        if kept:  # the other kind changes the same two letters, so those are tried first
            (prime,) = kept.values()
            places.sort(key=lambda at: prime[at] == target[at] or prime[at + 1] == target[at + 1])
        for at in places:
            swapped = _swapped(target, at)
            is_new = swapped != kept.get("transposed")
            if "transposed" in kinds and is_new and (fault := self.stock.fault(swapped, target)):
                faults.append(f'"{unpacked(swapped)}" {fault}')
            elif "substituted" not in kinds:
                return {"transposed": swapped}
            elif other := self._substitute(target, swapped, at):
                return {kind: swapped if kind == "transposed" else other for kind in kinds}
            else:
                faults.append(f'no letters can replace "{unpacked(target[at : at + 2])}"')
        return listing(faults) or "its inner letters are the same"

    def _places(self, target: str) -> list[int]:
        """Where a pair may start, the best first."""
        noise = self.stock.rng(target).random(len(target))

        def cost(at: int) -> float:
            pair = target[at : at + 2]
            vowels = sum(self.sort_of(letter)[1] for letter in pair)
            # Two consonants keep the pattern of consonants and vowels, and prime more than vowels.
            return (
                abs(at + 1 - len(target) / 2) / 2
                + (0, 1.4, 1.8)[vowels]
                + 3 * any(letter in _UNCLEAR for letter in pair)
                + 2 * ("q" in target[at - 1 : at + 2])
                + (plain(pair) != pair)
                + noise[at] / 4
            )

        bare = plain(target)
        return sorted(
            (at for at in range(1, len(target) - 2) if bare[at] != bare[at + 1]), key=cost
        )

    def _substitute(self, target: str, swapped: str, at: int) -> str | None:
        """With the target's outline, and as wordlike as the transposed prime."""
        old, bare, rng = target[at : at + 2], plain(target), self.stock.rng(swapped)
        choices = [
            {
                new: 3 * (base_letter(new) in bare)
                + 0.6 * (_OUTLINE.get(new, 0) != _OUTLINE.get(letter, 0))
                + 4 * (base_letter(new) != new and base_letter(letter) == letter)
                + rng.random() / 10
                for new in self.letters.get(self.sort_of(letter), [])
                if base_letter(new) not in plain(old)
            }
            for letter in old
        ]
        before, after = target[at - 1], target[at + 2]
        wanted = [self.bigrams.get(pair, 0) for pair in pairwise(swapped[at - 1 : at + 3])]
        costs = {}
        for a, b in product(*choices):
            if base_letter(a) != base_letter(b):
                pairs = zip(wanted, pairwise(before + a + b + after), strict=True)
                gaps = [self.bigrams.get(pair, 0) - own for own, pair in pairs]
                cost = choices[0][a] + choices[1][b] + abs(sum(gaps)) + sum(map(abs, gaps)) / 2
                costs[target[:at] + a + b + target[at + 2 :]] = cost
        shortlist: list[str] = []
        for form in sorted(costs, key=costs.__getitem__):
            shortlist += [form] * (self.stock.fault(form, target) is None)
            if len(shortlist) == _SHORTLIST:
                break
        near = self._neighbours(swapped) - (target in self.common)
        return min(
            shortlist, key=lambda f: costs[f] + abs(self._neighbours(f) - near), default=None
        )

    def _neighbours(self, form: str) -> int:
        """A prime that is one letter or one swap from a word calls that word up."""
        ends = [(form[:at], form[at + 1 :]) for at in range(len(form))]
        letters = [letter for own in self.letters.values() for letter in own]
        swaps = [_swapped(form, at) for at in range(len(form) - 1)]
        return len(self.common.intersection([a + x + b for a, b in ends for x in letters] + swaps))


def respelt_primes(
    stock: Stock, targets: pd.Series, kinds: list[str]
) -> tuple[dict[str, pd.Series], dict[int, str]]:
    """The primes of each kind, and why the other targets have none."""
    respeller, reasons = Respeller(stock), {}
    primes: dict[str, dict[int, str]] = {kind: {} for kind in kinds}
    earlier = {kind: stock.kept(kind, targets).to_dict() for kind in kinds}
    for row, target in targets.items():
        kept = {kind: earlier[kind][row] for kind in kinds if row in earlier[kind]}
        if isinstance(found := respeller.primes_for(target, kinds, kept), str):
            reasons[row] = f"no {kinds[0]} prime: {found}"
            continue
        stock.taken.update(found.values())
        for kind, prime in found.items():
            primes[kind][row] = prime
    return {kind: pd.Series(own, dtype=object) for kind, own in primes.items()}, reasons
