"""The options of `optseg puns`."""

from optseg.core.spec import ENCODING, ID, SHEET, CopiedTable, Encoding, Spec, Texts, setting


class PunsSpec(Spec):
    """Screen English sentences for double meanings.

    Returns
    -------
    Puns
        Its `table` has every sentence, with the `probability` of a pun, the likeliest `word`, and
        that word's `sense_1` and `sense_2`.

    Examples
    --------
    >>> puns = optseg.screen_puns(["I used to be a banker, but I lost interest."])
    >>> puns.table["word"][0]
    'interest'
    """

    sentences: CopiedTable = setting(
        ..., "English sentences: a text file or a table.", argument=True
    )
    id: str | None = ID
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
