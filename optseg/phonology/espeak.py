"""espeak's transcriptions as sounds."""

import re
from collections.abc import Sequence

from optseg.core.errors import OptsegError
from optseg.phonology.ipa import Word, split

# What is not IPA in its readings: digits for tones, and marks of its own alphabet.
AS_IPA = ((r'[\d?^"`.]', ""), ("(?<=[ptksɕʃ])h", "ʰ"), ("^ *ʲ", "j"))


def from_espeak(reading: str, rules: Sequence[tuple[str, str]]) -> Word:
    """`reading` has spaces between its sounds. One that is not IPA gives no sounds.

    >>> from_espeak("m ˈa5", AS_IPA)
    ('m', 'a')
    """
    for pattern, replacement in rules:
        reading = re.sub(pattern, replacement, reading)
    try:
        return split(reading, spaced=True)
    except OptsegError:
        return ()
