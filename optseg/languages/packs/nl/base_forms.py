"""Dutch base forms.

simplemma gives a spelling one reading, and often a rare one: it takes kaart for a form of kaarten,
and lopen for the plural of loop. Frequencies show the usual reading.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

_PERSON_SUFFIX = re.compile("(?:in|ster|es|e|er)$")
_FINITE_VERB_ENDING = re.compile("(?:[td]|[td]en?)$")


def stems_without_en(word: str) -> list[str]:
    """Return how a word in -en may be spelled without that ending, the likeliest first.

    >>> [stems_without_en(word)[0] for word in ("huizen", "katten", "lopen")]
    ['huis', 'kat', 'loop']
    """
    stem = word[:-2]
    if stem[-2:-1] == stem[-1:]:  # The last consonant was doubled.
        return [stem[:-1]]
    stem = re.sub("z$", "s", re.sub("v$", "f", stem))
    with_doubled_vowel = re.sub("(?<![aeiou])([aeou])([^aeiouw])$", r"\1\1\2", stem)
    return [with_doubled_vowel, stem]


class BaseFormChooser:
    """Corrects simplemma's base forms by the frequencies of each word's related forms."""

    def __init__(self, base_of_form: Mapping[str, str], zipf_of: Mapping[str, float]) -> None:
        """Take simplemma's dictionary and the Zipf values, and list each base's forms in use."""
        self.base_of_form = base_of_form
        self.zipf_of = defaultdict(float, zipf_of)
        self.forms_in_use: dict[str, list[str]] = defaultdict(list)
        for word in zipf_of:
            base = base_of_form.get(word, word).replace("_", "")
            if base != word:
                self.forms_in_use[base].append(word)

    def base_of(self, word: str) -> str:
        """Return the likeliest base form of a word, which must be one of simplemma's forms."""
        parts = self.base_of_form[word].split("_")  # simplemma marks the parts of some compounds.
        if len(parts) > 1 and word.endswith(parts[-1]):
            return word
        base = "".join(parts)
        if word.endswith("en") and len(word) > 4 and (base == word or len(base) < len(word)):
            return self._base_of_infinitive_or_plural(word, base)
        if not base.endswith("en"):
            # simplemma files kapper under kapster, and even kat under kater.
            if len(base) >= len(word) and _PERSON_SUFFIX.search(base):
                return word
            return self._base_of_noun_or_verb_stem(word, base)
        if word in stems_without_en(base):
            is_noun = self.zipf_of[word] > self._zipf_as_verb(base, word) + 0.3
            return word if is_noun else base
        return base

    def _base_of_noun_or_verb_stem(self, word: str, simplemma_base: str) -> str:
        """Return the infinitive if the word is mostly a verb's stem, as kijk is, else the base."""
        third_person = word + "t"
        verb = self.base_of_form.get(third_person, "") if simplemma_base == word else ""
        if word in stems_without_en(verb) and self.zipf_of[third_person] > self.zipf_of[word]:
            return verb
        return simplemma_base

    def _base_of_infinitive_or_plural(self, word: str, simplemma_base: str) -> str:
        """Return a word in -en itself if it is mostly an infinitive, and otherwise its singular.

        simplemma's base stands unless it is the word itself, and a common singular is found.
        """
        singular = max(stems_without_en(word), key=self.zipf_of.__getitem__)
        if self._zipf_as_verb(word, singular) > self.zipf_of[word] - 0.7:
            return word
        may_be_plural = simplemma_base == word and singular in self.base_of_form
        if may_be_plural and self.zipf_of[singular] > self.zipf_of[word] - 0.3:
            return singular
        return simplemma_base

    def _zipf_as_verb(self, infinitive: str, stem: str) -> float:
        """Return the Zipf value of the infinitive's commonest form that can only be a verb's.

        `stem` is not counted, since it may be a noun. The result is 0 if there is no such form.
        """
        verb_forms = [
            form
            for form in self.forms_in_use[infinitive]
            if form != stem and (_FINITE_VERB_ENDING.search(form) or form.startswith("ge"))
        ]
        return max((self.zipf_of[form] for form in verb_forms), default=0.0)
