"""The items that the user has approved with the option `keep`, which the lists must hold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.option_names import option
from optseg.engine.problem import Problem
from optseg.files.tables import Table, name_key
from optseg.files.tables.headings import WORD_HEADINGS
from optseg.languages.word_lookup import fold_spelling, look_up
from optseg.stimuli.lists.candidates.excluded import LABEL_COLUMNS, column_of_ids
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.pool import Pool, UnfillableLists
from optseg.stimuli.lists.spec import ListsSpec

# Some of these are English words too, but at the top of a column they are its heading.
HEADINGS = {*WORD_HEADINGS, "item", "items", "stimulus", "stimuli", "keep", "approved", "target"}


def read_approved_ids(
    pool: Pool, spec: ListsSpec, inputs: Inputs, new_tables: Sequence[Table]
) -> list[str]:
    """Return the ids that the `keep` tables name, as the pool spells them. Refuse unknown names.

    A rejection undoes an approval, unless the approval is in one of `new_tables`, which the user
    has only just given.
    """
    approved: list[str] = []
    for table in inputs.keep:
        names, notes = _names_in_table(pool, table)
        if not names:
            raise OptsegError(f"{table.name} names no item, so {option('keep')} would keep none.")
        pool.notes += table.notes_as_word_list + notes
        ids = _look_up_ids(pool, names)
        _refuse_unknown_names(pool, table, names, ids)
        is_new = any(table is new_table for new_table in new_tables)
        approved += [item_id for item_id in ids if is_new or item_id not in spec.rejected]
    return list(dict.fromkeys(approved))


def _refuse_unknown_names(pool: Pool, table: Table, names: list[str], ids: pd.Series) -> None:
    """Refuse the names in a `keep` table that match no item. `ids` has each one's item, or NaN."""
    is_unknown = ids.isna().to_numpy()
    advice = f"Correct the spelling in {table.name}, which takes one item a line."
    if pool.is_built_in:
        is_unknown = is_unknown | _is_misread_german_noun(pool, names, ids)
        advice = (
            f"Check the spelling in {table.name}, which takes one item a line. To use words "
            "that are not built in, give all your candidates in a table of your own."
        )
    unknown = [quoted(name) for name in np.array(names, object)[is_unknown]]
    if unknown:
        verb = "is" if len(unknown) == 1 else "are"
        raise OptsegError(
            f"{option('keep')} names {listing(unknown, 20)}, which {verb} not among the "
            f"{pool.description}. {advice}"
        )


def _is_misread_german_noun(pool: Pool, names: list[str], ids: pd.Series) -> np.ndarray:
    """Return, for each name, whether it is a German noun (Anker) found as another word (anker)."""
    if pool.items.language.code != "de":
        return np.zeros(len(names), bool)
    pairs = zip(names, ids, strict=True)
    return np.array([name.istitle() and str(item_id).islower() for name, item_id in pairs])


def _look_up_ids(pool: Pool, names: list[str]) -> pd.Series:
    """Return the id of the item that each name stands for, or NaN.

    For a picture, the name of its file will do, if no other picture has that name.
    """
    all_ids = pool.items.ids
    ids = look_up(all_ids.set_axis(all_ids), names)
    if pool.items.pictures is not None:
        file_names = pool.items.pictures.names.map(_file_name)
        is_unique = ~file_names.duplicated(keep=False).to_numpy()
        id_by_file_name = all_ids.set_axis(file_names)[is_unique]
        ids = ids.where(ids.notna(), look_up(id_by_file_name, list(map(_file_name, names))))
    return ids


def _count_items_named(pool: Pool, names: list[str]) -> int:
    """Return how many of the names stand for an item of the pool."""
    return int(_look_up_ids(pool, names).notna().sum())


def _file_name(path: str) -> str:
    """Return the last part of a path, folded to lower case for comparing."""
    return fold_spelling(path).rpartition("/")[2]


def _names_in_table(pool: Pool, table: Table) -> tuple[list[str], list[str]]:
    """Return the names of items in a `keep` table, and notes on anything that had to be guessed.

    They come from the column of ids, or else from every column that holds items. A heading that is
    itself an item may count as a name too.
    """
    texts = {column: [text for text in table.text(column) if text] for column in table.columns}
    id_column = column_of_ids(pool, table)
    if id_column:
        return texts[id_column], []
    best_column = max(texts, key=lambda column: _count_items_named(pool, texts[column]))
    columns = [
        column
        for column in texts
        if column == best_column or _holds_items(pool, column, texts[column])
    ]
    names = [text for column in columns for text in texts[column]]
    item_headings = [
        column
        for column in columns
        if _count_items_named(pool, [column]) and name_key(column) not in HEADINGS
    ]
    if len(texts) == 1 and item_headings:
        note = f'{table.name} seems to have no heading, so "{best_column}" is kept too.'
        return [best_column, *names], [note]
    note = f"The items to keep are those under {listing(map(quoted, columns))} in {table.name}."
    if not item_headings:
        return names, [note]
    headings = listing(map(quoted, item_headings))
    if pool.is_built_in:  # nearly any heading is a built-in word
        note += f" {headings} was taken as a heading, and is not kept."
        return names, [f'{note} To keep it, add a row above it with the heading "word".']
    return [*item_headings, *names], [f"{note} Its first row keeps {headings} too."]


