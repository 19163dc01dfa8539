"""A language whose words are the user's own list. All else is its pack's, if it has one."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from typing import Any

import pandas as pd
import regex

from optseg.core.errors import OptsegError, counted
from optseg.files.tables import Table
from optseg.languages import identify, language_code_of, language_pack, lexicon_columns
from optseg.languages.language import SPELLING_FEATURES, Language, PronouncingDictionary, WordPool
from optseg.languages.norms import Norm
from optseg.languages.table import LANGUAGES, SOUND_FEATURES

MIN_LEXICON_WORDS = 50
_WORD = regex.compile(r"(?:\p{L}\p{M}*)+")
_LACKED_IN_AN_UNKNOWN_SCRIPT = dict.fromkeys(
    ("estimated_syllables", "nonwords"), "optseg does not know which of its letters are vowels"
)


class UserLexiconLanguage(Language):
    """A language whose lexicon and pool come from the user's table.

    `choose_language` puts this class before the pack's own, so that the pack's rules of spelling
    still hold.
    """

    def __init__(
        self,
        table: Table,
        words: pd.Series,
        used_columns: list[str],
        notes: list[str],
        same_language: Language | None,
        **language_fields: Any,
    ) -> None:
        """Keep the user's table and what was read from it, beside the fields of `Language`."""
        super().__init__(**language_fields)
        self.table = table
        self.words = words  # by row of the table
        self.used_columns = used_columns  # that of the words, then any of frequencies and sounds
        self.notes = notes  # on how the table was read
        self.same_language = same_language  # the pack of the words' language, if it has one

    @cached_property
    def lexicon(self) -> tuple[str, ...]:  # type: ignore[override]
        """Return the table's single words in lower case, or all its words if it is mostly text."""
        cells = [self.lower(cell) for cell in self.words]
        words = list(filter(_WORD.fullmatch, cells))
        if 2 * len(words) < len(cells):
            words = _WORD.findall(" ".join(cells))
        return tuple(dict.fromkeys(words))

    @property
    def lexicon_sources(self) -> tuple[str, ...]:
        """Return the key under which the user's own lexicon is cited."""
        return ("lexicon",)

    def real_words(self) -> frozenset[str]:
        """Return the user's words, together with the real words of the same language's pack."""
        if self.same_language is None:
            return frozenset(self.lexicon)
        return frozenset(self.lexicon) | self.same_language.real_words()

    def native_words(self) -> Iterable[str]:
        """Return the words whose spelling nonwords imitate, which is the whole lexicon."""
        return self.lexicon

    def pool(self) -> WordPool:
        """Return the table's words, once each, as a pool without limits."""
        words = self.words.drop_duplicates().reset_index(drop=True)
        return WordPool(self.table.name, words, "profanity or slur that optseg knows", [])

    def is_unsuitable(self, word: str) -> bool:
        """Return whether a word is offensive. Nothing else is taken out of the user's pool."""
        return word in self.offensive

    def notes_on(self, feature: str) -> list[str]:
        """Return the notes on how the table was read, whatever the feature."""
        return self.notes


def choose_language(name: str | None, lexicon: Table | None) -> Language:
    """Return the named language's pack, with its words replaced by the user's `lexicon`, if any.

    With a lexicon, any name will do, or none. Without either, the language is English.
    """
    if lexicon is None:
        return language_pack(name or "en")
    word_column, words = _read_words(lexicon)
    notes = list(lexicon.notes)
    same_language: Language | None
    if name and language_code_of(name):
        base = same_language = language_pack(name)
    else:
        base = _language_without_pack(name, list(words))
        same_language = _recognise_language(lexicon, list(words), notes)
    language_fields = {field.name: getattr(base, field.name) for field in fields(base)}
    language_fields["offensive"] = (same_language or base).offensive
    language_fields["features"] = base.available_features()

    used_columns = [word_column]
    frequency_column = lexicon_columns.find_frequency_column(lexicon, word_column, notes)
    if frequency_column is not None:
        frequencies = lexicon_columns.read_frequencies(lexicon, frequency_column, words, notes)
        unit = f'as in the column "{frequency_column}" of {lexicon.name}'
        _replace_frequency_feature(language_fields, frequencies, unit)
        used_columns.append(frequency_column)
    sound_column = lexicon_columns.find_sound_column(lexicon)
    if sound_column is not None:
        dictionary = lexicon_columns.read_pronunciations(
            lexicon, sound_column, words, base.diphthong_is_one, notes
        )
        _replace_dictionary(language_fields, dictionary)
        used_columns.append(sound_column)

    combined_class = type(UserLexiconLanguage.__name__, (UserLexiconLanguage, type(base)), {})
    return combined_class(lexicon, words, used_columns, notes, same_language, **language_fields)


