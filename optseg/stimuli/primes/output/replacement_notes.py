"""What a replacement has changed, and which of the primes that it kept fail a screen."""

import pandas as pd

from optseg.core.errors import listing
from optseg.files.tables import Table
from optseg.stimuli.letters import packed_lower_case
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks

_MAX_SIDE_EFFECTS_NAMED = 100
_MAX_CHANGES_NAMED = 30
# These say why a prime of each kind may have to change although the user did not name it.
_SIDE_EFFECT_REASONS = {
    "control": "every control is the related prime of another target in its list",
    "transposed": "a transposed and a substituted prime change the same two letters",
    "substituted": "a transposed and a substituted prime change the same two letters",
}


def replacement_notes(pool: PrimePool, previous: Table, table: pd.DataFrame) -> list[str]:
    """Return notes on changes that nobody asked for, and then one note on all that has changed."""
    columns = ["target", "prime_type", "prime", "list"]
    before = _with_forms(pool, previous.texts()[columns])
    after = _with_forms(pool, table[columns].astype(str))
    merged = after.merge(before, on=["target_form", "prime_type"], suffixes=("", "_before"))
    changed = merged[merged["prime_form"] != merged["prime_form_before"]]
    replaced = changed["prime_before"] + " by " + changed["prime"] + " (" + changed["target"] + ")"
    notes = [
        f"These had to change too, because {reason}: {listing(texts, _MAX_SIDE_EFFECTS_NAMED)}."
        for reason, texts in replaced.groupby(_side_effect_reasons(pool, changed), sort=False)
    ]
    moved = merged[merged["list"] != merged["list_before"]].drop_duplicates("target")
    if len(moved):
        moves = moved["target"] + " (" + moved["list_before"] + " to " + moved["list"] + ")"
        notes.append(
            "Some targets are in another list, to keep the lists even or to follow your own: "
            f"{listing(moves, _MAX_SIDE_EFFECTS_NAMED)}."
        )
    is_gone = ~before["target_form"].isin(after["target_form"])
    is_new = ~after["target_form"].isin(before["target_form"])
    changes = {
        "Replaced": replaced,
        "Targets that are gone": before["target"][is_gone],
        "New targets": after["target"][is_new],
    }
    sentences = [
        f"{label}: {listing(texts.unique(), _MAX_CHANGES_NAMED)}."
        for label, texts in changes.items()
        if len(texts)
    ]
    return [*notes, " ".join(sentences) or "No prime has changed."]


def _with_forms(pool: PrimePool, table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with `target_form` and `prime_form`, which ignore capitals."""
    return table.assign(
        target_form=[packed_lower_case(text, pool.language) for text in table["target"]],
        prime_form=[packed_lower_case(text, pool.language) for text in table["prime"]],
    )


def _side_effect_reasons(pool: PrimePool, changed: pd.DataFrame) -> pd.Series:
    """Return why each changed prime had to change, or None where the user rejected it."""
    target_forms = set(pool.targets.forms)
    reasons: list[str | None] = []
    for row in changed.itertuples():
        if pool.is_rejected(row.prime_form_before, row.target_form):
            reasons.append(None)
        elif row.prime_form_before in target_forms:
            reasons.append("no prime may be a target")
        else:
            reasons.append(_SIDE_EFFECT_REASONS[row.prime_type])
    return pd.Series(reasons, changed.index, object)


def screen_kept_primes(
    pool: PrimePool, links: SemanticLinks, table: pd.DataFrame
) -> dict[str, str]:
    """Return each prime that was kept although it would not be chosen anew, with the reason."""
    rows = table[~table["prime_type"].isin(["identity", "control"])]
    rows = _with_forms(pool, rows[["prime_type", "target", "prime", "prime_lexicality"]])
    keys = zip(rows["prime_type"], rows["target_form"], strict=True)
    kept = rows[rows["prime_form"] == [pool.earlier_primes.get(key) for key in keys]]
    words = kept["prime_form"][kept["prime_lexicality"] == "word"].tolist()
    is_relative = {}
    if words:
        is_relative = dict(zip(words, pool.share_family_with_a_target(words), strict=True))
    nonword_targets = set(pool.targets.forms[~pool.targets.is_word])
    failed_screens = {}
    for row in kept.itertuples():
        reason = None
        is_stand_in = row.prime_type == "related" and row.target_form in nonword_targets
        if row.prime_form not in is_relative:  # Then it is a nonword.
            if row.prime_type == "unrelated":
                reason = pool.screen.rejection_reason(row.prime_form)
            reason = reason or pool.why_unusable_as_nonword(row.prime_form)
        elif is_relative[row.prime_form]:
            reason = "of the same family as a target"
        elif is_stand_in and row.prime_form in links.cues_of_targets:
            reason = "shown before a nonword, but a cue for one of the words"
        if reason:
            failed_screens[row.prime] = reason
    return failed_screens
