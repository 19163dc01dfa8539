"""The notes and warnings on a set of primes."""

import numpy as np
import pandas as pd

from optseg.core.arguments import folder_of, join_commas
from optseg.core.errors import counted, listing
from optseg.core.option_names import command, option
from optseg.files import manifest
from optseg.stimuli.letters import packed_lower_case
from optseg.stimuli.nonwords.output.messages import missing_offensive_list_notes
from optseg.stimuli.nonwords.screens.familiar_words import built_in_language
from optseg.stimuli.primes.listed_cues import word_replacement_advice
from optseg.stimuli.primes.output.table import kinds_in, spread_over_rows
from optseg.stimuli.primes.pool import PrimePool

MAX_LOG_FREQUENCY_GAP = 0.5  # in log10: about three times as common, or as rare
MIN_FORWARD_STRENGTH = 0.05  # A related prime below this is weak.
# With this share of the words to replace, it is easier to choose them anew.
_SHARE_TO_CHOOSE_ANEW = 0.1
_MAX_REASON_LINES = 10
_MAX_TARGETS_NAMED = 20
# Such a reason says that a target only follows its word or its nonword.
_FOLLOWER_REASON_PREFIX = "its"


def left_out_reasons_text(left_out: pd.DataFrame) -> str:
    """Return a line for each reason in left_out.csv, with its targets. Mere followers come last."""
    reasons = left_out["reason"].str.replace(r'^its word ".*"', "its word", regex=True)
    groups = left_out.groupby(reasons, sort=False)["target"]
    ordered = sorted(groups, key=lambda group: group[0].startswith(_FOLLOWER_REASON_PREFIX))
    lines = [f"  {listing(targets, _MAX_TARGETS_NAMED)}: {reason}." for reason, targets in ordered]
    if len(lines) > _MAX_REASON_LINES:
        lines[_MAX_REASON_LINES:] = [f"  and {len(lines) - _MAX_REASON_LINES:,} more."]
    return "\n".join(lines)


def left_out_warnings(pool: PrimePool, left_out: pd.DataFrame) -> list[str]:
    """Return a warning on the targets that are left out and on how to get others, if any are."""
    if left_out.empty:
        return []
    cells = pool.targets.cells
    n_before = cells.value_counts(sort=False)
    n_after = n_before.sub(left_out["cell"].value_counts(), fill_value=0).astype(int)
    lines = [
        f"Left out, and named in left_out.csv: {len(left_out):,} of {len(cells):,} targets.",
        left_out_reasons_text(left_out),
    ]
    if len(n_before) > 1:
        sizes = "; ".join(f"{n_after[cell]} of {count} {cell}" for cell, count in n_before.items())
        lines.append(f"That leaves {sizes}. Conditions that were matched may now differ.")
    return ["\n".join(lines + _refill_advice(pool, left_out))]


def _refill_advice(pool: PrimePool, left_out: pd.DataFrame) -> list[str]:
    """Return a line on replacing the left-out targets, if they are few and from a result folder."""
    folder = folder_of(pool.spec.targets)
    kind = manifest.folder_kind(folder) if folder else None
    failed = left_out[~left_out["reason"].str.startswith(_FOLLOWER_REASON_PREFIX)]
    if len(failed) > _MAX_TARGETS_NAMED or kind not in ("lists", "nonwords"):
        return []
    words = failed["target"][failed["cell"].str.startswith("words")]
    if kind == "nonwords" and len(words):
        return [word_replacement_advice(words)]
    step = "replace_items" if kind == "lists" else "replace_nonwords"
    rejected = join_commas(words if len(words) else failed["target"])
    refill = command(step, folder=str(folder), rejected=rejected)
    return [f"To get others, run this, and save them in a new folder: {refill}"]


def small_cell_warnings(pool: PrimePool, table: pd.DataFrame) -> list[str]:
    """Return a warning on the smallest cell, if it has fewer targets than there are kinds."""
    n_kinds = len(kinds_in(table))
    sizes = spread_over_rows(pool.targets.cells, table, pool.targets).value_counts() // n_kinds
    if sizes.iloc[-1] >= n_kinds:
        return []
    return [
        f'The cell "{sizes.index[-1]}" has only {counted(sizes.iloc[-1], "target")}, so a '
        "participant does not see every kind of prime in it."
    ]


def weak_prime_warnings(pool: PrimePool, table: pd.DataFrame, left_out: pd.DataFrame) -> list[str]:
    """Return advice on choosing the targets, if many words lack a strong related prime."""
    if "related" not in pool.spec.kinds or "prime_strength" not in table:
        return []
    is_word = left_out["cell"].str.startswith("words")
    n_lacking = (is_word & left_out["reason"].str.startswith("no related prime")).sum()
    if pool.spec.min_strength is None:
        strengths = table["prime_strength"][table["prime_type"] == "related"]
        n_lacking += (strengths < MIN_FORWARD_STRENGTH).sum()
    n_words = pool.targets.is_word.sum()
    if n_lacking < max(2, _SHARE_TO_CHOOSE_ANEW * n_words):
        return []
    return [
        f"{n_lacking:,} of the {n_words:,} words have no related prime, or only a weak one. To "
        f"choose words that all have a strong one, give the same {option('associations')} to "
        f"`{command('make_lists')}`."
    ]


