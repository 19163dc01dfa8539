"""The scores to predict, and all that their table says of the items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg.analysis.associations.kinds import kind_columns, kinds_of
from optseg.analysis.associations.spec import AssociationsSpec
from optseg.analysis.scores.result import Scores
from optseg.core.arguments import folder_of
from optseg.core.errors import OptsegError, counted, listing, quoted, unknown
from optseg.core.spelling import option
from optseg.features import spoken
from optseg.features.described import describe_feature
from optseg.features.items import Items
from optseg.features.measuring import Measuring
from optseg.features.pronounce import pronounce
from optseg.files.codebook import OWN_UNIT, Column, origin
from optseg.files.tables import Reader, Table, TableLike, name_key
from optseg.languages import pack

MOST_ITEMS = 20_000
_ITEM = ["item", "item_type"]
_NO_SCORES = ("sd", "se", "n")  # they describe a score


@dataclass(frozen=True)
class Rated:
    items: pd.DataFrame  # one row for each item of each kind: item, item_type, ipa, group
    scores: pd.DataFrame  # the same rows x attributes
    controls: pd.DataFrame  # the same rows x controls
    mode: str  # real, pilot or simulated, if that is known
    control_columns: dict[str, Column | None]  # for the codebook


def _long_table(source: Scores | TableLike) -> TableLike:
    """Of scores, the table that says whether their responses were real."""
    if isinstance(source, Scores):
        return source.table.assign(mode=source.mode)
    folder = folder_of(source)
    return folder / "scores.csv" if folder and (folder / "scores.csv").is_file() else source


def read_scores(reader: Reader, spec: AssociationsSpec, notes: list[str]) -> Rated:
    reader.spec = spec = spec.but(scores=_long_table(spec.scores))  # what the recipe is to keep
    table = reader.read(spec.scores, [spec.id, *spec.attributes, spec.groups])
    notes += table.notes
    measuring = Measuring(pack(spec.language), cross_language=spec.cross_language)
    ids = Items.from_table(table, spec.id or table.find("item"), measuring)
    if spec.id is None and ids.ids.str.isdecimal().all():
        raise OptsegError(
            f'"{ids.id}" in {table.name} holds only numbers. '
            f"Name the items' column with {option('id')}."
        )
    predicted = [column for name in spec.attributes if (column := table.find(name))]
    kinds = kind_columns(table, spec.kinds, [ids.id, *predicted])
    groups = None if spec.groups is None else table.column(spec.groups)
    rows = pd.DataFrame({"item": ids.ids, "item_type": kinds_of(table, kinds)})
    if rows["item_type"].nunique() > 1 and not spec.kinds:
        telling = [quoted(column) for column in kinds if table.text(column).nunique() > 1]
        notes.append(
            f"Each kind of item is analysed apart, by {listing(telling)}. "
            f"{option('kinds')} names other columns, or none."
        )
    rows["ipa"] = _transcriptions(table, ids)
    rows["group"] = "" if groups is None else table.categories(groups).fillna("")
    controlled = set(map(name_key, spec.control))
    if both := controlled & set(map(name_key, spec.attributes)):
        raise OptsegError(
            f"{listing(sorted(both))} cannot be both predicted and in {option('control')}."
        )
    controls, control_columns = _controls(ids, spec.control)
    scores = _long_scores(table, spec.attributes, [ids.id, groups, *kinds, *controls])
    scores = scores[~scores["attribute"].map(name_key).isin(controlled)]
    scores = _checked(scores.join(rows[_ITEM]), table.name, notes)

    # An item has a row for each attribute, of which any may hold its sounds, group or controls.
    is_rated = rows.assign(rated=rows.index.isin(scores.index)).groupby(_ITEM)["rated"]
    rows = rows[is_rated.transform("any")].copy()
    place = rows.groupby(_ITEM, sort=False).ngroup()
    wide = scores.assign(place=place).pivot(index="place", columns="attribute", values="score")
    rows["group"] = rows["group"].where(rows["group"] != "")
    mode = table.find("mode")
    return Rated(
        rows.groupby(place).first().fillna({"group": ""}),
        wide[scores["attribute"].unique()],
        controls.loc[rows.index].groupby(place).first(),
        "" if mode is None else table.text(mode).iloc[0],
        control_columns,
    )


def _long_scores(table: Table, wanted: list[str], others: list[str | None]) -> pd.DataFrame:
    """`attribute` and `score`, indexed by the table's rows."""
    attribute = table.find("attribute")
    names = table.categories(attribute).fillna("score") if attribute else None
    if names is not None and (column := table.find("score")):
        for name in wanted:
            if name_key(name) not in set(names.map(name_key)):
                raise unknown("attribute", name, names)
        frame = pd.DataFrame({"attribute": names, "score": table.values(column)})
        return frame[names.map(name_key).isin(map(name_key, wanted))] if wanted else frame
    numeric = [c for c in table.columns if c not in others and _is_mostly_numbers(table, c)]
    columns = list(dict.fromkeys(map(table.column, wanted)))
    columns = columns or [c for c in numeric if name_key(c) not in _NO_SCORES]
    if not columns or (not wanted and len(columns) > 6):
        raise OptsegError(
            f"Name the columns of {table.name} to predict with {option('attributes')}: "
            f"{listing(numeric, 20, 'or')}."
        )

    def label(column: str) -> pd.Series | str:
        return column if names is None else names if len(columns) == 1 else names + f" {column}"

    return pd.concat(
        pd.DataFrame({"attribute": label(c), "score": table.values(c)}) for c in columns
    )


