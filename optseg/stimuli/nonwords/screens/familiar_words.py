"""The real words that readers see inside other strings."""

from collections import Counter
from collections.abc import Container
from functools import lru_cache

from optseg.languages.language import Language, Lexicon
from optseg.languages.user_lexicon import UserLexiconLanguage
from optseg.languages.wordfreq_lists import wordfreq_zipf
from optseg.stimuli.letters import one_letter_deletions, pack_letters

N_COMMON_WORDS = 15_000  # The "common" words are so many of the most frequent.
# Everyday words are among so many of the most frequent, or have this Zipf value in wordfreq, which
# also knows names and newer words.
_N_EVERYDAY_WORDS = 5000
_MIN_EVERYDAY_ZIPF = 4.0
# Most frequent strings of two letters are abbreviations, so those must be among these first words.
_MAX_RANK_OF_TWO_LETTERS = 1000
# A long word of this frequency is still recognised without one of its letters.
_MIN_RECOGNISED_ZIPF = 3.0
_MIN_AFFIX_SHARE = 0.003  # of the common words, which start or end with it
_MAX_NEIGHBOURS_OF_A_SLIP = 2  # With more neighbours, no single one stands out.


@lru_cache(4)
def packed_lexicon(language: Language) -> Lexicon:
    """Return the language's lexicon with one character for each letter."""
    return tuple(map(pack_letters, language.lexicon))


def built_in_language(language: Language) -> Language | None:
    """Return the language itself, or the one that a user's lexicon was recognised as, if any."""
    return language.same_language if isinstance(language, UserLexiconLanguage) else language


def _everyday_words(language: Language) -> set[str]:
    """Return the words that a reader notices even with a letter added."""
    lexicon = packed_lexicon(language)
    words = [*lexicon[:_N_EVERYDAY_WORDS], *_wordfreq_words(language, _MIN_EVERYDAY_ZIPF)]
    return {word for word in words if len(word) > 2}.union(lexicon[:_MAX_RANK_OF_TWO_LETTERS])


def _wordfreq_words(language: Language, min_zipf: float) -> list[str]:
    """Return wordfreq's words of at least this frequency, packed, if it has the language."""
    built_in = built_in_language(language)
    if not built_in:
        return []
    zipf = wordfreq_zipf(built_in.code)
    return list(map(pack_letters, zipf.index[zipf >= min_zipf].tolist()))


def _shortened_words(language: Language, common: Lexicon, everyday: set[str]) -> set[str]:
    """Return the strings that read as a word without one of its letters, such as "fiday".

    The shorter a string is, the more words it could come from, so the better known one must be.
    """
    words = {word for word in _wordfreq_words(language, _MIN_RECOGNISED_ZIPF) if len(word) > 6}
    words.update(word for word in (*common, *everyday) if len(word) > 5)
    shortened = {word[:i] + word[i + 1 :] for word in words for i in range(len(word))}
    return shortened.union(*((word[1:], word[:-1]) for word in everyday if len(word) == 5))


def _word_fragments(common: Lexicon) -> set[str]:
    """Return the strings that read as a word's start or end, such as -tion and -flation."""
    tail_counts = Counter([word[n:] for word in common for n in (1, 2, 3)])
    # A short one must end several words.
    tails = {tail for tail, count in tail_counts.items() if len(tail) > 5 or count > 5}
    return tails.union([word[:-n] for word in common for n in (1, 2) if len(word) - n > 5])


