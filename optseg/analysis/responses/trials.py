"""One table of responses, as a row a trial with a column for each role.

What the user gives for a role may be more than a column's name:

    a+b               columns of which each row fills one, as for the blocks of a study
    subject:group     for participant and item: columns that only together make an id. "file" is
                      the file's name.
    answer:expected   for correct and passed: a column of answers, and the column of right answers
    Score:C           for correct and passed: a column, and its value that means right
"""

import re

import numpy as np
import pandas as pd

from optseg.analysis.responses.programs.common.cells import is_written_by_optseg
from optseg.analysis.responses.programs.common.export import Export
from optseg.analysis.responses.programs.common.participants import USUAL_ID_COLUMNS
from optseg.analysis.responses.ratings import answers_by_json_key
from optseg.core import numbers
from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command, option
from optseg.files.tables import Table
from optseg.files.tables.columns.roles import role_columns
from optseg.files.tables.table import MISSING_TEXTS

OPTION_ROLES = [f"option{number}" for number in range(1, 7)]  # the items of a best-worst trial
NON_REAL_MODES = ("pilot", "simulated")  # These modes never mix with real responses.
FAILED_TEXTS = ["0", "false", "no"]
PASSED_TEXTS = ["1", "true", "yes", "", "na"]
# The columns that each role is looked for in, unless the user names one.
USUAL_COLUMNS_BY_ROLE = {
    "participant": USUAL_ID_COLUMNS,
    **{role: [role, f"item{role[-1]}"] for role in OPTION_ROLES},
    "best": ["best", "bestitem"],
    "worst": ["worst", "worstitem"],
    "item": ["item", "word", "name"],
    **{role: [role] for role in ("rating", "attribute", "item_type", "rt", "trial_type", "passed")},
    "finished": ["finished"],
}
_OPTSEG_FILE_ROLES = ["mode", "of_trials", "design", "trial", "unknown"]
_ID_ROLES = ("participant", "item")
_ACCURACY_ROLES = ("passed", "correct")


class NoTrials(OptsegError):
    """A file has no responses, like one that Builder leaves when a run is aborted."""


def find_role_columns(
    export: Export,
    user_columns: dict[str, str],
    usual_columns: dict[str, list[str]] = USUAL_COLUMNS_BY_ROLE,
) -> dict[str, list[str]]:
    """Return each role's columns in a file: the user's, or else the program's, or else usual ones.

    A role without a column is absent, and so is one that has no names in `usual_columns`, unless
    the user names it. Raise NoTrials if the file lacks a column that the user named.
    """
    table = export.table

    def parse_user_column(role: str, text: str) -> list[str]:
        """Return the parts of the user's text for a role, such as a+b, as the file spells them."""
        parts = [text] if table.find_column(text) else text.split("+")
        try:
            return [_spell_as_in_file(table, part, role) for part in parts]
        except OptsegError as error:
            raise NoTrials(str(error)) from error

    columns = role_columns(table, usual_columns, user_columns, "columns", parse=parse_user_column)
    for role, program_columns in export.roles.items():
        if usual_columns.get(role) and role not in user_columns:
            columns[role] = program_columns
    columns = {role: names for role, names in columns.items() if names}
    # In another program's file, a column such as "design" is no fingerprint.
    reserved_roles = _OPTSEG_FILE_ROLES if is_written_by_optseg(table) else ["mode"]
    for role in reserved_roles:
        if column := table.find_column(role):
            columns[role] = [column]
    if "mode" in export.roles:
        columns["mode"] = export.roles["mode"]
    return columns


def _split_at_colons(table: Table, name: str, role: str) -> list[str]:
    """Split a name such as subject:group or answer:expected, if its role allows that form.

    Any other name, and one that is itself a column's, gives a list of only that name.
    """
    if role in _ID_ROLES and not table.find_column(name):
        return name.split(":")
    if role in _ACCURACY_ROLES and not table.find_column(name):
        return name.split(":", 1)
    return [name]


def _spell_as_in_file(table: Table, name: str, role: str) -> str:
    """Return a name such as "rt" or "answer:expected", with each column as the table spells it.

    Refuse a column that the table lacks.
    """
    parts = _split_at_colons(table, name, role)
    if role in _ID_ROLES:
        return ":".join(
            part if _is_file_keyword(table, part) else table.require_column(part) for part in parts
        )
    column = table.require_column(parts[0])
    if len(parts) == 1:
        return column
    expected = parts[1]
    if _is_literal_answer(table, column, expected):
        return f"{column}:{expected}"
    return f"{column}:{table.require_column(expected)}"


