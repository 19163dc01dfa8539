"""The scores to predict, all that their table says of the items, and any new items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg.analysis.associations.items.kinds import kind_columns, kind_labels
from optseg.analysis.associations.spec import AssociationsSpec
from optseg.analysis.scores.result import Scores
from optseg.core.arguments import folder_of
from optseg.core.errors import OptsegError, counted, listing, quoted, unknown_name_error
from optseg.core.option_names import option
from optseg.features import transcriptions
from optseg.features.descriptions import describe_feature
from optseg.features.items import Items
from optseg.features.measurement_options import MeasurementOptions
from optseg.features.pronounce import pronounce
from optseg.files.codebook import USER_COLUMN_UNIT, ColumnDescription, input_source_name
from optseg.files.tables import Reader, Table, TableLike, name_key
from optseg.languages import language_pack

MAX_ITEMS = 20_000
MAX_DETECTED_ATTRIBUTES = 6
_ITEM_KEY = ["item", "item_type"]
_COLUMNS_ABOUT_A_SCORE = ("sd", "se", "n")


@dataclass(frozen=True)
class ScoredItems:
    """The contents of a table of scores, with one row for each item of each kind."""

    items: pd.DataFrame  # item, item_type, ipa and group
    scores: pd.DataFrame  # the same rows x attributes
    controls: pd.DataFrame  # the same rows x controls
    mode: str  # "real", "pilot" or "simulated"; "" if the table does not say
    control_columns: dict[str, ColumnDescription | None]  # for the codebook


def read_scores(reader: Reader, spec: AssociationsSpec, notes: list[str]) -> ScoredItems:
    """Read and check `spec.scores`, whether it has a row or a column for each attribute.

    `reader.spec` is changed to name the very table that was read, which the recipe is to keep.
    """
    spec = spec.with_changes(scores=_table_with_mode(spec.scores))
    reader.spec = spec
    table = reader.read(spec.scores, [spec.id, *spec.attributes, spec.groups])
    notes += table.notes
    items = _items_of_scores(table, spec)

    attribute_columns = [column for column in map(table.find_column, spec.attributes) if column]
    columns_of_kinds = kind_columns(table, spec.kinds, [items.id, *attribute_columns])
    group_column = None if spec.groups is None else table.require_column(spec.groups)
    rows = pd.DataFrame({"item": items.ids, "item_type": kind_labels(table, columns_of_kinds)})
    if rows["item_type"].nunique() > 1 and not spec.kinds:
        varying = [quoted(name) for name in columns_of_kinds if table.text(name).nunique() > 1]
        notes.append(
            f"Each kind of item is analysed apart, by {listing(varying)}. "
            f"{option('kinds')} names other columns, or none."
        )
    rows["ipa"] = _read_transcriptions(table, items)
    rows["group"] = "" if group_column is None else table.categories(group_column).fillna("")

    control_keys = set(map(name_key, spec.control))
    if clashing := control_keys & set(map(name_key, spec.attributes)):
        raise OptsegError(
            f"{listing(sorted(clashing))} cannot be both predicted and in {option('control')}."
        )
    controls, control_columns = _read_controls(items, spec.control)
    taken_columns = [items.id, group_column, *columns_of_kinds, *controls]
    scores = _read_long_scores(table, spec.attributes, taken_columns)
    scores = scores[~scores["attribute"].map(name_key).isin(control_keys)]
    scores = _check_scores(scores.join(rows[_ITEM_KEY]), table.name, notes)

    # An item has a row for each attribute, of which any may hold its sounds, group or controls.
    by_item = rows.assign(has_score=rows.index.isin(scores.index)).groupby(_ITEM_KEY)
    rows = rows[by_item["has_score"].transform("any")].copy()
    item_numbers = rows.groupby(_ITEM_KEY, sort=False).ngroup()
    wide_scores = scores.assign(item_number=item_numbers).pivot(
        index="item_number", columns="attribute", values="score"
    )
    rows["group"] = rows["group"].where(rows["group"] != "")  # so that `first` skips empty ones
    mode_column = table.find_column("mode")
    return ScoredItems(
        items=rows.groupby(item_numbers).first().fillna({"group": ""}),
        scores=wide_scores[scores["attribute"].unique()],
        controls=controls.loc[rows.index].groupby(item_numbers).first(),
        mode="" if mode_column is None else table.text(mode_column).iloc[0],
        control_columns=control_columns,
    )


def _table_with_mode(source: Scores | TableLike) -> TableLike:
    """Return the table of a result of `score` that says whether its responses were real.

    The result may be an object or a folder. Any other source is returned as it is.
    """
    if isinstance(source, Scores):
        return source.table.assign(mode=source.mode)
    folder = folder_of(source)
    if folder and (folder / "scores.csv").is_file():
        return folder / "scores.csv"
    return source


def _items_of_scores(table: Table, spec: AssociationsSpec) -> Items:
    """Return the table's items, and refuse a guessed column of items that holds only numbers."""
    options = MeasurementOptions(language_pack(spec.language), cross_language=spec.cross_language)
    items = Items.from_table(table, spec.id or table.find_column("item"), options)
    if spec.id is None and items.ids.str.isdecimal().all():
        raise OptsegError(
            f'"{items.id}" in {table.name} holds only numbers. '
            f"Name the items' column with {option('id')}."
        )
    return items


