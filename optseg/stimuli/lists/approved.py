"""The items that the user has approved, which the lists must hold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.core.spelling import option
from optseg.engine.problem import Problem
from optseg.files.tables import Table, name_key
from optseg.files.tables.first_row import WORD_HEADINGS
from optseg.languages.norms import folded, look_up
from optseg.stimuli.lists.excluded import LABELS
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.pool import Pool, Unfilled
from optseg.stimuli.lists.spec import ListsSpec

# Some of these are English words too, but at the top of a column they are its heading.
HEADINGS = {*WORD_HEADINGS, "item", "items", "stimulus", "stimuli", "keep", "approved", "target"}


def approved_ids(pool: Pool, spec: ListsSpec, inputs: Inputs, newly: Sequence[Table]) -> list[str]:
    """As the pool spells them. A rejection undoes an approval, unless that is `newly` given."""
    approved: list[str] = []
    for table in inputs.keep:
        names, notes = _names(pool, table)
        if not names:
            raise OptsegError(f"{table.name} names no item, so {option('keep')} would keep none.")
        pool.notes += table.notes_as_word_list + notes
        found = _ids_of(pool, names)
        is_lacking = found.isna().to_numpy()
        advice = f"Correct the spelling in {table.name}, which takes one item a line."
        if inputs.items is None:
            is_lacking = is_lacking | _are_other_words(pool, names, found)
            advice = (
                f"Check the spelling in {table.name}, which takes one item a line. To use words "
                "that are not built in, give all your candidates in a table of your own."
            )
        if unknown := [f'"{name}"' for name in np.array(names, object)[is_lacking]]:
            raise OptsegError(
                f"{option('keep')} names {listing(unknown, 20)}, which "
                f"{'is' if len(unknown) == 1 else 'are'} not among the {pool.steps[0][0]}. "
                f"{advice}"
            )
        is_new = any(table is own for own in newly)
        approved += [id for id in found if is_new or id not in spec.rejected]
    return list(dict.fromkeys(approved))


def _are_other_words(pool: Pool, names: list[str], found: pd.Series) -> np.ndarray:
    """Return where a German noun, such as Anker, was found only as another word, such as anker."""
    if pool.items.language.code != "de":
        return np.zeros(len(names), bool)
    pairs = zip(names, found, strict=True)
    return np.array([name.istitle() and str(id).islower() for name, id in pairs])


def _ids_of(pool: Pool, names: list[str]) -> pd.Series:
    ids = pool.items.ids
    found = look_up(ids.set_axis(ids), names)
    if pool.items.pictures is not None:  # a file's name will do, if only one picture has it
        files = pool.items.pictures.names.map(_file_name)
        alone = ids.set_axis(files)[~files.duplicated(keep=False).to_numpy()]
        found = found.where(found.notna(), look_up(alone, list(map(_file_name, names))))
    return found


def _file_name(path: str) -> str:
    return folded(path).rpartition("/")[2]


def _names(pool: Pool, table: Table) -> tuple[list[str], list[str]]:
    """The items that a table names, and a note on anything that had to be guessed."""

    def known(names: list[str]) -> int:
        return int(_ids_of(pool, names).notna().sum())

    filled = {name: [text for text in table.text(name) if text] for name in table.columns}
    if column := table.find(pool.items.id) or table.find("word"):
        return filled[column], []
    column = max(filled, key=lambda name: known(filled[name]))
    if len(filled) == 1 and known([column]) and name_key(column) not in HEADINGS:
        note = f'{table.name} seems to have no heading, so "{column}" is kept too.'
        return [column, *filled[column]], [note]
    columns = [name for name in filled if name == column or _holds_items(pool, name, filled[name])]
    names = [text for name in columns for text in filled[name]]
    note = f"The items to keep are those under {listing(map(quoted, columns))} in {table.name}."
    if not (tops := [name for name in columns if known([name]) and name_key(name) not in HEADINGS]):
        return names, [note]
    if pool.items.table is None:  # nearly any heading is a built-in word
        note += f" {listing(map(quoted, tops))} was taken as a heading, and is not kept."
        return names, [f'{note} To keep it, add a row above it with the heading "word".']
    return [*tops, *names], [f"{note} Its first row keeps {listing(map(quoted, tops))} too."]


def _holds_items(pool: Pool, column: str, texts: list[str]) -> bool:
    """Return whether most cells name different items, as ratings and categories do not."""
    if name_key(column) in LABELS or all(map(numbers.is_number, texts)):
        return False
    return int(_ids_of(pool, list(dict.fromkeys(texts))).notna().sum()) > len(texts) / 2


def why_left_out(pool: Pool, ids: list[str]) -> pd.Series:
    """By id, why each of these is no candidate. Those that are candidates are not listed."""
    steps = pd.concat([pd.Series([], dtype=object), *pool.left_out])
    steps = steps.set_axis(pool.items.ids[steps.index])
    steps = steps[steps.index.isin(ids) & ~steps.index.isin(pool.ids)]
    contrasts = [str(factor) for factor in pool.factors]

    def reason(text: str) -> str:
        if (step := text.removeprefix("required: ")) == text:
            return text
        if step == "not rejected":
            return "rejected"
        if step.startswith("not in "):
            return f"excluded by {step.removeprefix('not in ')}"
        if step.endswith(" had none)"):
            return f"no {step.removeprefix('a ').rpartition(' (')[0]}"
        return f"in no condition of {step}" if step in contrasts else f"fails the rule: {step}"

    return steps[~steps.index.duplicated(keep="last")].map(reason)


def with_reasons(reasons: pd.Series) -> str:
    groups = reasons.groupby(reasons, sort=False).groups
    return "; ".join(f"{listing(ids, 30)} ({reason})" for reason, ids in groups.items())


def check_candidates(pool: Pool) -> None:
    if pool.approved and len(lost := why_left_out(pool, pool.approved)):
        raise OptsegError(
            f"{counted(len(lost), pool.noun)} in {option('keep')} cannot be kept: "
            f"{with_reasons(lost)}. Take {'it' if len(lost) == 1 else 'them'} out of "
            f"{option('keep')}, or change the design."
        )


def check_room(pool: Pool, problem: Problem) -> None:
    """Refuse approved items that cannot all be chosen, where a few can be named as the cause."""
    needed, ids = np.flatnonzero(problem.needed), pool.ids.to_numpy()
    for condition, name in enumerate(pool.condition_names):
        own = needed[problem.condition[needed] == condition]
        if problem.sizes is not None and len(own) > (room := problem.sizes.sum()):
            where = f' in condition "{name}"' * bool(pool.factors)
            raise Unfilled(
                f"{option('keep')} names {counted(len(own), pool.noun)}{where}, and there is room "
                f"for {room:,}: {listing(ids[own], 30)}.",
                "keep fewer",
            )
    for conflict in problem.conflicts:
        items, groups = conflict.of(needed).groups()
        copies = np.bincount(groups, minlength=1)
        if copies.max() > (1 if conflict.across_lists else problem.n_lists):
            rivals = ids[needed[items[groups == copies.argmax()]]]
            raise OptsegError(
                f"{option('keep')} names {listing(rivals, 30)}, and {conflict.name} does not allow "
                "them all. Keep fewer of them, or drop that constraint."
            )
