"""The step `screen_puns`, which screens sentences for homographic puns."""

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.features.items import Items
from optseg.features.sentences import word_counts
from optseg.files.tables import Reader, Table
from optseg.files.tables.names import renames_for_clashing_columns
from optseg.models import pretrained
from optseg.models.puns import MAX_SENTENCE_WORDS, bundled_pun_model, token_spans, tokens_of
from optseg.models.wordnet import wordnet_file
from optseg.stimuli.puns.constants import MIN_PROBABILITY_FOR_SENSES
from optseg.stimuli.puns.result import Puns
from optseg.stimuli.puns.senses import choose_sense_pairs
from optseg.stimuli.puns.spec import PunsSpec

MAX_SENTENCES = 50_000


def screen_puns(spec: PunsSpec) -> Puns:
    """Return each sentence's probability of a pun, its likeliest word, and two of its senses."""
    # The reader remembers what it has read, for the recipe and the codebook.
    reader = Reader(spec)
    table = reader.read(spec.sentences, [spec.id or "sentence"])
    reader.checked_input_files()  # This refuses a sheet or an encoding that no file has used.
    items = Items.from_table(table, spec.id or table.find_column("sentence"))
    _refuse_unusable_sentences(items, table)
    # Whatever may be missing is checked first, so that a failed download costs no work.
    pretrained.require_model_libraries(pretrained.PUN_MODEL)
    wordnet_file()  # This downloads WordNet if need be.

    sentences = list(items.ids)
    model = bundled_pun_model()
    judgement = model.predict(sentences)
    probabilities = judgement.probability.round(4)
    word_spans = list(map(_span_of_token, sentences, judgement.token_index))
    first_senses, second_senses = _describe_senses(sentences, judgement.token_index, probabilities)
    new_columns = {
        "sentence": sentences,
        "probability": probabilities,
        "word": [text[start:end] for text, (start, end) in zip(sentences, word_spans, strict=True)],
        "sense_1": first_senses,
        "sense_2": second_senses,
    }
    return Puns(
        table=_join_user_columns(new_columns, table, items.id),
        word_spans=word_spans,
        pun_share=model.calibration.pun_share,
        reader=reader,
        notes=table.notes,
    )


def _refuse_unusable_sentences(items: Items, table: Table) -> None:
    """Refuse too many sentences, a column of single words, and a sentence that is too long."""
    if len(items.ids) > MAX_SENTENCES:
        raise OptsegError(f"{table.name} has more than {MAX_SENTENCES:,} sentences. Divide it.")
    lengths = word_counts(list(items.ids))
    if max(lengths) < 2:
        raise OptsegError(
            f'"{items.id}" in {table.name} holds no sentences. '
            f"Name their column with {option('id')}."
        )
    for (row, sentence), n_words in zip(items.ids.items(), lengths, strict=True):
        if n_words > MAX_SENTENCE_WORDS or len(tokens_of(sentence)) > 2 * MAX_SENTENCE_WORDS:
            raise OptsegError(
                f"{table.name}, row {row}: over {MAX_SENTENCE_WORDS} words. Give each sentence its "
                "own row."
            )


def _span_of_token(sentence: str, position: int) -> tuple[int, int]:
    """Return where a sentence's token starts and ends, in characters, or (0, 0) if it has none."""
    spans = token_spans(sentence)
    return spans[position] if spans else (0, 0)


def _describe_senses(
    sentences: list[str], word_positions: np.ndarray, probabilities: np.ndarray
) -> tuple[list[str], list[str]]:
    """Return the first and the second sense of each sentence's pun word, as "name: definition".

    `word_positions` says which token of each sentence that word is. A text is empty if a pun is
    unlikely, or if WordNet has too few senses of the word.
    """
    first_senses = [""] * len(sentences)
    second_senses = [""] * len(sentences)
    rows = np.flatnonzero(probabilities >= MIN_PROBABILITY_FOR_SENSES)
    tokens = [tokens_of(sentences[row]) for row in rows]
    sense_pairs = choose_sense_pairs(tokens, list(word_positions[rows]))
    for row, senses in zip(rows, sense_pairs, strict=True):
        for column, sense in zip((first_senses, second_senses), senses, strict=False):
            column[row] = f"{sense.name()}: {sense.definition()}"
    return first_senses, second_senses


def _join_user_columns(new_columns: dict, table: Table, sentence_column: str) -> pd.DataFrame:
    """Return the new columns followed by the user's, which are renamed where their names clash."""
    user_columns = table.typed_frame().drop(columns=sentence_column).reset_index(drop=True)
    user_columns = user_columns.rename(
        columns=renames_for_clashing_columns(user_columns.columns, new_columns)
    )
    return user_columns.assign(**new_columns)[[*new_columns, *user_columns.columns]]