def _is_literal_answer(table: Table, column: str, expected: str) -> bool:
    """Return whether `expected` in column:expected is the value that means right, and no column."""
    answers = _normalise_answers(table.text(column))
    if _normalise_answers(pd.Series([expected])).isin(answers).all():
        return True
    # A small file may lack that value, if all its answers are wrong.
    expected_column = table.find_column(expected)
    is_same_column = expected_column == table.find_column(column)
    return is_same_column or (len(expected) <= 1 and not expected_column)


def _is_file_keyword(table: Table, name: str) -> bool:
    """Return whether a part of an id stands for the file's name: it is "file", and no column is."""
    return name == "file" and not table.find_column(name)


def extract_ratings_or_choices(
    export: Export, user_columns: dict[str, str]
) -> tuple[pd.DataFrame, set[str]]:
    """Return a file's ratings or best-worst choices as text, and the columns they were made from.

    The trials have `file` and `row`, and a column for each role that the table has. Several columns
    of ratings become several attributes. Raise NoTrials if the table has neither kind of answer.
    """
    table = export.table
    columns = find_role_columns(export, user_columns)
    if "of_trials" in columns and table.find_column("expected") and not user_columns:
        raise OptsegError(f"These are timed responses, and no ratings. Use `{command('analyse')}`.")
    is_rating = "rating" in user_columns or "best" not in columns
    if is_rating and "rating" not in user_columns and "rating" in export.ambiguous_roles:
        raise OptsegError(export.ambiguous_roles["rating"])
    _refuse_missing_roles(table, columns, is_rating)
    unused_roles = ["best", "worst", *OPTION_ROLES] if is_rating else ["item", "rating"]
    columns = {role: names for role, names in columns.items() if role not in unused_roles}
    trials = role_table(table, columns)
    used_columns = set(sum(columns.values(), [])) - set(columns.get("trial_type", []))
    if not is_rating:
        return trials, used_columns
    parts = []
    for rating_column in columns["rating"]:
        part = trials.assign(rating=role_text(table, [rating_column], "rating"))
        if len(columns["rating"]) > 1:
            part["attribute"] = rating_column
        parts.append(part)
    return pd.concat(parts), used_columns


def _refuse_missing_roles(table: Table, columns: dict[str, list[str]], is_rating: bool) -> None:
    """Raise NoTrials if a table lacks a column that ratings, or else best-worst choices, need.

    Ratings need no column of items if they are JSON objects, whose keys can be the items.
    """
    needed_roles = ["item", "rating"] if is_rating else ["best", "worst", "option1"]
    missing_roles = [role for role in needed_roles if role not in columns]
    if not missing_roles:
        return
    if missing_roles == ["item"] and _has_json_keys(table, columns["rating"][0]):
        return
    likely_column = table.find_column("response") or "slider.response"
    raise NoTrials(
        f"{table.name} has no column for {listing(missing_roles)}. Responses need option1 to "
        "option4, best and worst; or item and rating. Name them as in "
        f"{option('columns', f'rating={likely_column}')}. If each item has a column of its own, "
        f"name those with {option('wide', 'FIRST..LAST')}."
    )


def role_table(table: Table, columns_by_role: dict[str, list[str]]) -> pd.DataFrame:
    """Return a table's rows with `file`, `row`, and the text of each role except rating."""
    texts = {
        role: role_text(table, columns, role)
        for role, columns in columns_by_role.items()
        if role != "rating"
    }
    return pd.DataFrame({"file": table.name, "row": table.cells.index} | texts, table.cells.index)


def role_or_blank(trials: pd.DataFrame, role: str) -> pd.Series:
    """Return the trials' column for a role, or empty text for each trial if they lack that role."""
    return trials[role] if role in trials else pd.Series("", trials.index, object)


def _has_json_keys(table: Table, column: str) -> bool:
    """Return whether any of a column's first 200 distinct cells is a JSON object with keys."""
    return any("" not in answers_by_json_key(cell) for cell in table.text(column).unique()[:200])


