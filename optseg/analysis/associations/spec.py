"""The options of `optseg associate`."""

from typing import Literal

from optseg.core.spec import (
    ENCODING,
    ID,
    SEED,
    SHEET,
    CopiedTable,
    Encoding,
    ModelSources,
    Names,
    OptionalPathOption,
    Seed,
    Spec,
    Texts,
    setting,
)
from optseg.languages.spec import CROSS_LANGUAGE


class AssociationsSpec(Spec):
    """See whether spelling, sounds or embeddings predict scores.

    Returns
    -------
    Associations
        Its `regression` says how well each `model` predicts each `attribute` of held-out items:
        `r` with its interval from `low` to `high`, the corrected `p`, `r2` and `mse`.

    Examples
    --------
    >>> import pandas as pd
    >>> items = [a + v + b for a in "bdgptk" for v in "aiu" for b in "ms"]
    >>> norms = pd.DataFrame({"item": items, "size": [item[0] in "bdg" for item in items]})
    >>> found = optseg.associate(norms.astype({"size": float}), seed=1)
    >>> found.regression["model"].tolist()
    ['character n-grams', 'sound features']
    """

    scores: CopiedTable = setting(..., "A folder of scores, or any table of norms.", argument=True)
    vectors: ModelSources = setting(
        [], "Word vectors or a language model to predict the scores from."
    )
    poles: OptionalPathOption = setting(
        None, "A TOML file with words for the high and the low end of each attribute.", "FILE"
    )
    language: str = setting("en", "The items' language, such as nl.", "CODE")
    cross_language: bool = CROSS_LANGUAGE
    attributes: Names = setting([], "The attributes or columns to predict. Default: all.")
    id: str | None = ID
    groups: str | None = setting(
        None,
        "A column that says which items are related, such as by their root. Default: relatives "
        "are found from spelling and sounds.",
        "COLUMN",
    )
    kinds: Names = setting(
        [],
        "Columns that mark kinds of item to analyse apart, or none. Default: columns such as "
        "lexicality or type.",
        "A,B|none",
    )
    control: Names = setting([], "Columns or features whose effect is taken out first.")
    predict: CopiedTable = setting(None, "New items whose scores you want predicted.")
    grid: Literal["default", "full", "none"] = setting(
        "default", "How many neural networks to try on the vectors: 8, all 32, or none."
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = SEED
