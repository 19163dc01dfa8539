"""A set of items, and where each named feature of theirs comes from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted, listing, unknown_name_error
from optseg.core.option_names import option
from optseg.features import norms, transcriptions
from optseg.features.catalogue import ALIASES, Feature, feature_catalogue
from optseg.features.families import word_families
from optseg.features.measurement_options import MeasurementOptions, refuse_other_language
from optseg.features.pictures.column import (
    Pictures,
    find_pictures,
    no_pictures_error,
    pictures_in_column,
)
from optseg.features.sentences import word_counts
from optseg.files.pictures.folder import is_picture
from optseg.files.pictures.read import parse_background_colour
from optseg.files.tables import Table, name_key
from optseg.files.tables.columns.labels import read_labels
from optseg.files.tables.columns.levels import rule_feature
from optseg.files.tables.table import as_integers_if_whole
from optseg.languages import language_pack
from optseg.languages.language import Language
from optseg.languages.word_lookup import strip_punctuation
from optseg.models.vectors import Vectors

DECIMALS = 4  # Further ones are noise, and would differ between machines' logarithms.
_SAMPLE_ROWS = 200  # The first rows decide what kind of thing the ids are.


def word_column_of_pairs(table: Table) -> str | None:
    """Return the column of words in a table whose rows are named by pairs, as "slim / slim"."""
    return table.find_column("word_a") if table.columns[0] == "pair" else None


def _default_id_column(table: Table) -> str:
    """Return the first column, or the second if the first has row numbers as R and pandas save."""
    first = table.columns[0]
    is_unnamed = first == "column_1" and len(table.columns) > 1
    if is_unnamed and table.text(first).str.fullmatch(r"\d+").all():
        return table.columns[1]
    return first


@dataclass
class Items:
    """Words, sentences or pictures, whose features can be asked for by name.

    A name means the items' own column, else a column of `norms`, else a built-in feature. A dotted
    name such as "prime.frequency" is the feature of the texts in the column "prime". Most methods
    take a resolved name, which `resolve` makes from what the user typed.
    """

    id: str  # the name of the column of `ids`
    ids: pd.Series  # text; for the user's own items, the index is the file's row number
    measurement_options: MeasurementOptions = MeasurementOptions()
    table: Table | None = None  # the user's own table, if the items come from one
    norms: list[Table] = field(default_factory=list)
    is_language_checked: bool = False  # The ids are known not to be in another language.
    may_guess_sounds: bool = False  # from spelling; only for a step that marks its guesses
    # The built-in features' values so far. Items with the same ids and language may share these.
    cached_values: dict[str, pd.Series] = field(default_factory=dict)
    _measured_names: list[str] = field(default_factory=list)  # of built-in features, in order
    _items_by_column: dict[str, "Items"] = field(default_factory=dict)  # for dotted names

    @classmethod
    def from_table(
        cls,
        table: Table,
        id_column: str | None,
        measurement_options: MeasurementOptions = MeasurementOptions(),
        norms: Sequence[Table] = (),
        may_be_empty: bool = False,
    ) -> "Items":
        """Make an item of each row, identified by `id_column`, or by default the first column.

        Refuse a row of totals, a lost first sentence, and empty ids unless they `may_be_empty`.
        """
        column = _default_id_column(table) if id_column is None else table.require_column(id_column)
        items = cls(
            column,
            table.text(column),
            measurement_options,
            table,
            [*norms, *measurement_options.lexicon_norms],
        )
        if not may_be_empty:
            items.refuse_empty_ids(items.ids.index)
        table.refuse_summary_among_items(column)
        table.refuse_sentence_as_heading()
        return items

    def refuse_empty_ids(self, rows: pd.Index) -> None:
        """Refuse the user's table if any of these rows has an empty id."""
        if self.table is None:
            return
        empty_rows = rows[self.ids[rows] == ""]
        if len(empty_rows):
            row_or_rows = "rows" if len(empty_rows) > 1 else "row"
            raise OptsegError(
                f'{self.table.name}, {row_or_rows} {listing(empty_rows)}: "{self.id}" is empty. '
                f"Fill it in, delete the row, or name another column with {option('id')}."
            )

    def filter_norms(self, rules: Sequence[str], drop_unmatched_words: bool = False) -> list[str]:
        """Keep the norms' rows that fit the `where` rules. Return the rules that name no norm.

        That picks among several rows for one word. Unless `drop_unmatched_words`, a word with no
        fitting row keeps its first, by which the rule can then reject it.
        """
        unused_rules = []
        for rule in rules:
            owner, name = self._owner_and_name(self.resolve(rule_feature(rule, option("where"))))
            if not any(table.find_column(name) for table in self.norms):
                unused_rules.append(rule)
            for index, table in enumerate(self.norms):
                column = table.find_column(name)
                if column is not None:
                    self.norms[index] = norms.keep_rows_that_fit(
                        table, column, rule, owner.id, drop_unmatched_words
                    )
        self._items_by_column.clear()
        return unused_rules

    @property
    def language(self) -> Language:
        """Return the language of the ids."""
        return self.measurement_options.language_of(self.id)

    @cached_property
    def catalogue(self) -> dict[str, Feature]:
        """Return the built-in features of the ids' language, by name."""
        return feature_catalogue(self.language, self.measurement_options.language_model)

    @property
    def tables(self) -> list[Table]:
        """Return the items' own table, if they have one, and then the norms."""
        return self.norms if self.table is None else [self.table, *self.norms]

    @cached_property
    def pictures(self) -> Pictures | None:
        """Return the picture files that the items' table names, or None if it names none."""
        background = parse_background_colour(self.measurement_options.background)
        return None if self.table is None else find_pictures(self.table, self.id, background)

    def require_pictures(self, needed_by: str) -> Pictures:
        """Return the items' pictures, or raise an error that says that `needed_by` needs some."""
        if self.pictures is None:
            raise no_pictures_error(self.table, self.id, needed_by)
        return self.pictures

    @cached_property
    def kind(self) -> str:
        """Return what the ids are: "word", "sentence" (mostly 3 words or more) or "picture"."""
        if is_picture(self.ids.iloc[0]) and self.pictures is not None:
            return "picture"
        median_words = np.median(word_counts(list(self.ids.head(_SAMPLE_ROWS))))
        return "sentence" if median_words >= 3 else "word"

    def expand(self, name: str) -> list[str]:
        """Return the resolved names that a typed name stands for: one, or three for "colour"."""
        if name_key(name) in ALIASES and not any(table.find_column(name) for table in self.tables):
            return [self.resolve(part) for part in ALIASES[name_key(name)]]
        return [self.resolve(name)]

    def resolve(self, name: str) -> str:
        """Return a typed name as its table or the catalogue spells it. Refuse an unknown name."""
        if (column := self._find_column(name)) is not None:
            return column
        if (dotted := self._split_dotted_name(name)) is not None:
            column, feature_name = dotted
            return f"{column}.{self._items_in_column(column).resolve(feature_name)}"
        keys = ALIASES.get(name_key(name), [name_key(name)])
        if len(keys) > 1:
            raise OptsegError(f'Name one part of "{name}": {listing(keys, conjunction="or")}.')
        key = keys[0]
        if key == "stem":
            return key
        if key not in self.catalogue:
            raise self._unknown_feature_error(name, key)
        if self.catalogue[key].kind == "picture":
            self.require_pictures(f'"{key}"')
        return key

    def _unknown_feature_error(self, typed_name: str, key: str) -> OptsegError:
        """Return the error for a feature that this language lacks, or that does not exist."""
        language = self.language
        if key == "surprisal":
            return OptsegError(
                f"For surprisal in {language.name}, name a {language.name} model with "
                f"{option('language_model')}."
            )
        if key in language.lacks or key in feature_catalogue(language_pack("en")):
            reason = f": {language.lacks[key]}" if key in language.lacks else ""
            return OptsegError(
                f'"{typed_name}" is not built in for {language.name}{reason}. '
                f"Join a table that has it with {option('norms')}."
            )
        choices = [c for table in self.tables for c in table.columns if c != self.id]
        # The features that suit this kind of item come first.
        choices += sorted(self.catalogue, key=lambda name: self.catalogue[name].kind != self.kind)
        return unknown_name_error(
            "feature" if self.table is None else "column or feature", typed_name, choices
        )

    def _find_column(self, typed_name: str) -> str | None:
        """Return the column that a typed name means in the first table that has one, or None."""
        columns = (table.find_column(typed_name) for table in self.tables)
        return next((column for column in columns if column is not None), None)

    def _split_dotted_name(self, name: str) -> tuple[str, str] | None:
        """Split "prime.frequency" into a column and the rest, or return None if no column fits.

        Every full stop is tried, since names from R have full stops of their own.
        """
        for position, character in enumerate(name):
            if character == ".":
                column = self._find_column(name[:position])
                if column is not None:
                    return column, name[position + 1 :]
        return None

    def _items_in_column(self, column: str) -> "Items":
        """Return the texts in a column as items of their own, with the same rows and norms."""
        if column not in self._items_by_column:
            items = Items(column, self.texts(column), self.measurement_options, None, self.norms)
            if self.table is not None and self.is_user_column(column):
                background = parse_background_colour(self.measurement_options.background)
                items.pictures = pictures_in_column(self.table, column, background)
            self._items_by_column[column] = items
        return self._items_by_column[column]

    def _items_with_text(self, feature_kind: str, needed_by: str) -> "Items":
        """Return the items whose ids a "word" or "sentence" feature reads. Refuse if none has text.

        Those are these items, or else their column `sentence`: for a feature of sentences, or if
        the ids only number the rows. `needed_by` names the feature in the error.
        """
        if self.table is None or self.kind == "sentence":
            return self
        sample = self.ids.head(_SAMPLE_ROWS)
        column = self.table.find_column("sentence")
        if column and (feature_kind == "sentence" or sample.str.contains(r"\d").mean() > 0.5):
            return self._items_in_column(column)
        if self.kind == "picture":
            raise OptsegError(
                f"{needed_by} would read the pictures' file names. For what they show, use "
                f"{option('vectors', 'microsoft/resnet-50')}, or a column of words, as in "
                "label.frequency."
            )
        if not any(map(str.isalpha, "".join(sample))):
            raise OptsegError(
                f'{needed_by} reads text, and "{self.id}" has none. '
                f"Name its column with {option('id')}."
            )
        return self

    def _owner_and_name(self, name: str) -> tuple["Items", str]:
        """Return the items of which a resolved name is a feature, and that feature's name there.

        For "prime.frequency", those are the items in the column "prime", and "frequency".
        """
        if self.table_with(name):
            return self, name
        if (dotted := self._split_dotted_name(name)) is not None:
            column, feature_name = dotted
            return self._items_in_column(column), feature_name
        feature = self.catalogue.get(name)
        if feature is not None and feature.kind in ("word", "sentence"):
            return self._items_with_text(feature.kind, f'"{name}"'), name
        return self, name

    def table_with(self, name: str) -> Table | None:
        """Return the first of the items' table and norms that has this exact column, or None."""
        return next((table for table in self.tables if name in table.columns), None)

    def built_in_feature(self, name: str) -> Feature | None:
        """Return the catalogue's feature for a resolved name, or None for a column or "stem"."""
        owner, name = self._owner_and_name(name)
        return None if owner.table_with(name) else owner.catalogue.get(name)

    def is_user_column(self, name: str) -> bool:
        """Return whether a resolved name is a column of the items' own table."""
        return self.table is not None and name in self.table.columns

    def texts(self, column: str) -> pd.Series:
        """Return each item's text, as typed, in a column of its table or norms, or "" for none."""
        table = self.table_with(column)
        assert table is not None
        texts = table.text(column)
        if table is not self.table:
            filled = texts.where(texts != "").rename(column)
            texts = norms.join_to_items(table, filled, self.id, self.ids)
        return texts.where(texts.notna(), "").rename(column)

    def values(self, name: str, rows: pd.Index | None = None, as_text: bool = False) -> pd.Series:
        """Return a resolved feature's numbers or categories, with NaN where an item has none.

        `rows` defaults to all. With `as_text`, a column of numbers is read as categories.
        """
        rows = self.ids.index if rows is None else pd.Index(rows)
        if (table := self.table_with(name)) is not None:
            column = table.text(name) if as_text else table.values(name)
            if column.dtype != float:
                column = read_labels(table.text(name)).values
            if table is self.table:
                return column[rows]
            return norms.join_to_items(table, column, self.id, self.ids[rows])
        owner, name = self._owner_and_name(name)
        if owner is not self:
            return owner.values(name, rows, as_text).where(owner.ids[rows] != "")
        if name == "stem":
            return self._measure_once(name, rows, self._family_names)
        feature = self.catalogue[name]
        if feature.kind == "picture":
            return self.require_pictures(name).measures(rows)[name].astype(float).round(DECIMALS)
        values = self._measure_once(name, rows, partial(self._measure, feature))
        if name not in self._measured_names:
            self._measured_names.append(name)
        return values

    def _measure_once(
        self, name: str, rows: pd.Index, measure: Callable[[pd.Series], pd.Series]
    ) -> pd.Series:
        """Return a feature's values in these rows. `measure` gets only the ids not yet measured."""
        cached = self.cached_values.get(name)
        positions = np.full(len(rows), -1) if cached is None else cached.index.get_indexer(rows)
        if cached is None or (positions < 0).any():
            new_values = measure(self.ids[rows[positions < 0].unique()])
            cached = new_values if cached is None else pd.concat([cached, new_values])
            self.cached_values[name] = cached
            positions = cached.index.get_indexer(rows)
        return pd.Series(cached.to_numpy()[positions], rows, cached.dtype, cached.name, copy=False)

    def _family_names(self, ids: pd.Series) -> pd.Series:
        """Return the name of each id's word family, by row.

        Where a family depends on the other words in the list, the result has every item's row.
        """
        if self.language.families_depend_on_word_list:
            ids = self.ids
        words = list(map(strip_punctuation, ids.tolist()))
        return pd.Series(word_families(words, self.language), ids.index, object)

    def _measure(self, feature: Feature, ids: pd.Series) -> pd.Series:
        """Compute a feature of texts or of pairs for these ids' rows, with its numbers rounded."""
        if feature.function is None:
            raw_values = self._measure_pairs(feature.name, ids.index)
        else:
            skips_check = self.is_language_checked or self.measurement_options.cross_language
            if feature.needs_language and not skips_check:
                refuse_other_language(list(ids), self.language, self.id)
                self.is_language_checked = True
            texts = ids.tolist()
            # Published norms may list a word with its punctuation, so their look-up tries both.
            if feature.kind == "word" and feature.vocabulary is None:
                texts = list(map(strip_punctuation, texts))
            raw_values = feature.function(texts)
        if feature.categorical:
            return pd.Series(raw_values, dtype=object).set_axis(ids.index)
        return pd.Series(raw_values, dtype=float).set_axis(ids.index).round(DECIMALS)

    def _measure_pairs(self, feature_name: str, rows: pd.Index) -> Any:
        """Return `sound_distance` or `spelling_overlap` for the two words in each of these rows."""
        first, second = (texts[rows] for texts in self.paired_texts(feature_name))
        languages = [
            self.measurement_options.language_of(str(texts.name)) for texts in (first, second)
        ]
        return transcriptions.compare_pairs(
            feature_name, first, second, languages, self.may_guess_sounds
        )

    def paired_texts(self, feature_name: str) -> list[pd.Series]:
        """Return the texts of the two columns that a feature of pairs compares."""
        columns = transcriptions.pair_columns(
            self.table, self.measurement_options.pair, feature_name
        )
        return [self.texts(column) for column in columns]

    def frame(self, names: list[str], rows: pd.Index) -> pd.DataFrame:
        """Return a table of these rows: the ids, the user's other columns, and these features."""
        if self.table is None:
            frame = pd.DataFrame(index=rows)
        else:
            frame = self.table.typed_frame().loc[rows]
        frame = frame.drop(columns=self.id, errors="ignore")
        frame.insert(0, self.id, self.ids[rows])
        for name in names:
            if name not in frame:
                frame[name] = as_integers_if_whole(self.values(name, rows))
        return frame

    def describe_missing_values(self, name: str, missing_rows: pd.Index) -> str:
        """Return a sentence that counts and names the items that have no value for a feature."""
        table = self.table_with(name)
        in_table = "" if table is None or table is self.table else f" in {table.name}"
        missing_ids = self.ids[missing_rows]
        examples = listing(missing_ids, 5 if self.kind == "sentence" else 20)
        feature = self.built_in_feature(name)
        if self.pictures and feature and feature.kind == "picture":
            name = "picture to measure"
            names_a_file = missing_rows.isin(self.pictures.rows_with_a_picture(missing_rows))
            faults_or_ids = missing_ids.mask(names_a_file, self.pictures.faults(missing_rows))
            examples = listing(faults_or_ids, 20)
        elif feature and feature.vocabulary and 2 * len(missing_rows) > len(self.ids):
            examples += f". Its norms are of {self.language.name} words"
        verb = "has" if len(missing_rows) == 1 else "have"
        return f"{counted(len(missing_rows), 'item')} {verb} no {name}{in_table}: {examples}."

    def unit_vectors(self, vectors: Vectors, rows: pd.Index) -> np.ndarray:
        """Return each row's embedding at length 1, or NaN if it has none.

        That is of its picture for a model of pictures, and otherwise of its text.
        """
        if vectors.reads_pictures:
            pictures = self.require_pictures(vectors.name)
            return vectors.unit_vectors([str(path) for path in pictures.paths[rows]])
        # A file of vectors may be keyed by any ids, but a model needs text.
        items = self._items_with_text("word", vectors.name) if vectors.is_model else self
        texts = items.ids[rows]
        embeddings = vectors.unit_vectors(list(texts))
        is_missing = np.isnan(embeddings[:, 0])
        if is_missing.any():
            stripped = list(map(strip_punctuation, texts[is_missing]))
            embeddings[is_missing] = vectors.unit_vectors(stripped)
        return embeddings

    @property
    def models_used(self) -> list[str]:
        """Return the names of the pretrained models behind the features measured so far."""
        return [feature.model for _, feature in self._measured_features() if feature.model]

    @property
    def language_notes(self) -> list[str]:
        """Return the languages' notes for the user on the features measured so far, once each."""
        notes = []
        for language, feature in self._measured_features():
            notes += language.notes_on(feature.name)
        return list(dict.fromkeys(notes))

    def _measured_features(self) -> list[tuple[Language, Feature]]:
        """Return the language and feature of each measurement so far, of the ids or a column."""
        return [
            (items.language, items.catalogue[name])
            for items in (self, *self._items_by_column.values())
            for name in items._measured_names
        ]

    def sources(self, names: list[str]) -> set[str]:
        """Return the keys in `SOURCES` of the works behind the named built-in features."""
        features = filter(None, map(self.built_in_feature, names))
        return {source for feature in features for source in feature.sources}