def unpack_json_ratings(trials: pd.DataFrame, has_items: bool) -> pd.DataFrame:
    """Return the trials with a row for each answer in a rating that is a JSON object.

    Its key becomes the item if the step has items and the trials lack them. Otherwise it becomes
    the attribute, or is added to that, unless there is only one key and it says nothing new.
    """
    pairs_by_cell = {
        cell: list(answers_by_json_key(cell).items()) for cell in trials["rating"].unique()
    }
    if all(pairs == [("", cell)] for cell, pairs in pairs_by_cell.items()):
        return trials
    pairs = trials["rating"].map(pairs_by_cell).explode()
    trials = trials.loc[pairs.index].reset_index(drop=True)
    keys = pd.Series([key for key, _ in pairs], dtype=object)
    trials["rating"] = pd.Series([answer for _, answer in pairs], dtype=object)
    if has_items and "item" not in trials:
        return trials.assign(item=keys)
    distinct_keys = set(keys[trials["item"] != ""] if has_items else keys) - {""}
    has_only_default_keys = all(re.fullmatch(r"Q\d+", key) for key in distinct_keys)
    if len(distinct_keys) < 2 and ("attribute" in trials or has_only_default_keys):
        return trials
    attributes = trials["attribute"] + " " + keys if "attribute" in trials else keys
    return trials.assign(attribute=attributes.str.strip())


def normalise_outcomes(outcomes: pd.Series) -> pd.Series:
    """Return yes-or-no cells in one spelling: a spreadsheet's 0.0 is 0, and its FALSE is false."""
    return outcomes.str.lower().str.replace(r"[.,]0+$", "", regex=True)


def _normalise_answers(answers: pd.Series) -> pd.Series:
    """Return answers in one spelling, in which J is j, and a spreadsheet's 1.0 is 1."""
    spellings = {cell: re.sub(r"(?<=\d)[.,]0+$", "", cell.casefold()) for cell in answers.unique()}
    return answers.map(spellings)


def _compare_with_expected(table: Table, column: str, expected: str) -> pd.Series:
    """Return "1" where a column's answer is the expected one, "0" where not, and "" if unknown.

    `expected` is the column of right answers, or the one value that means right.
    """
    answers = table.text(column)
    if table.find_column(expected) and not _is_literal_answer(table, column, expected):
        right_answers = table.text(expected)
        is_comparable = right_answers != ""
    else:
        right_answers = pd.Series(expected, answers.index)
        is_comparable = ~answers.isin(MISSING_TEXTS)
    is_right = _normalise_answers(answers) == _normalise_answers(right_answers)
    return is_right.map({True: "1", False: "0"}).where(is_comparable, "")


def _combine_ids(table: Table, parts: list[str]) -> pd.Series:
    """Return each row's id from one or more columns, joined by colons. "file" is the file's name.

    The id is empty where the first column is.
    """
    ids, *later_parts = (
        pd.Series(table.name, table.cells.index, object)
        if _is_file_keyword(table, part)
        else table.text(part)
        for part in parts
    )
    for part in later_parts:
        ids = (ids + ":" + part).where(ids != "", "")
    return ids


def _with_decimal_points(table: Table, column: str) -> pd.Series:
    """Return a column's text with its numbers in one spelling, which has a decimal point."""
    text = table.text(column)
    try:
        values = table.as_numbers(column).to_numpy()
    except OptsegError:  # A cell such as 1,287 is refused later, and only if its row is used.
        return text
    distinct_values, value_codes = np.unique(values, return_inverse=True)
    spellings = np.array(list(map(numbers.cell_text, distinct_values.tolist())), object)
    cells = np.where(np.isfinite(values), spellings[value_codes], text)
    return pd.Series(cells, text.index, object)


def _single_column_text(table: Table, name: str, role: str) -> pd.Series:
    """Return each row's text for a role, from one name such as "rt" or "answer:expected"."""
    parts = _split_at_colons(table, name, role)
    if role in _ID_ROLES:
        return _combine_ids(table, parts)
    if len(parts) > 1:
        return _compare_with_expected(table, column=parts[0], expected=parts[1])
    if role in ("rating", "rt"):
        return _with_decimal_points(table, name)
    if role in ("attribute", "item_type", "trial_type"):
        return table.categories(name).fillna("")
    return table.text(name)


def role_text(table: Table, columns: list[str], role: str) -> pd.Series:
    """Return each row's text for a role, from the first of these columns that the row fills.

    Each block of a study may have its own column. For the role `passed`, a failure in any counts.
    There must be at least one column.
    """
    merged = _single_column_text(table, columns[-1], role)
    for column in reversed(columns[:-1]):
        text = _single_column_text(table, column, role)
        if role == "passed":
            text = text.mask(normalise_outcomes(merged).isin(FAILED_TEXTS), "")
        merged = text.where(text != "", merged)
    return merged


def non_real_data_warnings(mode: str) -> list[str]:
    """Return a warning not to report the results of pilot or simulated data, or no warning."""
    if mode not in NON_REAL_MODES:
        return []
    return [f"These are {mode} responses. Do not report them as findings."]
