# Written by tools/describe.py, from the specs. Change those, and run it again.
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pandas import DataFrame

from optseg.analysis.associations.result import Associations as Associations
from optseg.analysis.effects.result import Analysis as Analysis
from optseg.analysis.power.reliability import ExpectedReliability as ExpectedReliability
from optseg.analysis.power.result import Power as Power
from optseg.analysis.scores.result import Scores as Scores
from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError as OptsegError
from optseg.core.progress import Cancelled as Cancelled
from optseg.core.progress import listening as listening
from optseg.engine.anticluster import anticluster as anticluster
from optseg.experiment.commands.simulate import Simulated as Simulated
from optseg.experiment.commands.status import Status as Status
from optseg.files.result import Result as Result
from optseg.files.result import load as load
from optseg.files.result import repeat as repeat
from optseg.files.tables import TableLike
from optseg.stats.mixed.fit import fit_mixed as fit_mixed
from optseg.stats.mixed.result import MixedFit as MixedFit
from optseg.stimuli.cognates.result import Cognates as Cognates
from optseg.stimuli.lists.replace import remake_lists as remake_lists
from optseg.stimuli.lists.result import Lists as Lists
from optseg.stimuli.nonwords.result import Nonwords as Nonwords
from optseg.stimuli.primes.result import Primes as Primes
from optseg.stimuli.puns.result import Puns as Puns
from optseg.stimuli.sounds.compare import SoundComparison
from optseg.stimuli.sounds.result import SoundModel as SoundModel

__version__: str

def make_lists(
    items: TableLike | None = None,
    *,
    n_lists: int | None = None,
    size: int | None = None,
    sizes: str | Sequence[int] | None = None,
    match: str | Sequence[str] | Mapping[str, float] | None = None,
    vectors: PathLike | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    id: str | None = None,
    norms: TableLike | Sequence[TableLike] | None = None,
    associations: TableLike | None = None,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    exclude: TableLike | Sequence[TableLike] | None = None,
    keep: TableLike | Sequence[TableLike] | None = None,
    language: str | Mapping[str, str] | None = None,
    lexicon: TableLike | None = None,
    cross_language: bool = False,
    background: str | None = None,
    language_model: PathLike | None = None,
    pair: str | Sequence[str] | None = None,
    pool: str = "words",
    contrast: str | Sequence[str] | Mapping[str, Any] | None = None,
    span: str | None = None,
    yoke: bool = False,
    tolerance: str | Sequence[str] | Mapping[str, float] | None = None,
    together: str | Sequence[str] | None = None,
    apart: str | Sequence[str] | None = None,
    one_per: str | Sequence[str] | None = None,
    fixed: str | None = None,
    rotate: str | Sequence[str] | None = None,
    method: str = "optimise",
    objective: str = "distribution",
    effort: float = 1.0,
    seed: int | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    map: bool = False,
) -> Lists:
    r"""Choose or split items into lists that match.

    Parameters
    ----------
    items : TableLike | None
        Your own items: a table, a text file or a folder of pictures. Default: built-in words.
    n_lists : int | None
        How many lists to make. Default: 2, but 1 for each condition, and 1 with a span.
    size : int | None
        How many items each list has in each condition. Default: use every item.
    sizes : str | Sequence[int] | None
        Unequal sizes, one for each list.
    match : str | Sequence[str] | Mapping[str, float] | None
        The features or columns to match. A colon gives one more weight: letters:2.
    vectors : PathLike | None
        Embeddings, to match on meaning: glove, a file or a model.
    where : str | Sequence[str] | Mapping[str, Any] | None
        Keep only the items that meet a rule, such as frequency=3..5 or pos=noun.
    id : str | None
        The column that names the items. Default: the first.
    norms : TableLike | Sequence[TableLike] | None
        A table of norms, whose columns you can then use as features.
    associations : TableLike | None
        Word association norms, to choose words that have a strong related prime. They give the
        feature cue_strength, which is at least 0.1 unless you give it a range.
    columns : str | Sequence[str] | Mapping[str, str] | None
        The associations' columns for cue, response and strength, if their names are unusual.
    exclude : TableLike | Sequence[TableLike] | None
        A file of items to leave out. In Python, a list of texts is the items themselves.
    keep : TableLike | Sequence[TableLike] | None
        A file of items that must be chosen. In Python, a list of texts is the items themselves.
    language : str | Mapping[str, str] | None
        The items' language, such as es or Spanish; or each column's, such as
        word_a=en,word_b=nl. Default: that of the items' folder, or English.
    lexicon : TableLike | None
        Your own list of the language's words, with their frequencies and IPA if you have them.
    cross_language : bool
        Measure items in a language that is not their own, as for cross-language neighbours.
    background : str | None
        Measure pictures on this colour. Default: opaque pixels only.
    language_model : PathLike | None
        The model that gives surprisal. Default: distilbert/distilgpt2.
    pair : str | Sequence[str] | None
        The two columns that the feature sound_distance compares.
    pool : str
        The built-in items to choose from. One of: words, names. Default: words.
    contrast : str | Sequence[str] | Mapping[str, Any] | None
        Conditions that differ in a feature: arousal=low:..3.5,high:5.. or pos=noun,verb.
    span : str | None
        Cover this feature's range evenly.
    yoke : bool
        Give each item a partner in every other condition.
    tolerance : str | Sequence[str] | Mapping[str, float] | None
        The most that partners may differ, such as letters=0,valence=0.3.
    together : str | Sequence[str] | None
        Items with the same value here go into one list.
    apart : str | Sequence[str] | None
        Items with the same value here, or that sound alike, never share a list.
    one_per : str | Sequence[str] | None
        Choose at most one item for each value here.
    fixed : str | None
        The column that gives the list of items that have one already.
    rotate : str | Sequence[str] | None
        Treatments to counterbalance over the lists, such as old,new.
    method : str
        How the items are assigned. One of: optimise, random, greedy. Default: optimise.
    objective : str
        What the search aims for. The default gives the lists equal distributions. One of:
        distribution, kplus, variance, diversity, dispersion. Default: distribution.
    effort : float
        How long to search: 2 is twice as long. Default: 1.0.
    seed : int | None
        The same seed gives the same result. Default: a new one.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    map : bool
        Add a map of the items to the report (about a minute).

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

def replace_items(
    folder: PathLike | Result,
    rejected: str | Sequence[str] | None = None,
    *,
    match: str | Sequence[str] | Mapping[str, float] | None = None,
    vectors: PathLike | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    norms: TableLike | Sequence[TableLike] | None = None,
    exclude: TableLike | Sequence[TableLike] | None = None,
    keep: TableLike | Sequence[TableLike] | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
    map: bool = False,
) -> Lists:
    r"""Replace items in saved lists or add a control, keeping as many items as possible.

    Parameters
    ----------
    folder : PathLike | Result
        The folder with the lists to refill.
    rejected : str | Sequence[str] | None
        The items to replace in those lists.
    match : str | Sequence[str] | Mapping[str, float] | None
        Features to match as well, or new weights: aoa,letters:2.
    vectors : PathLike | None
        Embeddings, to match on meaning: glove, a file or a model.
    where : str | Sequence[str] | Mapping[str, Any] | None
        Keep only the items that meet a rule, such as frequency=3..5 or pos=noun.
    norms : TableLike | Sequence[TableLike] | None
        A table of norms, whose columns you can then use as features.
    exclude : TableLike | Sequence[TableLike] | None
        A file of items to leave out. In Python, a list of texts is the items themselves.
    keep : TableLike | Sequence[TableLike] | None
        A file of items that must be chosen. In Python, a list of texts is the items themselves.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The seed for choosing new items. Default: that of the lists.
    map : bool
        Add a map of the items to the report (about a minute).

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

