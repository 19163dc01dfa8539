"""Word lists of several languages: a table, NorthEuraLex's exports, or a CLDF folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, counted, listing, unknown_name_error
from optseg.files.listings import paths_in
from optseg.files.tables import Reader, Table, TableLike, name_key, read_table
from optseg.files.tables.names import label_key, with_commonest_spellings
from optseg.files.tables.write import stored_copy_hash
from optseg.phonology.ipa import are_space_separated, join_sounds, split_sounds

# The names that each column has in those sources, the best first.
_COLUMN_NAMES_BY_ROLE = {
    "language": ["language", "lang", "doculect", "language_id", "lang_iso_code"],
    "concept": ["concept", "concept_id", "parameter_id", "gloss", "meaning"],
    "orthography": ["orthography", "ortho_form", "word_form", "word", "value", "form", "spelling"],
    "sounds": ["segments", "tokens", "ipa", "raw_ipa", "rawipa"],
}
COLUMN_NAMES = [name for names in _COLUMN_NAMES_BY_ROLE.values() for name in names]
_SEGMENTED_COLUMNS = ("segments", "tokens")  # These may have a space between each two sounds.


@dataclass(frozen=True)
class Wordlist:
    """Words of several languages, with their concepts and their sounds."""

    languages: list[str]
    # The columns are language, concept, word, sounds and has_spelling. A word without a spelling
    # is written in IPA.
    forms: pd.DataFrame
    # This has the set of concepts of each word that has several, in any language that was read.
    colexifications: pd.Series

    def forms_of(self, language: str) -> pd.DataFrame:
        """Return one language's rows of `forms`, without the column `language`."""
        return self.forms[self.forms["language"] == language].drop(columns="language")


def is_wordlist(source: TableLike) -> bool:
    """Return whether a source is a folder, or a table that has a column of languages."""
    if _is_folder(source):
        return True
    return isinstance(source, Table) and bool(
        source.find_first_column(_COLUMN_NAMES_BY_ROLE["language"])
    )


def table_hashes(reader: Reader) -> dict[str, str]:
    """Return a hash of every table that was read, since the spec names no table of a folder."""
    return {
        f"table-{number}": stored_copy_hash(table) for number, table in enumerate(reader.tables, 1)
    }


def read_wordlist(
    reader: Reader, sources: Sequence[TableLike], language_names: list[str], notes: list[str]
) -> Wordlist:
    """Read the words of the named languages, in that order, or of all if none is named.

    `notes` gains remarks on the reading, such as on rows that are left out.
    """
    if not sources:
        raise OptsegError("Name a word list.")
    tables = [table for source in sources for table in _read_tables(reader, source)]
    notes += [note for table in tables for note in table.notes]
    rows = pd.concat(map(_standard_rows, tables), ignore_index=True)
    rows["language"] = with_commonest_spellings(rows["language"])
    languages = _resolve_languages(language_names, rows)
    rows = rows.assign(concept=_concepts_with_glosses(rows))
    colexifications = _colexifications(rows)

    rows = _parse_transcriptions(rows[rows["language"].isin(languages)], notes)
    has_spelling = rows["orthography"] != ""
    rows = rows.assign(
        has_spelling=has_spelling,
        word=rows["orthography"].where(has_spelling, rows["sounds"].map(join_sounds)),
        concept=_concepts_in_one_case(rows),
    )
    identifying_columns = ["language", "concept", "word", "sounds"]
    is_repeat = rows.duplicated(identifying_columns)
    if is_repeat.any():
        notes.append(f"{counted(int(is_repeat.sum()), 'row')} that repeat another count once.")
    forms = rows.loc[~is_repeat, [*identifying_columns, "has_spelling"]]
    return Wordlist(languages, forms, colexifications)


def _is_folder(source: TableLike) -> bool:
    """Return whether a source names a folder. A CLDF folder may be named by its metadata file."""
    if not isinstance(source, str | Path):
        return False
    path = Path(source).expanduser()
    return path.is_dir() or path.name.endswith("metadata.json")


def _read_tables(reader: Reader, source: TableLike) -> list[Table]:
    """Read a single table, a CLDF folder's forms.csv, or every CSV and TSV file of a folder."""
    if not _is_folder(source):
        return [reader.read(source, COLUMN_NAMES)]
    path = Path(str(source)).expanduser()
    folder = path if path.is_dir() else path.parent
    for forms in (folder / "forms.csv", folder / "cldf" / "forms.csv"):
        if forms.is_file():
            return [reader.read(forms)]
    files = [file for file in paths_in(folder) if file.suffix.lower() in (".csv", ".tsv")]
    if not files:
        raise OptsegError(f"{folder} holds no forms.csv, and no other CSV or TSV files.")
    return [reader.read(file) for file in files]


