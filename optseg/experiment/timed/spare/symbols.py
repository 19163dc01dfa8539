"""Primes that hold digits or symbols in place of letters, as "t4bl3" and "ta%le" do."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

# A packed letter with its marks is a private character, which is no symbol.
_SYMBOL = regex.compile(r"[^\p{L}\p{M}\p{Co}\p{Cf} '’.-]")
_MIN_SHARE = 0.8  # a symbol stands for a letter if this share of its uses replace that letter


def count_symbols(text: str) -> int:
    """Return the number of characters that no word or phrase is written with."""
    return len(_SYMBOL.findall(text))


def is_masked(target: str, prime: str) -> bool:
    """Return whether the prime is the target, with symbols for some but not all of its letters."""
    if len(target) != len(prime) or not any(map(str.isalpha, prime)):
        return False
    changed = [new for old, new in zip(target, prime, strict=True) if old != new]
    return bool(changed) and not any(map(str.isalpha, changed))


def symbols_by_letter(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the symbols that nearly always replace the same letter, such as {"a": "4"}.

    Each pair is a target and its masked prime.
    """
    letters_of: dict[str, Counter[str]] = defaultdict(Counter)
    for target, prime in pairs:
        for old, new in zip(target, prime, strict=True):
            if old != new:
                letters_of[new][old] += 1
    return {
        letter: symbol
        for symbol, letters in letters_of.items()
        for letter, count in letters.items()
        if count >= _MIN_SHARE * letters.total()
    }


def with_symbols(real_prime: str, form: str, symbol_of_letter: dict[str, str]) -> str:
    """Return `form` with some of its letters replaced by symbols, as in the real prime.

    If each of the real prime's symbols stands for a certain letter, as many such letters are
    replaced, from the left. Otherwise the symbols keep the positions that they have in that prime.
    """
    real_symbols = {
        position: character
        for position, character in enumerate(real_prime)
        if not character.isalpha()
    }
    symbols = real_symbols
    if set(real_symbols.values()) <= set(symbol_of_letter.values()):
        positions = [position for position, letter in enumerate(form) if letter in symbol_of_letter]
        symbols = {
            position: symbol_of_letter[form[position]]
            for position in positions[: len(real_symbols)]
        }
    return "".join(symbols.get(position, letter) for position, letter in enumerate(form))
