"""The built-in pools of words."""

from dataclasses import dataclass, replace

import pandas as pd

from optseg.features import form, norms, screen
from optseg.features.names import first_names
from optseg.tables import Table, read_table


@dataclass(frozen=True)
class WordPool:
    title: str
    words: pd.Series
    sources: set[str]
    screened: str  # what `screen.is_unsuitable` takes out
    limits: list[str]  # each end gives way to one that the user states for its feature


def name_pool(language: str) -> Table:
    """First names come as a table, because they have columns of their own."""
    names = first_names(language)
    table = read_table(names[[not screen.is_offensive(name, language) for name in names["name"]]])
    source = "the 1990 US Census" if language == "en" else "Faker's Dutch list"
    return replace(table, name=f"the first names of {source}")


def word_pool(language: str) -> WordPool:
    if language == "en":
        words = pd.Series(norms.subtlex_us().index, dtype=object)
        limits = ["pos=noun,verb", "lg10wf=1.5..5.5", "phonemes=2..15"]
        screened = "contraction, auxiliary, abbreviation, profanity or slur"
        return WordPool("SUBTLEX-US", words, {"subtlex-us"}, screened, limits)
    # wordfreq's list has no parts of speech. Names and English words are as frequent in English.
    dutch = pd.Series(form.lexicon("nl"), dtype=object)
    here, english = (norms.look_up(norms.wordfreq_zipf(code), dutch) for code in ("nl", "en"))
    names = first_names("nl")["name"].str.lower()
    words = dutch[~(english > here - 0.7) & ~dutch.isin(names)].reset_index(drop=True)
    title = "wordfreq's Dutch list, less English words and common first names"
    screened = "profanity, slur, or word without a vowel or under three letters"
    return WordPool(title, words, {"wordfreq"}, screened, ["wordfreq=2.8..6"])
