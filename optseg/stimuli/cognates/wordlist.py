"""Word lists of several languages: a table, NorthEuraLex's exports, or a CLDF folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, counted, listing, unknown
from optseg.files.listings import paths_in
from optseg.files.tables import Reader, Table, TableLike, name_key, read_table
from optseg.files.tables.table import label_key, usual_spellings
from optseg.files.tables.write import copy_hash
from optseg.phonology.ipa import are_spaced, split, written

# The names that each column has in those sources, the best first.
_COLUMNS = {
    "language": ["language", "lang", "doculect", "language_id", "lang_iso_code"],
    "concept": ["concept", "concept_id", "parameter_id", "gloss", "meaning"],
    "orthography": ["orthography", "ortho_form", "word_form", "word", "value", "form", "spelling"],
    "sounds": ["segments", "tokens", "ipa", "raw_ipa", "rawipa"],
}
COLUMN_NAMES = [name for names in _COLUMNS.values() for name in names]
_SEGMENTED = ("segments", "tokens")


@dataclass(frozen=True)
class Wordlist:
    languages: list[str]
    forms: pd.DataFrame  # language, concept, word, sounds; and whether the word is a `spelling`
    meanings: pd.Series  # the concepts of each word that has several, in any language of the list

    def of(self, language: str) -> pd.DataFrame:
        return self.forms[self.forms["language"] == language].drop(columns="language")


def _is_folder(source: TableLike) -> bool:
    """A CLDF folder may be named by its metadata."""
    path = Path(source).expanduser() if isinstance(source, str | Path) else None
    return path is not None and (path.is_dir() or path.name.endswith("metadata.json"))


def is_wordlist(source: TableLike) -> bool:
    return _is_folder(source) or (
        isinstance(source, Table) and bool(source.find_first(_COLUMNS["language"]))
    )


def _tables(reader: Reader, source: TableLike) -> list[Table]:
    if not _is_folder(source):
        return [reader.read(source, COLUMN_NAMES)]
    folder = Path(str(source)).expanduser()
    folder = folder if folder.is_dir() else folder.parent
    for forms in (folder / "forms.csv", folder / "cldf" / "forms.csv"):
        if forms.is_file():
            return [reader.read(forms)]
    files = [file for file in paths_in(folder) if file.suffix.lower() in (".csv", ".tsv")]
    if not files:
        raise OptsegError(f"{folder} holds no forms.csv, and no other CSV or TSV files.")
    return [reader.read(file) for file in files]


def hashes_of(reader: Reader) -> dict[str, str]:
    """Of every table that was read, since a folder's tables are not named in the spec."""
    return {f"table-{place}": copy_hash(table) for place, table in enumerate(reader.tables, 1)}


def _names(table: Table, file: str) -> dict[str, str]:
    """CLDF keeps the names of languages and concepts beside the forms, by id."""
    if table.filename != "forms.csv" or not (table.folder / file).is_file():
        return {}
    named = read_table(table.folder / file)
    if not (named.find("ID") and named.find("Name")):
        return {}
    ids, names = (named.text(named.column(column)) for column in ("ID", "Name"))
    usable = (names != "") & ~names.map(name_key).duplicated(keep=False)
    return dict(zip(ids[usable], names[usable], strict=True))


def _rows(table: Table) -> pd.DataFrame:
    found = {role: table.find_first(names) for role, names in _COLUMNS.items()}
    if lacking := [role for role in ("language", "concept", "sounds") if found[role] is None]:
        wanted = ['"segments" or "ipa"' if role == "sounds" else f'"{role}"' for role in lacking]
        raise OptsegError(
            f"{table.name} has no column {listing(wanted)}. It has {listing(table.columns)}."
        )
    rows = pd.DataFrame({role: table.text(name) if name else "" for role, name in found.items()})
    for role in ("language", "concept"):
        if (empty := rows[role] == "").any():
            raise OptsegError(f'{table.name}, row {empty.idxmax()}: "{found[role]}" is empty.')
    spaced = name_key(found["sounds"] or "") in _SEGMENTED and are_spaced(rows["sounds"])
    rows["spaced"] = (rows["sounds"] != "") & spaced
    if (ipa := table.find("ipa")) is not None:
        rows["sounds"] = rows["sounds"].where(rows["sounds"] != "", table.text(ipa))
    languages, concepts = _names(table, "languages.csv"), _names(table, "parameters.csv")
    return rows.assign(
        code=rows["language"],
        language=rows["language"].map(lambda id: languages.get(id, id)),
        concept=rows["concept"].map(lambda id: concepts.get(id, id)),
        gloss=table.text(gloss) if (gloss := table.find("gloss_en")) else "",
        place=[f"{table.name}, row {row}" for row in rows.index],
    )


def read_wordlist(
    reader: Reader, sources: Sequence[TableLike], wanted: list[str], notes: list[str]
) -> Wordlist:
    """The forms of the languages that are `wanted`, in that order, or of all."""
    if not sources:
        raise OptsegError("Name a word list.")
    tables = [table for source in sources for table in _tables(reader, source)]
    notes += [note for table in tables for note in table.notes]
    rows = pd.concat(map(_rows, tables), ignore_index=True)
    rows["language"] = usual_spellings(rows["language"])
    known = {
        name_key(n): own
        for c in ("code", "language")
        for n, own in zip(rows[c], rows["language"], strict=True)
    }
    for name in wanted:
        if name_key(name) not in known:
            raise unknown("language", name, rows["language"])
    languages = list(dict.fromkeys([known[name_key(name)] for name in wanted] or rows["language"]))
    rows = rows.assign(concept=_glossed(rows))
    forms = rows["orthography"].where(rows["orthography"] != "", rows["sounds"])
    meanings = (
        rows["concept"].map(label_key)[forms != ""].groupby([rows["language"], forms]).agg(set)
    )
    rows = rows[rows["language"].isin(languages)]

    sounds = []
    for row in rows.itertuples():
        try:
            sounds.append(split(row.sounds, row.spaced) if row.sounds not in ("NA", "?") else ())
        except OptsegError as error:
            raise OptsegError(f"{row.place}: {error}") from None
    rows = rows.assign(
        sounds=pd.Series(sounds, rows.index, object), spelling=rows["orthography"] != ""
    )
    if (silent := rows["sounds"].map(len) == 0).any():
        places = listing(rows["place"][silent], 5)
        notes.append(
            f"{counted(int(silent.sum()), 'word')} without a transcription left out: {places}."
        )
    rows = rows[~silent]
    rows = rows.assign(
        word=rows["orthography"].where(rows["spelling"], rows["sounds"].map(written))
    )
    # Case is a slip, unless one language has both spellings, as German has Essen and essen.
    concept = rows["concept"]
    key = concept.map(label_key)
    is_meant = (
        concept.groupby([key, rows["language"]]).transform("nunique").groupby(key).transform("max")
        > 1
    )
    rows = rows.assign(concept=concept.where(is_meant, usual_spellings(concept)))
    if copies := int(rows.duplicated(["language", "concept", "word", "sounds"]).sum()):
        notes.append(f"{counted(copies, 'row')} that repeat another count once.")
    rows = rows.drop_duplicates(["language", "concept", "word", "sounds"])
    forms = rows[["language", "concept", "word", "sounds", "spelling"]]
    return Wordlist(languages, forms, meanings[meanings.map(len) > 1])


def _glossed(rows: pd.DataFrame) -> pd.Series:
    """A bare number says little, so it gains the English gloss if the table has one."""
    gloss = rows.groupby("concept")["gloss"].transform("first")
    return rows["concept"].where(gloss == "", gloss + " (" + rows["concept"] + ")")
