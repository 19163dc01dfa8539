"""Conversion of espeak's transcriptions to IPA sounds, by rules that rewrite their text."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from optseg.core.errors import OptsegError
from optseg.phonology.ipa import NON_SYLLABIC, VOWELS, Word, split_sounds

Rule = tuple[str, str | Callable[[re.Match[str]], str]]  # a pattern and a replacement, for re.sub
Rules = tuple[Rule, ...]


def _mark_later_vowels_non_syllabic(vowels: re.Match[str]) -> str:
    """Return the match's first group, and then each vowel of its second marked as non-syllabic."""
    return vowels[1] + "".join(vowel + NON_SYLLABIC for vowel in vowels[2])


ESPEAK_TO_IPA_RULES: Rules = (
    # Some of what espeak writes is not IPA: digits for tones, and marks of its own alphabet.
    (r'[\d?^"`.]', ""),
    ("(?<=[ptksɕʃ])h", "ʰ"),
    ("^ *ʲ", "j"),
    # Vowels that it writes with no space between them are one syllable.
    (f"([{VOWELS}][ː\u0303]?)([{VOWELS}]+)", _mark_later_vowels_non_syllabic),
)
_compile_once = cache(re.compile)


def apply_rules(text: str, rules: Iterable[Rule]) -> str:
    """Return the text after each rule in turn has replaced all matches of its pattern."""
    for pattern, replacement in rules:
        compiled = _compile_once(pattern)
        if compiled.search(text):  # Most rules do not match, which a search finds out sooner.
            text = compiled.sub(replacement, text)
    return text


def from_espeak(reading: str, rules: Rules) -> Word:
    """Return the sounds of a transcription by espeak, after rewriting it with the rules.

    `reading` has spaces between its sounds. If it is still not IPA, there are no sounds.

    >>> from_espeak("m ˈa5", ESPEAK_TO_IPA_RULES)
    ('m', 'a')
    """
    text = apply_rules(reading, rules)
    # The same few parts recur, and `split_sounds` remembers them. The whole text is needed only
    # if a mark stands apart from its sound.
    for parts in (text.split(" "), [text]):
        try:
            return tuple([sound for part in parts for sound in split_sounds(part, spaced=True)])
        except OptsegError:
            continue
    return ()