def check_lists(
    items: TableLike,
    *,
    by: str | Sequence[str] | None = None,
    match: str | Sequence[str] | Mapping[str, float] | None = None,
    vectors: PathLike | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    id: str | None = None,
    norms: TableLike | Sequence[TableLike] | None = None,
    language: str | Mapping[str, str] | None = None,
    lexicon: TableLike | None = None,
    cross_language: bool = False,
    background: str | None = None,
    language_model: PathLike | None = None,
    pair: str | Sequence[str] | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    map: bool = False,
) -> Lists:
    r"""Report the balance of lists that were made elsewhere.

    Parameters
    ----------
    items : TableLike
        The lists: a table, a text file or a folder of pictures.
    by : str | Sequence[str] | None
        The column, or columns, with each item's list. Default: list, or else category.
    match : str | Sequence[str] | Mapping[str, float] | None
        The features or columns to compare the lists on.
    vectors : PathLike | None
        Embeddings, to match on meaning: glove, a file or a model.
    where : str | Sequence[str] | Mapping[str, Any] | None
        Keep only the items that meet a rule, such as frequency=3..5 or pos=noun.
    id : str | None
        The column that names the items. Default: the first.
    norms : TableLike | Sequence[TableLike] | None
        A table of norms, whose columns you can then use as features.
    language : str | Mapping[str, str] | None
        The items' language, such as es or Spanish; or each column's, such as
        word_a=en,word_b=nl. Default: that of the items' folder, or English.
    lexicon : TableLike | None
        Your own list of the language's words, with their frequencies and IPA if you have them.
    cross_language : bool
        Measure items in a language that is not their own, as for cross-language neighbours.
    background : str | None
        Measure pictures on this colour. Default: opaque pixels only.
    language_model : PathLike | None
        The model that gives surprisal. Default: distilbert/distilgpt2.
    pair : str | Sequence[str] | None
        The two columns that the feature sound_distance compares.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    map : bool
        Add a map of the items to the report (about a minute).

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

def annotate(
    items: TableLike,
    add: str | Sequence[str],
    *,
    out: PathLike | Result | None = None,
    id: str | None = None,
    norms: TableLike | Sequence[TableLike] | None = None,
    language: str | Mapping[str, str] | None = None,
    lexicon: TableLike | None = None,
    cross_language: bool = False,
    background: str | None = None,
    language_model: str | None = None,
    pair: str | Sequence[str] | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> DataFrame:
    r"""Add features to a table of items.

    Items without a value are named in a warning.

    Parameters
    ----------
    items : TableLike
        A table or text file, or a folder of pictures.
    add : str | Sequence[str]
        The features to add, such as frequency,old20.
    out : PathLike | Result | None
        The .csv, .tsv or .xlsx file to write. Default: none.
    id : str | None
        The column that names the items. Default: the first.
    norms : TableLike | Sequence[TableLike] | None
        Your own table of norms, whose columns can then be added.
    language : str | Mapping[str, str] | None
        The items' language, such as es or Spanish; or each column's, such as
        word_a=en,word_b=nl. Default: that of the items' folder, or English.
    lexicon : TableLike | None
        Your own list of the language's words, with their frequencies and IPA if you have them.
    cross_language : bool
        Measure items in a language that is not their own, as for cross-language neighbours.
    background : str | None
        Measure pictures on this colour. Default: only their opaque pixels count.
    language_model : str | None
        The model that measures surprisal. Default: distilbert/distilgpt2.
    pair : str | Sequence[str] | None
        The two columns that sound_distance and spelling_overlap compare.
    where : str | Sequence[str] | Mapping[str, Any] | None
        If your norms have several rows for one word, which to use, such as pos=noun.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    overwrite : bool
        Replace earlier output.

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

def make_nonwords(
    words: TableLike | None = None,
    *,
    per_word: int = 1,
    count: int | None = None,
    letters: str | None = None,
    language: str | Mapping[str, str] | None = None,
    lexicon: TableLike | None = None,
    cross_language: bool = False,
    not_in: str | Sequence[str] | None = None,
    blend: bool = False,
    pseudohomophones: bool = False,
    allow_added_letter: bool = False,
    id: str | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
) -> Nonwords:
    r"""Make pronounceable nonwords, matched to real words.

    Give either `words` or `count`.

    Parameters
    ----------
    words : TableLike | None
        The words to match: a text file, a table or a folder of lists.
    per_word : int
        How many nonwords to make for each word. Default: 1.
    count : int | None
        How many nonwords to make, if you give no words.
    letters : str | None
        How long they may be, if you give no words. Default: 4..10.
    language : str | Mapping[str, str] | None
        The language to imitate, such as es or Spanish. Default: that of the lists, or English.
    lexicon : TableLike | None
        Learn spellings, and measure neighbourhoods, from your own list of 50 or more words.
    cross_language : bool
        Allow words that are in another language than their nonwords.
    not_in : str | Sequence[str] | None
        Other languages whose words to avoid too.
    blend : bool
        Join a word's start to another's end, as brand names do.
    pseudohomophones : bool
        Make nonwords that sound like real words, such as brane. Otherwise none does.
    allow_added_letter : bool
        Allow a common word with one letter added, such as blick, or a short one with a letter
        missing. Words with many neighbours then get a closer match.
    id : str | None
        The column that names the items. Default: the first.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The same seed gives the same result. Default: a new one.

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

def replace_nonwords(
    folder: PathLike | Result,
    rejected: str | Sequence[str] | None = None,
    *,
    words: TableLike | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
) -> Nonwords:
    r"""Replace some nonwords, and keep the rest and their settings.

    New `words` get nonwords too. A nonword that was rejected once never comes back.

    Parameters
    ----------
    folder : PathLike | Result
        A folder of nonwords in which to replace some. Its settings are kept.
    rejected : str | Sequence[str] | None
        The nonwords to replace.
    words : TableLike | None
        The words to match, if some have changed. Default: the same.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The seed for the new nonwords. Default: the folder's own.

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

