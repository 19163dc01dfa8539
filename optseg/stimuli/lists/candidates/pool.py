"""The candidates for the lists, with a record of each step that led to them."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, counted
from optseg.core.option_names import option
from optseg.engine.loss.columns import z_scores
from optseg.features.items import Items
from optseg.features.measurement_options import MeasurementOptions
from optseg.files.pictures.read import parse_background_colour
from optseg.files.tables import Table, name_key
from optseg.files.tables.columns.levels import Factor
from optseg.languages.language import Language, WordPool
from optseg.models.vectors import Vectors, load_vectors
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.spec import ListsSpec

MEANING = "meaning"
FREQUENCY_FEATURES: set[str] = {"frequency", "lg10wf", "wordfreq"}


class UnfillableLists(OptsegError):
    """Says that lists cannot be filled at their size. `size_advice.py` completes the message."""

    def __init__(self, cause: str, *cures: str, details: str = "") -> None:
        """Store the cause, what the user can do ("keep fewer"), and any text to end the message."""
        super().__init__(cause)
        self.cures = cures
        self.details = details


@dataclass
class Pool:
    """All items, which of them are still candidates, and the features that the design uses."""

    items: Items
    rows: pd.Index  # the rows of `items` that are candidates
    weights: dict[str, float]  # of the matched features
    steps: list[tuple[str, int]]  # what was required, and how many items were left
    factors: list[Factor] = field(default_factory=list)  # the contrasts
    limits: list[Factor] = field(default_factory=list)  # from the option `where`
    span: str | None = None
    vectors: Vectors | None = None
    meaning_weight: float = 1.0
    # The sources that decide which items are candidates, and all sources that were used.
    defining_sources: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    left_out: list[pd.Series] = field(default_factory=list)  # for each step, the reasons by row
    notes: list[str] = field(default_factory=list)
    list_columns: list[str] = field(default_factory=list)  # what marks lists made elsewhere
    approved: list[str] = field(default_factory=list)  # the ids that must be chosen
    # By row, the list that each item had in the lists that are being refilled.
    earlier_lists: pd.Series = field(default_factory=lambda: pd.Series([], dtype=np.int64))
    # Values with the rows that they are of, since many steps ask for the same.
    _value_cache: dict[tuple[str, bool], tuple[pd.Index, pd.Series]] = field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        """Return whether the items are the built-in words, and not a table or the first names."""
        return self.items.table is None

    @property
    def description(self) -> str:
        """Return what the pool began as, such as 'items in column "word" of my.csv'."""
        return self.steps[0][0]

    @property
    def noun(self) -> str:
        """Return what messages call one candidate: "word", "item", "sentence" or "picture"."""
        if self.is_built_in:
            return "word"
        return "item" if self.items.kind == "word" else self.items.kind

    @property
    def ids(self) -> pd.Series:
        """Return the candidates' ids, by row."""
        return self.items.ids[self.rows]

    @property
    def matched_and_spanned(self) -> list[str]:
        """Return the names of the matched features, and then that of the span if there is one."""
        return [*self.weights, self.span] if self.span else list(self.weights)

    def values(self, name: str, as_text: bool = False) -> pd.Series:
        """Return the candidates' values of a feature or column, by row. A missing one is NaN."""
        rows, values = self._value_cache.get((name, as_text), (None, None))
        if rows is not self.rows:
            values = self.items.values(name, self.rows, as_text)
            self._value_cache[name, as_text] = self.rows, values
        return values

    def numeric_features(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the matched features that are numbers, as candidates x features, and weights."""
        names = [name for name in self.weights if self.values(name).dtype == float]
        features = np.array([self.values(name) for name in names])
        weights = np.array([self.weights[name] for name in names])
        return features.reshape(len(names), len(self.rows)).T, weights

    def weighted_z_scores(self) -> np.ndarray:
        """Return the numeric matched features' z-scores, as candidates x features.

        Each is multiplied by the root of its weight, so that squared distances honour the weights.
        """
        features, weights = self.numeric_features()
        z = np.array([z_scores(column) for column in features.T]).reshape(features.T.shape)
        return z.T * np.sqrt(weights)

    def unit_vectors(self) -> np.ndarray | None:
        """Return each candidate's embedding at length 1, or NaN. None if meaning is not matched."""
        return None if self.vectors is None else self.items.unit_vectors(self.vectors, self.rows)

    def missing_values(self) -> dict[str, np.ndarray]:
        """Return which candidates lack a value of each matched feature, the span and "vector"."""
        missing = {name: self.values(name).isna().to_numpy() for name in self.matched_and_spanned}
        unit_vectors = self.unit_vectors()
        if unit_vectors is not None:
            missing["vector"] = np.isnan(unit_vectors[:, 0])
        return missing

    def keep_only(self, is_kept: pd.Series | np.ndarray, requirement: str) -> None:
        """Drop the candidates for which `is_kept` is false, and record `requirement` as why."""
        is_kept = np.asarray(is_kept, bool)
        self.left_out.append(pd.Series(f"required: {requirement}", self.rows[~is_kept], object))
        self.rows = self.rows[is_kept]
        self.steps.append((requirement, len(self.rows)))

    def drop_missing(self, name: str, is_missing: np.ndarray) -> None:
        """Drop the candidates that lack a value of `name`, with a note if they are the user's."""
        if not is_missing.any():
            return
        if not self.is_built_in:
            lacking = self.items.describe_missing_values(name, self.rows[is_missing])
            self.notes.append(f"{lacking} They are left out.")
        required = "a vector" if name == "vector" else f"a value of {name}"
        count = counted(int(is_missing.sum()), self.noun)
        self.keep_only(~is_missing, f"{required} ({count} had none)")

    @property
    def level_table(self) -> np.ndarray:
        """Return the number of each condition's level of each contrast, as conditions x factors."""
        level_numbers = [range(len(factor.levels)) for factor in self.factors]
        return np.array(list(product(*level_numbers)), np.int64)

    def factors_with_levels(self) -> list[tuple[Factor, np.ndarray]]:
        """Return each contrast, with the number of the level that each condition has of it."""
        return list(zip(self.factors, self.level_table.T, strict=True))

    @property
    def condition_names(self) -> list[str]:
        """Return each condition's name, such as "low_noun". Without a contrast, it is [""]."""
        level_names = [[level.name for level in factor.levels] for factor in self.factors]
        return ["_".join(names) for names in product(*level_names)]

    def conditions(self) -> np.ndarray:
        """Return the number of each candidate's condition, as an index into `condition_names`."""
        condition = np.zeros(len(self.rows), np.int64)
        for factor in self.factors:
            level = factor.level_codes(self.values(factor.feature))
            condition = condition * len(factor.levels) + level
        return condition

    def condition_sizes(self) -> np.ndarray:
        """Return the number of candidates in each condition."""
        return np.bincount(self.conditions(), minlength=len(self.condition_names))


def format_steps(steps: list[tuple[str, int]]) -> str:
    """Return a line for each step that narrowed a pool, with the number of items that it left."""
    return "\n".join(f"{count:>9,}  {requirement}" for requirement, count in steps)


@lru_cache(3)
def word_pool(language: Language) -> WordPool:
    """Return the language's built-in words and their default limits, which are loaded only once."""
    return language.pool()


@lru_cache(3)
def _measurement_cache(language: Language, language_model: str | None) -> dict[str, pd.Series]:
    """Return the shared store of the built-in words' values, so that none is measured twice."""
    return {}


def built_in_items(measuring: MeasurementOptions, norms: list[Table]) -> Items:
    """Return all of the language's built-in words as items, with `norms` as further features."""
    words = word_pool(measuring.language).words
    measurements = _measurement_cache(measuring.language, measuring.language_model)
    return Items(
        "word", words, measuring, norms=norms, is_language_checked=True, cached_values=measurements
    )


def open_pool(spec: ListsSpec, inputs: Inputs) -> Pool:
    """Return a pool in which every item is still a candidate, with the features to match."""
    measuring = inputs.measuring
    sources: set[str] = set()
    if inputs.items is None:
        items = built_in_items(measuring, [*inputs.norms, *measuring.lexicon_norms])
        description = f"words in {word_pool(measuring.language).title}"
        sources = set(measuring.language.pool_sources)
    else:
        # An id may be empty in a row that `where` leaves out.
        items = Items.from_table(inputs.items, spec.id, measuring, inputs.norms, may_be_empty=True)
        if inputs.measured_items is not None:
            items.cached_values = inputs.measured_items.cached_values
            items.pictures = inputs.measured_items.pictures
        if items.kind == "picture":
            description = f"pictures in {inputs.items.name}"
        else:
            description = f'items in column "{items.id}" of {inputs.items.name}'
    first_step = description, len(items.ids)
    pool = Pool(items, items.ids.index, weights={}, steps=[first_step], defining_sources=sources)
    pool.notes += [note for table in items.tables for note in table.notes]
    pool.notes += [note for table in inputs.exclude for note in table.notes_as_word_list]
    _set_weights(pool, spec, inputs)
    pool.span = items.resolve(spec.span) if spec.span else None
    if spec.background is not None:
        items.require_pictures(option("background"))
    if spec.vectors is not None:
        pool.vectors = load_vectors(spec.vectors, parse_background_colour(spec.background))
    return pool


def _set_weights(pool: Pool, spec: ListsSpec, inputs: Inputs) -> None:
    """Enter in the pool each feature that `match` names, with its weight.

    "meaning" sets the weight of the vectors, unless the user has a column of that name.
    """
    for name, weight in spec.match.items():
        is_column = any(table.find_column(name) for table in (inputs.items, *inputs.norms) if table)
        if name_key(name) == MEANING and not is_column:
            if spec.vectors is None:
                raise OptsegError(
                    f"To match on meaning, add {option('vectors', 'glove')}, or a file of your own."
                )
            pool.meaning_weight = weight
            continue
        for feature in pool.items.expand(name):
            if feature in pool.weights:
                raise OptsegError(f'{option("match")} names "{feature}" twice.')
            pool.weights[feature] = weight
