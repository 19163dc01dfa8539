"""A language whose words are those of wordfreq's list that simplemma's dictionary knows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

import numpy as np
import pandas as pd

from optseg import __version__
from optseg.files import resources
from optseg.languages import intruders
from optseg.languages.language import Language, Lexicon, WordPool
from optseg.languages.norms import Norm, look_up, wordfreq_key, wordfreq_keys


@dataclass(frozen=True, eq=False)
class Lemmatised(Language):
    # About the size of Lexique. With only the top 40,000, OLD20 agrees far less with its values.
    lexicon_size: int = 150_000
    not_stimuli: str = ""  # words, between spaces, that the pool's rules let through
    homographs: str = ""  # spellings of two words that sound different, if the pack knows them

    @cached_property
    def forms(self) -> Mapping[str, str]:
        """Every form that simplemma knows, with its base form. This takes seconds to read."""
        from simplemma.strategies import DefaultDictionaryFactory

        return DefaultDictionaryFactory().get_dictionary(str(self.lemmas))

    def spellings(self, token: str) -> list[str]:
        """What one of wordfreq's tokens may stand for, the likeliest first."""
        token = token[:-1] + "ς" if token.endswith("σ") else token
        return [token, token.capitalize()]

    def entry(self, token: str) -> tuple[str, str] | None:
        """A token's spelling and base form."""
        for word in self.spellings(token):
            if base := self.forms.get(word):
                return word, base
        return None

    def is_name(self, word: str, base: str) -> bool:
        return word[0].isupper() or base[0].isupper()

    def is_also_name(self, word: str) -> bool:
        """As Spanish rosa is. wordfreq's count for it is partly that of the name."""
        return self.forms.get(word.capitalize(), "")[:1].isupper()

    @cached_property
    def vocabulary(self) -> pd.DataFrame:
        """Indexed by word, the most frequent first: `base`, `zipf`, `name` and `foreign`.

        `foreign` also marks the words that are names as well.
        """
        stored = self._stored("words", self._vocabulary)
        words, bases = (resources.as_texts(stored.pop(name)) for name in ("word", "base"))
        table = pd.DataFrame(stored, pd.Index(words, dtype=object))
        return table.assign(base=pd.Series(bases, table.index, object))

    def _stored(self, name: str, compute: Callable[[], resources.Arrays]) -> resources.Arrays:
        key = f"{__version__} {version('wordfreq')} {version('simplemma')} {self.not_stimuli}"
        return resources.cached(f"{name}-{self.code}", key, compute)

    def _vocabulary(self) -> resources.Arrays:
        zipf, is_word = self.zipf(), self.word_pattern.fullmatch
        known = {t: found for t in zipf.index.tolist() if is_word(t) and (found := self.entry(t))}
        tokens, (words, bases) = list(known), zip(*known.values(), strict=True)
        is_latin = self.scripts[0] == "Latin"
        return {
            "word": resources.as_array(words),
            "base": resources.as_array(bases),
            "zipf": zipf[pd.Index(tokens, dtype=object)].to_numpy(),
            "name": np.array([self.is_name(*entry) for entry in known.values()]),
            "foreign": np.array([self.is_also_name(word) for word in words])
            | (is_latin and intruders.are_foreign(tokens, self.code)),
        }

    def by_frequency(self) -> pd.Index:
        words = self.vocabulary.index[~self.vocabulary["name"]]
        return pd.Index(dict.fromkeys(map(self.lower, words.tolist())), dtype=object)

    @cached_property
    def lexicon(self) -> Lexicon:
        def compute() -> resources.Arrays:
            return {"words": resources.as_array(self._most_frequent())}

        stored = self._stored(f"lexicon-{self.lexicon_size}", compute)
        return tuple(resources.as_texts(stored["words"]))

    @property
    def lexicon_sources(self) -> tuple[str, ...]:
        return ("wordfreq", "simplemma")

    def other_words(self) -> list[str]:
        return list(self.forms)

    def bases(self, words: Sequence[str]) -> pd.Series:
        """Each word's base form, or NaN."""
        found = look_up(self.vocabulary["base"], words)
        for at in found.index[found.isna()]:  # too rare for wordfreq
            found[at] = (self.entry(wordfreq_key(words[at], self.code)) or (None, np.nan))[1]
        return found

    def are_homographs(self, words: Sequence[str]) -> list[bool]:
        listed = set(self.lower(self.homographs).split())
        return [self.lower(word) in listed for word in words]

    def inflected(self, words: Sequence[str]) -> Sequence[bool | None]:
        """None for a word that is not known."""
        bases = self.bases(words)
        own, theirs = (wordfreq_keys(x, self.code) for x in (words, bases.fillna("").tolist()))
        return [a != b if b else None for a, b in zip(own, theirs, strict=True)]

    def offered(self) -> list[Norm | str]:
        return super().offered() + ["inflected"] + ["homograph"] * bool(self.homographs)

    def plain_words(self) -> pd.DataFrame:
        """The vocabulary's nouns, verbs and adjectives, as far as they can be told."""
        table = self.vocabulary
        is_base = table.index == table["base"]
        # Function words, abbreviations and most intruders have no other form that is in use.
        others = table["zipf"][~is_base].groupby(table["base"][~is_base]).max()
        has_forms = (table["base"].map(others) > table["zipf"] - 2.2).to_numpy()
        if (
            has_forms[is_base & (table["zipf"] >= 4)].mean() < 0.5
        ):  # a language that hardly inflects
            has_forms = np.ones(len(table), bool)
        struck = {*self.not_stimuli.split(), *table.index[is_base & table["foreign"]]}
        if self.first_names:
            struck |= set(self.first_names()["name"].str.lower())
        is_struck = table.index.isin(struck) | table["base"].isin(struck)
        return table[has_forms & ~table["name"] & ~table["foreign"] & ~is_struck]

    @cached_property
    def _plain(self) -> dict[str, list[str]]:
        def compute() -> resources.Arrays:
            table = self.plain_words()
            is_native = (table.index == table["base"]) & (table["zipf"] >= 2)
            native = map(self.lower, table.index[is_native])
            return {"all": resources.as_array(table.index), "native": resources.as_array(native)}

        stored = self._stored("plain-words", compute)
        return {name: resources.as_texts(array) for name, array in stored.items()}

    def pool(self) -> WordPool:
        title = f"wordfreq's {self.name} list and simplemma's, less names and foreign words"
        words = pd.Series(self._plain["all"], dtype=object)
        limits = ["wordfreq=2.8..6", "inflected=no"] + ["homograph=no"] * bool(self.homographs)
        return WordPool(title, words, self.screened, limits)

    def native_words(self) -> Iterable[str]:
        return self._plain["native"]
