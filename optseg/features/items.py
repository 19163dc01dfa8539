"""A set of items, and where each named feature of theirs comes from."""

from dataclasses import dataclass, field

import pandas as pd

from optseg.errors import OptsegError, counted, listing, unknown
from optseg.features import norms, screen
from optseg.features.catalogue import LANGUAGES, Feature, features_of
from optseg.tables import Table, name_key
from optseg.tables.table import whole_if_possible


@dataclass
class Items:
    """A name means the items' own column, else a column of `norms`, else a built-in feature."""

    id: str
    ids: pd.Series  # text; for the user's own items, the index is the file's row number
    language: str
    table: Table | None = None
    norms: list[Table] = field(default_factory=list)
    _measured: dict[str, pd.Series] = field(default_factory=dict)

    @classmethod
    def from_table(cls, table: Table, id: str | None, language: str, norms: list[Table]) -> "Items":
        column = table.columns[0] if id is None else table.column(id)
        if id is None and column == "column_1" and len(table.columns) > 1:
            is_row_names = table.text(column).str.fullmatch(r"\d+").all()  # as R and pandas save
            column = table.columns[1] if is_row_names else column
        ids = table.text(column)
        if (ids == "").any():
            rows = list(ids.index[ids == ""])
            raise OptsegError(
                f'{table.name}, row{"s" * (len(rows) > 1)} {listing(rows)}: "{column}" is empty. '
                "Fill it in, delete the row, or name another column with --id."
            )
        table.refuse_totals(column)
        return cls(column, ids, language, table, norms)

    def resolve(self, name: str) -> str:
        """The name as its table spells it."""
        for table in self._tables:
            if (column := table.find(name)) is not None:
                return column
        built_in = features_of(self.language)
        if name_key(name) in (*built_in, "stem"):
            return name_key(name)
        if any(name_key(name) in features_of(other) for other in LANGUAGES):
            raise OptsegError(
                f'"{name}" is not built in for {LANGUAGES[self.language]}. '
                "Join a table that has it with --norms FILE."
            )
        columns = [column for table in self._tables for column in table.columns]
        choices = [column for column in columns if column != self.id] + list(built_in)
        raise unknown("feature" if self.table is None else "column or feature", name, choices)

    @property
    def _tables(self) -> list[Table]:
        return self.norms if self.table is None else [self.table, *self.norms]

    def table_with(self, name: str) -> Table | None:
        return next((table for table in self._tables if name in table.columns), None)

    def built_in(self, name: str) -> Feature | None:
        return None if self.table_with(name) else features_of(self.language).get(name)

    def is_own(self, name: str) -> bool:
        return self.table is not None and name in self.table.columns

    def values(self, name: str, rows: pd.Index | None = None, as_text: bool = False) -> pd.Series:
        """A resolved feature's numbers or categories, with NaN where an item has none."""
        ids = self.ids if rows is None else self.ids[rows]
        if (table := self.table_with(name)) is not None:
            column = table.categories(name) if as_text else table.values(name)
            if table is self.table:
                return column[ids.index]
            return _joined(table, column, self.id, ids)
        if name == "stem":
            if name not in self._measured:
                stems = screen.stems(list(self.ids), self.language)
                self._measured[name] = pd.Series(stems, self.ids.index, object)
            return self._measured[name][ids.index]
        known = self._measured.get(name)
        if known is None or not ids.index.isin(known.index).all():
            measured = features_of(self.language)[name].measure(list(ids))
            known = self._measured[name] = measured.set_axis(ids.index)
        return known[ids.index]

    def frame(self, names: list[str], rows: pd.Index) -> pd.DataFrame:
        """The ids, every column of the user's own, and the other features named."""
        frame = pd.DataFrame(index=rows) if self.table is None else self.table.tidy().loc[rows]
        frame = frame.drop(columns=self.id, errors="ignore")
        frame.insert(0, self.id, self.ids[rows])
        for name in names:
            if name not in frame:
                frame[name] = whole_if_possible(self.values(name, rows))
        return frame

    def lacking(self, name: str, absent: pd.Index) -> str:
        """A sentence that names the items without a value."""
        table = self.table_with(name)
        where = "" if table is None or table is self.table else f" in {table.name}"
        has = "has" if len(absent) == 1 else "have"
        names = listing(self.ids[absent], 20)
        return f"{counted(len(absent), 'item')} {has} no {name}{where}: {names}."

    def sources(self, names: list[str]) -> set[str]:
        return {s for name in names if (feature := self.built_in(name)) for s in feature.sources}


def _joined(table: Table, column: pd.Series, id: str, ids: pd.Series) -> pd.Series:
    """Norms are keyed by the column named as the id or "word", or else by their first."""
    keys = table.text(table.find(id) or table.find("word") or table.columns[0])
    rated = column.notna()
    pairs = pd.DataFrame({"key": keys[rated], "value": column[rated]}).drop_duplicates()
    torn = pairs[pairs["key"].duplicated(keep=False)]
    torn = torn[torn["key"].str.lower().isin(ids.str.lower())]
    if len(torn):
        key = torn["key"].iloc[0]
        raise OptsegError(
            f'{table.name}, rows {listing(torn.index[torn["key"] == key])}: "{key}" has more than '
            f'one value of "{column.name}". Keep one row for each word.'
        )
    return norms.look_up(column.set_axis(keys)[rated.to_numpy()], list(ids)).set_axis(ids.index)
