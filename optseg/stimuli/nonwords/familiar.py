"""The words that readers see inside other strings. All spellings here are packed."""

from collections import Counter
from collections.abc import Container
from functools import lru_cache

from optseg.languages.language import Language, Lexicon
from optseg.languages.norms import wordfreq_zipf
from optseg.languages.own import Own
from optseg.stimuli.nonwords.letters import less_a_letter, packed

COMMON = 15_000  # the most frequent words
# Everyday words are among so many of the most frequent, or have this Zipf value in wordfreq, which
# also knows names and newer words. Most frequent strings of two letters are abbreviations.
_EVERYDAY, _EVERYDAY_OF_TWO_LETTERS, _EVERYDAY_ZIPF = 5000, 1000, 4.0
_KNOWN_ZIPF = 3.0  # a long word of this frequency is still recognised without one of its letters
_AFFIX_SHARE = 0.003  # of the common words start or end so
_FEW = 2  # neighbours: with more, no single one stands out


@lru_cache(4)
def packed_lexicon(language: Language) -> Lexicon:
    return tuple(map(packed, language.lexicon))


def _everyday_words(language: Language) -> set[str]:
    """Return the words that a reader notices even with a letter added."""
    lexicon = packed_lexicon(language)
    words = [*lexicon[:_EVERYDAY], *_wordfreq_words(language, _EVERYDAY_ZIPF)]
    return {word for word in words if len(word) > 2}.union(lexicon[:_EVERYDAY_OF_TWO_LETTERS])


def _wordfreq_words(language: Language, least_zipf: float) -> list[str]:
    known = language.like if isinstance(language, Own) else language
    if not known:
        return []
    zipf = wordfreq_zipf(known.code)
    return list(map(packed, zipf.index[zipf >= least_zipf].tolist()))


def _shortened_words(language: Language, common: Lexicon, everyday: set[str]) -> set[str]:
    """Return the strings that read as a word without one of its letters, such as "fiday".

    The shorter a string is, the more words it could come from, so the better known one must be.
    """
    words = {word for word in _wordfreq_words(language, _KNOWN_ZIPF) if len(word) > 6}
    words.update(word for word in (*common, *everyday) if len(word) > 5)
    shortened = {word[:at] + word[at + 1 :] for word in words for at in range(len(word))}
    return shortened.union(*((word[1:], word[:-1]) for word in everyday if len(word) == 5))


class Familiar:
    """A language's common words and their parts. Affixes are learnt, so any language has them."""

    def __init__(self, language: Language) -> None:
        lexicon = packed_lexicon(language)
        common = lexicon[:COMMON]
        self.words, self._common = set(lexicon), set(common)
        self._everyday = _everyday_words(language)
        self.shortened = _shortened_words(language, common, self._everyday)
        self._letters = set("".join(common))
        self._vowels = set("".join(common[:500])) & set(language.vowels)
        self._gaps = {f"{w[:i]}?{w[i + 1 :]}" for w in common if len(w) > 5 for i in range(len(w))}
        # Such as -tion and -flation. A short one must end several words.
        tails = Counter([w[n:] for w in common for n in (1, 2, 3)])
        self.pieces = {tail for tail, n in tails.items() if len(tail) > 5 or n > 5}
        self.pieces.update([w[:-n] for w in common for n in (1, 2) if len(w) - n > 5])
        least = max(20, _AFFIX_SHARE * len(common))
        starts = Counter([w[:n] for n in range(2, 6) for w in common if len(w) > n + 3])
        ends = Counter([w[-n:] for w in common for n in range(1, min(6, len(w) - 3))])
        self._starts = {start for start, n in starts.items() if n >= least}
        self._ends = {end for end, n in ends.items() if n >= least}
        self._inflections = ["", *(end for end, _ in ends.most_common(12) if len(end) < 3)]
        self._stems = {w for w in common if len(w) >= 4}
        self._stems.update(
            [w[:-n] for n in (1, 2, 3) for w in common if len(w) > n + 4 and w[-n:] in self._ends]
        )

    def is_compound(self, form: str) -> bool:
        common, size = self._common, len(form)
        return size > 6 and any(
            form[:i] in common and form[i:] in common for i in range(3, size - 2)
        )

    def extends_everyday_word(self, form: str) -> bool:
        """Return whether it is an everyday word with a letter added anywhere, as "thorse" is."""
        return not self._everyday.isdisjoint(less_a_letter(form))

    def extends_common_word(self, form: str) -> bool:
        """Return the same for the rarer common words too, if they have three letters or more."""
        return len(form) > 3 and not self._common.isdisjoint(less_a_letter(form))

    def is_misspelt(self, form: str) -> bool:
        """Readers take "jugde" for "judge". In short strings, they notice every letter."""
        if (size := len(form)) < 5:
            return False
        meant = [form[:i] + form[i + 1] + form[i] + form[i + 2 :] for i in range(1, size - 1)]
        meant += [form[: i + 1] + form[i:] for i in range(1, size)]  # a doubled letter
        meant += [
            form[:i] + form[i + 1 :] for i in range(size) if size > 6 or form[i] == form[i - 1]
        ]
        if size > 7:  # or another vowel
            places = [i for i in range(size) if form[i] in self._vowels]
            meant += [form[:i] + vowel + form[i + 1 :] for i in places for vowel in self._vowels]
        if not self._common.isdisjoint(meant):
            return True
        return size > 5 and (self._lacks_a_letter(form) or self._points_to_a_word(form))

    def _lacks_a_letter(self, form: str) -> bool:
        return not self._gaps.isdisjoint([f"{form[:i]}?{form[i:]}" for i in range(len(form) + 1)])

    def _points_to_a_word(self, form: str) -> bool:
        """As "pallery" does, whose only neighbour is common. "panker" has too many to."""
        sides = [(form[:i], form[i + 1 :]) for i in range(len(form))]
        if self._gaps.isdisjoint(map("?".join, sides)):
            return False
        near = self.words.intersection([a + x + b for a, b in sides for x in self._letters])
        return len(near) <= _FEW

    def is_derived(self, form: str, words: Container[str]) -> bool:
        for n in range(1, min(6, len(form) - 3)):
            if n > 1 and form[-n:] in self._ends:
                stem = form[:-n]
                if stem in self._stems:
                    return True
                # A long suffix makes a word of a rare stem too, as in German Mutierung.
                if n > 2 and len(stem) > 4 and any(stem + e in words for e in self._inflections):
                    return True
            if form[:n] in self._starts and len(form) - n > 4 and form[n:] in self._common:
                return True
        return len(form) > 5 and form[-1] in self._ends and form[:-1] in self._stems


familiar_in = lru_cache(4)(Familiar)
