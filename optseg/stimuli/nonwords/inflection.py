"""Whether a spelling looks inflected, as "blaved" does. All spellings here are packed."""

from collections import Counter
from collections.abc import Sequence

_TAILS = (4, 3, 2)  # their lengths
_LEAST_WORDS, _LEAST_SHARE = 12, 0.5


class InflectedEndings:
    """The endings that many words of the lexicon have, and far fewer of its plain words."""

    def __init__(self, lexicon: Sequence[str], plain: Sequence[str]) -> None:
        listed = set(plain)
        own = [word for word in lexicon if word in listed]
        every, in_plain = (
            Counter([word[-n:] for n in _TAILS for word in words if len(word) > n])
            for words in (lexicon, own)
        )
        least = _LEAST_SHARE * len(own) / len(lexicon)
        self._tails = {t: in_plain[t] < least * n for t, n in every.items() if n >= _LEAST_WORDS}

    def show_in(self, form: str) -> bool:
        """The longest ending decides: -ed is inflected, and -eed is not."""
        for n in _TAILS:
            if len(form) > n and (found := self._tails.get(form[-n:])) is not None:
                return found
        return False
