"""The options of `optseg annotate`."""

from optseg.core.spec import (
    ENCODING,
    ID,
    OVERWRITE,
    SHEET,
    Encoding,
    Names,
    OneTable,
    OptionalPathOption,
    Rules,
    Spec,
    Tables,
    Texts,
    setting,
)
from optseg.languages.spec import CROSS_LANGUAGE, LANGUAGE, LEXICON, Languages


class AnnotateSpec(Spec):
    """Add features to a table of items.

    Items without a value are named in a warning.

    Returns
    -------
    DataFrame
        Every row and column of the items, and then a column for each feature in `add`. Where
        `sound_distance` rests on sounds that were guessed from spelling, `guessed_sounds` names
        those words. Pictures gain their paths from the folder of `out`, or else the current one.

    Examples
    --------
    >>> optseg.annotate(["cat", "window"], "phonemes")["phonemes"].tolist()
    [3, 5]
    """

    items: OneTable = setting(..., "A table or text file, or a folder of pictures.", argument=True)
    add: Names = setting(..., "The features to add, such as frequency,old20.")
    out: OptionalPathOption = setting(
        None, "The .csv, .tsv or .xlsx file to write. Default: none.", "FILE", recorded=False
    )
    id: str | None = ID
    norms: Tables = setting([], "Your own table of norms, whose columns can then be added.")
    language: Languages = LANGUAGE
    lexicon: OneTable = LEXICON
    cross_language: bool = CROSS_LANGUAGE
    background: str | None = setting(
        None, "Measure pictures on this colour. Default: only their opaque pixels count.", "COLOUR"
    )
    language_model: str | None = setting(
        None, "The model that measures surprisal. Default: distilbert/distilgpt2.", "MODEL"
    )
    pair: Names = setting([], "The two columns that sound_distance and spelling_overlap compare.")
    where: Rules = setting(
        [], "If your norms have several rows for one word, which to use, such as pos=noun."
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    overwrite: bool = OVERWRITE
