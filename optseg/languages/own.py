"""A language whose words are the user's own list. All else is its pack's, if it has one."""

import re
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property

import numpy as np
import pandas as pd
import regex

from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.files.tables import Table
from optseg.languages import code_of, identify, pack
from optseg.languages.language import OF_SOUNDS, OF_SPELLING, Dictionary, Language, WordPool
from optseg.languages.norms import Norm
from optseg.languages.table import LANGUAGES
from optseg.phonology import counts
from optseg.phonology.ipa import are_spaced, split, with_diphthongs

LEAST_WORDS = 50
_WORD = regex.compile(r"(?:\p{L}\p{M}*)+")
_WORDS = ["word", "words", "ortho", "orthography", "spelling"]
_FREQUENCY = re.compile(r"zipf|freq|count(?![a-z])|per.?million", re.IGNORECASE)
_IPA = ["ipa", "segments"]
_SOUNDS = [*_IPA, "pronunciation", "transcription", "phonology", "phon", "phones", "phonemes"]
_NEEDS = "optseg has no pack for it, and your lexicon has no column"


class Own(Language):
    """Comes before the pack's own class, so that the pack's rules of spelling still hold."""

    table: Table
    words: pd.Series  # by row
    used: list[str]  # the columns that were read as words, frequencies and sounds
    notes: list[str]
    like: Language | None  # the pack that knows the same language's words

    @cached_property
    def lexicon(self) -> tuple[str, ...]:  # type: ignore[override]
        words = [self.lower(word) for word in self.words]
        single = list(filter(_WORD.fullmatch, words))
        is_text = 2 * len(single) < len(words)
        return tuple(dict.fromkeys(_WORD.findall(" ".join(words)) if is_text else single))

    @property
    def lexicon_sources(self) -> tuple[str, ...]:
        return ("lexicon",)

    def real_words(self) -> frozenset[str]:
        return frozenset(self.lexicon).union(self.like.real_words() if self.like else ())

    def native_words(self) -> Iterable[str]:
        return self.lexicon

    def pool(self) -> WordPool:
        words = self.words.drop_duplicates().reset_index(drop=True)
        return WordPool(self.table.name, words, "profanity or slur that optseg knows", [])

    def is_unsuitable(self, word: str) -> bool:
        return word in self.offensive

    def notes_on(self, feature: str) -> list[str]:
        return self.notes


def language_for(name: str | None, lexicon: Table | None) -> Language:
    """With a lexicon, any name will do, or none. Without either, the language is English."""
    if lexicon is None:
        return pack(name or "en")
    column = lexicon.find_first(_WORDS) or lexicon.columns[0]
    lexicon.refuse_totals(column)
    words = lexicon.text(column)
    words, notes = words[words != ""], list(lexicon.notes)
    if len(distinct := set(_WORD.findall(" ".join(words).lower()))) < LEAST_WORDS:
        raise OptsegError(
            f'{lexicon.name} has {counted(len(distinct), "word")} in "{column}", and a lexicon '
            f"needs {LEAST_WORDS}."
        )
    base = like = pack(name) if name and code_of(name) else None
    if base is None:
        base = _without_pack(name, list(words))
        like = pack(code) if (code := identify.language_of(list(words))) else None
        if like is not None:
            notes.append(
                f"The words of {lexicon.name} seem to be {like.name}, so optseg's own {like.name} "
                "words also count as real, or as offensive."
            )
    values = {own.name: getattr(base, own.name) for own in fields(base)}
    values |= {"offensive": like.offensive if like else base.offensive}
    values |= {"features": base.offered()}
    used = [column]
    if (frequency := _frequency_column(lexicon, column, notes)) is not None:
        table = _frequencies(lexicon, frequency, words, notes)
        unit = f'as in the column "{frequency}" of {lexicon.name}'
        own = Norm("frequency", unit, ("lexicon",), lambda: table, "frequency")
        others = [f for f in values["features"] if getattr(f, "name", f) != "frequency"]
        values |= {"features": [own, *others], "frequency": "frequency"}
        used.append(frequency)
    sounds = lexicon.find_first(_SOUNDS)
    if sounds is not None and lexicon.values(sounds).dtype != float:  # "phonemes" may be a count
        known = _dictionary(lexicon, sounds, words, base.diphthong_is_one, notes)
        given = OF_SOUNDS if known.as_ipa else ("phonemes", "pld20")
        values["features"] = list(dict.fromkeys([*values["features"], *given]))
        values["lacks"] = {f: why for f, why in base.lacks.items() if f not in given}
        values["dictionary"] = known
        used.append(sounds)
    language = type("Own", (Own, type(base)), {})(**values)
    vars(language).update(table=lexicon, words=words, used=used, notes=notes, like=like)
    return language


