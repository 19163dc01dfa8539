"""The options of `optseg nonwords`."""

from optseg.core.spec import (
    ENCODING,
    ID,
    SEED,
    SHEET,
    CopiedTable,
    Encoding,
    Names,
    PathOption,
    Seed,
    Spec,
    Texts,
    setting,
)
from optseg.languages.spec import Languages

MAX_NONWORDS = 100_000
MAX_WORDS = 20_000  # Each is compared with every candidate of its length.


class NonwordsSpec(Spec):
    """Make pronounceable nonwords, matched to real words.

    Give either `words` or `count`.

    Returns
    -------
    Nonwords
        Its `table` has each `nonword`, the `word` that it was modelled on, and the features of
        both.

    Examples
    --------
    >>> made = optseg.make_nonwords(["window", "cat"], per_word=2, seed=1)
    >>> [len(nonword) for nonword in made.table["nonword"]]
    [6, 6, 3, 3]
    """

    words: CopiedTable = setting(
        None, "The words to match: a text file, a table or a folder of lists.", argument=True
    )
    per_word: int = setting(1, "How many nonwords to make for each word.", ge=1, le=200)
    count: int | None = setting(
        None, "How many nonwords to make, if you give no words.", ge=1, le=MAX_NONWORDS
    )
    letters: str | None = setting(
        None, "How long they may be, if you give no words. Default: 4..10.", "N..N"
    )
    language: Languages = setting(
        None,
        "The language to imitate, such as es or Spanish. Default: that of the lists, or English.",
    )
    lexicon: CopiedTable = setting(
        None, "Learn spellings, and measure neighbourhoods, from your own list of 50 or more words."
    )
    cross_language: bool = setting(
        False, "Allow words that are in another language than their nonwords."
    )
    not_in: Names = setting([], "Other languages whose words to avoid too.", "LANGUAGE,...")
    blend: bool = setting(False, "Join a word's start to another's end, as brand names do.")
    pseudohomophones: bool = setting(
        False, "Make nonwords that sound like real words, such as brane. Otherwise none does."
    )
    allow_added_letter: bool = setting(
        False,
        "Allow a common word with one letter added, such as blick, or a short one with a letter "
        "missing. Words with many neighbours then get a closer match.",
    )
    id: str | None = ID
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = SEED
    # Only recipes have these: the lists' treatments, and what a replacement started from.
    rotate: Names = setting([], "")
    rejected: Names = setting([], "")
    previous: CopiedTable = setting(None, "")


class ReplaceNonwordsSpec(Spec):
    """Replace some nonwords, and keep the rest and their settings.

    New `words` get nonwords too. A nonword that was rejected once never comes back.

    Returns
    -------
    Nonwords
        As `make_nonwords` gives. Its last note says which are gone, and which are new.

    Examples
    --------
    >>> first = optseg.make_nonwords(["window", "garden"], seed=1)
    >>> second = optseg.replace_nonwords(first.save("first"), first.table["nonword"][0])
    >>> (second.table["nonword"] == first.table["nonword"]).tolist()
    [False, True]
    """

    folder: PathOption = setting(
        ..., "A folder of nonwords in which to replace some. Its settings are kept.", name="from"
    )
    rejected: Names = setting([], "The nonwords to replace.", "ITEM,ITEM", name="replace")
    words: CopiedTable = setting(
        None, "The words to match, if some have changed. Default: the same.", argument=True
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = setting(None, "The seed for the new nonwords. Default: the folder's own.")
