"""Which word each of wordfreq's tokens counts.

wordfreq has no capitals, so `tisch` may be the noun or an imperative of `tischen`, and every noun
looks like a name. The counts of a word's other forms, and its compounds, tell which it is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from optseg.languages.lemmatised import Entry
from optseg.languages.packs.de.spelling import restore_eszett

_NOUN_ENDING = re.compile(
    r".{3}(?:ung|heit|keit|schaft|tion|sion|tät|ismus|nis|tum|logie|phie|nz|tik|tur|erei|ment)$"
)
_PARTICIPLE = re.compile(
    r"(?!un(?!ter))(?=[a-zäöü])(?:(\w*?)ge(\w{3,})|((?:be|ver|er|ent|zer|über|unter|um|miss)\w+|\w+ier))t"
)
_ADJECTIVE_AS_NOUN = re.compile(
    r"(?:(?:Ge|Be|Ver|Un|[A-ZÄÖÜ]\w*ge)\w{3,}t|[A-ZÄÖÜ]\w{3,}(?:haft|end|ig|est))e"
)
_NAME_ENDING = re.compile("(?:burg|berg|dorf|heim|hausen|ingen|bach|furt|witz|stedt)$")


class Reading(NamedTuple):
    """The word that a token is taken for."""

    word: str
    base: str
    shares_count: bool = False  # Much of the token's count belongs to another word.


def entries_by_case(
    token: str, base_of_form: Mapping[str, str]
) -> tuple[Entry | None, Entry | None]:
    """Return a token's entry as a lower-case word and as a capitalised one, or None for either."""
    word = restore_eszett(token, base_of_form)
    return _entry(word, base_of_form), _entry(word.capitalize(), base_of_form)


def _entry(word: str, base_of_form: Mapping[str, str]) -> Entry | None:
    """Return a word with its base in today's spelling, or None unless it has a base in its case."""
    base = base_of_form.get(word)
    if base is None or base[0].isupper() != word[0].isupper():
        return None
    modern_base = restore_eszett(base.casefold(), base_of_form)
    return Entry(word, modern_base.capitalize() if base[0].isupper() else modern_base)