def _read_long_scores(
    table: Table, attributes: list[str], taken_columns: list[str | None]
) -> pd.DataFrame:
    """Return the columns `attribute` and `score`, indexed by the table's rows, which may repeat.

    If `attributes` is empty, all are read. `taken_columns` have other jobs, and hold no scores.
    """
    attribute_column = table.find_column("attribute")
    row_attributes = None
    if attribute_column:
        row_attributes = table.categories(attribute_column).fillna("score")

    score_column = table.find_column("score")
    if row_attributes is not None and score_column:
        keys = row_attributes.map(name_key)
        for name in attributes:
            if name_key(name) not in set(keys):
                raise unknown_name_error("attribute", name, row_attributes)
        scores = pd.DataFrame({"attribute": row_attributes, "score": table.values(score_column)})
        return scores[keys.isin(map(name_key, attributes))] if attributes else scores

    columns = _score_columns(table, attributes, taken_columns)
    frames = []
    for column in columns:
        label: pd.Series | str
        if row_attributes is None:
            label = column
        elif len(columns) == 1:
            label = row_attributes
        else:
            label = row_attributes + f" {column}"
        frames.append(pd.DataFrame({"attribute": label, "score": table.values(column)}))
    return pd.concat(frames)


def _score_columns(
    table: Table, attributes: list[str], taken_columns: list[str | None]
) -> list[str]:
    """Return the columns that `attributes` names, or else the table's free columns of numbers.

    Refuse to guess if there are none of those, or too many.
    """
    if attributes:
        return list(dict.fromkeys(map(table.require_column, attributes)))
    numeric = [c for c in table.columns if c not in taken_columns and _is_mostly_numbers(table, c)]
    columns = [column for column in numeric if name_key(column) not in _COLUMNS_ABOUT_A_SCORE]
    if not 1 <= len(columns) <= MAX_DETECTED_ATTRIBUTES:
        raise OptsegError(
            f"Name the columns of {table.name} to predict with {option('attributes')}: "
            f"{listing(numeric, 20, 'or')}."
        )
    return columns


def _is_mostly_numbers(table: Table, column: str) -> bool:
    """Return whether a column has more cells with a number than with other text."""
    values = table.as_numbers(column)  # in which text is infinite
    return np.isfinite(values).sum() > np.isinf(values).sum()


def _check_scores(scores: pd.DataFrame, table_name: str, notes: list[str]) -> pd.DataFrame:
    """Drop empty scores with a note, and return the rest.

    Refuse scores that are not numbers, are all empty, are repeated, or are for too many items.
    """
    if scores["score"].dtype != float:
        raise OptsegError(f"The scores in {table_name} must be numbers.")
    unscored = scores["item"][scores["score"].isna()]
    if len(unscored):
        count = counted(len(unscored), "empty score")
        notes.append(f"{count} in {table_name} left out, of: {listing(unscored.unique())}.")
    scores = scores.dropna(subset="score")
    if scores.empty:
        raise OptsegError(f"{table_name} has no scores.")
    repeated = scores[scores.duplicated([*_ITEM_KEY, "attribute"], keep=False)]
    if len(repeated):
        item = repeated["item"].iloc[0]
        row_numbers = repeated[repeated["item"] == item].index.unique()
        raise OptsegError(
            f'{table_name}, rows {listing(row_numbers)}: "{item}" has more than one score. '
            f"Keep one, or name the items' column with {option('id')}."
        )
    if scores["item"].nunique() > MAX_ITEMS:
        raise OptsegError(f"{table_name} has more than {MAX_ITEMS:,} items. Take a sample.")
    return scores


