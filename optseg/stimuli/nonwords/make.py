"""The step `make_nonwords`, which makes nonwords for the user's words, or a number of them."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.core.progress import Progress, progress_bar
from optseg.features.items import Items, word_column_of_pairs
from optseg.features.measurement_options import (
    MeasurementOptions,
    refuse_other_language,
    with_inherited_language,
)
from optseg.files.tables import Reader, Table, TableLike
from optseg.languages.language import Language
from optseg.languages.spec import parse_languages
from optseg.languages.user_lexicon import choose_language
from optseg.stimuli.letters import packed_lower_case, unpack_letters, written_words
from optseg.stimuli.lists.candidates.inputs import read_saved_spec
from optseg.stimuli.lists.export.conditions_files import psychopy_notes
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.nonwords.balance import cell_labels
from optseg.stimuli.nonwords.generation.candidate_pool import CandidatePool
from optseg.stimuli.nonwords.matching.fill_slots import (
    EarlierPairs,
    match_to_random_words,
    match_to_words,
)
from optseg.stimuli.nonwords.matching.search_state import Slot
from optseg.stimuli.nonwords.output.messages import (
    missing_screen_notes,
    replacement_notes,
    web_spelling_notes,
)
from optseg.stimuli.nonwords.output.tables import (
    feature_table,
    lexical_decision_table,
    nonword_table,
)
from optseg.stimuli.nonwords.result import SHORTFALL_COLUMNS, Nonwords
from optseg.stimuli.nonwords.spec import MAX_NONWORDS, MAX_WORDS, NonwordsSpec

_DEFAULT_LETTERS = "4..10"


class _Matching(NamedTuple):
    """The outcome of the search for nonwords."""

    slots: list[Slot]  # the filled ones
    word_rows: pd.DataFrame  # each slot's `word`, with its list and condition
    shortfall: pd.DataFrame
    notes: list[str]


def make_nonwords(spec: NonwordsSpec) -> Nonwords:
    """Return nonwords that are matched to the spec's words, or to words drawn from the lexicon."""
    _refuse_conflicting_options(spec)
    spec = with_inherited_language(spec, spec.words)
    reader = Reader(spec)
    words, lists_spec = read_words(spec.words, reader, spec.id)
    default_language = "en" if spec.lexicon is None else None
    rotate = lists_spec.rotate if lists_spec else spec.rotate
    spec = spec.with_changes(language=spec.language or default_language, rotate=rotate)
    return build_nonwords(spec, reader, words)


def read_words(
    source: TableLike | None, reader: Reader, id_column: str | None
) -> tuple[Table | None, ListsSpec | None]:
    """Return the table of words, if any, and the spec of their lists if optseg made those.

    That spec says how the lists rotate.
    """
    if source is None:
        return None, None
    lists_spec = read_saved_spec(source)
    if lists_spec is not None:
        return reader.read(source), lists_spec
    table = reader.read(source, [id_column])
    return table, source.spec if isinstance(source, Lists) else None


def word_nonword_pairs(table: Table) -> list[tuple[str, str]]:
    """Return the texts under "word" and "nonword" in each row of a table."""
    words, nonwords = (table.text(table.require_column(name)) for name in ("word", "nonword"))
    return list(zip(words, nonwords, strict=True))


