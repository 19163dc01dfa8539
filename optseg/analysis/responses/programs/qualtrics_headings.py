"""Finding the item and the attribute in the question texts of a Qualtrics export.

In a loop (Loop & Merge), columns are called 1_Q5, 2_Q5 and so on. In a matrix they are called
Q5_1, Q5_2 and so on. The text that changes between them is the item, and the rest the attribute.
"""

import re
from collections import Counter, defaultdict

from optseg.analysis.responses.programs.wide import Heading, swap_if_grids_are_items
from optseg.files.tables import Table
from optseg.files.tables.names import without_copy_number

LOOP_PREFIX = re.compile(r"^\d+_(?=.)")
_MATRIX_SUFFIX = re.compile(r"(?<=.)_\d+$")
_DEFAULT_QUESTION_NAME = re.compile(r"Q(ID)?[\d._]+( \(\d+\))?")


def headings_from_questions(
    table: Table, columns: list[str], include_single_questions: bool, notes: list[str]
) -> dict[str, Heading]:
    """Return the item and attribute of each of these columns that is part of a loop or a matrix.

    With `include_single_questions`, the other columns get a heading too.
    """
    columns_by_question = defaultdict(list)
    for column in columns:
        name = without_copy_number(column)
        is_looped = LOOP_PREFIX.match(name) is not None
        question = LOOP_PREFIX.sub("", name) if is_looped else _MATRIX_SUFFIX.sub("", name)
        columns_by_question[is_looped, question].append(column)

    loop_headings: dict[str, Heading] = {}
    matrix_headings: dict[str, Heading] = {}
    single_columns = []
    for (is_looped, _), question_columns in columns_by_question.items():
        if len(question_columns) > 1:
            headings = _split_question_texts(table, question_columns)
            if is_looped and len(set(headings.values())) == 1:
                loop_headings |= _loop_numbers_as_items(table, question_columns, notes)
            elif is_looped:
                loop_headings |= _with_repeated_items_numbered(headings)
            else:
                matrix_headings |= headings
        elif include_single_questions:
            single_columns += question_columns
    # Questions that differ only in a picture have one text, and the names that the user gave them.
    if any(map(_DEFAULT_QUESTION_NAME.fullmatch, single_columns)):
        single_headings = _split_question_texts(table, single_columns)
    else:
        single_headings = {column: Heading(column, "") for column in single_columns}
    return loop_headings | swap_if_grids_are_items(matrix_headings, notes) | single_headings


def _loop_numbers_as_items(
    table: Table, columns: list[str], notes: list[str]
) -> dict[str, Heading]:
    """Return headings whose items are the numbers of a loop's rounds, and add a note on that.

    This serves a loop whose questions do not show their items, such as pictures.
    """
    notes.append(
        "A question has the same text in each round of its loop, so its items are the numbers of "
        "the rows in Loop & Merge."
    )
    return {
        column: Heading(column.partition("_")[0], table.questions.get(column, column))
        for column in columns
    }


def _with_repeated_items_numbered(headings: dict[str, Heading]) -> dict[str, Heading]:
    """Return a loop's headings, with the round's number after each item that is not unique.

    Rounds may start alike, since a heading shows only one field of the loop.
    """
    counts = Counter(headings.values())
    return {
        column: Heading(f"{heading.item} ({column.partition('_')[0]})", heading.attribute)
        if counts[heading] > 1
        else heading
        for column, heading in headings.items()
    }


def _split_question_texts(table: Table, columns: list[str]) -> dict[str, Heading]:
    """Return each column's heading: what differs between the question texts is the item."""
    texts = _restore_cut_endings([table.questions.get(column, column) for column in columns])
    return dict(zip(columns, _split_into_item_and_attribute(texts), strict=True))


def _restore_cut_endings(texts: list[str]) -> list[str]:
    """Return the texts with their usual ending, where Qualtrics has cut a long one short.

    The ending is what follows the last " - ", and it is usual if 80% of the texts have it.
    """
    partitions = [text.rpartition(" - ") for text in texts]
    usual_ending, count = Counter(ending for _, _, ending in partitions).most_common(1)[0]
    if count < 0.8 * len(texts):
        return texts
    restored = []
    for start, dash, ending in partitions:
        is_cut_short = dash and usual_ending.startswith(ending.removesuffix("..."))
        restored.append(start + dash + (usual_ending if is_cut_short else ending))
    return restored


def _split_into_item_and_attribute(texts: list[str]) -> list[Heading]:
    """Split each text into what differs (the item) and what all texts share (the attribute).

    Texts are cut at their dashes, although an item may hold a dash itself. Failing that, they are
    cut between words, but only if the shared part is a question.
    """
    by_dashes = _split_off_shared_ends([re.split(" [-–—] ", text) for text in texts], " - ")
    if by_dashes[0].attribute:
        return by_dashes
    # This serves "How vivid is the word lantern?" Sentences that only start alike are left whole.
    by_words = _split_off_shared_ends([re.findall(r"\w+|\W", text) for text in texts], "")
    shared_text = by_words[0].attribute
    is_question = re.search("[?:]", shared_text) and len(shared_text.split()) > 1
    if is_question and len(set(texts)) > 1:
        return [Heading(heading.item, shared_text.strip(" -")) for heading in by_words]
    return by_dashes


def _split_off_shared_ends(pieces_by_text: list[list[str]], separator: str) -> list[Heading]:
    """Return each text's middle pieces as its item, and the shared start and end as the attribute.

    Every item keeps at least one piece. Pieces are joined by `separator`.
    """

    def count_shared(positions: range) -> int:
        """Return how many of these positions, from the first on, have one piece in all texts."""
        for count, position in enumerate(positions):
            if len({pieces[position] for pieces in pieces_by_text}) > 1:
                return count
        return len(positions)

    min_length = min(map(len, pieces_by_text))
    n_at_start = count_shared(range(min_length - 1))
    n_at_end = count_shared(range(-1, n_at_start - min_length, -1))
    headings = []
    for pieces in pieces_by_text:
        stop = len(pieces) - n_at_end
        item = separator.join(pieces[n_at_start:stop])
        headings.append(Heading(item, separator.join(pieces[:n_at_start] + pieces[stop:])))
    return headings
