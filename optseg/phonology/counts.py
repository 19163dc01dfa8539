"""Phonemes and syllables in transcriptions that have spaces between their phonemes."""

import re
from collections.abc import Iterable

from optseg.phonology.ipa import VOWELS, Word

NON_SYLLABIC, SYLLABIC = "\u032f", "\u0329"
_NUCLEUS = re.compile(f"[{VOWELS}](?![\u0300-\u036f]*{NON_SYLLABIC})|{SYLLABIC}")


def as_phonemes(word: Word, diphthong_is_one: bool) -> str:
    """Tones are left out.

    >>> as_phonemes(("h", "a", "ʊ̯", "s"), True)
    'h aʊ̯ s'
    """
    parts: list[str] = []
    for sound in (own for own in word if not own.isdigit()):
        if diphthong_is_one and NON_SYLLABIC in sound and parts and parts[-1][0] in VOWELS:
            parts[-1] += sound
        else:
            parts.append(sound)
    return " ".join(parts)


def syllables(phonemes: str) -> int:
    """
    >>> syllables("h aʊ̯ z n̩")
    2
    """
    return len(_NUCLEUS.findall(phonemes))


def one_letter_each(transcriptions: Iterable[str]) -> list[str]:
    """Edit distances count characters. Only the results of one call can be compared."""
    letters: dict[str, str] = {}
    return [
        "".join(
            [letters.get(p) or letters.setdefault(p, chr(33 + len(letters))) for p in t.split()]
        )
        for t in transcriptions
    ]