def _is_mostly_numbers(table: Table, column: str) -> bool:
    reading = table.reading(column)
    return np.isfinite(reading).sum() > np.isinf(reading).sum()


def _checked(frame: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    if frame["score"].dtype != float:
        raise OptsegError(f"The scores in {name} must be numbers.")
    if len(empty := frame["item"][frame["score"].isna()]):
        count = counted(len(empty), "empty score")
        notes.append(f"{count} in {name} left out, of: {listing(empty.unique())}.")
    frame = frame.dropna(subset="score")
    if frame.empty:
        raise OptsegError(f"{name} has no scores.")
    if len(doubled := frame[frame.duplicated(["item", "item_type", "attribute"], keep=False)]):
        first = doubled[doubled["item"] == doubled["item"].iloc[0]]
        raise OptsegError(
            f'{name}, rows {listing(first.index.unique())}: "{first["item"].iloc[0]}" has '
            f"more than one score. Keep one, or name the items' column with {option('id')}."
        )
    if frame["item"].nunique() > MOST_ITEMS:
        raise OptsegError(f"{name} has more than {MOST_ITEMS:,} items. Take a sample.")
    return frame


def _controls(ids: Items, names: list[str]) -> tuple[pd.DataFrame, dict[str, Column | None]]:
    """The table's own columns, or else its other attributes, or else built-in features."""
    about: dict[str, Column | None] = {}
    table, found = ids.tables[0], {}
    attribute, score = table.find("attribute"), table.find("score")
    for name in names:
        if own := table.find(name):
            found[own] = table.values(own)
        elif (
            attribute
            and score
            and (is_it := table.text(attribute).map(name_key) == name_key(name)).any()
        ):
            found[name] = table.values(score).where(is_it)
            about[name] = Column(f'The score on "{name}"', OWN_UNIT, origin(table))
        else:
            found |= {part: ids.values(part) for part in ids.expand(name)}
            about |= {part: describe_feature(ids, part) for part in ids.expand(name)}
    return pd.DataFrame(found, ids.ids.index), about


def _transcriptions(table: Table, ids: Items) -> pd.Series:
    """Each row's sounds from a column of IPA, or from an item such as /buba/; or else None."""
    column = spoken.ipa_beside(table, ids.id)
    if column == ids.id:
        column = table.find_first(["ipa", "ipa_transcription", "segments"]) or column
    if _is_mostly_numbers(table, column):  # a count of segments
        column = ids.id
    texts = table.text(column)
    if spoken.ipa_kind(column) is None:
        texts = texts[texts.map(spoken.is_marked_as_ipa).astype(bool)]
    texts = texts[~texts.isin(["", "NA"])]
    words = dict(zip(texts.index, spoken.transcribed(texts, column, pack("en")), strict=True))
    return pd.Series([words.get(row) or None for row in ids.ids.index], ids.ids.index, object)


def new_items(table: Table, notes: list[str]) -> pd.DataFrame:
    ids = Items.from_table(table, table.find("item") or table.find("word"))
    notes += table.notes
    if ids.id.lower() not in ("item", "word"):
        notes.append(f'"{ids.id}" is taken as the header of {table.name}, and is not predicted.')
    new = pd.DataFrame({"item": ids.ids, "ipa": _transcriptions(table, ids)})
    return new.drop_duplicates("item")


def with_sounds(items: pd.DataFrame, language: str, notes: list[str]) -> pd.DataFrame:
    """Adds `sounds`, and `ipa_source`: given, dictionary, guessed, or empty if there are none."""
    texts = list(items["item"][items["ipa"].isna()].unique())
    # The digits in an id such as face01 are not meant to be read aloud.
    texts = [text for text in texts if not any(map(str.isdigit, text))]
    try:
        said = dict(zip(texts, pronounce(texts, pack(language)), strict=True))
    except OptsegError as error:
        notes.append(str(error))
        said = {}
    sounds, sources = [], []
    for text, given in zip(items["item"], items["ipa"], strict=True):
        word, is_guessed = said.get(text, ((), False))
        is_given = isinstance(given, tuple)
        sounds.append(given if is_given else word)
        source = "guessed" if is_guessed else "dictionary" if word else ""
        sources.append("given" if is_given else source)
    return items.assign(sounds=pd.Series(sounds, items.index, object), ipa_source=sources)
