"""The options of `optseg cognates`."""

from typing import Annotated, Any

from optseg.core.spec import (
    ENCODING,
    SHEET,
    Encoding,
    InputType,
    ModelSource,
    Names,
    Spec,
    Tables,
    Texts,
    setting,
)

_IpaWordsOrFile = Annotated[
    Any, InputType("PathLike | Sequence[str]", str, "FILE|IPA,..", "commas")
]


class CognatesSpec(Spec):
    """Find cognates, false friends and sound rules in two languages.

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

    wordlist: Tables = setting(
        ..., "Tables with each word's language, concept and IPA, or a CLDF folder.", argument=True
    )
    languages: Names = setting([], "The two languages to compare, if the list has more.")
    predict: _IpaWordsOrFile = setting(
        None,
        "Words of the first language in IPA, or a file of them. Their likely forms in the second "
        "language are predicted.",
    )
    model: ModelSource = setting(
        None, "The folder of a correspondence network that you trained.", "DIR"
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    language: str | None = setting(None, "")  # of word_a and word_b, for the steps that follow
