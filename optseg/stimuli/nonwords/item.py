"""A word or a candidate, with what has been measured of it."""

from dataclasses import dataclass

UNHEARD, UNFIT = -1, -2  # in place of a candidate's syllables


@dataclass(eq=False)
class Item:
    form: str  # packed
    values: tuple[float, ...]  # of `balance.MATCHED`
    skeleton: str  # of consonants and vowels: CCVVC
    oddness: float
    looks_inflected: bool = False
    sounds: str = ""  # blurred
    syllables: int = UNHEARD
    doubt: str | None = None  # why a nonword that is kept would not be chosen as a new one
