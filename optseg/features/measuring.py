"""The options that change what a feature measures, and what a folder remembers of them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from optseg.core.arguments import folder_of
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.spec import Spec
from optseg.core.spelling import option
from optseg.files.recipe import recipe_in
from optseg.files.tables import Reader, Table, name_key, read_table
from optseg.files.tables.read import is_result
from optseg.languages import code_of, identify, pack
from optseg.languages.language import Language
from optseg.languages.own import Own, language_for
from optseg.languages.spec import by_column, spelled

AnySpec = TypeVar("AnySpec", bound=Spec)


@dataclass(frozen=True)
class Measuring:
    given: Language | None = None
    of_columns: Mapping[str, str] = field(default_factory=dict)  # names, where they are their own
    background: str | None = None
    language_model: str | None = None
    pair: tuple[str, ...] = ()
    cross_language: bool = False

    @property
    def language(self) -> Language:
        return self.given or pack("en")

    def language_of(self, column: str) -> Language:
        named = {name_key(own): name for own, name in self.of_columns.items()}
        if (name := named.get(name_key(column))) in (None, self.language.code, self.language.name):
            return self.language
        # A list of cognates may be in any language, and its words still have a length.
        if not code_of(name):
            return Language("und", name, ["letters", "words"], frequency="letters")
        return pack(name)

    @property
    def more_norms(self) -> list[Table]:
        """A lexicon's further columns are features too."""
        if not isinstance(own := self.given, Own) or len(own.table.columns) == len(own.used):
            return []
        others = own.table.cells.drop(columns=own.used[1:]).loc[own.words.index]
        return [replace(own.table, cells=others.rename(columns={own.used[0]: "word"}))]


def result_folder_of(items: object) -> Path | None:
    """Return the folder that items come from, given as itself, loaded, or by one of its tables."""
    source = getattr(items, "loaded_from", None) or items
    if isinstance(source, str | os.PathLike) and is_result(path := Path(source).expanduser()):
        return path.parent
    return folder_of(source)


def with_remembered(spec: AnySpec, items: object) -> AnySpec:
    """Items from an earlier step keep its languages and its lexicon, unless others are given."""
    earlier = getattr(getattr(items, "reader", None), "spec", None)
    language, lexicon = (getattr(earlier, name, None) for name in ("language", "lexicon"))
    if (folder := result_folder_of(items)) and (recipe := recipe_in(folder)):
        language, name = recipe.settings.get("language"), recipe.files.get("lexicon")
        lexicon = folder / str(name) if name else None
    given, known = by_column(getattr(spec, "language", None)), by_column(language)
    if set(known) - {""}:
        # `primes` calls its items' column "target". Their language is then that of the whole.
        table = read_table(items)  # type: ignore[arg-type]
        known = {column if table.find(column) else "": name for column, name in known.items()}
    if given.get("", known.get("")) != known.get(""):
        lexicon = None
    own = getattr(spec, "lexicon", None)
    return spec.but(
        language=spelled(known | given) or None, lexicon=lexicon if own is None else own
    )


def measuring_of(spec: Any, reader: Reader, tables: Sequence[Table] = ()) -> Measuring:
    """`tables` are those whose columns may have a language."""
    columns = by_column(spec.language)
    lexicon = None if spec.lexicon is None else reader.read(spec.lexicon)
    name = columns.pop("", None)
    if not tables and name_key(next(iter(columns), "")) == "word":  # the built-in pool's column
        name = columns.pop(next(iter(columns)))
    if absent := [c for c in columns if not any(table.find(c) for table in tables)]:
        have = listing(column for table in tables for column in table.columns) or "word"
        raise OptsegError(
            f"{option('language')} names {listing(map(quoted, absent))}. The columns are {have}."
        )
    model = None if spec.language_model is None else str(spec.language_model)
    return Measuring(
        language_for(name, lexicon), columns, spec.background, model, tuple(spec.pair),
        spec.cross_language,
    )  # fmt: skip


def refuse_foreign(texts: Sequence[str], language: Language, column: str) -> None:
    """Spanish words have English neighbours too, so nothing else would show the mistake."""
    if not (words := identify.sample_of(texts)):
        return
    script, code = identify.scripts_of(words)[0], None
    if script in language.scripts:
        if language.code == "und" or _are_mostly_known(words, language):
            return
        if (code := identify.language_of(words, language)) in (None, language.code):
            return
    code = code or identify.language_of(words)
    seem = f"seem to be {pack(code).name}" if code else f"are in the {script} script"
    example = option("language", code) if code else f"{option('language')} or {option('lexicon')}"
    raise OptsegError(
        f'The items in "{column}", such as {listing(words[:3])}, {seem}, and would be measured as '
        f"{language.name}. Give their language with {example}. If you do want {language.name} "
        f"values for them, add {option('cross_language')}."
    )


def _are_mostly_known(words: list[str], language: Language) -> bool:
    unknown = set(map(language.lower, words)).difference(language.lexicon)
    if len(unknown) > 0.3 * len(words) and language.first_names:
        unknown -= set(language.first_names()["name"].str.lower())
    return len(unknown) <= 0.3 * len(words)
