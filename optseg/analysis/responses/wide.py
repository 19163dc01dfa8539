"""Tables with a row a person and a column an item, as Qualtrics and Google Forms save them."""

import re
from collections import defaultdict
from typing import NamedTuple

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.spelling import option
from optseg.files.tables import Table, name_key

# Beside a Qualtrics question's answer: its timing, its display order and its "other" box.
_NO_ANSWER = re.compile(r"_(First Click|Last Click|Page Submit|Click Count|TEXT|DO)(_|$)")
_IN_LOOP, _IN_MATRIX = re.compile(r"^\d+_(?=.)"), re.compile(r"(?<=.)_\d+$")
_QUALTRICS_OWN = re.compile(
    r"(Start|End|Recorded)Date|Status|IPAddress|Progress|Duration.*|Finished|ResponseI[dD]"
    r"|Recipient.*|External.*|Location.*|DistributionChannel|UserLanguage|Q_.*"
)


class Heading(NamedTuple):
    item: str
    attribute: str  # empty if the headings do not say


def wide_columns(table: Table, ranges: list[str], notes: list[str]) -> dict[str, Heading]:
    """What each column of ratings is about. Without `ranges`, the table is from Qualtrics."""
    columns = [column for given in ranges for column in _range_of(table, given)] or table.columns
    table.refuse_repeats(columns)
    wide = option("wide", "FIRST..LAST")
    if table.questions:
        columns = [c for c in columns if not (_NO_ANSWER.search(c) or _QUALTRICS_OWN.fullmatch(c))]
        headings = _of_qualtrics(table, columns, bool(ranges), notes)
        if others := [column for column in columns if column not in headings]:
            notes.append(
                f"Not scored in {table.name}, as they are not part of a loop or a matrix: "
                f"{listing(others)}. {wide} names the columns to score."
            )
    else:
        headings = _of_forms(columns, notes)
    if not headings:
        raise OptsegError(
            f"{table.name} is a Qualtrics export, but none of its questions loops over items or "
            f"lists them. Name the columns of ratings with {wide}: {listing(columns)}."
        )
    alike = defaultdict(list)
    for column, heading in headings.items():
        alike[tuple(map(name_key, heading))].append(column)
    for same in (own for own in alike.values() if len(own) > 1):
        if headings[same[0]].attribute and (table.cells[same] != "").sum(axis=1).max() <= 1:
            notes.append("Columns with one question and item count as one: nobody answered both.")
            continue
        raise OptsegError(
            f"In {table.name}, the columns {listing(map(quoted, same), 4)} have one heading, "
            f'"{table.questions.get(same[0], same[0])}". Give each the name of its own item, or '
            f"leave the others out with {wide}."
        )
    return headings


def _range_of(table: Table, given: str) -> list[str]:
    """A heading may hold full stops of its own, so try each place that could divide the two."""
    cuts = [at for at in range(len(given)) if given.startswith("..", at)]
    if not cuts:
        raise OptsegError(
            f'{option("wide")} is "{given}". Give the first and last column, as in cat..dog.'
        )
    ends = [(given[:at].strip(), given[at + 2 :].strip()) for at in cuts]
    first, last = next((e for e in ends if all(not n or table.find(n) for n in e)), ends[0])
    start = table.columns.index(table.column(first)) if first else 0
    stop = table.columns.index(table.column(last)) if last else len(table.columns) - 1
    if start > stop:
        raise OptsegError(
            f'In {table.name}, "{first}" comes after "{last}". Turn {option("wide")} round.'
        )
    return table.columns[start : stop + 1]


def _of_forms(columns: list[str], notes: list[str]) -> dict[str, Heading]:
    """In a grid, Google Forms writes "How vivid? [lantern]"."""
    found = filter(None, (re.fullmatch(r"(.*?) *\[(.+)\]", column) for column in columns))
    grids = _items_first({grid[0]: Heading(grid[2], grid[1]) for grid in found}, notes)
    return {column: grids.get(column, Heading(column, "")) for column in columns}


def _of_qualtrics(
    table: Table, columns: list[str], is_named: bool, notes: list[str]
) -> dict[str, Heading]:
    """Within a loop or a matrix, the part of the text that changes is the item."""
    questions = defaultdict(list)
    for column in columns:
        name = re.sub(r" \(\d+\)$", "", column)
        is_looped = _IN_LOOP.match(name) is not None
        questions[is_looped, (_IN_LOOP if is_looped else _IN_MATRIX).sub("", name)].append(column)
    looped: dict[str, Heading] = {}
    listed: dict[str, Heading] = {}
    lone = []
    for (is_looped, _), own in questions.items():
        texts = [table.questions.get(column, column) for column in own]
        if len(own) > 1:
            (looped if is_looped else listed).update(zip(own, _divided(texts), strict=True))
        elif is_named:
            lone += own
    texts = [table.questions.get(column, column) for column in lone]
    # Questions that differ only in a picture have one text, and the names that the user gave them.
    is_renamed = not any(re.fullmatch(r"Q(ID)?[\d._]+( \(\d+\))?", column) for column in lone)
    names = [Heading(c, "") for c in lone] if is_renamed else _divided(texts) if lone else []
    return looped | _items_first(listed, notes) | dict(zip(lone, names, strict=True))


def _divided(texts: list[str]) -> list[Heading]:
    """Into what differs between the texts, and what they share. An item may hold a dash itself."""
    by_dashes = _apart([re.split(" [-–—] ", text) for text in texts], " - ")
    if by_dashes[0].attribute:
        return by_dashes
    # "How vivid is the word lantern?" Sentences that only start alike are left whole.
    by_words = _apart([re.findall(r"\w+|\W", text) for text in texts], "")
    is_question = re.search("[?:]", shared := by_words[0].attribute) and len(shared.split()) > 1
    if is_question and len(set(texts)) > 1:
        return [Heading(item, shared.strip(" -")) for item, _ in by_words]
    return by_dashes


def _apart(parts: list[list[str]], joint: str) -> list[Heading]:
    def shared(places: range) -> int:
        differing = (n for n, at in enumerate(places) if len({own[at] for own in parts}) > 1)
        return next(differing, len(places))

    shortest = min(map(len, parts))
    before = shared(range(shortest - 1))
    after = shared(range(-1, before - shortest, -1))
    return [
        Heading(
            joint.join(own[before : len(own) - after]),
            joint.join(own[:before] + own[len(own) - after :]),
        )
        for own in parts
    ]


def _items_first(headings: dict[str, Heading], notes: list[str]) -> dict[str, Heading]:
    """A grid may also be one item's, with the attributes as its rows. Items are far the more."""
    rows, grids = ({heading[part] for heading in headings.values()} for part in (0, 1))
    if len(grids) > 2 * len(rows) + 2 > 4 and len(headings) == len(rows) * len(grids):
        notes.append(f"Each grid is taken as one item, rated on {listing(sorted(rows))}.")
        return {column: Heading(*heading[::-1]) for column, heading in headings.items()}
    return headings
