"""Deciding whether spellings such as APPLE and apple stand for one item or for two."""

import pandas as pd

from optseg.analysis.responses.trials import OPTION_ROLES
from optseg.core.errors import listing
from optseg.files.tables.names import label_key, with_commonest_spellings


def unify_item_spellings(trials: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Return the trials with each item in its commonest spelling, and add notes on what was done.

    APPLE and apple are one item, unless one person was given both, or their item types differ.
    """
    roles = [role for role in ("item", *OPTION_ROLES, "best", "worst") if role in trials]
    spellings = pd.Series(pd.unique(trials[roles].to_numpy().ravel()))
    keys = spellings.map(label_key)
    if keys.is_unique:
        return trials
    context = trials.reindex(columns=["participant", "attribute", "item_type"], fill_value="")
    # Without raters, only one trial is known to be one person's.
    has_rater = context["participant"] != ""
    context["participant"] = context["participant"].where(has_rater, trials.index.map(str))
    # This has a row for each time that a trial names an item, in any role.
    mentions = pd.concat([context.assign(text=trials[role]) for role in roles], ignore_index=True)
    mentions["key"] = mentions["text"].map(dict(zip(spellings, keys, strict=True)))

    texts_by_person = mentions.groupby(["participant", "attribute", "key"])["text"]
    has_seen_both = texts_by_person.transform("nunique") > 1
    is_kept_apart = mentions["key"].isin(mentions["key"][has_seen_both])
    commonest = mentions.groupby("item_type")["text"].transform(with_commonest_spellings)
    unified = mentions["text"].where(is_kept_apart, commonest)

    is_changed = unified != mentions["text"]
    if is_changed.any():
        notes.append(
            f"Spellings such as {_list_variants(mentions, is_changed)} count as one item. If they "
            "differ by design, give them a column item_type."
        )
    if is_kept_apart.any():
        notes.append(
            f"Spellings such as {_list_variants(mentions, is_kept_apart)} are kept apart, since "
            "one person was given both."
        )
    columns = unified.to_numpy().reshape(len(roles), -1)
    return trials.assign(**dict(zip(roles, columns, strict=True)))


def _list_variants(mentions: pd.DataFrame, rows: pd.Series) -> str:
    """Return all spellings of up to five of the items in these rows, as in "APPLE/apple"."""
    has_same_key = mentions["key"].isin(mentions["key"][rows])
    variants = mentions[has_same_key].groupby("key")["text"].unique()
    return listing(map("/".join, variants), 5)
