"""The chosen nonwords as tables: beside their words, and among them for lexical decision."""

import pandas as pd

from optseg.features.items import Items
from optseg.files.tables.table import as_integers_if_whole
from optseg.languages.language import Language
from optseg.stimuli.letters import compose_characters, unpack_letters, written_words
from optseg.stimuli.nonwords.generation.candidate_pool import CandidatePool
from optseg.stimuli.nonwords.generation.generators import PseudohomophoneGenerator
from optseg.stimuli.nonwords.item import MATCHED_FEATURES, Item
from optseg.stimuli.nonwords.matching.search_state import Slot


def nonword_table(
    word_rows: pd.DataFrame,
    slots: list[Slot],
    pool: CandidatePool,
    earlier_base_words: dict[str, str],
) -> pd.DataFrame:
    """Return nonwords.csv: each filled slot's nonword, its word, and the features of both.

    `word_rows` has each slot's `word` and design. `earlier_base_words` has the word that each
    pseudohomophone of an earlier folder sounds like.
    """
    table = word_rows.reset_index(drop=True)
    language = pool.pronouncer.language
    words = [slot.word for slot in slots]
    nonwords = [slot.nonword for slot in slots if slot.nonword]
    case_models = table["word"]
    if isinstance(pool.generator, PseudohomophoneGenerator):
        base_words = [
            earlier_base_words.get(nonword.form) or pool.generator.base_words[nonword.form]
            for nonword in nonwords
        ]
        table.insert(0, "sounds_like", written_words(base_words, language))
        # A German noun's pseudohomophone has its capital, unless the user chose the words' case.
        has_chosen_case = table["word"] != written_words([word.form for word in words], language)
        case_models = table["word"].where(has_chosen_case, table["sounds_like"])
    texts = [
        _copy_capitals(model, unpack_letters(nonword.form), language)
        for model, nonword in zip(case_models, nonwords, strict=True)
    ]
    table.insert(0, "nonword", texts)
    word_features = feature_table(words, pool).add_prefix("word_")
    return pd.concat([table, feature_table(nonwords, pool), word_features], axis=1)


def feature_table(items: list[Item], pool: CandidatePool) -> pd.DataFrame:
    """Return a row for each item: letters, syllables, the matched features, and transitions."""
    rows = [(len(item.form), item.syllables, *item.features) for item in items]
    table = pd.DataFrame(rows, columns=["letters", "syllables", *MATCHED_FEATURES])
    transitions = [pool.models.segments.transition_frequency(item.form) for item in items]
    return table.astype({"neighbours": int}).assign(transition_frequency=transitions).round(4)


def feature_names(table: pd.DataFrame) -> list[str]:
    """Return the features that nonwords.csv has for both its nonwords and their words."""
    return [column.removeprefix("word_") for column in table if column.startswith("word_")]


def _copy_capitals(model: str, nonword: str, language: Language) -> str:
    """Return the nonword in capitals if the model is, or with a first capital if that has one."""
    if model.isupper():
        nonword = language.upper(nonword)
    elif model[0].isupper():
        nonword = language.upper(nonword[:1]) + nonword[1:]
    return compose_characters(nonword)


def lexical_decision_table(
    items: Items, table: pd.DataFrame, word_features: pd.DataFrame
) -> pd.DataFrame:
    """Return items.csv: the words with all their columns, and their nonwords in the same lists.

    `table` is nonwords.csv, and `word_features` has a row for each of the words in `items`.
    """
    words = items.frame([], items.ids.index).reset_index(drop=True)
    words = words.rename(
        columns={name: name.lower() for name in words if name.lower() in ("list", "condition")}
    )
    measured = [name for name in word_features if name not in words or name == "letters"]
    words[measured] = word_features[measured]
    shared_columns = [name for name in table if name in words and name not in ("word", items.id)]
    nonwords = table[shared_columns].copy()
    nonwords[items.id] = table["nonword"]
    nonwords["template"] = table["word"]
    if "sounds_like" in table:
        nonwords["sounds_like"] = table["sounds_like"]
    words.insert(1, "lexicality", "word")
    combined = pd.concat([words, nonwords.assign(lexicality="nonword")], ignore_index=True)
    combined = pd.DataFrame(
        {name: as_integers_if_whole(column) for name, column in combined.items()}
    )
    return combined.sort_values("list", kind="stable").reset_index(drop=True)