def _read_words(lexicon: Table) -> tuple[str, pd.Series]:
    """Return the name of a lexicon's column of words, and its non-empty cells. Refuse too few."""
    column = lexicon_columns.find_word_column(lexicon)
    lexicon.refuse_summary_among_items(column)
    words = lexicon.text(column)
    words = words[words != ""]
    n_distinct = len(set(_WORD.findall(" ".join(words).lower())))
    if n_distinct < MIN_LEXICON_WORDS:
        raise OptsegError(
            f'{lexicon.name} has {counted(n_distinct, "word")} in "{column}", and a lexicon '
            f"needs {MIN_LEXICON_WORDS}."
        )
    return column, words


def _recognise_language(lexicon: Table, words: list[str], notes: list[str]) -> Language | None:
    """Return the pack of the language that the words clearly are in, and add a note; or None."""
    code = identify.identify_language(words)
    if code is None:
        return None
    language = language_pack(code)
    notes.append(
        f"The words of {lexicon.name} seem to be {language.name}, so optseg's own {language.name} "
        "words also count as real, or as offensive."
    )
    return language


def _language_without_pack(name: str | None, words: list[str]) -> Language:
    """Make a language that has only the features of spelling that suit the words' script."""
    scripts = identify.scripts_of(words)
    no_column = "optseg has no pack for it, and your lexicon has no column"
    lacks = _lacked_in_script(scripts[0]) | dict.fromkeys(SOUND_FEATURES, f'{no_column} "ipa"')
    lacks["frequency"] = f'{no_column} "frequency"'
    features = list(SPELLING_FEATURES)
    if "estimated_syllables" not in lacks:  # The estimate then stands in for the count.
        del lacks["syllables"]
        features.append("syllables")
    return Language(
        "und", name or "your lexicon's language", features, lacks, scripts, frequency="letters"
    )


def _lacked_in_script(script: str) -> dict[str, str]:
    """Return the features that the first language with this main script lacks, with reasons."""
    for row in LANGUAGES.values():
        if row.get("scripts", ["Latin"])[0] == script:
            return row.get("lacks", {})
    return _LACKED_IN_AN_UNKNOWN_SCRIPT


def _replace_frequency_feature(
    language_fields: dict[str, Any], frequencies: pd.DataFrame, unit: str
) -> None:
    """Change a language's fields, so that its first feature is the user's own `frequency`."""
    norm = Norm("frequency", unit, ("lexicon",), lambda: frequencies, "frequency")
    other_features = [
        feature
        for feature in language_fields["features"]
        if (feature.name if isinstance(feature, Norm) else feature) != "frequency"
    ]
    language_fields["features"] = [norm, *other_features]
    language_fields["frequency"] = "frequency"


def _replace_dictionary(language_fields: dict[str, Any], dictionary: PronouncingDictionary) -> None:
    """Change a language's fields, so that it has this dictionary and its features of sound."""
    gained = SOUND_FEATURES if dictionary.as_ipa else ("phonemes", "pld20")
    language_fields["dictionary"] = dictionary
    language_fields["features"] = list(dict.fromkeys([*language_fields["features"], *gained]))
    language_fields["lacks"] = {
        name: reason for name, reason in language_fields["lacks"].items() if name not in gained
    }