def _holds_items(pool: Pool, column: str, texts: list[str]) -> bool:
    """Return whether most of a column's `texts` name different items, unlike ratings or labels."""
    if name_key(column) in LABEL_COLUMNS or all(map(numbers.is_number, texts)):
        return False
    return _count_items_named(pool, list(dict.fromkeys(texts))) > len(texts) / 2


def reasons_left_out(pool: Pool, ids: list[str]) -> pd.Series:
    """Return, by id, why each of these items is no candidate. Candidates are not listed."""
    reasons = pd.concat([pd.Series([], dtype=object), *pool.left_out])
    reasons = reasons.set_axis(pool.items.ids[reasons.index])
    reasons = reasons[reasons.index.isin(ids) & ~reasons.index.isin(pool.ids)]
    reasons = reasons[~reasons.index.duplicated(keep="last")]
    contrasts = [str(factor) for factor in pool.factors]
    return reasons.map(lambda reason: _reword_reason(reason, contrasts))


def _reword_reason(reason: str, contrasts: list[str]) -> str:
    """Reword a reason of `Pool.left_out`: "required: not in old.csv" is "excluded by old.csv".

    `contrasts` are the requirements that come from a contrast, and not from a limit.
    """
    if not reason.startswith("required: "):
        return reason
    requirement = reason.removeprefix("required: ")
    if requirement == "not rejected":
        return "rejected"
    if requirement.startswith("not in "):
        return f"excluded by {requirement.removeprefix('not in ')}"
    if requirement.endswith(" had none)"):
        return f"no {requirement.removeprefix('a ').rpartition(' (')[0]}"
    if requirement in contrasts:
        return f"in no condition of {requirement}"
    return f"fails the rule: {requirement}"


def list_ids_with_reasons(reasons: pd.Series) -> str:
    """Write reasons by id as one text, such as "cat and dog (rejected); ox (no vector)"."""
    ids_by_reason = reasons.groupby(reasons, sort=False).groups
    return "; ".join(f"{listing(ids, 30)} ({reason})" for reason, ids in ids_by_reason.items())


def refuse_approved_non_candidates(pool: Pool) -> None:
    """Refuse approved items that the design's rules have removed from the candidates."""
    if not pool.approved:
        return
    reasons = reasons_left_out(pool, pool.approved)
    if len(reasons):
        pronoun = "it" if len(reasons) == 1 else "them"
        raise OptsegError(
            f"{counted(len(reasons), pool.noun)} in {option('keep')} cannot be kept: "
            f"{list_ids_with_reasons(reasons)}. Take {pronoun} out of {option('keep')}, or change "
            "the design."
        )


def refuse_approved_without_room(pool: Pool, problem: Problem) -> None:
    """Refuse approved items that are too many for their condition, or that conflict too much."""
    approved = np.flatnonzero(problem.must_be_chosen)
    ids = pool.ids.to_numpy()
    for condition, name in enumerate(pool.condition_names):
        in_condition = approved[problem.condition[approved] == condition]
        if problem.sizes is not None and len(in_condition) > problem.sizes.sum():
            where = f' in condition "{name}"' if pool.factors else ""
            raise UnfillableLists(
                f"{option('keep')} names {counted(len(in_condition), pool.noun)}{where}, and there "
                f"is room for {problem.sizes.sum():,}: {listing(ids[in_condition], 30)}.",
                "keep fewer",
            )
    for conflict in problem.conflicts:
        items, groups = conflict.subset(approved).group_memberships()
        group_sizes = np.bincount(groups, minlength=1)
        max_group_size = 1 if conflict.across_lists else problem.n_lists
        if group_sizes.max() > max_group_size:
            clashing_ids = ids[approved[items[groups == group_sizes.argmax()]]]
            raise OptsegError(
                f"{option('keep')} names {listing(clashing_ids, 30)}, and {conflict.name} does not "
                "allow them all. Keep fewer of them, or drop that constraint."
            )
