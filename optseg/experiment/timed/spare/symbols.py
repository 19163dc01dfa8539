"""Primes that hold digits or symbols in place of letters, as "t4bl3" and "ta%le" do."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

# A packed letter with its marks is a private character, which is no symbol.
_SYMBOL = regex.compile(r"[^\p{L}\p{M}\p{Co}\p{Cf} '’.-]")
_LEAST_SHARE = 0.8  # of a symbol's uses are for one letter, if it stands for that letter


def symbols_in(text: str) -> int:
    """Return the number of characters that no word or phrase is written with."""
    return len(_SYMBOL.findall(text))


def is_masked(target: str, prime: str) -> bool:
    """Return whether the prime is the target, with symbols for some but not all of its letters."""
    if len(target) != len(prime) or not any(map(str.isalpha, prime)):
        return False
    changed = [new for old, new in zip(target, prime, strict=True) if old != new]
    return bool(changed) and not any(map(str.isalpha, changed))


def letter_codes(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the symbol of each letter that has its own in these targets and masked primes."""
    letters_of: dict[str, Counter[str]] = defaultdict(Counter)
    for target, prime in pairs:
        for old, new in zip(target, prime, strict=True):
            if old != new:
                letters_of[new][old] += 1
    return {
        letter: symbol
        for symbol, letters in letters_of.items()
        for letter, count in letters.items()
        if count >= _LEAST_SHARE * letters.total()
    }


def with_symbols(real_prime: str, form: str, codes: dict[str, str]) -> str:
    """Put the real prime's symbols into `form`: for their own letters, or else in their places."""
    places = [at for at, character in enumerate(real_prime) if not character.isalpha()]
    if {real_prime[at] for at in places} <= set(codes.values()):
        coded = [at for at, letter in enumerate(form) if letter in codes]
        symbols = {at: codes[form[at]] for at in coded[: len(places)]}
    else:
        symbols = {at: real_prime[at] for at in places}
    return "".join(symbols.get(at, letter) for at, letter in enumerate(form))
