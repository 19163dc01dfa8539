"""Which columns hold the participant, the item and the outcomes, in any program's files.

A role is what a column holds, such as "item" or "rt". The option `columns` names a role's column.
"""

import re

import pandas as pd

from optseg.analysis.effects.inputs.correctness import ERROR_COLUMN_NAME
from optseg.analysis.effects.models.random_structure import MIN_ITEMS
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.participant_ids import fill_ids_from_file_names
from optseg.analysis.responses.programs.common.cells import existing_columns, is_filled
from optseg.analysis.responses.programs.common.export import Export, ExportOptions, lower_case_text
from optseg.analysis.responses.programs.jatos import RUN_ID_COLUMN
from optseg.analysis.responses.read import read_source
from optseg.analysis.responses.sources import ResponseSource, user_column_names
from optseg.analysis.responses.trials import (
    USUAL_COLUMNS_BY_ROLE,
    NoTrials,
    find_role_columns,
    role_or_blank,
    role_table,
    role_text,
)
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import command, option
from optseg.files.tables import Reader, Table

OUTCOME_ROLES = ("rt", "correct", "rating")
NO_COLUMN = "none"  # what the user writes in place of a column, to do without one
_MORE_PARTICIPANT_NAMES = ["subject_nr", "subj", "pp", "ppn", "pid", "run_id", RUN_ID_COLUMN]
# The usual names of each role's column.
USUAL_COLUMN_NAMES = {
    "participant": [*USUAL_COLUMNS_BY_ROLE["participant"], *_MORE_PARTICIPANT_NAMES],
    "item": ["item", "item_id", "word", "target", "stimulus", "stim", "sentence", "name"],
    "rt": ["rt", "rt_ms", "raw_rt", "reaction_time", "response_time", "latency"],
    "correct": ["correct", "corr", "is_correct", "accuracy", "acc", "accurate", "korrekt"],
    **{role: [role] for role in "rating attribute item_type trial_type passed finished".split()},
}
_COUNTER_COLUMN_NAME = re.compile(
    r"(?i)(trial|block|session|run)[\W_]?(n|nr|no|num|number|index|count)?"
)
_BINARY_MARKS = ["0", "1", "true", "false"]


def read_trials(spec: AnalyseSpec, reader: Reader) -> ResponseSource:
    """Read the files of responses, and give each role its column: the user's, or else a usual one.

    The source's notes say which columns were taken, and which roles have none.
    """
    dropped_roles = {role for role, column in spec.columns.items() if column.lower() == NO_COLUMN}
    users_columns = {role: name for role, name in spec.columns.items() if role not in dropped_roles}
    usual_names = {
        role: [] if role in dropped_roles else names for role, names in USUAL_COLUMN_NAMES.items()
    }
    # These are the columns that any file has used for each of the main roles.
    used_columns: dict[str, list[str]] = {
        role: [] for role in ("participant", "item", *OUTCOME_ROLES)
    }

    def extract_trials(export: Export, notes: list[str]) -> tuple[pd.DataFrame, set[str]]:
        """Return one file's trials with a column for each role, and the columns that were used."""
        roles = _choose_role_columns(export, users_columns, usual_names)
        trials = role_table(export.table, roles)
        if "rating" in roles:
            trials["rating"] = role_text(export.table, roles["rating"], "rating")
        for role, columns in used_columns.items():
            used_columns[role] = list(dict.fromkeys([*columns, *roles.get(role, [])]))
        columns_with_role = {column for columns in roles.values() for column in columns}
        return trials, columns_with_role - set(roles.get("trial_type", []))

    expected_columns = (user_column_names(users_columns) + spec.factors) or ["rt", "rating"]
    options = ExportOptions(users_columns, spec.where, spec.factors, spec.wide)
    has_items = "item" not in dropped_roles
    source = read_source(
        spec.responses, reader, options, expected_columns, extract_trials, has_items=has_items
    )
    if "item" in source.trials and not used_columns["item"]:  # The ratings' keys name the items.
        used_columns["item"] = list(used_columns["rating"])
    source.roles = {role: columns for role, columns in used_columns.items() if columns}
    _resolve_ratings_beside_times(source, users_columns)
    _note_role_columns(source, users_columns, dropped_roles)
    return source


def _resolve_ratings_beside_times(source: ResponseSource, users_columns: dict[str, str]) -> None:
    """Decide whether a column of ratings beside the times holds the items' norms, or real answers.

    Norms, which are the same for everyone, are removed from the source. Beside real ratings, a note
    says if the times are not analysed.
    """
    trials = source.trials
    if "rating" not in trials or "rt" not in trials or "design" in trials:
        return
    are_norms = "item" in trials and trials.groupby("item")["rating"].nunique().max() == 1
    if are_norms and "rating" not in users_columns:
        del trials["rating"]
        source.roles.pop("rating", None)
        source.notes[:] = [note for note in source.notes if "attention checks" not in note]
    elif "correct" not in trials and "rt" not in users_columns:
        source.notes.append(
            "The times of these ratings are not analysed. To analyse them, name them with "
            f"{option('columns', 'rt=' + source.roles['rt'][0])}."
        )


