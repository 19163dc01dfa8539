"""espeak's transcriptions as sounds."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from optseg.core.errors import OptsegError
from optseg.phonology.ipa import VOWELS, Word, split

Rule = tuple[str, str | Callable[[re.Match[str]], str]]
Rules = tuple[Rule, ...]
# What is not IPA in its readings: digits for tones, and marks of its own alphabet.
AS_IPA: Rules = ((r'[\d?^"`.]', ""), ("(?<=[ptksɕʃ])h", "ʰ"), ("^ *ʲ", "j"))
# Vowels that it writes with no space between them are one syllable.
AS_IPA += ((f"([{VOWELS}][ː\u0303]?)([{VOWELS}]+)", lambda v: v[1] + "\u032f".join([*v[2], ""])),)
_compiled = cache(re.compile)


def rewritten(text: str, rules: Iterable[Rule]) -> str:
    for pattern, replacement in rules:
        if (compiled := _compiled(pattern)).search(text):  # most miss, which a search finds sooner
            text = compiled.sub(replacement, text)
    return text


def from_espeak(reading: str, rules: Rules) -> Word:
    """`reading` has spaces between its sounds. One that is not IPA gives no sounds.

    >>> from_espeak("m ˈa5", AS_IPA)
    ('m', 'a')
    """
    text = rewritten(reading, rules)
    # The same few parts recur, and `split` remembers them. Only a mark alone needs its neighbour.
    for parts in (text.split(" "), [text]):
        try:
            return tuple([sound for part in parts for sound in split(part, True)])
        except OptsegError:
            continue
    return ()