def build_nonwords(spec: NonwordsSpec, reader: Reader, words: Table | None) -> Nonwords:
    """Make the nonwords for a complete spec, whose words have been read already.

    The nonwords in `spec.previous` stay, unless they were rejected or their word is gone.
    """
    reader.spec = spec  # The recipe keeps what the lists gave too.
    lexicon = None if spec.lexicon is None else reader.read(spec.lexicon)
    previous = None if spec.previous is None else reader.read(spec.previous)
    earlier_texts = [] if previous is None else word_nonword_pairs(previous)
    reader.checked_input_files()
    n_requested = _count_requested(spec, words)
    items, language = _items_and_language(spec, words, lexicon)

    forms = [] if items is None else [packed_lower_case(word, language) for word in items.ids]
    earlier_pairs = [
        (packed_lower_case(word, language), packed_lower_case(nonword, language))
        for word, nonword in earlier_texts
    ]
    pool = CandidatePool(spec, language, forms)
    with progress_bar("Making nonwords") as progress:
        if items is None:
            matching = _match_to_lexicon(n_requested, spec.letters, earlier_pairs, pool, progress)
        else:
            matching = _match_to_items(items, forms, spec.per_word, earlier_pairs, pool, progress)
    _refuse_empty_result(matching)

    base_words = _earlier_base_words(previous, language)
    table = nonword_table(matching.word_rows, matching.slots, pool, base_words)
    notes = [
        *matching.notes,
        *web_spelling_notes(table["nonword"], pool.screen, language),
        *missing_screen_notes(pool.pronouncer),
        *language.notes_on("neighbours"),
    ]
    lexical_decision = None
    if items and "list" in table:
        word_features = feature_table(pool.measure_words(forms), pool)
        lexical_decision = lexical_decision_table(items, table, word_features)
        notes += psychopy_notes(lexical_decision)
    earlier_nonwords = {nonword for _, nonword in earlier_pairs}
    if among_words := sorted(earlier_nonwords.intersection(forms)):
        names = listing(map(unpack_letters, among_words))
        notes.append(f"Some nonwords had to go, because they are among the words: {names}.")
    notes += replacement_notes(earlier_texts, table)
    failed_screens = {
        text: slot.nonword.failed_screen
        for text, slot in zip(table["nonword"], matching.slots, strict=True)
        if slot.nonword and slot.nonword.failed_screen
    }
    return Nonwords(
        table=table,
        shortfall=matching.shortfall,
        items=lexical_decision,
        n_requested=n_requested,
        pronouncer=pool.pronouncer,
        failed_screens=failed_screens,
        reader=reader,
        notes=notes,
    )


def _refuse_conflicting_options(spec: NonwordsSpec) -> None:
    """Refuse a spec with both or neither of words and a count, or with options that clash."""
    if (spec.words is None) == (spec.count is None):
        raise OptsegError(f"Give either a file of words to match, or {option('count')}.")
    if spec.words is not None and spec.letters is not None:
        raise OptsegError(
            f"{option('letters')} goes with {option('count')}. A nonword is as long as its word."
        )
    if spec.count is not None and spec.per_word != 1:
        raise OptsegError(f"{option('per_word')} goes with words, not with {option('count')}.")
    if spec.blend and spec.pseudohomophones:
        raise OptsegError(f"Choose either {option('blend')} or {option('pseudohomophones')}.")


def _count_requested(spec: NonwordsSpec, words: Table | None) -> int:
    """Return how many nonwords are asked for in all, and refuse too many words or nonwords."""
    if words is None:
        total = spec.count or 0
    elif len(words.cells) > MAX_WORDS:
        raise OptsegError(
            f"{words.name} has {len(words.cells):,} words, and nonwords can be matched to at most "
            f"{MAX_WORDS:,}. Choose fewer with `{command('make_lists')}`, or split the table."
        )
    else:
        total = len(words.cells) * spec.per_word
    if not 1 <= total <= MAX_NONWORDS:
        raise OptsegError(f"That is {total:,} nonwords. Ask for 1 to {MAX_NONWORDS:,}.")
    return total


def _items_and_language(
    spec: NonwordsSpec, words: Table | None, lexicon: Table | None
) -> tuple[Items | None, Language]:
    """Return the words as items, if there are any, and the language to imitate.

    It refuses a language that has no nonwords, and words that do not suit it or the step.
    """
    column_languages = parse_languages(spec.language)
    measuring = MeasurementOptions(
        choose_language(column_languages.pop("", None), lexicon), column_languages
    )
    items = None if words is None else _word_items(words, spec.id, measuring)
    for column in column_languages:
        if column != "word" and not (words and words.find_column(column)):
            raise OptsegError(
                f'{option("language")} names "{column}", which is no column of the words.'
            )
    language = measuring.language_of(items.id if items else "word")
    if reason := language.lacks.get("nonwords"):
        raise OptsegError(f"Nonwords cannot be made in {language.name}: {reason}.")
    if items and not spec.cross_language:
        refuse_other_language(list(items.ids), language, items.id)
    if words is not None and words.find_column("list") and "lexicality" in words.columns:
        raise OptsegError(
            f'{words.name} has a column "lexicality" already. Give only the words, without it.'
        )
    return items, language


