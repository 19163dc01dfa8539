"""What the user must be told about the primes."""

import numpy as np
import pandas as pd

from optseg.core.arguments import folder_of, join_commas
from optseg.core.errors import counted, listing
from optseg.core.spelling import command, option
from optseg.files import manifest
from optseg.languages.own import Own
from optseg.stimuli.primes.cues import form_of
from optseg.stimuli.primes.stock import Stock

FAR = 0.5  # in log10 frequency: about three times as common, or as rare
WEAK = 0.05  # a forward strength
_MANY = 0.1  # of the words: with so many to replace, it is easier to choose them anew


def reasons(left_out: pd.DataFrame, most: int = 10) -> str:
    """A line for each reason, with its targets. Those that only follow another come last."""
    groups = left_out.groupby(
        left_out["reason"].str.replace(r'^its word ".*"', "its word", regex=True), sort=False
    )
    ordered = sorted(groups["target"], key=lambda group: group[0].startswith("its"))
    lines = [f"  {listing(names, 20)}: {reason}." for reason, names in ordered]
    return "\n".join(lines[:most] + [f"  and {len(lines) - most:,} more."] * (len(lines) > most))


def left_out_warning(stock: Stock, left_out: pd.DataFrame) -> str:
    cells = stock.targets.cells
    before = cells.value_counts(sort=False)
    after = before.sub(left_out["cell"].value_counts(), fill_value=0).astype(int)
    lines = [
        f"Left out, and named in left_out.csv: {len(left_out):,} of {len(cells):,} targets.",
        reasons(left_out),
    ]
    if len(before) > 1:
        sizes = "; ".join(f"{after[cell]} of {n} {cell}" for cell, n in before.items())
        lines.append(f"That leaves {sizes}. Conditions that were matched may now differ.")
    return "\n".join(lines + _mend(stock, left_out))


def _mend(stock: Stock, left_out: pd.DataFrame) -> list[str]:
    """The command that refills the targets' own folder."""
    folder = folder_of(stock.spec.targets)
    kind = manifest.kind_of(folder) if folder else None
    own = left_out[~left_out["reason"].str.startswith("its")]
    is_word = own["cell"].str.startswith("words")
    if len(own) > 20 or kind not in ("lists", "nonwords"):
        return []
    names = join_commas(own["target"][is_word] if is_word.any() else own["target"])
    if kind == "nonwords" and is_word.any():
        return [
            f"To get other words, refill their lists with {option('rejected', names)}. Then make "
            f"the nonwords and primes with {option('folder')}, which keeps the others'."
        ]
    step = "replace_items" if kind == "lists" else "replace_nonwords"
    mend = command(step, folder=str(folder), rejected=names)
    return [f"To get others, run this, and save them in a new folder: {mend}"]


def weak_primes_warning(stock: Stock, table: pd.DataFrame, left_out: pd.DataFrame) -> list[str]:
    """Return advice on choosing the targets, if many words lack a strong related prime."""
    if "related" not in stock.spec.kinds or "prime_strength" not in table:
        return []
    is_word = left_out["cell"].str.startswith("words")
    lacking = (is_word & left_out["reason"].str.startswith("no related prime")).sum()
    if stock.spec.min_strength is None:
        lacking += (table["prime_strength"][table["prime_type"] == "related"] < WEAK).sum()
    if lacking < max(2, _MANY * (n_words := stock.targets.is_word.sum())):
        return []
    return [
        f"{lacking:,} of the {n_words:,} words have no related prime, or only a weak one. To "
        f"choose words that all have a strong one, give the same {option('associations')} to "
        f"`{command('make_lists')}`."
    ]


def frequency_gaps(stock: Stock, table: pd.DataFrame) -> pd.Series:
    """For the unrelated words: how far each is from its target, in log10 frequency."""
    pairs = table[(table["prime_type"] == "unrelated") & (table["prime_lexicality"] == "word")]
    pairs = pairs[pairs["target"].isin(stock.targets.items.ids[stock.targets.is_word])]
    if pairs.empty or not stock.has_frequencies:
        return pd.Series([], dtype=float)
    primes, targets = (
        stock.log_frequency([form_of(text, stock.language) for text in pairs[name]])
        for name in ("prime", "target")
    )
    return pd.Series(np.abs(primes - targets), pairs.index)


def has_unrelated_nonwords(table: pd.DataFrame) -> bool:
    return bool(
        ((table["prime_type"] == "unrelated") & (table["prime_lexicality"] != "word")).any()
    )


def _pairs(table: pd.DataFrame) -> str:
    return listing(table["prime"] + ":" + table["target"])


def notes(stock: Stock, table: pd.DataFrame) -> list[str]:
    language, kinds, found = stock.language, stock.spec.kinds, []
    if renamed := [
        n for n in table if n.endswith("_original") and n not in stock.targets.table.columns
    ]:
        found.append(f"Columns of yours whose names were needed are now {listing(renamed)}.")
    if rude := [text for text in table["target"].unique() if text in language.offensive]:
        found.append(f"Some targets may offend, and so may primes like them: {listing(rude)}.")
    if (far := frequency_gaps(stock, table) > FAR).any():
        found.append(
            f"For {counted(int(far.sum()), 'target')}, no unrelated word was within {FAR} in log "
            f"frequency: {_pairs(table.loc[far.index[far]])}."
        )
    if "unrelated" in kinds and not stock.has_frequencies:
        found.append("Your lexicon has no frequencies, so unrelated words are not matched on them.")
    if has_unrelated_nonwords(table) and "nonwords" in language.lacks:
        found.append(
            f"In {language.name}, an unrelated nonword joins the halves of two words, and may not "
            "be pronounceable."
        )
    if "related" in kinds:
        found += _on_related(stock, table[table["prime_type"] == "related"])
    if isinstance(language, Own) and language.like is None:
        found.append("Only the words of your lexicon are known to be real, so a prime may be one.")
    if not (language.offensive.words or language.offensive.published):
        found.append(f"optseg has no list of offensive words in {language.name}.")
    return found + language.notes_on("neighbours")


def _on_related(stock: Stock, related: pd.DataFrame) -> list[str]:
    found = []
    if "control" not in stock.spec.kinds:
        found.append(
            "Unrelated primes are other words than the related ones. For a baseline with the same "
            f"words before other targets, put control in {option('kinds')}."
        )
    if not stock.targets.is_word.all():
        found.append(
            "Nonwords have no associates. Their related primes are words of about the length and "
            "frequency of the words' primes, so that no prime gives the answer away."
        )
    if "prime_strength" not in related or stock.spec.min_strength is not None:
        return found
    if len(weak := related[related["prime_strength"] < WEAK].sort_values("prime_strength")):
        found.append(
            f"The strength is under {WEAK} for {counted(len(weak), 'related pair')}: "
            f"{_pairs(weak)}. To leave such targets out, add {option('min_strength', WEAK)}."
        )
    return found
