"""German. The word lists in `words.toml` are model-labelled."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import tomli

from optseg.files import resources
from optseg.languages import intruders
from optseg.languages.de import spelling
from optseg.languages.de.readings import Corpus, Reading, entries
from optseg.languages.lemmatised import Lemmatised
from optseg.languages.norms import bare, wordfreq_keys, wordfreq_zipf
from optseg.languages.offensive import offensive_in
from optseg.languages.table import fields_of

_LISTS = tomli.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_KEPT, _NAMES = (frozenset(_LISTS[name].split()) for name in ("kept", "names"))
# espeak's own symbols, as dictionaries of German write them.
_MENDED = (
    ("ˈɜ", "ˈɛ ʁ"),
    ("ɜ", "ɐ"),
    ("ʊɐ", "ʊ ʁ"),
    ("[rɾ]", "ʁ"),
    ("ɑ(?!\u0303)", "a"),
    ("ɔø", "ɔʏ"),
    ("t s", "ts"),
    ("(?<!a )p f|p f(?= [əɐ]|$)", "pf"),  # but for ab-fahren
    ("(?<!ɛ n )t ʃ(?! ˌ?a f t| [tp] )", "tʃ"),  # but for ent-scheiden, Bot-schaft and Haupt-stadt
    ("(?<=[^ʁ] )ɪ (?=[ˈˌ]?[aeoəɛɔʊ])", "j "),  # Familie
)
_ENDINGS = "e en n s es er ern em t st et est te ten test tet end ende ere ste in innen ung chen"


class German(Lemmatised):
    def entry(self, token: str) -> tuple[str, str] | None:
        small, capital = entries(token, self.forms)
        return small or capital

    def _vocabulary(self) -> resources.Arrays:
        is_german = re.compile("[a-zäöüé]+").fullmatch
        zipf = {token: value for token, value in self.zipf().items() if is_german(token)}
        corpus = Corpus(zipf, dict(wordfreq_zipf("en").items()), self.forms)
        listed = [*_LISTS["not_stimuli"]["function_words"].split(), *_KEPT]
        spelled, tokens = {word.casefold(): word for word in listed}, list(corpus.entries)
        read = [corpus.reading(token, spelled.get(token)) for token in tokens]
        read = [Reading(own.word, own.word) if own.word in _KEPT else own for own in read]

        @cache
        def is_name(base: str) -> bool:
            return base in _NAMES or (base[0].isupper() and not corpus.is_noun(base))

        is_kept = np.array([own.base in _KEPT for own in read])
        declines = np.array([corpus.declines(own.base) for own in read])
        return {
            "word": resources.as_array(own.word for own in read),
            "base": resources.as_array(own.base for own in read),
            "zipf": np.array([zipf[token] for token in tokens]),
            "name": np.array([is_name(own.base) for own in read]) & ~is_kept,
            "shared": np.array([own.shared for own in read]),
            "foreign": intruders.are_foreign(tokens, self.code) & ~declines & ~is_kept,
        }

    @cached_property
    def _by_token(self) -> pd.DataFrame:
        return self.vocabulary.set_axis(self.vocabulary.index.str.casefold())

    @cached_property
    def _sharp_forms(self) -> dict[str, str]:
        """The part of `forms` that a pool needs, which is far sooner read."""

        def compute() -> resources.Arrays:
            words = [word for word in self.forms if "ß" in word]
            return {"pairs": resources.as_array(f"{word}\t{self.forms[word]}" for word in words)}

        pairs = resources.as_texts(self._stored("sharp-forms", compute)["pairs"])
        return dict(pair.split("\t") for pair in pairs)

    def bases(self, words: Sequence[str]) -> pd.Series:
        """Case counts only where it tells two common words apart: Fragen, fragen."""
        tokens = wordfreq_keys(list(map(bare, words)), self.code)
        table = self._by_token.reindex(pd.Index(tokens, dtype=object))
        found = table["base"].reset_index(drop=True)
        for at in np.flatnonzero(table["shared"].ne(False)):
            small, capital = entries(tokens[at], self.forms)
            entry = (capital or small) if bare(words[at]).istitle() else (small or capital)
            found[at] = entry[1] if entry else np.nan
        for at, word in enumerate(words):  # Maße has the token of Masse
            if "ß" in word and "ß" not in str(found[at]):
                found[at] = self._sharp_forms.get(word, found[at])
        return found

    @cached_property
    def _in_lower_case(self) -> tuple[dict[str, str], set[str]]:
        """Each word's base, and the common words."""
        table = self.vocabulary
        words, bases = table.index.str.lower(), table["base"].str.lower().tolist()
        common = words[(table["zipf"] >= 3) & ~table["name"]].tolist()
        return dict(zip(words.tolist(), bases, strict=True)), set(common)

    def families(self, words: Sequence[str]) -> list[str]:
        base_of, common = self._in_lower_case
        root = cache(lambda base: spelling.root(base, common))
        return [root(base_of.get(word, word)) for word in words]

    def plain_words(self) -> pd.DataFrame:
        table = self.vocabulary
        is_base = table.index == table["base"]
        # Function words and adverbs have no other form that is in use. Mass nouns need none.
        others = table["zipf"][~is_base].groupby(table["base"][~is_base]).max()
        has_forms = table["base"].map(others) > table["zipf"] - 2.2
        is_content = (
            has_forms
            | np.array([base[0].isupper() for base in table["base"].tolist()])
            | table.index.isin(_KEPT)
        )
        struck = {*self.not_stimuli.split(), *table.index[is_base & table["foreign"]]}
        is_struck = table.index.isin(struck) | table["base"].isin(struck)
        return table[is_content & ~table[["name", "foreign", "shared"]].any(axis=1) & ~is_struck]

    def estimate_syllables(self, word: str) -> int:
        return spelling.syllables(word)


PACK = German(
    **fields_of("de"),
    not_stimuli=" ".join(_LISTS["not_stimuli"].values()),
    homographs=_LISTS["homographs"],
    offensive=offensive_in("de"),
    mended=_MENDED,
    mergers=[("^p\u0361f", "f")],
    prefixes="ge be ver er ent zer un an ab auf aus ein vor zu".split(),
    endings=_ENDINGS.split(),
    has_circumfixes=True,  # participles
)