def _without_pack(name: str | None, words: list[str]) -> Language:
    scripts = identify.scripts_of(words)
    rows = (row for row in LANGUAGES.values() if row.get("scripts", ["Latin"])[0] == scripts[0])
    lacks = dict(next(rows, {"lacks": _UNKNOWN_SCRIPT}).get("lacks", {}))
    lacks |= dict.fromkeys(OF_SOUNDS, f'{_NEEDS} "ipa"') | {"frequency": f'{_NEEDS} "frequency"'}
    features = list(OF_SPELLING)
    if "estimated_syllables" not in lacks:  # so they are estimated
        del lacks["syllables"]
        features.append("syllables")
    return Language(
        "und", name or "your lexicon's language", features, lacks, scripts, frequency="letters"
    )


_UNKNOWN_SCRIPT = dict.fromkeys(
    ("estimated_syllables", "nonwords"), "optseg does not know which of its letters are vowels"
)


def _frequency_column(lexicon: Table, words: str, notes: list[str]) -> str | None:
    named = [c for c in lexicon.columns if _FREQUENCY.search(c) and c != words]
    if (plain := lexicon.find_first(["frequency", "zipf", "freq"])) or len(named) < 2:
        return plain or next(iter(named), None)
    notes.append(
        f'The feature frequency is "{named[0]}" of {lexicon.name}. To use '
        f"{listing(map(quoted, named[1:]), last='or')} instead, name that column as the feature."
    )
    return named[0]


def _frequencies(lexicon: Table, column: str, words: pd.Series, notes: list[str]) -> pd.DataFrame:
    values = lexicon.reading(column)[words.index]
    if np.isinf(values).any():
        row = np.isinf(values).idxmax()
        raise OptsegError(
            f'{lexicon.name}, row {row}: "{column}" holds "{lexicon.cells.at[row, column]}", '
            "which is not a number."
        )
    rows = pd.DataFrame({"word": words, "frequency": values})
    rows = rows[~lexicon.cells.loc[rows.index].duplicated()].dropna()
    if (again := rows["word"].duplicated()).any():
        is_log = bool(values.max() < 9) and not (values.dropna() % 1 == 0).all()
        notes.append(
            f"In {lexicon.name}, {counted(rows['word'][again].nunique(), 'word')} had several "
            f"rows, such as {listing(rows['word'][again].unique()[:3])}. Their frequencies were "
            f"added{', as the logarithms that they seem to be' * is_log}."
        )
        counted_ = 10 ** rows["frequency"] if is_log else rows["frequency"]
        total = counted_.groupby(rows["word"], sort=False).sum()
        return (np.log10(total) if is_log else total).to_frame()
    return rows.set_index("word")


def _dictionary(
    lexicon: Table, column: str, words: pd.Series, diphthong_is_one: bool, notes: list[str]
) -> Dictionary:
    """A word's first pronunciation counts."""
    texts = lexicon.text(column)[words.index]
    texts = texts[texts != ""]
    texts = texts[~words[texts.index].duplicated()]
    spaced, entries, is_ipa = are_spaced(texts), [], True
    for row, text in texts.items():
        try:
            entries.append(_phonemes(text, spaced, diphthong_is_one))
        except OptsegError as error:
            if column == lexicon.find_first(_IPA):
                raise OptsegError(f"{lexicon.name}, row {row}: {error}") from None
            notes.append(
                f'"{column}" in {lexicon.name} is not IPA (row {row}: {error}) So each of its '
                "symbols is taken for one phoneme, and it gives only phonemes and pld20."
            )
            entries, is_ipa = list(texts if spaced else texts.map(" ".join)), False
            break
    found = pd.Series(entries, pd.Index(words[texts.index], dtype=object), object)
    as_ipa, syllables = (split, counts.syllables) if is_ipa else (None, None)
    return Dictionary("lexicon", lambda: found, as_ipa, syllables, counts.one_letter_each)


def _phonemes(text: str, spaced: bool, diphthong_is_one: bool) -> str:
    if spaced:  # the user's own division
        parts = ("".join(_marked(split(part, True))) for part in text.split())
        return counts.as_phonemes(tuple(filter(None, parts)), diphthong_is_one)
    word = split(text)
    if diphthong_is_one:
        word = tuple(sound for part in with_diphthongs(word) for sound in _marked(split(part)))
    return counts.as_phonemes(word, diphthong_is_one)


def _marked(sounds: tuple[str, ...]) -> tuple[str, ...]:
    """The vowels of one phoneme are one syllable."""
    if counts.syllables(" ".join(sounds)) < 2:
        return sounds
    return (sounds[0], *(own + counts.NON_SYLLABIC for own in sounds[1:]))
