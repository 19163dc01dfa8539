"""The options of `optseg lists` and `optseg check`. Their names are part of the recipe format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from optseg.core.arguments import as_list, read_number, split_commas, split_numbered
from optseg.core.errors import OptsegError
from optseg.core.numbers import is_number
from optseg.core.option_names import option
from optseg.core.spec import (
    ENCODING,
    ID,
    SEED,
    SHEET,
    CopiedTable,
    CopiedTables,
    Encoding,
    InputType,
    ModelSource,
    NamedNumbers,
    NamedTexts,
    Names,
    PathOption,
    Rules,
    Seed,
    Spec,
    Texts,
    read_with,
    setting,
)
from optseg.languages.spec import CROSS_LANGUAGE, LANGUAGE, LEXICON, Languages
from optseg.stimuli.association_options import ASSOCIATION_COLUMNS

MAX_LISTS = 1000
MIN_WEIGHT = 0.001
MAX_WEIGHT = 1000


def _read_weights(
    match: Any, option_name: str, default_weight: float | None = 1
) -> dict[str, float | None]:
    """Read features with weights: "frequency:2,arousal" is {"frequency": 2, "arousal": 1}.

    A mapping is accepted too. `option_name` is for error messages.
    """
    if isinstance(match, Mapping):
        return {name: read_number(weight, option_name) for name, weight in match.items()}
    weights: dict[str, float | None] = {}
    for part in split_numbered(match):
        name, colon, weight = part.rpartition(":")
        if not (colon and is_number(weight.strip())):  # a column's name may hold a colon
            name = part
            weight = ""
        name = name.strip()
        if name in weights:
            raise OptsegError(f'{option_name} names "{name}" twice.')
        weights[name] = read_number(weight, option_name) if weight else default_weight
    return weights


def _read_added_weights(match: Any, option_name: str) -> dict[str, float | None]:
    """Read features with weights, and give None to a feature that is named without a weight."""
    return _read_weights(match, option_name, default_weight=None)


def _read_sizes(sizes: Any, option_name: str) -> list[float]:
    """Read the sizes of lists from a text such as "20,30", or from a sequence."""
    return [read_number(size, option_name) for size in split_commas(sizes)]


def _texts_as_one_table(value: Any) -> Any:
    """Wrap a list of texts, so that it is read as one table of items and not as names of files.

    Any other value is returned as it is.
    """
    parts = [] if isinstance(value, str) else as_list(value)
    if parts and all(isinstance(part, str) for part in parts):
        return [parts]
    return value


_WEIGHTS = InputType("str | Sequence[str] | Mapping[str, float]", str, "A,B:2", "commas")
Weights = Annotated[dict[str, float], read_with(_read_weights), _WEIGHTS]
# A feature that is named again keeps its weight, unless another is given.
AddedWeights = Annotated[dict[str, float | None], read_with(_read_added_weights), _WEIGHTS]
Sizes = Annotated[
    list[int],
    read_with(_read_sizes),
    InputType("str | Sequence[int]", str, "N,N", "commas"),
]
ItemTables = Annotated[
    CopiedTables,
    BeforeValidator(_texts_as_one_table),
    InputType("TableLike | Sequence[TableLike]", Path, "FILE", "repeats", "copy"),
]
# Not split here, since a column's name may hold a comma.
Columns = Annotated[Texts, InputType("str | Sequence[str]", str, "COLUMN", "commas")]
Method = Annotated[
    Literal["optimise", "random", "greedy"],
    BeforeValidator(lambda method: "optimise" if method == "optimize" else method),
]

_MATCH = setting({}, "The features or columns to match. A colon gives one more weight: letters:2.")
_VECTORS = setting(None, "Embeddings, to match on meaning: glove, a file or a model.")
_WHERE = setting([], "Keep only the items that meet a rule, such as frequency=3..5 or pos=noun.")
_NORMS = setting([], "A table of norms, whose columns you can then use as features.")
_BACKGROUND = setting(
    None, "Measure pictures on this colour. Default: opaque pixels only.", "COLOUR"
)
_LANGUAGE_MODEL = setting(
    None, "The model that gives surprisal. Default: distilbert/distilgpt2.", "MODEL"
)
_PAIR = setting([], "The two columns that the feature sound_distance compares.")
_EXCLUDE = setting(
    [], "A file of items to leave out. In Python, a list of texts is the items themselves."
)
_KEEP = setting(
    [], "A file of items that must be chosen. In Python, a list of texts is the items themselves."
)
_MAP = setting(False, "Add a map of the items to the report (about a minute).", recorded=False)


class ListsSpec(Spec):
    """Choose or split items into lists that match.

    Returns
    -------
    Lists
        Its `items` has each item with its `list`, its `condition` if there is a contrast, and its
        features. Its `balance` has each `feature` with its `mean_gap`, `sd_gap` and `ks_gap`.

    Examples
    --------
    >>> lists = optseg.make_lists(n_lists=2, size=20, match="frequency,letters", effort=0.1, seed=1)
    >>> lists.items["list"].value_counts().tolist()
    [20, 20]
    """

    items: CopiedTable = setting(
        None,
        "Your own items: a table, a text file or a folder of pictures. Default: built-in words.",
        argument=True,
    )
    n_lists: int = setting(
        None,
        "How many lists to make. Default: 2, but 1 for each condition, and 1 with a span.",
        name="lists",
        ge=1,
        le=MAX_LISTS,
    )
    size: int | None = setting(
        None, "How many items each list has in each condition. Default: use every item.", ge=1
    )
    sizes: Sizes = setting([], "Unequal sizes, one for each list.")
    match: Weights = _MATCH
    vectors: ModelSource = _VECTORS
    where: Rules = _WHERE
    id: str | None = ID
    norms: CopiedTables = _NORMS
    associations: CopiedTable = setting(
        None,
        "Word association norms, to choose words that have a strong related prime. They give the "
        "feature cue_strength, which is at least 0.1 unless you give it a range.",
    )
    columns: NamedTexts = ASSOCIATION_COLUMNS
    exclude: ItemTables = _EXCLUDE
    keep: ItemTables = _KEEP
    language: Languages = LANGUAGE
    lexicon: CopiedTable = LEXICON
    cross_language: bool = CROSS_LANGUAGE
    background: str | None = _BACKGROUND
    language_model: ModelSource = _LANGUAGE_MODEL
    pair: Names = _PAIR
    pool: Literal["words", "names"] = setting("words", "The built-in items to choose from.")
    contrast: Rules = setting(
        [], "Conditions that differ in a feature: arousal=low:..3.5,high:5.. or pos=noun,verb."
    )
    span: str | None = setting(None, "Cover this feature's range evenly.", "FEATURE")
    yoke: bool = setting(False, "Give each item a partner in every other condition.")
    tolerance: NamedNumbers = setting(
        {}, "The most that partners may differ, such as letters=0,valence=0.3."
    )
    together: Texts = setting([], "Items with the same value here go into one list.", "COLUMN")
    apart: Texts = setting(
        [],
        "Items with the same value here, or that sound alike, never share a list.",
        "COLUMN|sound",
    )
    one_per: Texts = setting([], "Choose at most one item for each value here.", "COLUMN")
    fixed: str | None = setting(
        None, "The column that gives the list of items that have one already.", "COLUMN"
    )
    rotate: Names = setting([], "Treatments to counterbalance over the lists, such as old,new.")
    method: Method = setting("optimise", "How the items are assigned.")
    objective: Literal["distribution", "kplus", "variance", "diversity", "dispersion"] = setting(
        "distribution", "What the search aims for. The default gives the lists equal distributions."
    )
    effort: float = setting(1.0, "How long to search: 2 is twice as long.", gt=0, le=10_000)
    seed: Seed = SEED
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    map: bool = _MAP
    previous: CopiedTable = setting(None, "")  # earlier lists, whose items stay unless rejected
    rejected: list[str] = setting([], "")
    rematch: bool = setting(False, "")  # the design has changed, so others may go or move too

    @model_validator(mode="after")
    def _fill_in_sizes(self) -> "ListsSpec":
        """Work out `n_lists` and `sizes`, and refuse options that contradict each other.

        Afterwards `sizes` has a size for each list, or is empty if every item is to be used.
        """
        if self.size is not None and self.sizes:
            raise OptsegError(f"Give {option('size')} or {option('sizes')}, not both.")
        default_n_lists = 1 if self.contrast or self.span else max(2, len(self.rotate))
        n_lists = self.n_lists or len(self.sizes) or default_n_lists
        if n_lists > MAX_LISTS:
            raise OptsegError(f"That makes {n_lists:,} lists, and the most is {MAX_LISTS:,}.")
        sizes = [self.size] * n_lists if self.size else self.sizes
        # A spec is frozen, so pydantic would refuse a plain assignment.
        vars(self).update(n_lists=n_lists, size=None, sizes=sizes)
        self.refuse_contradictions()
        return self

    @property
    def named_columns(self) -> list[str | None]:
        """Return every column and feature that the options name. An unset option gives None."""
        in_rules = [rule.partition("=")[0] for rule in self.where + self.contrast]
        grouping = [*self.together, *self.apart, *self.one_per, self.fixed]
        return [self.id, *self.match, *in_rules, self.span, *self.tolerance, *grouping, *self.pair]

    def refuse_contradictions(self) -> None:
        """Refuse options that cannot go together, whatever the pool holds."""
        self._refuse_bad_matching()
        self._refuse_bad_sizes()
        self._refuse_incomplete_options()
        self._refuse_bad_rotation()
        self._refuse_unsuitable_method()

    def _refuse_bad_matching(self) -> None:
        """Refuse a weight that is out of range, two pools at once, and having nothing to match."""
        for name, weight in self.match.items():
            if not MIN_WEIGHT <= weight <= MAX_WEIGHT:
                raise OptsegError(
                    f'The weight of "{name}" is {weight:g}. Use one from {MIN_WEIGHT} to '
                    f"{MAX_WEIGHT}."
                )
        if self.pool != "words" and self.items is not None:
            raise OptsegError(f"Give your own items or {option('pool')}, not both.")
        has_aim = self.match or self.contrast or self.span or self.vectors
        if not has_aim and self.method != "random":
            raise OptsegError(
                f"Name the features to match, such as {option('match', 'frequency,phonemes')}. "
                "`optseg features` lists those that are built in."
            )

    def _refuse_bad_sizes(self) -> None:
        """Refuse sizes that do not fit the number of lists, and a built-in pool without a size."""
        if self.sizes and len(self.sizes) != self.n_lists:
            raise OptsegError(
                f"{option('sizes')} gives {len(self.sizes)} sizes, but {option('n_lists')} is "
                f"{self.n_lists}. Leave {option('n_lists')} out."
            )
        if any(size < 1 for size in self.sizes):
            raise OptsegError("Each list needs a size of 1 or more.")
        if not self.sizes and self.items is None:
            raise OptsegError(f"Say how many words each list needs, such as {option('size', 100)}.")

    def _refuse_incomplete_options(self) -> None:
        """Refuse an option that lacks another one that it needs, and a negative tolerance."""
        if self.id and self.items is None:
            raise OptsegError(f"{option('id')} names a column of your own file, and none is given.")
        if self.columns and self.associations is None:
            raise OptsegError(f"{option('columns')} goes with {option('associations')}.")
        if not self.sizes and (self.span or self.one_per):
            choosing = option("span" if self.span else "one_per")
            raise OptsegError(f"{choosing} chooses among the items, so it needs {option('size')}.")
        if self.yoke and not self.contrast:
            raise OptsegError(
                f"{option('yoke')} pairs items across conditions, so it needs {option('contrast')}."
            )
        if self.tolerance and not self.yoke:
            raise OptsegError(
                f"{option('tolerance')} limits how partners differ, so it needs "
                f"{option('yoke', True)}."
            )
        if not all(limit >= 0 for limit in self.tolerance.values()):
            raise OptsegError("A tolerance cannot be negative.")

    def _refuse_bad_rotation(self) -> None:
        """Refuse treatments that cannot make a Latin square over the lists."""
        n_treatments = len(self.rotate)
        if n_treatments == 0:
            return
        if n_treatments < 2 or len(set(self.rotate)) < n_treatments:
            raise OptsegError(
                f"{option('rotate')} needs two or more different treatments, such as "
                f"{option('rotate', 'image,no_image')}."
            )
        if self.n_lists % n_treatments:
            raise OptsegError(
                f"{option('rotate')} has {n_treatments} treatments, so the number of lists must be "
                f"a multiple of {n_treatments}, and it is {self.n_lists}."
            )

    def _refuse_unsuitable_method(self) -> None:
        """Refuse a method or an objective that cannot do what the other options ask for."""
        if self.method != "optimise" and self.objective != "distribution":
            raise OptsegError(
                f"{option('method', self.method)} has no objective. Leave out {option('method')} "
                f"or {option('objective')}."
            )
        can_span = self.method == "optimise" and self.objective not in ("diversity", "dispersion")
        if self.span and not can_span:
            raise OptsegError(
                f"{option('span')} needs the default method, and the objective distribution, kplus "
                "or variance."
            )
        if self.method == "greedy" and (self.contrast or self.together or self.apart):
            raise OptsegError(
                f"{option('method', 'greedy')} cannot do {option('contrast')}, "
                f"{option('together')} or {option('apart')}. The default method can."
            )


class ReplaceSpec(Spec):
    """Replace items in saved lists or add a control, keeping as many items as possible.

    Returns
    -------
    Lists
        As `make_lists` gives them. Its `changes` pairs each item that went with its successor.

    Examples
    --------
    >>> first = optseg.make_lists(size=10, match="frequency", effort=0.1, seed=1)
    >>> word = first.items["word"][0]
    >>> second = optseg.replace_items(first.save("first"), word)
    >>> len(second.items), word in set(second.items["word"])
    (20, False)
    """

    folder: PathOption = setting(..., "The folder with the lists to refill.", name="from")
    rejected: Texts = setting([], "The items to replace in those lists.", "A,B", name="replace")
    match: AddedWeights = setting({}, "Features to match as well, or new weights: aoa,letters:2.")
    vectors: ModelSource = _VECTORS
    where: Rules = _WHERE
    norms: CopiedTables = _NORMS
    exclude: ItemTables = _EXCLUDE
    keep: ItemTables = _KEEP
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = setting(None, "The seed for choosing new items. Default: that of the lists.")
    map: bool = _MAP
    # In place of the earlier lists' `keep`, when the app's user has taken a pin away.
    still_kept: list[Any] | None = setting(None, "")


class CheckSpec(Spec):
    """Report the balance of lists that were made elsewhere.

    Returns
    -------
    Lists
        Its `items` has your rows with their features. Its `balance` has each `feature` with each
        list's mean and SD, and its `mean_gap`, `sd_gap` and `ks_gap`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"word": ["cat", "horse", "dog", "sheep"], "list": [1, 1, 2, 2]})
    >>> optseg.check_lists(table, match="letters").balance["mean_gap"].tolist()
    [0.0]
    """

    items: CopiedTable = setting(
        ..., "The lists: a table, a text file or a folder of pictures.", argument=True
    )
    by: Columns = setting(
        [], "The column, or columns, with each item's list. Default: list, or else category."
    )
    match: Weights = setting({}, "The features or columns to compare the lists on.", "A,B")
    vectors: ModelSource = _VECTORS
    where: Rules = _WHERE
    id: str | None = ID
    norms: CopiedTables = _NORMS
    language: Languages = LANGUAGE
    lexicon: CopiedTable = LEXICON
    cross_language: bool = CROSS_LANGUAGE
    background: str | None = _BACKGROUND
    language_model: ModelSource = _LANGUAGE_MODEL
    pair: Names = _PAIR
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    map: bool = _MAP
    scales: dict[str, float] = setting({}, "")  # the SDs that the lists' own folder recorded
