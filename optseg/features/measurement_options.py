"""The options that change what a feature measures, and what a folder remembers of them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from optseg.core.arguments import folder_of
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.core.spec import Spec
from optseg.files.recipe import find_recipe
from optseg.files.tables import Reader, Table, name_key, read_table
from optseg.files.tables.read import is_result_table
from optseg.languages import identify, language_code_of, language_pack
from optseg.languages.language import Language
from optseg.languages.spec import format_languages, parse_languages
from optseg.languages.user_lexicon import UserLexiconLanguage, choose_language

AnySpec = TypeVar("AnySpec", bound=Spec)
_MAX_UNKNOWN_SHARE = 0.3  # of a list's words, above which it may be in another language


@dataclass(frozen=True)
class MeasurementOptions:
    """The user's options that change what a feature measures, such as the language."""

    main_language: Language | None = None  # None stands for English.
    # A language's code or name for each column that has a language of its own.
    column_languages: Mapping[str, str] = field(default_factory=dict)
    background: str | None = None  # the colour on which pictures are measured
    language_model: str | None = None  # for surprisal
    pair: tuple[str, ...] = ()  # the two columns that the features of pairs compare
    cross_language: bool = False  # Items may be measured in a language that is not theirs.

    @property
    def language(self) -> Language:
        """Return the language of the columns that have none of their own: by default, English."""
        return self.main_language or language_pack("en")

    def language_of(self, column: str) -> Language:
        """Return the language that was named for a column, or else the main language."""
        name_by_column = {name_key(key): name for key, name in self.column_languages.items()}
        name = name_by_column.get(name_key(column))
        if name is None or name in (self.language.code, self.language.name):
            return self.language
        # A list of cognates may be in any language, and its words still have a length.
        if not language_code_of(name):
            return Language("und", name, ["letters", "words"], frequency="letters")
        return language_pack(name)

    @property
    def lexicon_norms(self) -> list[Table]:
        """Return the further columns of the user's lexicon as a table of norms, in a list.

        The list is empty without a lexicon, or if it has only words, frequencies and sounds.
        """
        language = self.main_language
        if not isinstance(language, UserLexiconLanguage):
            return []
        if len(language.table.columns) == len(language.used_columns):
            return []
        word_column, *other_used_columns = language.used_columns
        cells = language.table.cells.drop(columns=other_used_columns).loc[language.words.index]
        return [replace(language.table, cells=cells.rename(columns={word_column: "word"}))]


def result_folder_of(items: object) -> Path | None:
    """Return the folder that items come from, given as itself, loaded, or by one of its tables."""
    source = getattr(items, "loaded_from", None) or items
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if is_result_table(path):
            return path.parent
    return folder_of(source)


def with_inherited_language(spec: AnySpec, items: object) -> AnySpec:
    """Return the spec with the languages and lexicon of the earlier step that made the items.

    What the spec gives itself wins. If it names another main language, no lexicon is inherited.
    """
    earlier_language, lexicon = _earlier_language_and_lexicon(items)
    requested = parse_languages(getattr(spec, "language", None))
    inherited = parse_languages(earlier_language)
    if set(inherited) - {""}:
        # `primes` calls its items' column "target". Their language is then that of the whole.
        table = read_table(items)  # type: ignore[arg-type]
        inherited = {
            (column if table.find_column(column) else ""): name
            for column, name in inherited.items()
        }
    if "" in requested and requested[""] != inherited.get(""):
        lexicon = None
    requested_lexicon = getattr(spec, "lexicon", None)
    if requested_lexicon is not None:
        lexicon = requested_lexicon
    return spec.with_changes(
        language=format_languages(inherited | requested) or None, lexicon=lexicon
    )


def _earlier_language_and_lexicon(items: object) -> tuple[Any, Any]:
    """Return the options `language` and `lexicon` of the step that made the items, or two Nones.

    They come from the recipe in the items' folder, or else from an unsaved result's spec.
    """
    folder = result_folder_of(items)
    if folder and (recipe := find_recipe(folder)):
        lexicon_name = recipe.files.get("lexicon")
        lexicon = folder / str(lexicon_name) if lexicon_name else None
        return recipe.settings.get("language"), lexicon
    earlier_spec = getattr(getattr(items, "reader", None), "spec", None)
    return getattr(earlier_spec, "language", None), getattr(earlier_spec, "lexicon", None)


def read_measurement_options(
    spec: Any, reader: Reader, tables: Sequence[Table] = ()
) -> MeasurementOptions:
    """Collect a spec's options for measuring, and read its lexicon, if it has one.

    Refuse a language for a column that none of the `tables` has.
    """
    column_languages = parse_languages(spec.language)
    lexicon = None if spec.lexicon is None else reader.read(spec.lexicon)
    main_language = column_languages.pop("", None)
    first_column = next(iter(column_languages), "")
    if not tables and name_key(first_column) == "word":  # That is the built-in pool's column.
        main_language = column_languages.pop(first_column)
    unknown_columns = [
        c for c in column_languages if not any(table.find_column(c) for table in tables)
    ]
    if unknown_columns:
        columns = listing(column for table in tables for column in table.columns) or "word"
        raise OptsegError(
            f"{option('language')} names {listing(map(quoted, unknown_columns))}. "
            f"The columns are {columns}."
        )
    return MeasurementOptions(
        main_language=choose_language(main_language, lexicon),
        column_languages=column_languages,
        background=spec.background,
        language_model=None if spec.language_model is None else str(spec.language_model),
        pair=tuple(spec.pair),
        cross_language=spec.cross_language,
    )


def refuse_other_language(texts: Sequence[str], language: Language, column: str) -> None:
    """Refuse a column's texts if they are in another script, or clearly in another language.

    Spanish words have English neighbours too, so nothing else would show the mistake.
    """
    words = identify.sample_words(texts)
    if not words:
        return
    script = identify.scripts_of(words)[0]
    if script in language.scripts:
        if language.code == "und" or _are_mostly_known(words, language):
            return
        code = identify.identify_language(words, language)
        if code in (None, language.code):
            return
    else:
        code = identify.identify_language(words)
    if code:
        finding = f"seem to be {language_pack(code).name}"
        remedy = option("language", code)
    else:
        finding = f"are in the {script} script"
        remedy = f"{option('language')} or {option('lexicon')}"
    raise OptsegError(
        f'The items in "{column}", such as {listing(words[:3])}, {finding}, and would be measured '
        f"as {language.name}. Give their language with {remedy}. If you do want {language.name} "
        f"values for them, add {option('cross_language')}."
    )


def _are_mostly_known(words: list[str], language: Language) -> bool:
    """Return whether at least 70% of the words are in the language's lexicon or first names."""
    max_unknown = _MAX_UNKNOWN_SHARE * len(words)
    unknown = set(map(language.lower, words)).difference(language.lexicon)
    if len(unknown) > max_unknown and language.first_names:
        unknown -= set(language.first_names()["name"].str.lower())
    return len(unknown) <= max_unknown