def make_primes(
    targets: TableLike,
    *,
    kinds: str | Sequence[str] | None = None,
    associations: TableLike | None = None,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    vectors: PathLike | None = None,
    min_strength: float | None = None,
    match: str | Sequence[str] | None = None,
    language: str | Mapping[str, str] | None = None,
    lexicon: TableLike | None = None,
    cross_language: bool = False,
    id: str | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
) -> Primes:
    r"""Give each target its primes, and rotate them over groups of participants.

    The targets are split into as many matched lists as there are `kinds`. Each group sees each
    target once, and each list with another kind of prime.

    Parameters
    ----------
    targets : TableLike
        A folder of lists or nonwords, a table or a text file.
    kinds : str | Sequence[str] | None
        The kinds of prime, from: identity, transposed, substituted, unrelated, related,
        control. A control is the related prime of another target. Default: identity,unrelated,
        or related,control with associations or vectors.
    associations : TableLike | None
        Word association norms for related primes: a cue, its response and their strength.
    columns : str | Sequence[str] | Mapping[str, str] | None
        The associations' columns for cue, response and strength, if their names are unusual.
    vectors : PathLike | None
        Take related primes from the nearest words in "glove", a vector file or a model.
    min_strength : float | None
        The weakest association, or the lowest cosine, that a related prime may have.
    match : str | Sequence[str] | None
        The features to match the lists on. Default: those of the targets' folder, or else
        letters and frequency.
    language : str | Mapping[str, str] | None
        The items' language, such as es or Spanish; or each column's, such as
        word_a=en,word_b=nl. Default: that of the items' folder, or English.
    lexicon : TableLike | None
        Your own list of the language's words, with their frequencies and IPA if you have them.
    cross_language : bool
        Measure items in a language that is not their own, as for cross-language neighbours.
    id : str | None
        The column that holds the targets. Default: "target", or else the first.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The same seed gives the same result. Default: a new one.

    Returns
    -------
    Primes
        Its `table` has a row for each `target` and `prime_type`, with the `prime` and the `group`
        that sees it. `left_out` names the targets that have no possible prime.

    Examples
    --------
    >>> made = optseg.make_primes(["judge", "salt"], kinds="identity,transposed", seed=1)
    >>> made.table["prime"].tolist()
    ['judge', 'jugde']
    >>> made.left_out["target"].tolist()
    ['salt']
    """

def replace_primes(
    folder: PathLike | Result,
    rejected: str | Sequence[str] | None = None,
    *,
    targets: TableLike | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
) -> Primes:
    r"""Replace some primes, and keep the rest and their lists.

    New `targets` get primes too. A prime that was rejected once never comes back.

    Parameters
    ----------
    folder : PathLike | Result
        A folder of primes in which to replace some. Its settings are kept.
    rejected : str | Sequence[str] | None
        The primes to replace. PRIME:TARGET only parts that prime from that target.
    targets : TableLike | None
        The targets, if some have changed. Default: the same.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The seed for the new primes. Default: the folder's own.

    Returns
    -------
    Primes
        As `make_primes` gives. Its last note says which primes have changed.

    Examples
    --------
    >>> first = optseg.make_primes(["window", "garden"], seed=1)
    >>> second = optseg.replace_primes(first.save("first"), first.table["prime"][1])
    >>> (second.table["prime"] == first.table["prime"]).tolist()
    [True, False, True, True]
    """

