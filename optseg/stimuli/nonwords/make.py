"""Make nonwords for given words, or a number of them for a language."""

import re

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.progress import progress_bar
from optseg.core.spelling import command, option
from optseg.features.items import Items, word_of_pairs
from optseg.features.measuring import Measuring, refuse_foreign, with_remembered
from optseg.files.tables import Reader, Table, TableLike
from optseg.languages.language import Language
from optseg.languages.own import Own, language_for
from optseg.languages.spec import by_column
from optseg.stimuli.lists.conditions import export_notes
from optseg.stimuli.lists.inputs import saved_spec
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.nonwords.balance import cell_labels
from optseg.stimuli.nonwords.letters import packed, unpacked
from optseg.stimuli.nonwords.places import candidates_for, for_any_words, for_words
from optseg.stimuli.nonwords.result import SHORTFALL, Nonwords
from optseg.stimuli.nonwords.sounds import Ear
from optseg.stimuli.nonwords.spec import MOST_NONWORDS, MOST_WORDS, NonwordsSpec
from optseg.stimuli.nonwords.tables import as_written, described, features, lexical_decision


def make(spec: NonwordsSpec) -> Nonwords:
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
    spec = with_remembered(spec, spec.words)
    reader, words, design = Reader(spec), None, None
    if spec.words is not None:
        words, design = words_and_design(spec.words, reader, spec.id)
    usual = "en" if spec.lexicon is None else None
    rotate = design.rotate if design else spec.rotate
    return build(spec.but(language=spec.language or usual, rotate=rotate), reader, words)


def words_and_design(
    words: TableLike, reader: Reader, id: str | None
) -> tuple[Table, ListsSpec | None]:
    """Lists that optseg made also say how they rotate."""
    if (design := saved_spec(words)) is not None:
        return reader.read(words), design
    return reader.read(words, [id]), words.spec if isinstance(words, Lists) else None


def pairs_in(table: Table) -> list[tuple[str, str]]:
    """Each word with its nonword."""
    words, nonwords = (table.text(table.column(name)) for name in ("word", "nonword"))
    return list(zip(words, nonwords, strict=True))


def build(spec: NonwordsSpec, reader: Reader, words: Table | None) -> Nonwords:
    """Previous nonwords stay, unless they were rejected or their word is gone."""
    reader.spec = spec  # the recipe keeps what the lists gave too
    lexicon = None if spec.lexicon is None else reader.read(spec.lexicon)
    before = None if spec.previous is None else reader.read(spec.previous)
    previous = [] if before is None else pairs_in(before)
    reader.files()
    if words is not None and len(words.cells) > MOST_WORDS:
        raise OptsegError(
            f"{words.name} has {len(words.cells):,} words, and nonwords can be matched to at most "
            f"{MOST_WORDS:,}. Choose fewer with `{command('make_lists')}`, or split the table."
        )
    total = (spec.count or 0) if words is None else len(words.cells) * spec.per_word
    if not 1 <= total <= MOST_NONWORDS:
        raise OptsegError(f"That is {total:,} nonwords. Ask for 1 to {MOST_NONWORDS:,}.")
    items, language = _items_and_language(spec, words, lexicon)
    if words is not None and words.find("list") and "lexicality" in words.columns:
        raise OptsegError(
            f'{words.name} has a column "lexicality" already. Give only the words, without it.'
        )

    def plain(text: str) -> str:
        return packed(language.lower(text))

    shown = [] if items is None else list(map(plain, items.ids))
    stock = candidates_for(spec, language, shown, set(map(plain, spec.rejected)))
    earlier = [(plain(word), plain(nonword)) for word, nonword in previous]
    shortfall = pd.DataFrame(columns=SHORTFALL)
    with progress_bar("Making nonwords") as progress:
        if items is None:
            places, notes = for_any_words(total, spec.letters or "4..10", earlier, stock, progress)
            pairs = pd.DataFrame({"word": as_written([p.word.form for p in places], language)})
        else:
            design = _design(items)
            cells = pd.factorize(cell_labels(design))[0].tolist()
            filled, reasons = for_words(shown, cells, spec.per_word, earlier, stock, progress)
            places = [place for own in filled for place in own]
            pairs = design.iloc[np.repeat(np.arange(len(filled)), list(map(len, filled)))]
            short = [(items.ids.iloc[i], len(filled[i]), reasons[i]) for i in sorted(reasons)]
            shortfall = pd.DataFrame(short, columns=SHORTFALL)
            notes = [] if items.table is None else list(items.table.notes)
    if pairs.empty:
        why = "".join(f'\n"{row.word}": {row.reason}' for row in shortfall.head(5).itertuples())
        raise OptsegError(f"No nonword could be made. {' '.join(notes)}{why}")
    sounds_like = {}
    if before is not None and before.find("sounds_like"):
        nonwords, meant = (map(plain, before.text(name)) for name in ("nonword", "sounds_like"))
        sounds_like = dict(zip(nonwords, meant, strict=True))
    table, both = described(pairs.reset_index(drop=True), places, stock, sounds_like), None
    if items and "list" in table:
        both = lexical_decision(items, table, features(stock.words(shown), stock))
    if strays := [nonword for nonword in table["nonword"] if stock.sieve.is_stray(plain(nonword))]:
        notes.append(
            f"To match the words, {len(strays):,} had to be spellings that are in none of "
            "optseg's dictionaries, but occur on the web, as surnames or slips, less than once in "
            f"ten million words: {listing(strays, 30)}."
        )
    notes += _unscreened(stock.ear) + language.notes_on("neighbours")
    notes += [] if both is None else export_notes(both)
    if taken := sorted({nonword for _, nonword in earlier}.intersection(shown)):
        names = listing(map(unpacked, taken))
        notes.append(f"Some nonwords had to go, because they are among the words: {names}.")
    notes += _changes([pair for pair in previous if pair[1]], table)
    doubts = {
        text: place.nonword.doubt
        for text, place in zip(table["nonword"], places, strict=True)
        if place.nonword and place.nonword.doubt
    }
    return Nonwords(table, shortfall, both, total, stock.ear, doubts, reader=reader, notes=notes)