def _read_controls(
    items: Items, names: list[str]
) -> tuple[pd.DataFrame, dict[str, ColumnDescription | None]]:
    """Return each control's value for each row of the table, and entries for the codebook.

    A name is looked up among the table's columns, then its attributes, then the built-in features.
    The table's columns need no entry.
    """
    table = items.tables[0]
    values = {}
    descriptions: dict[str, ColumnDescription | None] = {}
    for name in names:
        if column := table.find_column(name):
            values[column] = table.values(column)
        elif (scores := _scores_of_attribute(table, name)) is not None:
            values[name] = scores
            descriptions[name] = ColumnDescription(
                f'The score on "{name}"', USER_COLUMN_UNIT, input_source_name(table)
            )
        else:
            features = items.expand(name)
            values |= {feature: items.values(feature) for feature in features}
            descriptions |= {feature: describe_feature(items, feature) for feature in features}
    return pd.DataFrame(values, items.ids.index), descriptions


def _scores_of_attribute(table: Table, attribute: str) -> pd.Series | None:
    """Return the column "score", with NaN in the rows of other attributes than this one.

    The result is None if the table has no row for the attribute.
    """
    attribute_column = table.find_column("attribute")
    score_column = table.find_column("score")
    if not attribute_column or not score_column:
        return None
    is_attribute = table.text(attribute_column).map(name_key) == name_key(attribute)
    return table.values(score_column).where(is_attribute) if is_attribute.any() else None


def _read_transcriptions(table: Table, items: Items) -> pd.Series:
    """Return each row's sounds, from a column of IPA or an item such as /buba/, or else None."""
    column = transcriptions.transcription_column(table, items.id)
    if column == items.id:
        column = table.find_first_column(["ipa", "ipa_transcription", "segments"]) or column
    if _is_mostly_numbers(table, column):  # a count of segments
        column = items.id
    texts = table.text(column)
    if transcriptions.transcription_kind(column) is None:
        texts = texts[texts.map(transcriptions.is_marked_as_ipa).astype(bool)]
    texts = texts[~texts.isin(["", "NA"])]
    sounds = transcriptions.transcribe(texts, column, language_pack("en"))
    sounds_of_row = dict(zip(texts.index, sounds, strict=True))
    rows = items.ids.index
    return pd.Series([sounds_of_row.get(row) or None for row in rows], rows, object)


def read_new_items(table: Table, notes: list[str]) -> pd.DataFrame:
    """Return the distinct items whose scores are to be predicted, as columns `item` and `ipa`."""
    items = Items.from_table(table, table.find_column("item") or table.find_column("word"))
    notes += table.notes
    if items.id.lower() not in ("item", "word"):
        notes.append(f'"{items.id}" is taken as the header of {table.name}, and is not predicted.')
    new_items = pd.DataFrame({"item": items.ids, "ipa": _read_transcriptions(table, items)})
    return new_items.drop_duplicates("item")


def add_sounds(items: pd.DataFrame, language: str, notes: list[str]) -> pd.DataFrame:
    """Return the items with the columns `sounds` and `ipa_source`, pronouncing those without `ipa`.

    The source is "given", "dictionary" or "guessed", or "" for an item that has no sounds.
    """
    untranscribed = items["item"][items["ipa"].isna()].unique()
    # The digits in an id such as face01 are not meant to be read aloud.
    texts = [text for text in untranscribed if not any(map(str.isdigit, text))]
    try:
        pronunciations = dict(zip(texts, pronounce(texts, language_pack(language)), strict=True))
    except OptsegError as error:
        notes.append(str(error))
        pronunciations = {}
    all_sounds = []
    sources = []
    for text, transcription in zip(items["item"], items["ipa"], strict=True):
        sounds, is_guessed = pronunciations.get(text, ((), False))
        if isinstance(transcription, tuple):
            sounds = transcription
            sources.append("given")
        elif is_guessed:
            sources.append("guessed")
        else:
            sources.append("dictionary" if sounds else "")
        all_sounds.append(sounds)
    return items.assign(sounds=pd.Series(all_sounds, items.index, object), ipa_source=sources)