def frequency_gaps(pool: PrimePool, table: pd.DataFrame) -> pd.Series:
    """Return how far each word target is from its unrelated word prime, in log10 frequency.

    The index is their rows of primes.csv. It is empty if the language has no frequencies.
    """
    pairs = table[(table["prime_type"] == "unrelated") & (table["prime_lexicality"] == "word")]
    pairs = pairs[pairs["target"].isin(pool.targets.items.ids[pool.targets.is_word])]
    if pairs.empty or not pool.has_frequencies:
        return pd.Series([], dtype=float)
    of_primes, of_targets = (
        pool.log_frequency([packed_lower_case(text, pool.language) for text in pairs[column]])
        for column in ("prime", "target")
    )
    return pd.Series(np.abs(of_primes - of_targets), pairs.index)


def has_unrelated_nonwords(table: pd.DataFrame) -> bool:
    """Return whether any unrelated prime in primes.csv is a nonword."""
    unrelated = table[table["prime_type"] == "unrelated"]
    return bool((unrelated["prime_lexicality"] != "word").any())


def prime_notes(pool: PrimePool, table: pd.DataFrame) -> list[str]:
    """Return the notes on primes.csv: renamed columns, weak matches, and the screens' limits."""
    language = pool.language
    notes = []
    user_columns = pool.targets.table.columns
    if renamed := [
        name for name in table if name.endswith("_original") and name not in user_columns
    ]:
        notes.append(f"Columns of yours whose names were needed are now {listing(renamed)}.")
    if offensive := [text for text in table["target"].unique() if text in language.offensive]:
        notes.append(f"Some targets may offend, and so may primes like them: {listing(offensive)}.")
    notes += _unrelated_prime_notes(pool, table)
    if "related" in pool.spec.kinds:
        notes += _related_prime_notes(pool, table[table["prime_type"] == "related"])
    if built_in_language(language) is None:
        notes.append("Only the words of your lexicon are known to be real, so a prime may be one.")
    return notes + missing_offensive_list_notes(language) + language.notes_on("neighbours")


def _unrelated_prime_notes(pool: PrimePool, table: pd.DataFrame) -> list[str]:
    """Return notes on unrelated primes that are not matched in frequency, or not pronounceable."""
    notes = []
    gaps = frequency_gaps(pool, table)
    far_rows = gaps.index[gaps > MAX_LOG_FREQUENCY_GAP]
    if len(far_rows):
        notes.append(
            f"For {counted(len(far_rows), 'target')}, no unrelated word was within "
            f"{MAX_LOG_FREQUENCY_GAP} in log frequency: {_list_pairs(table.loc[far_rows])}."
        )
    if "unrelated" in pool.spec.kinds and not pool.has_frequencies:
        notes.append("Your lexicon has no frequencies, so unrelated words are not matched on them.")
    if has_unrelated_nonwords(table) and "nonwords" in pool.language.lacks:
        notes.append(
            f"In {pool.language.name}, an unrelated nonword joins the halves of two words, and may "
            "not be pronounceable."
        )
    return notes


def _related_prime_notes(pool: PrimePool, related: pd.DataFrame) -> list[str]:
    """Return notes on the baseline, on the nonwords' stand-ins, and on weakly related pairs."""
    notes = []
    if "control" not in pool.spec.kinds:
        notes.append(
            "Unrelated primes are other words than the related ones. For a baseline with the same "
            f"words before other targets, put control in {option('kinds')}."
        )
    if not pool.targets.is_word.all():
        notes.append(
            "Nonwords have no associates. Their related primes are words of about the length and "
            "frequency of the words' primes, so that no prime gives the answer away."
        )
    if "prime_strength" not in related or pool.spec.min_strength is not None:
        return notes
    weak = related[related["prime_strength"] < MIN_FORWARD_STRENGTH].sort_values("prime_strength")
    if len(weak):
        notes.append(
            f"The strength is under {MIN_FORWARD_STRENGTH} for {counted(len(weak), 'related pair')}"
            f": {_list_pairs(weak)}. To leave such targets out, add "
            f"{option('min_strength', MIN_FORWARD_STRENGTH)}."
        )
    return notes


def _list_pairs(rows: pd.DataFrame) -> str:
    """Return rows of primes.csv as a phrase, such as "nurse:doctor and butter:bread"."""
    return listing(rows["prime"] + ":" + rows["target"])
