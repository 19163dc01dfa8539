"""Whether a spelling looks inflected, as "blaved" does."""

from collections import Counter
from collections.abc import Sequence

_ENDING_LENGTHS = (4, 3, 2)  # the longest first
_MIN_WORDS_WITH_ENDING = 12
# An ending is inflected if its words are plain less than half as often as the lexicon's are.
_MAX_RELATIVE_PLAIN_SHARE = 0.5


def _count_endings(words: Sequence[str]) -> Counter[str]:
    """Count the words' endings of two to four letters."""
    return Counter([word[-n:] for n in _ENDING_LENGTHS for word in words if len(word) > n])


class InflectedEndings:
    """The endings that many words of the lexicon have, and far fewer of its uninflected words."""

    def __init__(self, lexicon: Sequence[str], plain_words: Sequence[str]) -> None:
        """Learn the endings from a packed lexicon, and from packed words that are uninflected."""
        plain_set = set(plain_words)
        plain_in_lexicon = [word for word in lexicon if word in plain_set]
        plain_counts = _count_endings(plain_in_lexicon)
        max_plain_share = _MAX_RELATIVE_PLAIN_SHARE * len(plain_in_lexicon) / len(lexicon)
        self._is_inflected = {
            ending: plain_counts[ending] < max_plain_share * count
            for ending, count in _count_endings(lexicon).items()
            if count >= _MIN_WORDS_WITH_ENDING
        }

    def looks_inflected(self, form: str) -> bool:
        """Return whether the form's longest familiar ending is inflected: -ed is, -eed is not."""
        for length in _ENDING_LENGTHS:
            if len(form) > length and form[-length:] in self._is_inflected:
                return self._is_inflected[form[-length:]]
        return False
