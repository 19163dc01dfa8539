"""The options of `optseg lists` and `optseg check`. Their names are part of the recipe format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from optseg.core.arguments import number, several, split_commas, split_numbered
from optseg.core.errors import OptsegError
from optseg.core.numbers import is_number
from optseg.core.spec import (
    ENCODING,
    ID,
    SEED,
    SHEET,
    CopiedTable,
    CopiedTables,
    Encoding,
    Model,
    NamedNumbers,
    NamedTexts,
    Names,
    Place,
    Rules,
    Seed,
    Spec,
    Takes,
    Texts,
    reading,
    setting,
)
from optseg.core.spelling import option
from optseg.languages.spec import CROSS_LANGUAGE, LANGUAGE, LEXICON, Languages
from optseg.stimuli.lists.refusals import refuse_contradictions
from optseg.stimuli.primes.spec import ASSOCIATION_COLUMNS

MOST_LISTS = 1000


def _weights(match: Any, within: str, unstated: float | None = 1) -> dict[str, float | None]:
    """ "frequency:2,arousal" as {"frequency": 2, "arousal": 1}."""
    if isinstance(match, Mapping):
        return {name: number(weight, within) for name, weight in match.items()}
    weights: dict[str, float | None] = {}
    for part in split_numbered(match):
        name, colon, weight = part.rpartition(":")
        if not (colon and is_number(weight.strip())):
            name, weight = part, ""  # a column's name may hold a colon
        if name.strip() in weights:
            raise OptsegError(f'{within} names "{name.strip()}" twice.')
        weights[name.strip()] = number(weight, within) if weight else unstated
    return weights


def _excluded(given: Any) -> Any:
    """A list of texts holds the words themselves, and not the names of files."""
    parts = [] if isinstance(given, str) else several(given)
    return [parts] if parts and all(isinstance(part, str) for part in parts) else given


_WEIGHTS = Takes("str | Sequence[str] | Mapping[str, float]", str, "A,B:2", "commas")
Weights = Annotated[dict[str, float], reading(_weights), _WEIGHTS]
# A feature that is named again keeps its weight, unless another is given.
AddedWeights = Annotated[
    dict[str, float | None], reading(lambda given, within: _weights(given, within, None)), _WEIGHTS
]
Sizes = Annotated[
    list[int],
    reading(lambda given, within: [number(part, within) for part in split_commas(given)]),
    Takes("str | Sequence[int]", str, "N,N", "commas"),
]
Excluded = Annotated[
    CopiedTables,
    BeforeValidator(_excluded),
    Takes("TableLike | Sequence[TableLike]", Path, "FILE", "repeats", "copy"),
]
# Not split here, since a column's name may hold a comma.
Columns = Annotated[Texts, Takes("str | Sequence[str]", str, "COLUMN", "commas")]
Method = Annotated[
    Literal["optimise", "random", "greedy"],
    BeforeValidator(lambda given: "optimise" if given == "optimize" else given),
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
        le=MOST_LISTS,
    )
    size: int | None = setting(
        None, "How many items each list has in each condition. Default: use every item.", ge=1
    )
    sizes: Sizes = setting([], "Unequal sizes, one for each list.")
    match: Weights = _MATCH
    vectors: Model = _VECTORS
    where: Rules = _WHERE
    id: str | None = ID
    norms: CopiedTables = _NORMS
    associations: CopiedTable = setting(
        None,
        "Word association norms, to choose words that have a strong related prime. They give the "
        "feature cue_strength, which is at least 0.1 unless you give it a range.",
    )
    columns: NamedTexts = ASSOCIATION_COLUMNS
    exclude: Excluded = _EXCLUDE
    keep: Excluded = _KEEP
    language: Languages = LANGUAGE
    lexicon: CopiedTable = LEXICON
    cross_language: bool = CROSS_LANGUAGE
    background: str | None = _BACKGROUND
    language_model: Model = _LANGUAGE_MODEL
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
    def _settle(self) -> "ListsSpec":
        """From here on `n_lists` is known, and `sizes` has a size for each list or is empty."""
        if self.size is not None and self.sizes:
            raise OptsegError(f"Give {option('size')} or {option('sizes')}, not both.")
        usual = 1 if self.contrast or self.span else max(2, len(self.rotate))
        n_lists = self.n_lists or len(self.sizes) or usual
        if n_lists > MOST_LISTS:
            raise OptsegError(f"That makes {n_lists:,} lists, and the most is {MOST_LISTS:,}.")
        sizes = [self.size] * n_lists if self.size else self.sizes
        vars(self).update(n_lists=n_lists, size=None, sizes=sizes)
        refuse_contradictions(self)
        return self

    @property
    def names(self) -> list[str | None]:
        """Of all the columns and features that are asked for."""
        ruled = [rule.partition("=")[0] for rule in self.where + self.contrast]
        grouped = [*self.together, *self.apart, *self.one_per, self.fixed]
        return [self.id, *self.match, *ruled, self.span, *self.tolerance, *grouped, *self.pair]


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

    folder: Place = setting(..., "The folder with the lists to refill.", name="from")
    rejected: Texts = setting([], "The items to replace in those lists.", "A,B", name="replace")
    match: AddedWeights = setting({}, "Features to match as well, or new weights: aoa,letters:2.")
    vectors: Model = _VECTORS
    where: Rules = _WHERE
    norms: CopiedTables = _NORMS
    exclude: Excluded = _EXCLUDE
    keep: Excluded = _KEEP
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
    vectors: Model = _VECTORS
    where: Rules = _WHERE
    id: str | None = ID
    norms: CopiedTables = _NORMS
    language: Languages = LANGUAGE
    lexicon: CopiedTable = LEXICON
    cross_language: bool = CROSS_LANGUAGE
    background: str | None = _BACKGROUND
    language_model: Model = _LANGUAGE_MODEL
    pair: Names = _PAIR
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    map: bool = _MAP
    scales: dict[str, float] = setting({}, "")  # the SDs that the lists' own folder recorded
