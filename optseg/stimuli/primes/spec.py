"""The options of `optseg primes`."""

from optseg.core.spec import (
    ENCODING,
    SEED,
    SHEET,
    CopiedTable,
    Encoding,
    ModelSource,
    NamedTexts,
    Names,
    OneTable,
    PathOption,
    Seed,
    Spec,
    Texts,
    setting,
)
from optseg.languages.spec import CROSS_LANGUAGE, LANGUAGE, LEXICON, Languages
from optseg.stimuli.association_options import ASSOCIATION_COLUMNS

KINDS = ("identity", "transposed", "substituted", "unrelated", "related", "control")
LETTER_CHANGE_KINDS = ("transposed", "substituted")
MAX_TARGETS = 10_000  # Every target is compared with every word that could be its prime.


class PrimesSpec(Spec):
    """Give each target its primes, and rotate them over groups of participants.

    The targets are split into as many matched lists as there are `kinds`. Each group sees each
    target once, and each list with another kind of prime.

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

    targets: CopiedTable = setting(
        ..., "A folder of lists or nonwords, a table or a text file.", argument=True
    )
    kinds: Names = setting(
        [],
        f"The kinds of prime, from: {', '.join(KINDS)}. A control is the related prime of another "
        "target. Default: identity,unrelated, or related,control with associations or vectors.",
        "KIND,KIND",
        examples=list(KINDS),
    )
    associations: OneTable = setting(
        None, "Word association norms for related primes: a cue, its response and their strength."
    )
    columns: NamedTexts = ASSOCIATION_COLUMNS
    vectors: ModelSource = setting(
        None, 'Take related primes from the nearest words in "glove", a vector file or a model.'
    )
    min_strength: float | None = setting(
        None, "The weakest association, or the lowest cosine, that a related prime may have."
    )
    match: Names = setting(
        [],
        "The features to match the lists on. Default: those of the targets' folder, or else "
        "letters and frequency.",
    )
    language: Languages = LANGUAGE
    lexicon: CopiedTable = LEXICON
    cross_language: bool = CROSS_LANGUAGE
    id: str | None = setting(
        None, 'The column that holds the targets. Default: "target", or else the first.', "COLUMN"
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = SEED
    # Only recipes have these: what a replacement started from.
    rejected: Names = setting([], "")
    previous: CopiedTable = setting(None, "")


class ReplacePrimesSpec(Spec):
    """Replace some primes, and keep the rest and their lists.

    New `targets` get primes too. A prime that was rejected once never comes back.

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

    folder: PathOption = setting(
        ..., "A folder of primes in which to replace some. Its settings are kept.", name="from"
    )
    rejected: Names = setting(
        [],
        "The primes to replace. PRIME:TARGET only parts that prime from that target.",
        "PRIME,PRIME",
        name="replace",
    )
    targets: CopiedTable = setting(
        None, "The targets, if some have changed. Default: the same.", argument=True
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = setting(None, "The seed for the new primes. Default: the folder's own.")
