"""What a folder's other files show about how to read one of them."""

from collections import Counter
from dataclasses import replace
from statistics import median

from optseg.analysis.responses import programs
from optseg.analysis.responses.programs.common.cells import is_filled
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.files.tables import Table

_MIN_AGREEING_SHARE = 0.8  # More than this share of the files must agree on a column.


def resolve_ambiguous_roles(
    export: Export, table: Table, options: ExportOptions, earlier_exports: list[Export]
) -> Export:
    """Return the export, with each ambiguous role given the columns that most earlier files use.

    A run that was aborted shows too little by itself. `table` is the export's, before it was read.
    """
    for role in list(export.ambiguous_roles):
        choices = Counter(tuple(earlier.roles.get(role, [])) for earlier in earlier_exports)
        if not choices or role in options.columns:
            continue
        usual_columns, n_files = choices.most_common(1)[0]
        columns = [column for column in usual_columns if column in table.cells]
        if columns and n_files > _MIN_AGREEING_SHARE * len(earlier_exports):
            export, options = _reread_with_role(table, options, role, columns)
            export.ambiguous_roles.pop(role, None)
    return export


def reread_files_with_missed_times(
    exports: list[Export], tables: list[Table], options: ExportOptions
) -> dict[str, Export]:
    """Return new exports, by name, of the files whose reader missed the others' column of times.

    Someone who stopped early may have pressed only one key, which looks like a key to go on.
    `tables` are the files before they were read.
    """
    if "rt" in options.columns:
        return {}
    counts = Counter(column for export in exports for column in export.roles.get("rt", []))
    usual_columns = [
        column for column, count in counts.items() if count > _MIN_AGREEING_SHARE * len(exports)
    ]
    table_by_name = {table.name: table for table in tables}
    new_exports = {}
    for export in exports:
        name = export.table.name
        columns = [column for column in usual_columns if column in export.table.cells]
        missed_columns = [column for column in columns if column not in export.roles.get("rt", [])]
        if not missed_columns or export.is_non_trial is None:
            continue
        if (is_filled(export.table, missed_columns) & export.is_non_trial).any():
            new_exports[name], _ = _reread_with_role(table_by_name[name], options, "rt", columns)
    return new_exports


def _reread_with_role(
    table: Table, options: ExportOptions, role: str, columns: list[str]
) -> tuple[Export, ExportOptions]:
    """Read a table as if the user had named these columns for a role. Return those options too."""
    options = replace(options, columns=options.columns | {role: "+".join(columns)})
    export = programs.read_export(table, options)
    export.roles[role] = columns
    return export, options


def refuse_partly_read_ratings(exports: list[Export], tables: list[Table]) -> None:
    """Refuse to read a column as the ratings of only some people, if others' files fill it too."""
    rated_exports = [export for export in exports if export.roles.get("rating")]
    rated_names = {export.table.name for export in rated_exports}
    unrated_tables = [table for table in tables if table.name not in rated_names]
    if not unrated_tables:
        return
    median_rows = median(len(table.cells) for table in tables)
    for export in rated_exports:
        column = export.roles["rating"][0]
        n_rows = len(export.table.cells)
        n_ratings = is_filled(export.table, [column]).sum()
        if n_rows < median_rows / 2 or n_ratings < n_rows / 2:
            continue
        for table in unrated_tables:
            if column in table.cells and is_filled(table, [column]).sum() > n_ratings / 2:
                raise OptsegError(
                    f'{export.table.name} has its answers in "{column}". {table.name} has those '
                    "too, beside others. Choose one kind, as in "
                    f"{option('columns', f'rating={column}')}."
                )
