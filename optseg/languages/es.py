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

from optseg.languages.lemmatised import Lemmatised
from optseg.languages.offensive import offensive_in
from optseg.languages.table import fields_of
from optseg.phonology.espeak import AS_IPA, Rules

_LISTS = tomli.loads(Path(__file__).with_name("words_es.toml").read_text("utf-8"))
_ORDINARY = frozenset(_LISTS.pop("ordinary").split())
_INFINITIVE = re.compile("[aeií]r$")
_ABSTRACT = "(?:dad|tud|ción|sión|ismo|eza|ez|ura|ía|[ae]ncia|anza|miento|aje)$"
# By the Academy's rule, an unaccented i or u shares a syllable with the vowel beside it.
_NUCLEUS = re.compile("[iuü]?[aeoáéó](?:h?[iu](?![aeoáéó]))?|[iuü]?[íú]|[iuü]+|y(?![aeiouáéíóú])")
_ESPEAK: Rules = (
    # espeak leaves some such glides as vowels (cliente, ruido). A stressed one is a vowel (día).
    ("(?<!ˈ)ˌ?i (?=[ˈˌ]?[aeɛoɔu])", "j "),
    ("(?<!ˈ)ˌ?u (?=[ˈˌ]?[aeɛoɔi])", "w "),
    ("(?<=[aeo]) ([iu])(?= |$)", r"\1"),
    # Spanish has five vowels.
    ("ɛ", "e"),
    ("ɔ", "o"),
    ("(?<=[aeo])[ɪʊ]", lambda glide: "i" if glide[0] == "ɪ" else "u"),
    *AS_IPA,
)
_UNACCENTED = str.maketrans("áéíóú", "aeiou")
_PREFIX = re.compile("des|i[nm]|ir(?=r)|i(?=l)|re|pre|anti|auto|sub|sobre|super|contra|ex")
_SUFFIX = re.compile(
    "(?<=....)(?:er[oaí]a?|ari[oa]|[ae]n(?:te|cia)|[ai](?:dor|ción|miento|ble|tivo)|al|il|ura|ez|eza"
    "|aje|azo|ad[oa]|id[oa]|is[mt][oa]|idad|ico|os[oa]|ud[oa]|ill[oa]|ón|izar|e?ar|[ei]r|ía|[aeo])$"
)
_ENDINGS = """s es a as o os e an en ar er ir ado ada ados adas ido ida idos idas ando iendo amos
    emos imos aba abas aban ía ías ían é ó í ió aste iste aron ieron ará erá irá aré mente"""


class Spanish(Lemmatised):
    @cached_property
    def _zipfs(self) -> dict[str, float]:
        return self.zipf().to_dict()

    def _zipf(self, word: str) -> float:
        return self._zipfs.get(word, 0.5)

    def _verb(self, word: str) -> str | None:
        """The infinitive, if simplemma takes this for a form of one."""
        base = self.forms.get(word, "")
        return base if _INFINITIVE.search(base) and base != word else None

    def _base(self, word: str, listed: str) -> str:
        zipf, own, stem = self._zipf, self._zipf(word), word[:-1]
        if word in _ORDINARY:
            return word
        if re.search("[aeií]rse$", word):
            return word[:-2]
        if re.search("[aei]ría$", word) and self._verb(word + "n") == word[:-2]:
            return word[:-2]
        if re.search("[aií]do$", word) and (verb := self._verb(stem + "as") or self._verb(word)):
            # A noun such as mercado has no feminine in use.
            is_noun = zipf(stem + "a") < own - 1.5 and zipf(word + "s") > own - 1
            return word if is_noun else verb
        if word[-1] in "ae" and (verb := self._verb(word + "n")):
            if zipf(word + "n") > own - 0.95:  # a verb's singular is thrice as common as its plural
                return verb
            listed = word if listed == verb and word + "s" in self.forms else listed
        if word[-1] == "o" and (verb := self._verb(stem + "an") or self._verb(stem + "en")):
            if zipf(word + "s") < own - 1.5 and zipf(word + "s") < 2.5:
                return verb
            listed = word if listed == verb and not word.endswith("ndo") else listed
        if word[-1] == "a" and listed == word:
            masculine = stem if re.search("(or|[oea]n|es)a$", word) and stem in self.forms else ""
            masculine = masculine or stem + "o"
            if self.forms.get(masculine + "s", self.forms.get(masculine + "es")) == masculine:
                return masculine if zipf(masculine) > own - 0.3 else word
        return listed

    def entry(self, token: str) -> tuple[str, str] | None:
        found = super().entry(token)
        return found and (found if self.is_name(*found) else (token, self._base(*found)))

    def is_also_name(self, word: str) -> bool:
        # simplemma lists Puerta and Libro as names. A real name's plural is rare.
        plural = max(self._zipf(word + "s"), self._zipf(word + "es"))
        return super().is_also_name(word) and plural < self._zipf(word) - 0.8

    def plain_words(self) -> pd.DataFrame:
        table = self.vocabulary
        is_mass = table.index.str.contains(_ABSTRACT) & (table.index == table["base"])
        is_mass &= ~table["name"] & ~table["foreign"] & (table.index.str.len() > 5)
        kept = table.index.isin(super().plain_words().index) | table.index.isin(_ORDINARY) | is_mass
        return table[kept & ~table.index.isin(self.not_stimuli.split())]

    def is_unsuitable(self, word: str) -> bool:
        # A verb has some fifty forms, too many to list.
        return super().is_unsuitable(word) or self._bases.get(word, word) in self.offensive

    @cached_property
    def _bases(self) -> dict[str, str]:
        return self.vocabulary["base"].to_dict()

    def _root(self, word: str) -> str:
        if prefix := _PREFIX.match(word):
            rest = word[prefix.end() :]
            word = rest if len(rest) > 4 and self._bases.get(rest) == rest else word
        return _SUFFIX.sub("", word).translate(_UNACCENTED)

    def families(self, words: Sequence[str]) -> list[str]:
        from nltk.stem import SnowballStemmer
        from scipy.cluster.hierarchy import DisjointSet

        # Snowball's stemmer alone leaves zapatero apart from zapato, and deshonesto from honesto.
        stem = SnowballStemmer("spanish").stem
        bases = [self._bases.get(word, word) for word in words]
        pairs = {base: (stem(base), self._root(base)) for base in dict.fromkeys(bases)}
        joined = DisjointSet(own for pair in pairs.values() for own in pair)
        for pair in pairs.values():
            joined.merge(*pair)
        return [joined[pairs[base][0]] for base in bases]

    def estimate_syllables(self, word: str) -> int:
        spoken = re.sub("(?<=[qg])u(?=[eiéí])|(?<=[aeou])y$", "", word.lower())
        return len(_NUCLEUS.findall(spoken))


PACK = Spanish(
    **fields_of("es"),
    not_stimuli=" ".join(_LISTS.values()),
    offensive=offensive_in("es"),
    espeak_rules=_ESPEAK,
    mergers=[("θ", "s"), ("ʎ", "ʝ")],  # seseo and yeísmo
    prefixes="des re in pre".split(),
    endings=_ENDINGS.split(),
)
