"""One reader for each program that runs experiments.

A reader is a module with a function `read(table, options)`, which returns an Export, or None if
another program wrote the table. If the program's files are no ordinary tables, the module also has
`parse(file, text)`, which returns a Table, or None for another program's text. There `file` is a
Table that has the file's name and path.
"""

from dataclasses import replace

from optseg.analysis.responses.programs import (
    dmdx,
    eprime,
    gorilla,
    ibex,
    jspsych,
    labjs,
    opensesame,
    psychopy,
    psytoolkit,
    qualtrics,
    wide,
    word_lists,
)
from optseg.analysis.responses.programs.common.cells import is_written_by_optseg
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.files.tables import Table, name_key
from optseg.files.tables.names import without_copy_number

PARSERS = (ibex.parse, dmdx.parse, eprime.parse, psytoolkit.parse)
PARSED_FILE_ENDINGS = (".txt", ".azk", ".zil")  # beside those of ordinary tables
_READERS = (
    ibex.read,
    dmdx.read,
    eprime.read,
    psytoolkit.read,
    gorilla.read,
    labjs.read,
    opensesame.read,
    jspsych.read,
    psychopy.read,
    qualtrics.read,  # after the others, whose files may hold its ResponseId
    word_lists.read,
)
_WIDE_READERS = (qualtrics.read, wide.read)


def read_export(table: Table, options: ExportOptions) -> Export:
    """Read a table by the conventions of the program that wrote it.

    A table that no reader recognises, or that optseg wrote, gives an Export that marks nothing.
    """
    is_wide = bool(options.wide or table.questions)
    if not is_wide:
        table = _without_copied_columns(table)
    if options.wide and not table.questions:
        # In these programs' files, the other rows tell whose answers the named columns hold.
        for read in (labjs.read, jspsych.read):
            if (export := read(table, options)) is not None:
                return wide.ratings_from_screen_rows(export, options)
    if is_wide or not is_written_by_optseg(table):
        for read in _WIDE_READERS if is_wide else _READERS:
            if (export := read(table, options)) is not None:
                return export
    return Export(table)


def _without_copied_columns(table: Table) -> Table:
    """Return the table without columns that repeat an earlier one in both name and cells.

    Old versions of PsychoJS wrote such a copy for each loop.
    """
    for key in table.repeated_name_keys:
        names = [name for name in table.columns if name_key(without_copy_number(name)) == key]
        copies = table.cells[names]
        if copies.eq(copies.iloc[:, 0], axis=0).all(axis=None):
            cells = table.cells.drop(columns=names[1:])
            table = replace(table, cells=cells, repeated_name_keys=table.repeated_name_keys - {key})
    return table
