"""Which word each of wordfreq's tokens counts.

wordfreq has no capitals, so `tisch` may be the noun or an imperative of `tischen`, and every noun
looks like a name. The counts of a word's other forms, and its compounds, tell which it is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from optseg.languages.de.spelling import modern

Entry = tuple[str, str]  # a spelling and its base form
Zipf = Mapping[str, float]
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
    word: str
    base: str
    shared: bool = False  # much of the token's count belongs to another word


def entries(token: str, forms: Mapping[str, str]) -> tuple[Entry | None, Entry | None]:
    """The token as a word in lower case, and as one with a capital."""
    word = modern(token, forms)
    return _entry(word, forms), _entry(word.capitalize(), forms)


def _entry(spelled: str, forms: Mapping[str, str]) -> Entry | None:
    if (base := forms.get(spelled)) is None or base[0].isupper() != spelled[0].isupper():
        return None
    today = modern(base.casefold(), forms)
    return spelled, today.capitalize() if base[0].isupper() else today


class Corpus:
    """wordfreq's tokens that simplemma knows."""

    def __init__(self, zipf: Zipf, english: Zipf, forms: Mapping[str, str]) -> None:
        self.zipf, self.english, self.forms = zipf, english, forms
        # Each form of a base asks the same about it.
        self.declines, self._verb_of = cache(self._declines), cache(self._participles_verb)
        self.entries = {t: both for t in zipf if any(both := entries(t, forms))}
        # For each base, the Zipf values of the other forms that can be nothing else.
        self.own_forms: dict[str, dict[str, float]] = defaultdict(dict)
        for token, (small, capital) in self.entries.items():
            is_nominalised = small and capital and _is_made_from(capital, small)
            for entry in [small] if is_nominalised or not capital else [] if small else [capital]:
                if entry and entry[0] != entry[1]:
                    self.own_forms[entry[1]][token] = zipf[token]
        self.nouns = {t for t, (_, own) in self.entries.items() if own and own[0] == own[1]}
        self.compounds = Counter(head for noun in self.nouns for head in self._heads(noun))

    def _heads(self, token: str) -> Iterator[str]:
        """The nouns that the token could be a compound of."""
        for at in range(3, len(token) - 2):
            first, head = token[:at], token[at:]
            if head in self.nouns and any(
                own in self.entries and self.zipf[own] >= 3
                for own in (first, first.removesuffix("s"), first + "en")
            ):
                yield head

    def _use(self, base: str) -> float:
        return max(self.own_forms[base].values(), default=0)

    def reading(self, token: str, spelled: str | None = None) -> Reading:
        """`spelled` settles its case."""
        found = self._likeliest(token)
        if spelled and spelled != found.word:
            small, capital = self.entries[token]
            entry = capital if spelled[0].isupper() else small
            found = Reading(*entry) if entry else found
        if not spelled and self._is_adjective_as_noun(found.word):
            return Reading(found.word.lower(), self.forms[found.word.lower()[:-1]])
        return Reading(found.word, self._verb_of(found.base) or found.base, found.shared)

    def _is_adjective_as_noun(self, word: str) -> bool:
        """simplemma has many such as nouns alone: Geplante, Zauberhafte."""
        return bool(_ADJECTIVE_AS_NOUN.fullmatch(word)) and word.lower()[:-1] in self.forms

    def _participles_verb(self, base: str) -> str | None:
        """The verb of a regular participle, which simplemma often lists as an adjective."""
        stems = [base[:-1]] if re.search("(?:en|[lr]n)d$", base) else []
        if found := _PARTICIPLE.fullmatch(base):
            stem = "".join(filter(None, found.groups()))
            stems += [stem + "en", stem + "n"]
        return next((verb for verb in stems if self.forms.get(verb) == verb), None)

    def _likeliest(self, token: str) -> Reading:
        small, capital = self.entries[token]
        if not (small and capital):
            return Reading(*(small or capital or ()))
        zipf, use = self.zipf[token], self._use(small[1])
        if small[0] != small[1]:
            if _is_made_from(capital, small) and use > zipf - 1:
                return Reading(*small)
            expected = use - _rarity(token, small[1])
            if expected > zipf - 0.15:
                return Reading(*small, shared=True)
            return Reading(*capital, shared=expected > zipf - 0.5)
        if use > zipf - 1.3:
            singular = self.zipf.get(capital[1].casefold(), 0) * (capital[0] != capital[1])
            return Reading(*small, shared=singular > zipf - 0.6 and use < zipf - 0.3)
        if self._use(capital[1]) > zipf - 2 or self.compounds[token] >= 8 or token[-2:] == "en":
            return Reading(*capital) if zipf < 6.15 else Reading(*small)
        return Reading(*small)

    def _declines(self, base: str) -> bool:
        """Whether it has German forms in use. Names and foreign words have only one in -s."""
        token = base.casefold()
        return any(
            zipf > max(self.zipf.get(token, 0) - 1.6, self.english.get(form, 0) + 1)
            for form, zipf in self.own_forms[base].items()
            if form != token + "s"
        )

    def is_noun(self, base: str) -> bool:
        """As opposed to a name, which also heads no compounds, and occurs in English text too."""
        token = base.casefold()
        if _NOUN_ENDING.search(token) or self.compounds[token] >= 3 or self.declines(base):
            return True
        if _NAME_ENDING.search(token) or self.english.get(token, 0) > self.zipf.get(token, 0) - 1.8:
            return False
        return any(self.forms.get(base + ending) == base for ending in ("n", "en", "es")) or any(
            self.compounds[head] >= 5 for head in self._heads(token)
        )


def _rarity(form: str, base: str) -> float:
    """Roughly how far below its base's commonest form such a form is, in Zipf units."""
    if form == base.removesuffix("en") or (form.endswith("st") and base.endswith("n")):
        return 1.2  # an imperative, or the form for du
    if not base.startswith(form[:-2]) or (form[-1] not in "etnrs"):
        return 0.4  # a strong verb's past
    return 0.7 if form.endswith("e") and base.endswith("n") else 0


def _is_made_from(capital: Entry, small: Entry) -> bool:
    """As das Gute is from gut, and des Laufens from laufen."""
    noun, other = capital[1].lower(), small[1]
    return (
        noun != other
        and noun in (other + "e", other + "er", other + "es")
        or (noun == other and other.endswith("n"))
    )
