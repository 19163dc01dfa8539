"""Make nonwords for given words, or a number of them for a language."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, check_choice, counted, listing
from optseg.core.progress import Progress, progress_bar
from optseg.core.spelling import option
from optseg.features.items import Items
from optseg.features.measuring import Measuring
from optseg.files.tables import Reader, Table, TableLike
from optseg.files.tables.levels import parse_limit
from optseg.languages import language_codes, pack
from optseg.stimuli.lists.conditions import export_notes
from optseg.stimuli.lists.inputs import saved_spec
from optseg.stimuli.lists.result import Lists
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.nonwords.chains import learn
from optseg.stimuli.nonwords.choose import Maker, choose
from optseg.stimuli.nonwords.letters import WORD, composed, length
from optseg.stimuli.nonwords.result import SHORTFALL, Nonwords, lexical_decision
from optseg.stimuli.nonwords.sieve import sieve_for
from optseg.stimuli.nonwords.spec import MOST_NONWORDS, NonwordsSpec

LEAST_LEXICON = 50


def make(spec: NonwordsSpec) -> Nonwords:
    if (spec.words is None) == (spec.count is None):
        raise OptsegError(f"Give either a file of words to match, or {option('count')}.")
    if spec.words is not None and spec.letters is not None:
        raise OptsegError(
            f"{option('letters')} goes with {option('count')}. A nonword is as long as its word."
        )
    if spec.count is not None and spec.per_word != 1:
        raise OptsegError(f"{option('per_word')} goes with words, not with {option('count')}.")
    reader, words, design = Reader(spec), None, None
    if spec.words is not None:
        words, design = words_and_design(spec.words, reader, spec.id)
    # With a lexicon and no language, syllables are runs of vowels.
    usual = (design.language or "en") if design else None if spec.lexicon is not None else "en"
    rotate = design.rotate if design else spec.rotate
    return build(spec.but(language=spec.language or usual, rotate=rotate), reader, words)


def words_and_design(
    words: TableLike, reader: Reader, id: str | None
) -> tuple[Table, ListsSpec | None]:
    """Lists that optseg made also say which language they are in, and how they rotate."""
    if (design := saved_spec(words)) is not None:
        return reader.read(words), design
    return reader.read(words, [id]), words.spec if isinstance(words, Lists) else None


def pairs_in(table: Table) -> list[tuple[str, str]]:
    """Each word with its nonword, in lower case."""
    words, nonwords = (table.text(table.column(name)).str.lower() for name in ("word", "nonword"))
    return list(zip(words, nonwords, strict=True))


def build(spec: NonwordsSpec, reader: Reader, words: Table | None) -> Nonwords:
    """Previous nonwords stay, if their word is still there and they still pass."""
    reader.spec = spec  # the recipe keeps what the lists gave too
    lexicon = None if spec.lexicon is None else reader.read(spec.lexicon)
    previous = [] if spec.previous is None else pairs_in(reader.read(spec.previous))
    reader.files()
    languages = list(dict.fromkeys([spec.language or "en", *spec.not_in]))
    for code in languages:
        check_choice("language", code, language_codes())
    items = (
        None if words is None else Items.from_table(words, spec.id, Measuring(pack(languages[0])))
    )
    if words is not None and words.find("list") and "lexicality" in words.columns:
        raise OptsegError(
            f'{words.name} has a column "lexicality" already. Give only the words, without it.'
        )
    total = len(items.ids) * spec.per_word if items else spec.count or 0
    if not 1 <= total <= MOST_NONWORDS:
        raise OptsegError(f"That is {total:,} nonwords. Ask for 1 to {MOST_NONWORDS:,}.")

    rng = np.random.default_rng(spec.seed)
    known = _built_in(languages[0]) if lexicon is None else _own(lexicon)
    shown = [] if items is None else [composed(word.lower()) for word in items.ids]
    sieve = sieve_for(languages, known, shown)
    reference = pack(languages[0]).lexicon if lexicon is None else tuple(known)
    maker = Maker(learn(known, languages[0]), sieve, reference, spec.language, spec.blend)
    kept = [pair for pair in previous if pair[1] not in spec.rejected]
    passing = set(
        sieve.sift([nonword for _, nonword in kept], len(kept), Counter()) if kept else []
    )
    kept = [pair for pair in kept if pair[1] in passing]
    taken, shortfall = {*spec.rejected, *passing}, pd.DataFrame(columns=SHORTFALL)
    with progress_bar("Making nonwords") as progress:
        if items is None:
            pairs, notes = _any_words(
                maker, known, total, spec.letters or "4..10", kept, taken, rng, progress
            )
        else:
            chosen, reasons = choose(maker, shown, spec.per_word, taken, rng, progress, kept)
            rows = [
                (row, items.ids[row], _cased_as(items.ids[row], nonword))
                for row, nonwords in zip(items.ids.index, chosen, strict=True)
                for nonword in nonwords
            ]
            pairs = pd.DataFrame(rows, columns=["row", "word", "nonword"]).set_index("row")
            short = [(items.ids.iloc[i], len(chosen[i]), reasons[i]) for i in sorted(reasons)]
            shortfall = pd.DataFrame(short, columns=SHORTFALL)
            notes = [] if items.table is None else list(items.table.notes)
    if pairs.empty:
        why = "".join(f'\n"{row.word}": {row.reason}' for row in shortfall.head(5).itertuples())
        raise OptsegError(f"No nonword could be made. {' '.join(notes)}{why}")
    table = _described(pairs, items, maker)
    both = (
        lexical_decision(items, table, maker.features(shown)) if items and "list" in table else None
    )
    notes += [] if both is None else export_notes(both)
    notes += [_changes(previous, table["nonword"])] if previous else []
    return Nonwords(table, shortfall, both, total, reader=reader, notes=notes)


def _changes(previous: list[tuple[str, str]], now: pd.Series) -> str:
    before = pd.Series([nonword for _, nonword in previous])
    gone, new = before[~before.isin(now.str.lower())], now[~now.str.lower().isin(before)]
    return f"Gone: {listing(gone, 30) or 'none'}. New: {listing(new, 30) or 'none'}."


def _described(pairs: pd.DataFrame, items: Items | None, maker: Maker) -> pd.DataFrame:
    """Each nonword with its word's place in the design, and the features of both."""
    table = pairs[["nonword", "word"]]
    if items is not None and items.table is not None:
        design = [
            c for c in items.table.columns if re.fullmatch("list|condition|.+_level", c.lower())
        ]
        table = table.join(items.frame([], items.ids.index)[design].rename(columns=str.lower))
    own, of_words = (maker.features(list(table[c].str.lower())) for c in ("nonword", "word"))
    return pd.concat([table.reset_index(drop=True), own, of_words.add_prefix("word_")], axis=1)