def _word_items(words: Table, id_column: str | None, measuring: MeasurementOptions) -> Items:
    """Return a table's words as items, and refuse to guess a column that seems not to hold them."""
    items = Items.from_table(words, id_column or word_column_of_pairs(words), measuring)
    word_column = words.find_column("word")
    if id_column is None and word_column not in (None, items.id) and not items.ids.is_unique:
        raise OptsegError(
            f'The first column of {words.name}, "{items.id}", repeats its values, so it may '
            f"not hold the words. Name their column, as in {option('id', word_column)}."
        )
    return items


def _match_to_lexicon(
    count: int,
    letters: str | None,
    earlier_pairs: EarlierPairs,
    pool: CandidatePool,
    progress: Progress,
) -> _Matching:
    """Find `count` nonwords for random words whose length is within `letters`, such as "4..6"."""
    letters = letters or _DEFAULT_LETTERS
    slots = match_to_random_words(count, letters, earlier_pairs, pool, progress)
    words = written_words([slot.word.form for slot in slots], pool.pronouncer.language)
    notes = []
    if len(slots) < count:
        notes.append(
            f"The lexicon gives few more spellings of {letters} letters. "
            f"Allow more with {option('letters')}."
        )
    no_shortfall = pd.DataFrame(columns=SHORTFALL_COLUMNS)
    return _Matching(slots, pd.DataFrame({"word": words}), no_shortfall, notes)


def _match_to_items(
    items: Items,
    forms: list[str],
    per_word: int,
    earlier_pairs: EarlierPairs,
    pool: CandidatePool,
    progress: Progress,
) -> _Matching:
    """Find `per_word` nonwords for each of the user's words, whose packed spellings are `forms`."""
    design = _design_table(items)
    cells = pd.factorize(cell_labels(design))[0].tolist()
    slots_by_word, reasons = match_to_words(forms, cells, per_word, earlier_pairs, pool, progress)
    n_filled = list(map(len, slots_by_word))
    shortfall = [(items.ids.iloc[row], n_filled[row], reasons[row]) for row in sorted(reasons)]
    return _Matching(
        slots=[slot for slots in slots_by_word for slot in slots],
        word_rows=design.iloc[np.repeat(np.arange(len(n_filled)), n_filled)],
        shortfall=pd.DataFrame(shortfall, columns=SHORTFALL_COLUMNS),
        notes=[] if items.table is None else list(items.table.notes),
    )


def _design_table(items: Items) -> pd.DataFrame:
    """Return each `word`, with any columns of its table for its list, condition and levels."""
    words = items.ids.to_frame("word")
    if items.table is None:
        return words
    columns = [
        name
        for name in items.table.columns
        if re.fullmatch("list|condition|.+_level", name.lower())
    ]
    return words.join(items.frame([], items.ids.index)[columns].rename(columns=str.lower))


def _refuse_empty_result(matching: _Matching) -> None:
    """Raise an error with the first few words' reasons if not one nonword was found."""
    if matching.slots:
        return
    rows = matching.shortfall.head(5).itertuples()
    reasons = "".join(f'\n"{row.word}": {row.reason}' for row in rows)
    raise OptsegError(f"No nonword could be made. {' '.join(matching.notes)}{reasons}")


def _earlier_base_words(previous: Table | None, language: Language) -> dict[str, str]:
    """Return the word that each pseudohomophone of an earlier folder sounds like, both as forms."""
    if previous is None or not previous.find_column("sounds_like"):
        return {}
    pairs = zip(previous.text("nonword"), previous.text("sounds_like"), strict=True)
    return {
        packed_lower_case(nonword, language): packed_lower_case(word, language)
        for nonword, word in pairs
    }