def _note_role_columns(
    source: ResponseSource, users_columns: dict[str, str], dropped_roles: set[str]
) -> None:
    """Add notes if items or times have no column, and on columns whose role was guessed."""
    trials = source.trials
    if "item" not in trials and "item" not in dropped_roles:
        source.notes.append(
            "No column names the items, so only participants are a random effect. If one does, "
            f"name it with {option('columns', 'item=COLUMN')}."
        )
    if "rt" not in trials and "rt" not in dropped_roles and "rating" not in trials:
        source.notes.append(
            "No column of times was found, so only accuracy is analysed. If there is one, name it "
            f"with {option('columns', 'rt=COLUMN')}."
        )
    guesses = [
        f"{listing(map(quoted, columns), 3, 'or')} as {role}"
        for role, columns in source.roles.items()
        if role not in users_columns and {column.lower() for column in columns} != {role}
    ]
    if guesses and "design" not in trials:
        source.notes.append(
            f"optseg took {listing(guesses)}. To change that, use {option('columns')}."
        )


def _choose_role_columns(
    export: Export, users_columns: dict[str, str], usual_names: dict[str, list[str]]
) -> dict[str, list[str]]:
    """Return one file's columns for each role that it has. Refuse a file whose roles are unclear.

    `usual_names` has the names to look for, by role, and none for a role that the user has dropped.
    """
    table = export.table
    if table.find_column("best") and table.find_column("worst"):
        raise OptsegError(
            f"Best-worst choices have no outcome for each item. Use `{command('score')}`, and then "
            f"`{command('associate')}`."
        )
    usable_names = {
        role: [name for name in names if not _is_empty_column(table, name)]
        for role, names in usual_names.items()
    }
    roles = find_role_columns(export, users_columns, usable_names)
    if "correct" in roles and "correct" not in users_columns and "correct" not in export.roles:
        roles["correct"] = _with_complementary_marks(
            table, roles["correct"], usable_names["correct"]
        )
    is_rating_study = "rating" in roles and "correct" not in roles and "rt" not in users_columns
    for role, refusal in export.ambiguous_roles.items():
        is_unused = is_rating_study and role in ("rt", "correct")
        if usual_names.get(role) and not is_unused and role not in users_columns:
            raise OptsegError(refusal)
    if "correct" not in roles and usual_names["correct"] and not is_rating_study:
        comparison = _comparison_for_correctness(table)
        if comparison:
            roles["correct"] = [comparison]
    if roles.keys().isdisjoint(OUTCOME_ROLES):
        raise NoTrials(
            f"{table.name} has no column for times, correctness or ratings. Name one, as in "
            f"{option('columns', 'rt=COLUMN,correct=COLUMN')}. There are: "
            f"{listing(table.columns, 30)}."
        )
    if "item" not in roles and usual_names["item"] and _may_have_items(table, roles):
        raise NoTrials(
            f"Which column of {table.name} holds the item? Name it with "
            f"{option('columns', 'item=COLUMN')}, or write item=none if the trials have no items. "
            f"There are: {listing(table.columns, 70)}."
        )
    return roles


def _is_empty_column(table: Table, name: str) -> bool:
    """Return whether the table has a column of this name, with nothing in it."""
    column = table.find_first_column([name])
    return bool(column) and not (table.cells[column] != "").any()


def _with_complementary_marks(
    table: Table, columns: list[str], usual_names: list[str]
) -> list[str]:
    """Return the `columns` of correctness, and any of the usual ones that mark only other rows.

    Each task in a file may have its own.
    """
    for column in existing_columns(table, usual_names):
        is_marked = is_filled(table, [column])
        are_binary = lower_case_text(table, column)[is_marked].isin(_BINARY_MARKS).all()
        if is_marked.any() and are_binary and not (is_marked & is_filled(table, columns)).any():
            columns = [*columns, column]
    return columns


def _comparison_for_correctness(table: Table) -> str | None:
    """Return a comparison that shows which answers were right, for a table without such a column.

    That is "response:correct_response", or one such as "error:0" for a column that marks errors.
    """
    response = table.find_first_column(["response"])
    expected = table.find_first_column(["correct_response"])
    if response and expected:
        return f"{response}:{expected}"
    for column in filter(ERROR_COLUMN_NAME.fullmatch, table.columns):
        marks = lower_case_text(table, column)
        commonest = marks.mode()[0]
        if commonest in ("0", "false") and marks.isin([*_BINARY_MARKS, "", "na"]).all():
            return f"{column}:{commonest}"
    return None


def _may_have_items(table: Table, roles: dict[str, list[str]]) -> bool:
    """Return whether a column that has no role and is no counter has enough values to be items."""
    columns_with_role = {column for columns in roles.values() for column in columns}
    return any(
        table.cells[column].nunique() >= MIN_ITEMS
        for column in table.columns
        if column not in columns_with_role and not _COUNTER_COLUMN_NAME.fullmatch(column)
    )


def identify_participants(source: ResponseSource, trusts_ids: bool) -> bool:
    """Give every trial its participant, and return whether any is named after a file.

    A single table without ids is refused, unless it holds one person's run.
    """
    ids = role_or_blank(source.trials, "participant")
    first_export = source.exports[0]
    if len(source.tables) == 1 and (ids == "").all() and not first_export.is_one_run:
        raise OptsegError(
            f"Which column of {first_export.table.name} holds the participant? Name it with "
            f"{option('columns', 'participant=COLUMN')}, or give a folder with a file for each "
            f"person. There are: {listing(first_export.table.columns, 30)}."
        )
    are_named_after_files = fill_ids_from_file_names(source, trusts_ids)
    if are_named_after_files and ids.nunique() == 1 and ids.iloc[0]:
        source.notes.append(
            f"If the files are one person's sessions, add {option('trust_ids', True)}."
        )
    return are_named_after_files