class FamiliarWords:
    """A language's common words and their parts. Affixes are learnt, so any language has them."""

    def __init__(self, language: Language) -> None:
        lexicon = packed_lexicon(language)
        common = lexicon[:N_COMMON_WORDS]
        self.words = set(lexicon)
        self._common = set(common)
        self._everyday = _everyday_words(language)
        self.shortened_words = _shortened_words(language, common, self._everyday)
        self.fragments = _word_fragments(common)
        self._letters = set("".join(common))
        self._vowels = set("".join(common[:500])) & set(language.vowels)
        # These are the longer common words with a ? for one letter, such as g?llery.
        self._wildcard_words = {
            f"{word[:i]}?{word[i + 1 :]}"
            for word in common
            if len(word) > 5
            for i in range(len(word))
        }
        self._learn_affixes(common)

    def _learn_affixes(self, common: Lexicon) -> None:
        """Set the prefixes, suffixes, inflections and stems, from how the words start and end."""
        min_count = max(20, _MIN_AFFIX_SHARE * len(common))
        starts = Counter([word[:n] for n in range(2, 6) for word in common if len(word) > n + 3])
        ends = Counter([word[-n:] for word in common for n in range(1, min(6, len(word) - 3))])
        self._prefixes = {start for start, count in starts.items() if count >= min_count}
        self._suffixes = {end for end, count in ends.items() if count >= min_count}
        self._inflections = ["", *(end for end, _ in ends.most_common(12) if len(end) < 3)]
        self._stems = {word for word in common if len(word) >= 4}
        self._stems.update(
            word[:-n]
            for n in (1, 2, 3)
            for word in common
            if len(word) > n + 4 and word[-n:] in self._suffixes
        )

    def is_compound(self, form: str) -> bool:
        """Return whether a form of seven letters or more is two common words, of three or more."""
        return len(form) > 6 and any(
            form[:cut] in self._common and form[cut:] in self._common
            for cut in range(3, len(form) - 2)
        )

    def extends_everyday_word(self, form: str) -> bool:
        """Return whether the form is an everyday word with a letter added anywhere: "thorse"."""
        return not self._everyday.isdisjoint(one_letter_deletions(form))

    def extends_common_word(self, form: str) -> bool:
        """Return whether the form is a common word of three letters or more, with one added."""
        return len(form) > 3 and not self._common.isdisjoint(one_letter_deletions(form))

    def is_misspelt(self, form: str) -> bool:
        """Return whether readers would take the form for a common word, as "jugde" for "judge".

        In short strings they notice every letter, so a longer form allows more kinds of slip.
        """
        length = len(form)
        if length < 5:
            return False
        swapped = [form[:i] + form[i + 1] + form[i] + form[i + 2 :] for i in range(1, length - 1)]
        doubled = [form[: i + 1] + form[i:] for i in range(1, length)]
        deleted = [
            form[:i] + form[i + 1 :] for i in range(length) if length > 6 or form[i] == form[i - 1]
        ]
        corrections = swapped + doubled + deleted
        if length > 7:
            positions = [i for i in range(length) if form[i] in self._vowels]
            corrections += [
                form[:i] + vowel + form[i + 1 :] for i in positions for vowel in self._vowels
            ]
        if not self._common.isdisjoint(corrections):
            return True
        return length > 5 and (self._lacks_a_letter(form) or self._has_obvious_neighbour(form))

    def _lacks_a_letter(self, form: str) -> bool:
        """Return whether inserting one letter makes the form a common word of six or more."""
        insertions = [f"{form[:i]}?{form[i:]}" for i in range(len(form) + 1)]
        return not self._wildcard_words.isdisjoint(insertions)

    def _has_obvious_neighbour(self, form: str) -> bool:
        """Return whether the form is one letter from a common word, and from hardly any other.

        "pallery" is. "panker" has too many neighbours for one of them to stand out.
        """
        frames = [(form[:i], form[i + 1 :]) for i in range(len(form))]
        if self._wildcard_words.isdisjoint(map("?".join, frames)):
            return False
        substitutions = [head + letter + tail for head, tail in frames for letter in self._letters]
        return len(self.words.intersection(substitutions)) <= _MAX_NEIGHBOURS_OF_A_SLIP

    def is_derived(self, form: str, real_words: Container[str]) -> bool:
        """Return whether the form is a real word or stem with a frequent prefix or suffix added."""
        for affix_length in range(1, min(6, len(form) - 3)):
            if affix_length > 1 and form[-affix_length:] in self._suffixes:
                stem = form[:-affix_length]
                if stem in self._stems:
                    return True
                # A long suffix makes a word of a rare stem too, as in German Mutierung.
                are_long = affix_length > 2 and len(stem) > 4
                if are_long and any(stem + ending in real_words for ending in self._inflections):
                    return True
            rest = form[affix_length:]
            if form[:affix_length] in self._prefixes and len(rest) > 4 and rest in self._common:
                return True
        return len(form) > 5 and form[-1] in self._suffixes and form[:-1] in self._stems


@lru_cache(4)
def familiar_words(language: Language) -> FamiliarWords:
    """Return the language's common words and their parts, which are learnt only once."""
    return FamiliarWords(language)
