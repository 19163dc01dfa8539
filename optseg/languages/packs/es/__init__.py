"""Spanish. The word lists are model-labelled, and the rules model-written.

simplemma gives each spelling one base form, and often not the likeliest: amiga is from amigar, and
comprueba from itself. So the frequencies of a word's other forms decide.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd
import tomli

from optseg.languages.families import FamilyRules
from optseg.languages.lemmatised import Entry, LemmatisedLanguage
from optseg.languages.offensive import read_offensive_words
from optseg.languages.stem_rules import snowball_stemmer
from optseg.languages.table import fields_of
from optseg.phonology.espeak import ESPEAK_TO_IPA_RULES, Rules

_WORD_LISTS = tomli.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_ORDINARY_WORDS = frozenset(_WORD_LISTS.pop("ordinary").split())  # which the rules would leave out
_INFINITIVE_ENDING = re.compile("[aeií]r$")
_ABSTRACT_NOUN_ENDING = "(?:dad|tud|ción|sión|ismo|eza|ez|ura|ía|[ae]ncia|anza|miento|aje)$"
# By the Academy's rule, an unaccented i or u shares a syllable with the vowel beside it.
_SYLLABLE_NUCLEUS = re.compile(
    "[iuü]?[aeoáéó](?:h?[iu](?![aeoáéó]))?|[iuü]?[íú]|[iuü]+|y(?![aeiouáéíóú])"
)
_ESPEAK_RULES: Rules = (
    # espeak leaves some such glides as vowels (cliente, ruido). A stressed one is a vowel (día).
    ("(?<!ˈ)ˌ?i (?=[ˈˌ]?[aeɛoɔu])", "j "),
    ("(?<!ˈ)ˌ?u (?=[ˈˌ]?[aeɛoɔi])", "w "),
    ("(?<=[aeo]) ([iu])(?= |$)", r"\1"),
    # Spanish has five vowels.
    ("ɛ", "e"),
    ("ɔ", "o"),
    ("(?<=[aeo])[ɪʊ]", lambda glide: "i" if glide[0] == "ɪ" else "u"),
    *ESPEAK_TO_IPA_RULES,
)
_UNACCENTED = str.maketrans("áéíóú", "aeiou")
_PREFIX = re.compile("des|i[nm]|ir(?=r)|i(?=l)|re|pre|anti|auto|sub|sobre|super|contra|ex")
_SUFFIX = re.compile(
    "(?<=....)(?:er[oaí]a?|ari[oa]|[ae]n(?:te|cia)|[ai](?:dor|ción|miento|ble|tivo)|al|il|ura|ez|eza"
    "|aje|azo|ad[oa]|id[oa]|is[mt][oa]|idad|ico|os[oa]|ud[oa]|ill[oa]|ón|izar|e?ar|[ei]r|ía|[aeo])$"
)
_ENDINGS = """s es a as o os e an en ar er ir ado ada ados adas ido ida idos idas ando iendo amos
    emos imos aba abas aban ía ías ían é ó í ió aste iste aron ieron ará erá irá aré mente"""


class Spanish(LemmatisedLanguage):
    """Spanish, with simplemma's base forms corrected by the frequencies of related forms."""

    @cached_property
    def _zipf_by_word(self) -> dict[str, float]:
        """Return the Zipf values as a dictionary, which is quicker for one word at a time."""
        return self.zipf().to_dict()

    def _zipf_of(self, word: str) -> float:
        """Return a word's Zipf value, or 0.5 if wordfreq lacks it."""
        return self._zipf_by_word.get(word, 0.5)

    def _infinitive_of(self, word: str) -> str | None:
        """Return the infinitive of which simplemma takes the word to be a form, or else None."""
        base = self.base_of_form.get(word, "")
        return base if _INFINITIVE_ENDING.search(base) and base != word else None

    def _likeliest_base(self, word: str, simplemma_base: str) -> str:
        """Return a word's likeliest base form, judged by how frequent its related forms are."""
        if word in _ORDINARY_WORDS:
            return word
        if re.search("[aeií]rse$", word):  # a reflexive infinitive
            return word[:-2]
        if re.search("[aei]ría$", word) and self._infinitive_of(word + "n") == word[:-2]:
            return word[:-2]  # The word is a conditional.

        zipf_of = self._zipf_of
        zipf = zipf_of(word)
        stem = word[:-1]
        if re.search("[aií]do$", word):  # It may be a participle.
            verb = self._infinitive_of(stem + "as") or self._infinitive_of(word)
            if verb:
                # A noun such as mercado has no feminine in use.
                is_noun = zipf_of(stem + "a") < zipf - 1.5 and zipf_of(word + "s") > zipf - 1
                return word if is_noun else verb

        base = simplemma_base
        if word[-1] in "ae":  # It may be a verb's third person.
            verb = self._infinitive_of(word + "n")
            # A verb's singular is thrice as common as its plural.
            if verb and zipf_of(word + "n") > zipf - 0.95:
                return verb
            if base == verb and word + "s" in self.base_of_form:
                base = word
        if word[-1] == "o":  # It may be a verb's first person.
            verb = self._infinitive_of(stem + "an") or self._infinitive_of(stem + "en")
            if verb and zipf_of(word + "s") < min(zipf - 1.5, 2.5):
                return verb
            if base == verb and not word.endswith("ndo"):
                base = word
        if word[-1] == "a" and base == word:
            return self._common_masculine_of(word) or word
        return base

    def _common_masculine_of(self, word: str) -> str | None:
        """Return the masculine of a word in -a, or None unless it has one about as frequent."""
        stem = word[:-1]
        only_adds_a = re.search("(or|[oea]n|es)a$", word) and stem in self.base_of_form
        masculine = stem if only_adds_a else stem + "o"
        bases = self.base_of_form
        has_plural = bases.get(masculine + "s", bases.get(masculine + "es")) == masculine
        if has_plural and self._zipf_of(masculine) > self._zipf_of(word) - 0.3:
            return masculine
        return None

    def entry(self, token: str) -> Entry | None:
        """Return a token with its likeliest base form, or None if simplemma lacks it."""
        entry = super().entry(token)
        if entry is None or self.is_name(entry):
            return entry
        return Entry(token, self._likeliest_base(entry.word, entry.base))

    def is_also_name(self, word: str) -> bool:
        """Return whether simplemma has the word as a name too, and its plural is rare."""
        # simplemma lists Puerta and Libro as names. A real name's plural is rare.
        plural_zipf = max(self._zipf_of(word + "s"), self._zipf_of(word + "es"))
        return super().is_also_name(word) and plural_zipf < self._zipf_of(word) - 0.8

    def content_words(self) -> pd.DataFrame:
        """Return the rows for nouns, verbs and adjectives, even abstract nouns without plurals."""
        table = self.vocabulary
        is_abstract_noun = (
            table.index.str.contains(_ABSTRACT_NOUN_ENDING)
            & (table.index == table["base"])
            & (table.index.str.len() > 5)
            & ~table["name"]
            & ~table["foreign"]
        )
        is_content = (
            table.index.isin(super().content_words().index)
            | table.index.isin(_ORDINARY_WORDS)
            | is_abstract_noun
        )
        return table[is_content & ~table.index.isin(self.not_stimuli.split())]

    def is_unsuitable(self, word: str) -> bool:
        """Return whether a word is unsuitable by the usual rules, or has an offensive base form."""
        # A verb has some fifty forms, too many to list.
        return super().is_unsuitable(word) or self._base_of_word.get(word, word) in self.offensive

    @cached_property
    def _base_of_word(self) -> dict[str, str]:
        """Return the corrected base form of each word of the vocabulary."""
        return self.vocabulary["base"].to_dict()

    def _strip_affixes(self, word: str) -> str:
        """Return a word without its accents, one suffix, and a prefix if that leaves a word."""
        if prefix := _PREFIX.match(word):
            rest = word[prefix.end() :]
            if len(rest) > 4 and self._base_of_word.get(rest) == rest:
                word = rest
        return _SUFFIX.sub("", word).translate(_UNACCENTED)

    def family_rules(self, words: Sequence[str]) -> FamilyRules:
        """Return rules that file each word's base under its Snowball stem and under its root."""
        # Snowball's stemmer alone leaves zapatero apart from zapato, and deshonesto from honesto.
        stem = snowball_stemmer("spanish")
        bases = [self._base_of_word.get(word, word) for word in words]
        keys_of_base = {base: (stem(base), self._strip_affixes(base)) for base in set(bases)}
        return FamilyRules([keys_of_base[base] for base in bases])

    def estimate_syllables(self, word: str) -> int:
        """Estimate a Spanish word's number of syllables from its spelling."""
        spoken = re.sub("(?<=[qg])u(?=[eiéí])|(?<=[aeou])y$", "", word.lower())
        return len(_SYLLABLE_NUCLEUS.findall(spoken))


PACK = Spanish(
    **fields_of("es"),
    not_stimuli=" ".join(_WORD_LISTS.values()),
    offensive=read_offensive_words("es"),
    espeak_rules=_ESPEAK_RULES,
    mergers=[("θ", "s"), ("ʎ", "ʝ")],  # seseo and yeísmo
    prefixes="des re in pre".split(),
    endings=_ENDINGS.split(),
)
