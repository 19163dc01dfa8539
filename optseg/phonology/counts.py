"""Phonemes and syllables in transcriptions that have spaces between their phonemes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

from optseg.phonology.ipa import NON_SYLLABIC, SYLLABIC, VOWELS, Word

_SYLLABLE_NUCLEUS = re.compile(f"[{VOWELS}](?![\u0300-\u036f]*{NON_SYLLABIC})|{SYLLABIC}")


def join_phonemes(word: Word, diphthong_is_one: bool) -> str:
    """Return a word's phonemes as one text with spaces between them, and without tones.

    With `diphthong_is_one`, a non-syllabic sound and the vowel before it are one phoneme.

    >>> join_phonemes(("h", "a", "ʊ̯", "s"), True)
    'h aʊ̯ s'
    """
    phonemes: list[str] = []
    for sound in word:
        if sound.isdigit():  # a tone
            continue
        if diphthong_is_one and NON_SYLLABIC in sound and phonemes and phonemes[-1][0] in VOWELS:
            phonemes[-1] += sound
        else:
            phonemes.append(sound)
    return " ".join(phonemes)


def count_syllables(phonemes: str) -> int:
    """Count the syllables of an IPA transcription: its syllabic vowels and consonants.

    >>> count_syllables("h aʊ̯ z n̩")
    2
    """
    return len(_SYLLABLE_NUCLEUS.findall(phonemes))


def one_letter_per_phoneme(transcriptions: Iterable[str]) -> list[str]:
    """Rewrite transcriptions with one character for each phoneme, as edit distances need.

    The characters are dealt out anew in each call, so only one call's results can be compared.
    """
    unused_letters = map(chr, count(ord("!")))
    letter_of: dict[str, str] = defaultdict(lambda: next(unused_letters))
    return ["".join([letter_of[phoneme] for phoneme in text.split()]) for text in transcriptions]