def _built_in(language: str) -> list[str]:
    """Plain native words: loans, names and abbreviations would teach odd spellings."""
    own = pack(language)
    return [
        w for w in own.native_words() if w.isascii() and w.islower() and not own.is_unsuitable(w)
    ]


def _own(table: Table) -> list[str]:
    text = " ".join(table.text(table.find("word") or table.columns[0])).lower()
    words = list(dict.fromkeys(word for word in WORD.findall(composed(text)) if length(word) > 1))
    if len(words) < LEAST_LEXICON:
        raise OptsegError(
            f"{table.name} has {counted(len(words), 'word')}, and a lexicon needs {LEAST_LEXICON}."
        )
    return words


def _cased_as(word: str, nonword: str) -> str:
    return composed(
        nonword.upper()
        if word.isupper()
        else nonword.capitalize()
        if word[0].isupper()
        else nonword
    )


def _any_words(
    maker: Maker,
    known: list[str],
    count: int,
    letters: str,
    rows: list[tuple[str, str]],
    taken: set[str],
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[pd.DataFrame, list[str]]:
    """Adds to `rows`. Templates are drawn from the lexicon, again and again if it is small."""
    lengths = pd.Series([length(word) for word in known], dtype=float)
    fitting = np.array(known)[
        parse_limit(f"letters={letters}", "letters", lengths).codes(lengths) >= 0
    ]
    if not len(fitting):
        raise OptsegError(f"The lexicon has no word of {letters} letters.")
    idle = 0
    while len(rows) < count and idle < 3:
        templates = rng.permutation(fitting)[: min(500, count - len(rows) + 10)].tolist()
        chosen, _ = choose(maker, templates, 1, taken, rng, lambda _: None)
        new = [(word, made[0]) for word, made in zip(templates, chosen, strict=True) if made]
        progress((len(rows) + len(new)) / count)
        rows, idle = rows + new, idle + (len(new) <= len(templates) // 20)
    notes = [
        f"The lexicon gives few more spellings of {letters} letters. "
        f"Allow more with {option('letters')}."
    ]
    return pd.DataFrame(rows[:count], columns=["word", "nonword"]), notes * (len(rows) < count)
