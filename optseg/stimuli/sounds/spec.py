"""The options of `optseg sounds compare`, `changes` and `train`."""

from typing import Literal

from optseg.core.spec import (
    ENCODING,
    SEED,
    SHEET,
    Encoding,
    ModelSource,
    ModelSources,
    Names,
    OneTable,
    Seed,
    Spec,
    Tables,
    Texts,
    setting,
)
from optseg.languages.spec import Languages


class CompareSpec(Spec):
    """Compare two sounds or two words.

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

    a: str = setting(
        ...,
        'A sound or word in IPA, or the spelling of a word or nonword. "-" is no sound.',
        argument=True,
    )
    b: str = setting(..., "The sound or word to compare it with.", argument=True)
    model: ModelSources = setting(
        [], "The folder of a network that you trained, to use in place of optseg's own.", "DIR"
    )
    language: Languages = setting(
        None, "Read both as spellings of this language; or each of its own, as in a=en,b=nl."
    )
    lexicon: OneTable = setting(None, "Your own list of words with their IPA.")


class ChangesSpec(Spec):
    """Show what a sound is likely to become, if it changes.

    Returns
    -------
    DataFrame
        The likeliest first: `becomes` ("-" is the sound's loss), `probability` and `description`.

    Examples
    --------
    >>> "ɡ" in optseg.sound_changes("k")["becomes"].tolist()
    True
    """

    source: str = setting(..., "One sound in IPA.", name="sound", argument=True)
    top: int = setting(10, "How many outcomes to show.", ge=1)
    model: ModelSource = setting(None, "The folder of a change network that you trained.", "DIR")


class TrainSpec(Spec):
    """Train a network for sound change or correspondence on your own data.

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

    data: Tables = setting(
        ...,
        "Tables of counts or scores for pairs of sounds, word lists, or CLDF folders. Several "
        "tables of counts are summed.",
        argument=True,
    )
    kind: Literal["correspondence", "change"] | None = setting(
        None,
        "What the network learns: which sounds answer to each other in related languages, or what "
        "a sound becomes. Counts train change unless you say otherwise.",
    )
    exclude: Names = setting([], "Symbols to leave out of the data.")
    languages: Names = setting(
        [], "The languages to use from a word list. For change, name the ancestor first."
    )
    width: int = setting(128, "The number of units in each hidden layer.", ge=1, le=1024)
    depth: int = setting(2, "The number of hidden layers.", ge=1, le=6)
    activation: Literal["relu", "tanh", "logistic"] = setting(
        "relu", "The function that the hidden units apply."
    )
    l2: float | None = setting(
        None,
        "The penalty on large weights, which guards against overfitting. Default: 0.3, and 0.03 "
        "for change.",
        ge=0,
        le=100,
    )
    epochs: int = setting(60, "The most passes through the data.", ge=1, le=5000)
    patience: int = setting(
        10, "Stop after this many passes without a gain. 0 never stops early.", ge=0, le=5000
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = SEED