def _items_and_language(
    spec: NonwordsSpec, words: Table | None, lexicon: Table | None
) -> tuple[Items | None, Language]:
    columns = by_column(spec.language)
    measuring = Measuring(language_for(columns.pop("", None), lexicon), columns)
    items = None
    if words is not None:
        items = Items.from_table(words, spec.id or word_of_pairs(words), measuring)
        if (
            spec.id is None
            and words.find("word") not in (None, items.id)
            and not items.ids.is_unique
        ):
            raise OptsegError(
                f'The first column of {words.name}, "{items.id}", repeats its values, so it may '
                f"not hold the words. Name their column, as in {option('id', words.find('word'))}."
            )
    if absent := [name for name in columns if not (words and words.find(name)) and name != "word"]:
        raise OptsegError(
            f'{option("language")} names "{absent[0]}", which is no column of the words.'
        )
    language = measuring.language_of(items.id if items else "word")
    if reason := language.lacks.get("nonwords"):
        raise OptsegError(f"Nonwords cannot be made in {language.name}: {reason}.")
    if items and not spec.cross_language:
        refuse_foreign(list(items.ids), language, items.id)
    return items, language


def _unscreened(ear: Ear) -> list[str]:
    """What the screens could not do in this language."""
    language, notes = ear.language, []
    if isinstance(language, Own) and language.like is None:
        notes.append("Only the words of your lexicon are known to be real, so others may be here.")
    if ear.speaker is None:
        notes.append(f"espeak cannot read {language.name}, so some may sound like real words.")
    if not (language.offensive.words or language.offensive.published):
        notes.append(f"optseg has no list of offensive words in {language.name}.")
    return notes


def _changes(previous: list[tuple[str, str]], table: pd.DataFrame) -> list[str]:
    """Each nonword that is gone, beside the one that its word has now."""
    before, now = ({nonword for _, nonword in pairs} for pairs in (previous, _pairs(table)))
    new = [pair for pair in _pairs(table) if pair[1] not in before]
    changed, gone = [], []
    for word, nonword in (pair for pair in previous if pair[1] not in now):
        if heir := next((pair for pair in new if pair[0] == word), None):
            new.remove(heir)
            changed.append(f"{nonword} by {heir[1]}")
        else:
            gone.append(nonword)
    parts = {"Replaced": changed, "Gone": gone, "New": [nonword for _, nonword in new]}
    said = " ".join(f"{name}: {listing(own, 30)}." for name, own in parts.items() if own)
    return [said or "No nonword has changed."] if previous else []


def _pairs(table: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(table["word"], table["nonword"], strict=True))


def _design(items: Items) -> pd.DataFrame:
    """Each word, with its place in the design."""
    table = items.ids.to_frame("word")
    if items.table is None:
        return table
    design = [c for c in items.table.columns if re.fullmatch("list|condition|.+_level", c.lower())]
    return table.join(items.frame([], items.ids.index)[design].rename(columns=str.lower))