def _standard_rows(table: Table) -> pd.DataFrame:
    """Return a table's words under the same column names, whichever source the table is from.

    Besides the four roles, it has `is_spaced` (whether spaces divide the sounds), `language_id`,
    the English `gloss`, and the row's `location` for messages.
    """
    columns = {
        role: table.find_first_column(names) for role, names in _COLUMN_NAMES_BY_ROLE.items()
    }
    if missing := [role for role in ("language", "concept", "sounds") if columns[role] is None]:
        names = ['"ipa" (or "segments")' if role == "sounds" else f'"{role}"' for role in missing]
        noun = "column" if len(missing) == 1 else "columns"
        raise OptsegError(
            f"{table.name} needs the {noun} {listing(names)}. It has {listing(table.columns)}."
        )
    rows = pd.DataFrame({role: table.text(name) if name else "" for role, name in columns.items()})
    for role in ("language", "concept"):
        is_empty = rows[role] == ""
        if is_empty.any():
            raise OptsegError(f'{table.name}, row {is_empty.idxmax()}: "{columns[role]}" is empty.')
    has_sounds = rows["sounds"] != ""
    is_segmented = name_key(columns["sounds"] or "") in _SEGMENTED_COLUMNS
    is_column_spaced = is_segmented and are_space_separated(rows["sounds"])
    rows["is_spaced"] = has_sounds & is_column_spaced
    if ipa_column := table.find_column("ipa"):
        rows["sounds"] = rows["sounds"].where(has_sounds, table.text(ipa_column))
    language_names = _cldf_names_by_id(table, "languages.csv")
    concept_names = _cldf_names_by_id(table, "parameters.csv")
    gloss_column = table.find_column("gloss_en")
    return rows.assign(
        language_id=rows["language"],
        language=rows["language"].map(lambda key: language_names.get(key, key)),
        concept=rows["concept"].map(lambda key: concept_names.get(key, key)),
        gloss=table.text(gloss_column) if gloss_column else "",
        location=[f"{table.name}, row {row}" for row in rows.index],
    )


def _cldf_names_by_id(forms: Table, filename: str) -> dict[str, str]:
    """Return the names of languages or concepts that a CLDF folder keeps beside its forms.csv.

    Names that are empty or repeated are left out. Any other table has none.
    """
    if forms.filename != "forms.csv" or not (forms.folder / filename).is_file():
        return {}
    table = read_table(forms.folder / filename)
    if not (table.find_column("ID") and table.find_column("Name")):
        return {}
    ids, names = (table.text(table.require_column(column)) for column in ("ID", "Name"))
    is_usable = (names != "") & ~names.map(name_key).duplicated(keep=False)
    return dict(zip(ids[is_usable], names[is_usable], strict=True))


def _resolve_languages(language_names: list[str], rows: pd.DataFrame) -> list[str]:
    """Return the list's own name for each language that the user gave by name or id, or all."""
    if not language_names:
        return list(dict.fromkeys(rows["language"]))
    languages_by_key = {
        name_key(name): language
        for column in ("language_id", "language")
        for name, language in zip(rows[column], rows["language"], strict=True)
    }
    for name in language_names:
        if name_key(name) not in languages_by_key:
            raise unknown_name_error("language", name, rows["language"])
    return list(dict.fromkeys(languages_by_key[name_key(name)] for name in language_names))


def _concepts_with_glosses(rows: pd.DataFrame) -> pd.Series:
    """Return each concept as "gloss (concept)" where it has a gloss: a bare number says little."""
    gloss = rows.groupby("concept")["gloss"].transform("first")
    return rows["concept"].where(gloss == "", gloss + " (" + rows["concept"] + ")")


def _colexifications(rows: pd.DataFrame) -> pd.Series:
    """Return the set of concepts, as label keys, of each word that has more than one."""
    words = rows["orthography"].where(rows["orthography"] != "", rows["sounds"])
    concepts = rows["concept"].map(label_key)[words != ""]
    concepts_by_word = concepts.groupby([rows["language"], words]).agg(set)
    return concepts_by_word[concepts_by_word.map(len) > 1]


def _parse_transcriptions(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Return the rows with `sounds` as tuples. Those that have none are left out, with a note."""
    sounds = []
    for row in rows.itertuples():
        try:
            sounds.append(
                () if row.sounds in ("NA", "?") else split_sounds(row.sounds, row.is_spaced)
            )
        except OptsegError as error:
            raise OptsegError(f"{row.location}: {error}") from None
    rows = rows.assign(sounds=pd.Series(sounds, rows.index, object))
    lacks_sounds = rows["sounds"].map(len) == 0
    if lacks_sounds.any():
        words = counted(int(lacks_sounds.sum()), "word")
        locations = listing(rows["location"][lacks_sounds], 5)
        notes.append(f"{words} without a transcription left out: {locations}.")
    return rows[~lacks_sounds]


def _concepts_in_one_case(rows: pd.DataFrame) -> pd.Series:
    """Return each row's concept in its usual spelling, since a difference in case is a slip.

    It is meant, and stays, if one language has both spellings, as German has Essen and essen.
    """
    concepts = rows["concept"]
    keys = concepts.map(label_key)
    n_spellings_in_language = concepts.groupby([keys, rows["language"]]).transform("nunique")
    is_case_meant = n_spellings_in_language.groupby(keys).transform("max") > 1
    return concepts.where(is_case_meant, with_commonest_spellings(concepts))
