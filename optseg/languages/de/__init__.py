"""German. The word lists in `words.toml` are model-labelled."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import tomlkit

from optseg.files import resources
from optseg.languages import intruders
from optseg.languages.de import spelling
from optseg.languages.de.readings import Corpus, entries
from optseg.languages.lemmatised import Lemmatised
from optseg.languages.norms import wordfreq_zipf
from optseg.languages.table import fields_of

_LISTS = tomlkit.parse(Path(__file__).with_name("words.toml").read_text("utf-8")).unwrap()


class German(Lemmatised):
    def entry(self, token: str) -> tuple[str, str] | None:
        small, capital = entries(token, self.forms)
        return small or capital

    def _vocabulary(self) -> resources.Arrays:
        zipf = {str(t): z for t, z in self.zipf().items() if self.word_pattern.fullmatch(str(t))}
        corpus = Corpus(zipf, wordfreq_zipf("en").to_dict(), self.forms)
        tokens = list(corpus.entries)
        read = [corpus.reading(token) for token in tokens]
        return {
            "word": resources.as_array(own.word for own in read),
            "base": resources.as_array(own.base for own in read),
            "zipf": np.array([zipf[token] for token in tokens]),
            "name": np.array([o.base[0].isupper() and not corpus.is_noun(o.base) for o in read]),
            "shared": np.array([own.shared for own in read]),
            "foreign": intruders.are_foreign(tokens, self.code)
            & ~np.array([corpus.declines(own.base) for own in read]),
        }

    def plain_words(self) -> pd.DataFrame:
        table = self.vocabulary
        is_base = table.index == table["base"]
        # Function words and adverbs have no other form that is in use. Mass nouns need none.
        others = table["zipf"][~is_base].groupby(table["base"][~is_base]).max()
        has_forms = table["base"].map(others) > table["zipf"] - 2.2
        is_content = has_forms | table["base"].str[0].str.isupper()
        struck = {*self.not_stimuli.split(), *table.index[is_base & table["foreign"]]}
        is_struck = table.index.isin(struck) | table["base"].isin(struck)
        return table[is_content & ~table[["name", "foreign", "shared"]].any(axis=1) & ~is_struck]

    def estimate_syllables(self, word: str) -> int:
        return spelling.syllables(word)


PACK = German(**fields_of("de"), not_stimuli=_LISTS["not_stimuli"])
