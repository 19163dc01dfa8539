"""What a replacement has changed, and which of the primes that it kept are doubtful."""

import pandas as pd

from optseg.core.errors import listing
from optseg.files.tables import Table
from optseg.stimuli.primes.cues import form_of
from optseg.stimuli.primes.meaning import Meaning
from optseg.stimuli.primes.stock import Stock

_MOST_NAMED = 100
# Why a prime of each kind may have to change although the user did not name it.
_REASONS = {
    "control": "every control is the related prime of another target in its list",
    "transposed": "a transposed and a substituted prime change the same two letters",
    "substituted": "a transposed and a substituted prime change the same two letters",
}


def _with_forms(stock: Stock, table: pd.DataFrame) -> pd.DataFrame:
    """Add the spellings that are compared, in which capitals make no difference."""
    forms = {
        f"{name}_form": [form_of(text, stock.language) for text in table[name]]
        for name in ("target", "prime")
    }
    return table.assign(**forms)


def change_notes(stock: Stock, previous: Table, table: pd.DataFrame) -> list[str]:
    """Return notes on changes that nobody asked for, and then one note on all that is new."""
    columns = ["target", "prime_type", "prime", "list"]
    before = _with_forms(stock, previous.texts()[columns])
    now = _with_forms(stock, table[columns].astype(str))
    both = now.merge(before, on=["target_form", "prime_type"], suffixes=("", "_before"))
    changed = both[both["prime_form"] != both["prime_form_before"]]
    replaced = changed["prime_before"] + " by " + changed["prime"] + " (" + changed["target"] + ")"
    notes = [
        f"These had to change too, because {reason}: {listing(texts, _MOST_NAMED)}."
        for reason, texts in replaced.groupby(_reasons(stock, changed), sort=False)
    ]
    moved = both[both["list"] != both["list_before"]].drop_duplicates("target")
    if len(moved):
        moves = moved["target"] + " (" + moved["list_before"] + " to " + moved["list"] + ")"
        notes.append(
            "Some targets are in another list, to keep the lists even or to follow your own: "
            f"{listing(moves, _MOST_NAMED)}."
        )
    parts = {
        "Replaced": replaced,
        "Targets that are gone": before["target"][~before["target_form"].isin(now["target_form"])],
        "New targets": now["target"][~now["target_form"].isin(before["target_form"])],
    }
    sentences = [
        f"{name}: {listing(texts.unique(), 30)}." for name, texts in parts.items() if len(texts)
    ]
    return [*notes, " ".join(sentences) or "No prime has changed."]


def _reasons(stock: Stock, changed: pd.DataFrame) -> pd.Series:
    """Return why each prime had to change, or None where the user rejected it."""
    targets, reasons = set(stock.targets.forms), list[str | None]()
    for kind, prime, target in changed[["prime_type", "prime_form_before", "target_form"]].values:
        if stock.is_rejected(prime, target):
            reasons.append(None)
        else:
            reasons.append("no prime may be a target" if prime in targets else _REASONS[kind])
    return pd.Series(reasons, changed.index, object)


def doubts(stock: Stock, meaning: Meaning, table: pd.DataFrame) -> dict[str, str]:
    """Return each prime that was kept although it would not be chosen anew, with the reason."""
    rows = _with_forms(stock, table[~table["prime_type"].isin(["identity", "control"])])
    pairs = zip(rows["prime_type"], rows["target_form"], strict=True)
    rows = rows[rows["prime_form"] == [stock.previous.get(pair) for pair in pairs]]
    words = rows["prime_form"][rows["prime_lexicality"] == "word"].tolist()
    are_relatives = dict(zip(words, stock.are_relatives(words), strict=True)) if words else {}
    nonwords, found = set(stock.targets.forms[~stock.targets.is_word]), {}
    for kind, text, prime, target in rows[
        ["prime_type", "prime", "prime_form", "target_form"]
    ].values:
        if prime not in are_relatives:
            doubt = stock.sieve.fault(prime) if kind == "unrelated" else None
            doubt = doubt or stock.spelling_fault(prime)
        elif are_relatives[prime]:
            doubt = "of the same family as a target"
        elif kind == "related" and target in nonwords and prime in meaning.cues_of_targets:
            doubt = "shown before a nonword, but a cue for one of the words"
        else:
            doubt = None
        if doubt:
            found[text] = doubt
    return found