class Corpus:
    """wordfreq's tokens that simplemma knows, with the evidence for how to read each."""

    def __init__(
        self,
        zipf_of: Mapping[str, float],
        english_zipf_of: Mapping[str, float],
        base_of_form: Mapping[str, str],
    ) -> None:
        """Find each token's entries, each base's unambiguous forms, and each noun's compounds."""
        self.zipf_of = zipf_of
        self.english_zipf_of = english_zipf_of
        self.base_of_form = base_of_form
        # Each form of a base asks the same about it, so the answers are remembered.
        self.has_german_forms = cache(self._has_german_forms)
        self.verb_of_participle = cache(self._verb_of_participle)

        self.entries = {}  # by token: as a lower-case word, and as a capitalised one
        # For each base, the Zipf values of its other forms that can be nothing else.
        self.unambiguous_forms: dict[str, dict[str, float]] = defaultdict(dict)
        self.noun_tokens = set()  # of base forms with a capital
        for token, zipf in zipf_of.items():
            lower_case, capitalised = entries_by_case(token, base_of_form)
            if lower_case or capitalised:
                self.entries[token] = lower_case, capitalised
            entry = _only_entry(lower_case, capitalised)
            if entry and entry.word != entry.base:
                self.unambiguous_forms[entry.base][token] = zipf
            if capitalised and capitalised.word == capitalised.base:
                self.noun_tokens.add(token)
        self.n_compounds = Counter(
            head for noun in self.noun_tokens for head in self._compound_heads(noun)
        )

    def _compound_heads(self, token: str) -> Iterator[str]:
        """Yield each noun that ends the token after a common word, as tür does in haustür."""
        for boundary in range(3, len(token) - 2):
            modifier, head = token[:boundary], token[boundary:]
            if head in self.noun_tokens and any(
                word in self.entries and self.zipf_of[word] >= 3
                for word in (modifier, modifier.removesuffix("s"), modifier + "en")
            ):
                yield head

    def _top_form_zipf(self, base: str) -> float:
        """Return the Zipf value of a base's commonest unambiguous inflected form, or 0 for none."""
        return max(self.unambiguous_forms[base].values(), default=0)

    def reading(self, token: str, spelling: str | None = None) -> Reading:
        """Return the word and base form that a token mostly counts. `spelling` settles its case.

        A participle gets its verb as its base. Unless `spelling` is given, an adjective that is
        used as a noun is read as the adjective.
        """
        reading = self._likeliest_reading(token)
        if spelling and spelling != reading.word:
            lower_case, capitalised = self.entries[token]
            entry = capitalised if spelling[0].isupper() else lower_case
            if entry:
                reading = Reading(*entry)
        if not spelling and self._is_adjective_as_noun(reading.word):
            adjective = reading.word.lower()
            return Reading(adjective, self.base_of_form[adjective[:-1]])
        base = self.verb_of_participle(reading.base) or reading.base
        return Reading(reading.word, base, reading.shares_count)

    def _is_adjective_as_noun(self, word: str) -> bool:
        """Return whether a word is like Geplante or Zauberhafte, which simplemma has as nouns."""
        return bool(_ADJECTIVE_AS_NOUN.fullmatch(word)) and word.lower()[:-1] in self.base_of_form

    def _verb_of_participle(self, word: str) -> str | None:
        """Return the infinitive of a regular participle, or None for any other word.

        simplemma often lists a participle as an adjective.
        """
        infinitives = []
        if re.search("(?:en|[lr]n)d$", word):
            infinitives.append(word[:-1])
        if past_participle := _PARTICIPLE.fullmatch(word):
            stem = "".join(filter(None, past_participle.groups()))
            infinitives += [stem + "en", stem + "n"]
        return next((verb for verb in infinitives if self.base_of_form.get(verb) == verb), None)

    def _likeliest_reading(self, token: str) -> Reading:
        """Choose between a token's lower-case and capitalised entry, by their forms' counts."""
        lower_case, capitalised = self.entries[token]
        if not (lower_case and capitalised):
            return Reading(*(lower_case or capitalised or ()))
        zipf = self.zipf_of[token]
        lower_forms_zipf = self._top_form_zipf(lower_case.base)

        if lower_case.word != lower_case.base:  # In lower case, it is an inflected form.
            if _is_nominalisation(capitalised, lower_case) and lower_forms_zipf > zipf - 1:
                return Reading(*lower_case)
            expected_zipf = lower_forms_zipf - _expected_zipf_drop(token, lower_case.base)
            if expected_zipf > zipf - 0.15:
                return Reading(*lower_case, shares_count=True)
            return Reading(*capitalised, shares_count=expected_zipf > zipf - 0.5)

        if lower_forms_zipf > zipf - 1.3:  # The lower-case word is in use.
            singular_zipf = 0.0
            if capitalised.word != capitalised.base:
                singular_zipf = self.zipf_of.get(capitalised.base.casefold(), 0)
            is_also_plural = singular_zipf > zipf - 0.6 and lower_forms_zipf < zipf - 0.3
            return Reading(*lower_case, shares_count=is_also_plural)

        is_noun_in_use = (
            self._top_form_zipf(capitalised.base) > zipf - 2
            or self.n_compounds[token] >= 8
            or token.endswith("en")
        )
        return Reading(*capitalised) if is_noun_in_use and zipf < 6.15 else Reading(*lower_case)

    def _has_german_forms(self, base: str) -> bool:
        """Return whether a base has inflected forms in use that are not English.

        The form in -s does not count, since names and foreign words have that one too.
        """
        token = base.casefold()
        min_zipf = self.zipf_of.get(token, 0) - 1.6
        return any(
            zipf > max(min_zipf, self.english_zipf_of.get(form, 0) + 1)
            for form, zipf in self.unambiguous_forms[base].items()
            if form != token + "s"
        )

    def is_noun(self, base: str) -> bool:
        """Return whether a capitalised base form is a common noun, as opposed to a name.

        A name has no German forms, heads no compounds, and occurs in English text too.
        """
        token = base.casefold()
        if _NOUN_ENDING.search(token) or self.n_compounds[token] >= 3:
            return True
        if self.has_german_forms(base):
            return True
        occurs_in_english = self.english_zipf_of.get(token, 0) > self.zipf_of.get(token, 0) - 1.8
        if _NAME_ENDING.search(token) or occurs_in_english:
            return False
        if any(self.base_of_form.get(base + ending) == base for ending in ("n", "en", "es")):
            return True
        return any(self.n_compounds[head] >= 5 for head in self._compound_heads(token))


def _only_entry(lower_case: Entry | None, capitalised: Entry | None) -> Entry | None:
    """Return a token's one entry, or None if it has none, or two that are different words.

    A noun that is merely made from the lower-case word does not count as a different word.
    """
    if lower_case and capitalised:
        return lower_case if _is_nominalisation(capitalised, lower_case) else None
    return lower_case or capitalised


def _expected_zipf_drop(form: str, base: str) -> float:
    """Estimate how far this kind of form is below its base's commonest form, in Zipf units."""
    if form == base.removesuffix("en") or (form.endswith("st") and base.endswith("n")):
        return 1.2  # an imperative, or the form for du
    if not base.startswith(form[:-2]) or form[-1] not in "etnrs":
        return 0.4  # a strong verb's past
    return 0.7 if form.endswith("e") and base.endswith("n") else 0


def _is_nominalisation(noun: Entry, lower_case: Entry) -> bool:
    """Return whether a noun is made from the other word, as das Gute is, or des Laufens."""
    noun_base, other_base = noun.base.lower(), lower_case.base
    if noun_base == other_base:
        return other_base.endswith("n")  # an infinitive
    return noun_base in (other_base + "e", other_base + "er", other_base + "es")