def screen_puns(
    sentences: TableLike,
    *,
    id: str | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
) -> Puns:
    r"""Screen English sentences for double meanings.

    Parameters
    ----------
    sentences : TableLike
        English sentences: a text file or a table.
    id : str | None
        The column that names the items. Default: the first.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.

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

def find_cognates(
    wordlist: TableLike | Sequence[TableLike],
    languages: str | Sequence[str] | None = None,
    *,
    predict: PathLike | Sequence[str] | None = None,
    model: PathLike | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
) -> Cognates:
    r"""Find cognates, false friends and sound rules in two languages.

    Parameters
    ----------
    wordlist : TableLike | Sequence[TableLike]
        Tables with each word's language, concept and IPA, or a CLDF folder.
    languages : str | Sequence[str] | None
        The two languages to compare, if the list has more.
    predict : PathLike | Sequence[str] | None
        Words of the first language in IPA, or a file of them. Their likely forms in the second
        language are predicted.
    model : PathLike | None
        The folder of a correspondence network that you trained.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.

    Returns
    -------
    Cognates
        Its `pairs` has every pair of translations, with their `spelling_overlap`, `sound_overlap`,
        `alignment`, the `probability` that they are cognates, and `cognate` (true or false). It
        also has `false_friends`, `rules`, any `predictions`, and as `items` the cognates and
        controls that suit an experiment.

    Examples
    --------
    >>> import pandas as pd
    >>> old = [a + b + c + "a" for a in "ptkmn" for b in "iu" for c in "lsrd"]
    >>> new = [word.replace("p", "f") for word in old]
    >>> words = pd.DataFrame(
    ...     {"language": ["Old"] * 40 + ["New"] * 40, "concept": old * 2, "ipa": old + new}
    ... )
    >>> optseg.find_cognates(words, predict="pise").predictions["ipa_b"].tolist()
    ['fise']
    """

def compare_sounds(
    a: str,
    b: str,
    *,
    model: PathLike | Sequence[PathLike] | None = None,
    language: str | Mapping[str, str] | None = None,
    lexicon: TableLike | None = None,
) -> SoundComparison:
    r"""Compare two sounds or two words.

    Parameters
    ----------
    a : str
        A sound or word in IPA, or the spelling of a word or nonword. "-" is no sound.
    b : str
        The sound or word to compare it with.
    model : PathLike | Sequence[PathLike] | None
        The folder of a network that you trained, to use in place of optseg's own.
    language : str | Mapping[str, str] | None
        Read both as spellings of this language; or each of its own, as in a=en,b=nl.
    lexicon : TableLike | None
        Your own list of words with their IPA.

    Returns
    -------
    SoundComparison
        Its `sound_distance` runs from 0 (the same) to 1. Its `table` has a row for each pair of
        aligned sounds: `a`, `b`, `correspondence`, `confusability`, `a_to_b` and `b_to_a`. The
        sounds of a spelling that CMUdict lacks are guessed, and `guessed` names it.

    Examples
    --------
    >>> optseg.compare_sounds("cat", "bat").table["b"].tolist()
    ['b', 'æ', 't']
    """

def sound_changes(source: str, *, top: int = 10, model: PathLike | None = None) -> DataFrame:
    r"""Show what a sound is likely to become, if it changes.

    Parameters
    ----------
    source : str
        One sound in IPA.
    top : int
        How many outcomes to show. Default: 10.
    model : PathLike | None
        The folder of a change network that you trained.

    Returns
    -------
    DataFrame
        The likeliest first: `becomes` ("-" is the sound's loss), `probability` and `description`.

    Examples
    --------
    >>> "ɡ" in optseg.sound_changes("k")["becomes"].tolist()
    True
    """

def train_sounds(
    data: TableLike | Sequence[TableLike],
    *,
    kind: str | None = None,
    exclude: str | Sequence[str] | None = None,
    languages: str | Sequence[str] | None = None,
    width: int = 128,
    depth: int = 2,
    activation: str = "relu",
    l2: float | None = None,
    epochs: int = 60,
    patience: int = 10,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
) -> SoundModel:
    r"""Train a network for sound change or correspondence on your own data.

    Parameters
    ----------
    data : TableLike | Sequence[TableLike]
        Tables of counts or scores for pairs of sounds, word lists, or CLDF folders. Several
        tables of counts are summed.
    kind : str | None
        What the network learns: which sounds answer to each other in related languages, or what
        a sound becomes. Counts train change unless you say otherwise. One of: correspondence,
        change.
    exclude : str | Sequence[str] | None
        Symbols to leave out of the data.
    languages : str | Sequence[str] | None
        The languages to use from a word list. For change, name the ancestor first.
    width : int
        The number of units in each hidden layer. Default: 128.
    depth : int
        The number of hidden layers. Default: 2.
    activation : str
        The function that the hidden units apply. One of: relu, tanh, logistic. Default: relu.
    l2 : float | None
        The penalty on large weights, which guards against overfitting. Default: 0.3, and 0.03
        for change.
    epochs : int
        The most passes through the data. Default: 60.
    patience : int
        Stop after this many passes without a gain. 0 never stops early. Default: 10.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The same seed gives the same result. Default: a new one.

    Returns
    -------
    SoundModel
        Save it, and give its folder as the `model` of another step. Its `held_out` has the
        `source`, `target`, `observed` and `predicted` value of the pairs that tested it.

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.DataFrame(
    ...     {"source": list("ptkfsʃbdɡvzʒ"), "target": list("bdɡvzʒptkfsʃ"), "count": range(1, 13)}
    ... )
    >>> folder = optseg.train_sounds(counts, width=16, epochs=3, seed=1).save("model")
    >>> len(optseg.sound_changes("k", top=3, model=folder))
    3
    """

def simulate_power(
    lists: TableLike | None = None,
    *,
    design: str | Sequence[str] | None = None,
    test: str | None = None,
    d: float | None = None,
    effect: float | str | None = None,
    participants: str | float | Sequence[str | float] | None = None,
    n_items: str | float | Sequence[str | float] | None = None,
    slopes: str | Sequence[str] | Mapping[str, float] | None = None,
    shares: str | Mapping[str, float] | None = None,
    noise_sd: float | None = None,
    item_sd: float | None = None,
    participant_sd: float | None = None,
    participant_item_sd: float | None = None,
    item_slope_sd: float | None = None,
    participant_slope_sd: float | None = None,
    pilot_data: TableLike | None = None,
    pilot_columns: str | Sequence[str] | Mapping[str, str] | None = None,
    outcome: str = "continuous",
    baseline: float | None = None,
    lost: float | None = None,
    target: float | None = None,
    alpha: float = 0.05,
    runs: int | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
) -> Power:
    r"""Simulate how many people and items a study needs.

    Participants and items are both random, as in Westfall, Kenny & Judd (2014).

    Parameters
    ----------
    lists : TableLike | None
        Your own items: a folder of lists, a table with a "list" column, or a timed study. In
        the terminal, a rating study's folder gives the reliability to expect instead.
    design : str | Sequence[str] | None
        Who sees which items: crossed, counterbalanced, items-within, participants-within or
        both-within. For a mixed 2 x 2, name two. Default: that of your pilot, or items-within
        for lists with a contrast.
    test : str | None
        The effect to test in a 2 x 2: first, second, interaction, or a factor's name.
    d : float | None
        The size of the effect, in standard deviations (SDs).
    effect : float | str | None
        The size of the effect in the response's units, such as ms, or in log-odds for accuracy.
        Give SDs or pilot data with it. For a timed study, write it as in
        prime_type=transposed:-15.
    participants : str | float | Sequence[str | float] | None
        The total numbers of participants to try. Default: 10..100:10, in steps of 10.
    n_items : str | float | Sequence[str | float] | None
        The total numbers of items to try. Default: as many as your lists have.
    slopes : str | Sequence[str] | Mapping[str, float] | None
        What one unit of each feature of your items adds to the response.
    shares : str | Mapping[str, float] | None
        How the variance is divided, for an effect in SDs: westfall, reaction-times, or six
        shares of your own. Default: westfall.
    noise_sd : float | None
        The SD of the noise from trial to trial.
    item_sd : float | None
        The SD of items' means, beyond what their features explain.
    participant_sd : float | None
        The SD of participants' means.
    participant_item_sd : float | None
        The SD of the participant-by-item interaction.
    item_slope_sd : float | None
        Half the SD of the effect from item to item.
    participant_slope_sd : float | None
        Half the SD of the effect from person to person.
    pilot_data : TableLike | None
        A pilot to estimate the SDs from: its trials, or the folder of their analysis.
    pilot_columns : str | Sequence[str] | Mapping[str, str] | None
        The pilot's columns for participant, item, condition, response and correct, if they have
        other names, such as response=key.rt. For a 2 x 2, write condition=A+B.
    outcome : str
        The kind of response. One of: continuous, accuracy. Default: continuous.
    baseline : float | None
        For accuracy: the typical proportion correct, such as 0.8.
    lost : float | None
        The share of trials that will be lost to errors and time-outs, such as 0.1. Default: 0,
        or that in your pilot's analysis.
    target : float | None
        Find the smallest sample that has this power, such as 0.8.
    alpha : float
        The significance level, two-sided. Default: 0.05.
    runs : int | None
        How many studies to simulate for each size. Default: 5000, or 2000 for accuracy.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The same seed gives the same result. Default: a new one.

    Returns
    -------
    Power
        Its `table` has the `power` and the `false_positive_rate` for each number of `participants`
        and `items`, kind of `lists` and `analysis`. Its `headline` has the rows to plan with.

    Examples
    --------
    >>> power = optseg.simulate_power(design="crossed", d=0.5, participants=20, n_items=16, seed=1)
    >>> round(float(power.headline["power"].iloc[0]), 1)
    0.6
    """

def expected_reliability(
    folder: PathLike | Result,
    participants: str | float | Sequence[str | float] | None = None,
    *,
    seed: int | None = None,
) -> ExpectedReliability:
    r"""Simulate the reliability that a rating study can expect.

    That is the squared correlation of plain scores with true ones, on the study's own trials.

    Parameters
    ----------
    folder : PathLike | Result
        A rating study's folder.
    participants : str | float | Sequence[str | float] | None
        The numbers of raters to try. Default: ten steps up to the study's own.
    seed : int | None
        The same seed gives the same result. Default: a new one.

    Returns
    -------
    ExpectedReliability
        Its `table` has the `reliability` and the `responses_per_item` for each number of
        `participants`, `item_type` and `item_sd`.

    Examples
    --------
    >>> items = [f"name{n}" for n in range(24)]
    >>> study = optseg.new_study("study", items=items)
    >>> optseg.expected_reliability(study, [5, 10], seed=1).table["participants"].tolist()
    [5, 5, 5, 10, 10, 10]
    """

def new_study(
    folder: PathLike | Result,
    *,
    language: str | None = None,
    item_language: str | None = None,
    items: TableLike | None = None,
    id: str | None = None,
    task: str = "best-worst",
    practice: TableLike | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
    likert_points: int | None = None,
    answer: str | None = None,
    conditions: str | Sequence[str] | None = None,
    keys: str | Sequence[str] | None = None,
    case: str | None = None,
    fixation_ms: int | None = None,
    mask_ms: int | None = None,
    prime_ms: int | None = None,
    target_ms: int | None = None,
    timeout_ms: int | None = None,
    interval_ms: int | None = None,
    study_ms: int | None = None,
    delay_ms: int | None = None,
    max_run: int | None = None,
    related_apart: int | None = None,
    break_every: int | None = None,
) -> Path:
    r"""Write a study, ready to edit.

    No study is ever overwritten.

    Parameters
    ----------
    folder : PathLike | Result
        A new or empty folder.
    language : str | None
        The study's language, such as es or Spanish. It is that of the texts, and of the items
        unless their folder records another. Default: that of the items' folder, or English.
    item_language : str | None
        The items' language, if it is not that of the texts. The practice is in it too.
    items : TableLike | None
        What is shown: a table, a folder of pictures, or an earlier result. Default for ratings:
        the 600 names and nonwords of the example study.
    id : str | None
        The column that names the items. Default: the first.
    task : str
        What participants do. One of: best-worst, categorisation, lexical-decision, likert,
        recognition, slider. Default: best-worst.
    practice : TableLike | None
        Spare items for the practice and as fillers, with the same columns as the items.
        Default: those that your lists left over, or else optseg's own.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The same seed gives the same result. Default: a new one.
    likert_points : int | None
        In a Likert task: the number of points, from 2 to 9. Default: 7.
    answer : str | None
        In a timed task: the column with each item's right answer.
    conditions : str | Sequence[str] | None
        In a timed task: the columns that hold conditions, besides condition and prime_type.
    keys : str | Sequence[str] | None
        The keys, such as f,j. The first is for the answer that comes first in the alphabet,
        such as new or nonword.
    case : str | None
        The letter case of the items. One of: upper, lower, as-is.
    fixation_ms : int | None
        In a timed task: how long the fixation cross lasts.
    mask_ms : int | None
        In a timed task: how long the mask before a prime lasts. With 0, primes are visible.
    prime_ms : int | None
        In a timed task: how long a prime lasts. Up to 100, it is masked.
    target_ms : int | None
        In a timed task: how long the item stays. With 0, until the answer.
    timeout_ms : int | None
        In a timed task: the longest wait for an answer. With 0, there is no limit.
    interval_ms : int | None
        In a timed task: the blank between trials.
    study_ms : int | None
        In a timed task: how long each item is studied, in recognition.
    delay_ms : int | None
        In a timed task: the wait between study and test, in recognition.
    max_run : int | None
        The most trials in a row with one answer or condition. Default: 3.
    related_apart : int | None
        The fewest trials between related items, such as a word and its nonword.
    break_every : int | None
        The trials between breaks. 0 is none.

    Returns
    -------
    Path
        The folder. It has the settings in study.toml, the items, every participant's trials in
        design.csv, run.py for PsychoPy's Coder, and recipe.toml.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert", seed=1)
    >>> (study / "study.toml").is_file()
    True
    """

def set_study(
    folder: PathLike | Result,
    *,
    participants: int | None = None,
    machines: str | Sequence[str] | None = None,
    attributes: str | Sequence[str] | None = None,
    trials: int | None = None,
    consent: PathLike | Result | None = None,
    font: str | None = None,
    consent_item: str | Sequence[str] | None = None,
    eligibility: str | Sequence[str] | None = None,
    debriefing: PathLike | Result | None = None,
    dont_know: bool = False,
    text: str | Sequence[str] | None = None,
    link_id: str | None = None,
    completion_code: str | None = None,
    completion_link: str | None = None,
    declined_code: str | None = None,
    declined_link: str | None = None,
    ineligible_code: str | None = None,
    ineligible_link: str | None = None,
    away_minutes: float | None = None,
    likert_points: int | None = None,
    answer: str | None = None,
    conditions: str | Sequence[str] | None = None,
    keys: str | Sequence[str] | None = None,
    case: str | None = None,
    fixation_ms: int | None = None,
    mask_ms: int | None = None,
    prime_ms: int | None = None,
    target_ms: int | None = None,
    timeout_ms: int | None = None,
    interval_ms: int | None = None,
    study_ms: int | None = None,
    delay_ms: int | None = None,
    max_run: int | None = None,
    related_apart: int | None = None,
    break_every: int | None = None,
) -> Path:
    r"""Change a study's commonest settings.

    What you leave out stays as it is, and an empty value takes a setting away.
    A change that is refused changes nothing. Every change is refused while a server or a window
    has the study.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    participants : int | None
        How many participants you plan to test.
    machines : str | Sequence[str] | None
        The computers that run the study. Each gets an equal share of the participant numbers,
        or those that you give it, as in lab=1..50,online=51..80.
    attributes : str | Sequence[str] | None
        The qualities to judge, as adjectives, such as warm,strong. The question names each.
    trials : int | None
        The trials for each attribute, in each block.
    consent : PathLike | Result | None
        Your consent form, as plain text.
    font : str | None
        The font of the window's texts.
    consent_item : str | Sequence[str] | None
        A statement that each participant must agree to. These replace any earlier ones.
    eligibility : str | Sequence[str] | None
        A question that a participant must answer with yes. These replace any earlier ones.
    debriefing : PathLike | Result | None
        A page for after the last trial, as plain text.
    dont_know : bool
        Give raters a button for a word that they do not know.
    text : str | Sequence[str] | None
        A text that participants see, by its name, as in likert.low=never.
    link_id : str | None
        Online: the part of the link that must hold a person's id, such as PROLIFIC_PID.
    completion_code : str | None
        Online: the code for someone who finishes.
    completion_link : str | None
        Online: where someone who finishes is sent. {id} stands for their id.
    declined_code : str | None
        Online: the code for someone who does not consent.
    declined_link : str | None
        Online: where someone who does not consent is sent.
    ineligible_code : str | None
        Online: the code for someone who is not eligible.
    ineligible_link : str | None
        Online: where someone who is not eligible is sent.
    away_minutes : float | None
        Online: how long someone may give no answer before their number is free again. Default:
        15.
    likert_points : int | None
        In a Likert task: the number of points, from 2 to 9. Default: 7.
    answer : str | None
        In a timed task: the column with each item's right answer.
    conditions : str | Sequence[str] | None
        In a timed task: the columns that hold conditions, besides condition and prime_type.
    keys : str | Sequence[str] | None
        The keys, such as f,j. The first is for the answer that comes first in the alphabet,
        such as new or nonword.
    case : str | None
        The letter case of the items. One of: upper, lower, as-is.
    fixation_ms : int | None
        In a timed task: how long the fixation cross lasts.
    mask_ms : int | None
        In a timed task: how long the mask before a prime lasts. With 0, primes are visible.
    prime_ms : int | None
        In a timed task: how long a prime lasts. Up to 100, it is masked.
    target_ms : int | None
        In a timed task: how long the item stays. With 0, until the answer.
    timeout_ms : int | None
        In a timed task: the longest wait for an answer. With 0, there is no limit.
    interval_ms : int | None
        In a timed task: the blank between trials.
    study_ms : int | None
        In a timed task: how long each item is studied, in recognition.
    delay_ms : int | None
        In a timed task: the wait between study and test, in recognition.
    max_run : int | None
        The most trials in a row with one answer or condition. Default: 3.
    related_apart : int | None
        The fewest trials between related items, such as a word and its nonword.
    break_every : int | None
        The trials between breaks. 0 is none.

    Returns
    -------
    Path
        The study's folder.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> study = optseg.set_study(study, participants=4, machines=["lab-1", "lab-2"])
    >>> optseg.study_status(study).next
    {'lab-1': [1, 2], 'lab-2': [3, 4]}
    """

def run_study(
    folder: PathLike | Result,
    participant: int | str | None = None,
    *,
    pilot: bool = False,
    machine: str | None = None,
    replacement: bool = False,
) -> str:
    r"""Run or resume one participant in a PsychoPy window. Escape stops.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    participant : int | str | None
        The participant's number. Default: the window asks.
    pilot : bool
        Try a short version. Its answers are kept apart from the data.
    machine : str | None
        Which of the study's machines this is. Default: the computer's own name.
    replacement : bool
        Give a finished participant's trials to a new person.

    Returns
    -------
    str
        A sentence about how it went. The answers are in the study's folder `data`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> optseg.run_study(study, 7)  # doctest: +SKIP
    'Participant 7 is complete, and saved in study/data/participant-007_r1a2b3c4d.csv.'
    """

def serve_study(
    folder: PathLike | Result, *, port: int = 8000, host: str = "127.0.0.1", pilot: bool = False
) -> str:
    r"""Run a study in participants' browsers, until you press Ctrl+C.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    port : int
        The port to listen on. Default: 8000.
    host : str
        The address to listen on. The default lets in this computer alone, and 0.0.0.0 lets in
        its network. Default: 127.0.0.1.
    pilot : bool
        Try a short version. Its answers are kept apart from the data.

    Returns
    -------
    str
        A sentence about how far the study has come. The answers are in its folder `data`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> optseg.serve_study(study, port=8000)  # doctest: +SKIP
    'Complete: 12 of 100. The answers are in study/data.'
    """

def study_timing(folder: PathLike | Result | None = None, *, trials: int = 40) -> DataFrame:
    r"""Test whether this computer shows short durations as it should.

    It shows trials in a window for about a minute. Press no key meanwhile.

    Parameters
    ----------
    folder : PathLike | Result | None
        A timed study, whose durations and screen to test. Default: usual ones.
    trials : int
        How many trials to show. Default: 40.

    Returns
    -------
    DataFrame
        A row for each `stage`: the `asked_ms`, its `frames`, the `mean_ms`, `sd_ms`, `least_ms` and
        `most_ms` that were shown, and the share that was `wrong` by a frame or more. Its `attrs`
        have the `frame_rate` and a `verdict`.

    Examples
    --------
    >>> import pandas as pd
    >>> items = pd.DataFrame({"item": ["table", "florp"], "lexicality": ["word", "nonword"]})
    >>> study = optseg.new_study("study", items=items, task="lexical-decision")
    >>> optseg.study_timing(study).attrs["frame_rate"]  # doctest: +SKIP
    60.0
    """

def study_status(folder: PathLike | Result) -> Status:
    r"""Show who is complete, how often the items were rated, and whom to run next.

    It also checks the study file and the responses, makes the design if there is none, and
    restores any response file that differs from its journal.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.

    Returns
    -------
    Status
        Its `raters` has each person's `participant`, `rater`, `trials`, `complete`,
        `checks_failed`, `machine` and `file`. Its `coverage` has the `least` and `most` responses
        to an item, by `item_type` and `attribute`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> status = optseg.study_status(study)
    >>> len(status.raters), status.planned
    (0, 100)
    """

def collect_study(
    folder: PathLike | Result, copies: PathLike | Sequence[PathLike], *, restore: bool = False
) -> DataFrame:
    r"""Bring in the responses from other machines, or from JATOS.

    The longest copy of each person's file is kept. The copies are only read, and nothing is
    written unless all of them are copies of this study. Anyone who was withdrawn in a copy is
    withdrawn here too.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    copies : PathLike | Sequence[PathLike]
        The study's copies from the other machines, or results that JATOS exported.
    restore : bool
        Also bring back people whose files were here, and were deleted. Nobody who was withdrawn
        comes back.

    Returns
    -------
    DataFrame
        One row for each file found: `participant`, `rater`, `trials` and `outcome`. The outcome is
        new, longer, known, conflict if two copies disagree, or withdrawn.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> copy = optseg.repeat(study, folder="lab-1")
    >>> list(optseg.collect_study(study, [copy]).columns)
    ['participant', 'rater', 'trials', 'outcome']
    """

def withdraw_participant(
    folder: PathLike | Result,
    *,
    participant: int | None = None,
    rater: str | None = None,
    platform_id: str | None = None,
    yes: bool = False,
) -> str:
    r"""Delete one person's answers for good, and free their number.

    It first shows what it will delete, and asks. The study may be served meanwhile. A marker stays
    in the study's folder `withdrawn`, so that `collect_study` never brings the person back.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    participant : int | None
        The person's participant number.
    rater : str | None
        Or their rater id, such as r1a2b3c4d, from the name of their file.
    platform_id : str | None
        Or the id in the link that they came with, such as their Prolific id.
    yes : bool
        Go ahead without asking.

    Returns
    -------
    str
        What was deleted, and which results were made with those answers.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> optseg.withdraw_participant(study, participant=7, yes=True)  # doctest: +SKIP
    'Withdrew participant 7 (rater r1a2b3c4d). ...'
    """

def close_study(folder: PathLike | Result, *, yes: bool = False) -> str:
    r"""Take nobody new, and delete the link between people's ids and their answers.

    It first asks, since nobody can be withdrawn by their id afterwards. People who have begun can
    still finish, and online/ids.csv still says whom to pay.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    yes : bool
        Go ahead without asking.

    Returns
    -------
    str
        A sentence that says that the study is closed.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> "is closed" in optseg.close_study(study, yes=True)
    True
    """

def export_study(
    folder: PathLike | Result, *, to: str, out: PathLike | Result, overwrite: bool = False
) -> Path:
    r"""Write a study for a JATOS server, or a timed study as a PsychoPy Builder experiment.

    Each participant gets the trials and the keys of the study's design. PsychoPy is needed to run
    a Builder experiment, but not to write it.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    to : str
        The program: builder is PsychoPy's Builder, and jatos is a JATOS server. One of:
        builder, jatos.
    out : PathLike | Result
        The folder to write for Builder, or the .jzip file for JATOS.
    overwrite : bool
        Replace earlier output.

    Returns
    -------
    Path
        For JATOS, the file to import. For Builder, the folder. It has experiment.psyexp, each
        participant's trials in `conditions`, the texts in `pages`, and any `pictures`.

    Examples
    --------
    >>> words = ["table", "chair", "river", "stone"]
    >>> study = optseg.new_study("study", items=words, task="recognition")
    >>> study = optseg.set_study(study, participants=2)
    >>> folder = optseg.export_study(study, to="builder", out="builder")
    >>> sorted(file.name for file in (folder / "conditions").iterdir())
    ['participant_1.xlsx', 'participant_2.xlsx']
    >>> optseg.export_study(study, to="jatos", out="study.jzip").name
    'study.jzip'
    """

def simulate_study(
    folder: PathLike | Result,
    participants: int | None = None,
    *,
    effect: str | Sequence[str] | None = None,
    seed: int | None = None,
    overwrite: bool = False,
) -> Path:
    r"""Write made-up responses in the real format, to try an analysis.

    Each item has a normal true score on each attribute. The study's task turns those, a rater's
    bias and noise into answers. In a timed task, people have skewed times and make errors, and
    the folder has true_effects.csv in place of true_scores.csv.

    Parameters
    ----------
    folder : PathLike | Result
        The study's folder.
    participants : int | None
        How many participants to make up. Default: all that are planned.
    effect : str | Sequence[str] | None
        In a timed task: the ms that a condition adds, as in frequency=low:40. A slower
        condition also gets more errors, so in recognition it is remembered less well.
    seed : int | None
        The same seed gives the same result. Default: a new one.
    overwrite : bool
        Replace earlier output.

    Returns
    -------
    Path
        The study's folder `simulated`. It has a file for each participant, recipe.toml, and
        true_scores.csv with `item`, `item_type`, `attribute` and `true_score`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> simulated = optseg.simulate_study(study, 3, seed=1)
    >>> len(list(simulated.glob("participant*.csv")))
    3
    """

def score(
    responses: TableLike,
    *,
    method: str = "model",
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    wide: str | Sequence[str] | None = None,
    scale: str | Sequence[str | float] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    min_rt: float | None = None,
    max_rt_sd: float | None = None,
    complete_only: bool = False,
    keep_malformed: bool = False,
    max_focus_lost: int | None = None,
    keep_flagged: bool = False,
    leave_out: str | Sequence[str] | None = None,
) -> Scores:
    r"""Turn responses into a score for each item and attribute.

    Parameters
    ----------
    responses : TableLike
        A study's folder, or a folder or file of responses.
    method : str
        How to score: with a statistical model, by counting best-worst choices, or as plain mean
        ratings. One of: model, counts, means. Default: model.
    columns : str | Sequence[str] | Mapping[str, str] | None
        Which of your columns holds what, if their names are not the usual ones, as in
        item=word,rating=slider.response.
    where : str | Sequence[str] | Mapping[str, Any] | None
        Score only the rows that fit, as in task=rating.
    wide : str | Sequence[str] | None
        If each item has a column of its own: the first and last of those.
    scale : str | Sequence[str | float] | None
        The lowest and highest rating, or the scale's labels from low to high.
    missing : str | float | Sequence[str | float] | None
        Codes or labels that mean no answer, such as 8,-99.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    min_rt : float | None
        Leave out trials this fast or faster, in the unit of your reaction times.
    max_rt_sd : float | None
        Leave out trials whose log reaction time is over this many SDs above the mean.
    complete_only : bool
        Leave out raters who did not finish.
    keep_malformed : bool
        When counting choices, keep trials that repeat an item, or have one as best and worst.
    max_focus_lost : int | None
        Leave out people who went to another window or tab more often than this.
    keep_flagged : bool
        Keep raters who agree with no one.
    leave_out : str | Sequence[str] | None
        The ids of raters who should not count.

    Returns
    -------
    Scores
        Its `table` has `item`, `item_type`, `attribute`, `score`, `low` and `high` (a 95%
        interval), `n` and `sd`. Its `exclusions` list every row that did not count.

    Examples
    --------
    >>> import pandas as pd
    >>> ratings = pd.DataFrame({"item": ["a", "a", "b", "b"], "rating": [1, 2, 6, 7]})
    >>> optseg.score(ratings, method="means").table["score"].tolist()
    [1.5, 6.5]
    """

def analyse(
    responses: TableLike,
    *,
    factors: str | Sequence[str] | None = None,
    covariates: str | Sequence[str] | None = None,
    items: TableLike | None = None,
    participant_table: TableLike | None = None,
    linear: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    wide: str | Sequence[str] | None = None,
    formula: str | None = None,
    family: str | None = None,
    rt_unit: str | None = None,
    min_rt: float | None = None,
    max_rt: float | None = None,
    min_accuracy: float | None = None,
    min_item_accuracy: float | None = None,
    count_misses: bool = False,
    trust_ids: bool = False,
    leave_out: str | Sequence[str] | None = None,
    max_focus_lost: int | None = None,
    keep_flagged: bool = False,
    scale: str | Sequence[str | float] | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
) -> Analysis:
    r"""Test a study's effects on times, accuracy and ratings, with mixed models.

    Parameters
    ----------
    responses : TableLike
        A study's folder, or a folder or file with a row for each trial.
    factors : str | Sequence[str] | None
        The columns whose effects you want to test, with their interactions. Default: the
        contrasts of your lists, or the column "condition".
    covariates : str | Sequence[str] | None
        Columns to control for, or none. Default: the features that your lists were matched on.
    items : TableLike | None
        The stimuli, with their conditions and features: a folder of lists, or a table.
    participant_table : TableLike | None
        A table with a row for each participant. Its columns can be factors or covariates, or
        limit the rows.
    linear : str | Sequence[str] | None
        Columns whose few numbers are a scale, and not levels, such as a word's length.
    columns : str | Sequence[str] | Mapping[str, str] | None
        Which of your columns holds the participant, item, rt, correct or rating, if their names
        are not the usual ones, as in item=word,rt=key_resp.rt. Write none for one to do
        without.
    where : str | Sequence[str] | Mapping[str, Any] | None
        Analyse only the rows that fit, as in lexicality=word.
    wide : str | Sequence[str] | None
        If each item has a column of its own: the first and last of those.
    formula : str | None
        Fit this model to the rows as they are, as in "rt ~ condition + (1 | participant)".
    family : str | None
        The kind of response in your formula. Default: gaussian. One of: gaussian, binomial,
        ordinal.
    rt_unit : str | None
        The unit of your times. Default: the one that their size shows. One of: s, ms, log-ms,
        log10-ms.
    min_rt : float | None
        Leave out faster responses than this, in ms. Default: 100, or less in a very fast task.
    max_rt : float | None
        Leave out slower responses than this, in ms. Default: a minute, or more in a slow task.
    min_accuracy : float | None
        Leave out participants with a lower proportion correct. Default: 0.6, unless the task is
        hard.
    min_item_accuracy : float | None
        The same for items.
    count_misses : bool
        Count a trial without a response as an error. In go/no-go, that is the default.
    trust_ids : bool
        Count each id as one person or item, even if other columns suggest two.
    leave_out : str | Sequence[str] | None
        The ids of participants who should not count.
    max_focus_lost : int | None
        Leave out people who went to another window or tab more often than this.
    keep_flagged : bool
        Keep raters who agree with no one.
    scale : str | Sequence[str | float] | None
        The lowest and highest rating, or the scale's labels from low to high.
    missing : str | float | Sequence[str | float] | None
        Codes or labels that mean no value, such as 8,-99. For one column, write age=99.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.

    Returns
    -------
    Analysis
        Its `effects` has a row for each `outcome` and `term`. It also has the `means`, the pairwise
        `contrasts`, their `robustness`, the `participant_effects`, the `trials` that counted and
        the `exclusions`.

    Examples
    --------
    >>> import pandas as pd
    >>> trials = pd.DataFrame(
    ...     {"participant": p, "item": i, "condition": "ab"[i % 2],
    ...      "rt": 500 + 20 * p + 40 * (i % 2) + (7 * i + 3 * p * i) % 23}
    ...     for p in range(8) for i in range(20)
    ... )
    >>> effects = optseg.analyse(trials).effects.set_index("term")
    >>> round(float(effects.at["condition", "estimate_ms"]), -1)
    40.0
    """

def associate(
    scores: TableLike,
    *,
    vectors: PathLike | Sequence[PathLike] | None = None,
    poles: PathLike | Result | None = None,
    language: str = "en",
    cross_language: bool = False,
    attributes: str | Sequence[str] | None = None,
    id: str | None = None,
    groups: str | None = None,
    kinds: str | Sequence[str] | None = None,
    control: str | Sequence[str] | None = None,
    predict: TableLike | None = None,
    grid: str = "default",
    sheet: str | Sequence[str] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
) -> Associations:
    r"""See whether spelling, sounds or embeddings predict scores.

    Parameters
    ----------
    scores : TableLike
        A folder of scores, or any table of norms.
    vectors : PathLike | Sequence[PathLike] | None
        Word vectors or a language model to predict the scores from.
    poles : PathLike | Result | None
        A TOML file with words for the high and the low end of each attribute.
    language : str
        The items' language, such as nl. Default: en.
    cross_language : bool
        Measure items in a language that is not their own, as for cross-language neighbours.
    attributes : str | Sequence[str] | None
        The attributes or columns to predict. Default: all.
    id : str | None
        The column that names the items. Default: the first.
    groups : str | None
        A column that says which items are related, such as by their root. Default: relatives
        are found from spelling and sounds.
    kinds : str | Sequence[str] | None
        Columns that mark kinds of item to analyse apart, or none. Default: columns such as
        lexicality or type.
    control : str | Sequence[str] | None
        Columns or features whose effect is taken out first.
    predict : TableLike | None
        New items whose scores you want predicted.
    grid : str
        How many neural networks to try on the vectors: 8, all 32, or none. One of: default,
        full, none. Default: default.
    sheet : str | Sequence[str] | None
        A workbook's sheet. Default: the one that has the columns that you ask for.
    encoding : str | None
        The encoding of text files that are not in UTF-8, such as cp1252. Default: detected.
    seed : int | None
        The same seed gives the same result. Default: a new one.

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

def train_vectors(
    corpus: PathLike | Result,
    out: PathLike | Result,
    *,
    ngrams: str = "2-5",
    dimensions: int = 300,
    epochs: int = 5,
    min_count: int = 5,
    overwrite: bool = False,
) -> Path:
    r"""Train fastText vectors on your own corpus.

    The model is skip-gram, with a window of 5. It trains on every core, so no seed could repeat
    it: keep the file.

    Parameters
    ----------
    corpus : PathLike | Result
        A UTF-8 text file, or a folder of them.
    out : PathLike | Result
        The .bin file to write.
    ngrams : str
        The lengths of the word parts that give a nonword its vector. One of: none, 2, 2-3, 2-5.
        Default: 2-5.
    dimensions : int
        How many numbers each vector has. Default: 300.
    epochs : int
        How many times to read the corpus. Default: 5.
    min_count : int
        Skip words that occur fewer times than this. Default: 5.
    overwrite : bool
        Replace earlier output.

    Returns
    -------
    Path
        The file `out`, which other steps take as `vectors`.

    Examples
    --------
    >>> from pathlib import Path
    >>> text = "the quick brown fox jumps over a lazy dog and runs home " * 5
    >>> _ = Path("corpus.txt").write_text(text)
    >>> optseg.train_vectors("corpus.txt", "model.bin", ngrams="2", dimensions=8).name
    'model.bin'
    """

def open_app(
    folder: PathLike | Result | None = None, *, port: int | None = None, no_browser: bool = False
) -> str:
    r"""Do a whole study on a page in your browser, until you press Ctrl+C.

    Parameters
    ----------
    folder : PathLike | Result | None
        The project: a folder for all that you make. Default: this one.
    port : int | None
        The port to listen on. Default: a free one.
    no_browser : bool
        Only print the address, and open no browser.

    Returns
    -------
    str
        A sentence that says where your work is.

    Examples
    --------
    >>> "port" in optseg.open_app.__signature__.parameters
    True
    >>> optseg.open_app("my-project")  # doctest: +SKIP
    'The app has stopped. Your work is in my-project.'
    """
