"""Results of Ibex and PCIbex, as downloaded or as a table with a header.

`lines` reads the file, `answers` makes sense of one trial's lines, `trials` builds the table, and
`roles` chooses its columns. `saved_tables` handles results that were saved as an ordinary table.
"""

from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.analysis.responses.programs.ibex.lines import (
    ANSWER,
    ANSWER_TIME,
    is_results_file,
    parse_lines,
)
from optseg.analysis.responses.programs.ibex.roles import export_from_trials
from optseg.analysis.responses.programs.ibex.saved_tables import (
    find_ip_hash_column,
    lines_from_event_table,
    with_neutral_ids,
)
from optseg.analysis.responses.programs.ibex.trials import IBEX, PCIBEX, build_trials_table
from optseg.files.tables import Table


def parse(file: Table, text: str) -> Table | None:
    """Parse Ibex results into a table of answers or words, or return None for other text."""
    if not is_results_file(text):
        return None
    return build_trials_table(file, parse_lines(file, text))


def read(table: Table, options: ExportOptions) -> Export | None:
    """Read Ibex results that were parsed or given a header, or return None for any other table."""
    if table.program in (IBEX, PCIBEX):
        return export_from_trials(table, options)
    ip_hash_column = find_ip_hash_column(table)
    event_lines = lines_from_event_table(table, ip_hash_column)
    if event_lines is not None:
        return export_from_trials(build_trials_table(table, event_lines), options)

    # What is left may be a table in which a researcher has already made each answer a row.
    has_answer_times = table.find_first_column([ANSWER_TIME])
    answer_column = table.find_first_column([ANSWER]) if has_answer_times else None
    if not (ip_hash_column or answer_column):
        return None
    export = Export(table, IBEX)
    if answer_column:
        export.is_unanswered = table.cells[answer_column] == "NULL"
    if ip_hash_column:
        export.table = with_neutral_ids(table, ip_hash_column)
        export.roles["participant"] = [ip_hash_column]
        export.notes.append(
            f'In {table.name}, the IP hashes in "{ip_hash_column}" were replaced by neutral ids.'
        )
    return export
