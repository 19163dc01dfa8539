"""The chosen nonwords as tables: beside their words, and among them for lexical decision."""

from collections.abc import Sequence

import pandas as pd

from optseg.features.items import Items
from optseg.files.tables.table import whole_if_possible
from optseg.languages.language import Language
from optseg.stimuli.nonwords.balance import MATCHED
from optseg.stimuli.nonwords.candidates import Candidates
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.letters import composed, unpacked
from optseg.stimuli.nonwords.proposals import Respellings
from optseg.stimuli.nonwords.shortlists import Place


def described(
    pairs: pd.DataFrame, places: list[Place], stock: Candidates, sounds_like: dict[str, str]
) -> pd.DataFrame:
    """`pairs` has each place's word. It gains the nonword, and the features of both.

    `sounds_like` has the word of each pseudohomophone that is kept from an earlier folder.
    """
    made, language = [place.nonword for place in places if place.nonword], stock.ear.language
    models = pairs["word"]
    if isinstance(source := stock.source, Respellings):
        real = [sounds_like.get(item.form) or source.word_for(item.form) for item in made]
        meant = as_written(real, language)
        pairs.insert(0, "sounds_like", meant)
        # A German noun's pseudohomophone has its capital, unless the user chose the words' case.
        usual = as_written([place.word.form for place in places], language)
        models = models.where(models != usual, pairs["sounds_like"])
    both = zip(models, made, strict=True)
    pairs.insert(0, "nonword", [_cased_as(word, unpacked(i.form), language) for word, i in both])
    of_words = features([place.word for place in places], stock).add_prefix("word_")
    return pd.concat([pairs, features(made, stock), of_words], axis=1)


def features(items: list[Item], stock: Candidates) -> pd.DataFrame:
    rows = [(len(item.form), item.syllables, *item.values) for item in items]
    table = pd.DataFrame(rows, columns=["letters", "syllables", *MATCHED])
    links = [stock.source.chains.transition_frequency(item.form) for item in items]
    return table.astype({"neighbours": int}).assign(transition_frequency=links).round(4)


def as_written(forms: Sequence[str], language: Language) -> list[str]:
    return language.as_written(map(unpacked, forms))


def _cased_as(word: str, nonword: str, language: Language) -> str:
    capitals = len(nonword) if word.isupper() else int(word[0].isupper())
    return composed(language.upper(nonword[:capitals]) + nonword[capitals:])


def lexical_decision(
    items: Items, table: pd.DataFrame, word_features: pd.DataFrame
) -> pd.DataFrame:
    """The words with all their columns, and their nonwords in the same lists and conditions."""
    words = items.frame([], items.ids.index).reset_index(drop=True)
    words = words.rename(columns=lambda c: c.lower() if c.lower() in ("list", "condition") else c)
    spelled = [column for column in word_features if column not in words or column == "letters"]
    words[spelled] = word_features[spelled]
    nonwords = table[[c for c in table if c in words and c not in ("word", items.id)]].copy()
    nonwords[items.id], nonwords["template"] = table["nonword"], table["word"]
    if "sounds_like" in table:
        nonwords["sounds_like"] = table["sounds_like"]
    words.insert(1, "lexicality", "word")
    both = pd.concat([words, nonwords.assign(lexicality="nonword")], ignore_index=True)
    both = pd.DataFrame({name: whole_if_possible(column) for name, column in both.items()})
    return both.sort_values("list", kind="stable").reset_index(drop=True)
