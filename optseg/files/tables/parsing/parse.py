"""Tell what kind of file some bytes are, and hand them to the reader for that kind."""

import gzip
import io
import re
import zlib
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError
from optseg.files.tables.formats import r_data, spss, text_encodings, workbook
from optseg.files.tables.formats.json_records import is_json, json_rows
from optseg.files.tables.headers.header import plain_header
from optseg.files.tables.parsing.assemble import table_from_rows, with_csv_copy
from optseg.files.tables.parsing.sheets import (
    table_from_r_file,
    table_from_variables,
    table_from_workbook,
)
from optseg.files.tables.parsing.text_files import table_from_text
from optseg.files.tables.read_options import DEFAULT_OPTIONS, ReadOptions
from optseg.files.tables.rows import MAX_BYTES, check_file_size
from optseg.files.tables.table import Table


def parse_table(
    name: str, filename: str, raw: bytes, options: ReadOptions = DEFAULT_OPTIONS
) -> Table:
    """Return the table that a file's bytes hold, in any format that optseg reads.

    `name` is what messages call the table. The extension of `filename` helps to tell the format.
    """
    file = Table(name, filename, raw, pd.DataFrame())
    data = _gunzip(name, raw) if filename.lower().endswith(".gz") else raw
    table = _parse_by_format(file, data, options)
    if not options.names_may_repeat:
        table.refuse_repeated_names(table.columns)
    return table


def _gunzip(name: str, raw: bytes) -> bytes:
    """Return the unpacked contents of a gzip file. Refuse one that is damaged or too large."""
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise OptsegError(f"{name} is not a whole gzip file ({error}).") from error
    check_file_size(name, len(data))
    return data


def _parse_by_format(file: Table, data: bytes, options: ReadOptions) -> Table:
    """Return the table in unpacked bytes, whose format their start or the file's extension tells.

    `file` is a Table that has no cells yet.
    """
    extension = Path(file.filename.lower().removesuffix(".gz")).suffix
    if data.startswith(spss.SIGNATURES) or extension in spss.EXTENSIONS:
        return with_csv_copy(table_from_variables(file, spss.spss_variables(file.name, data)))
    if extension in r_data.EXTENSIONS:
        return table_from_r_file(file, r_data.RFile(file.name, data, options.encoding), options)
    if re.fullmatch(r"\.(edat|emrg)\d?", extension):
        raise OptsegError(
            f"Only E-Prime can open {file.name}. Export it as text in E-DataAid, or give the .txt "
            "file that E-Prime wrote for each participant."
        )
    if data.startswith(workbook.SIGNATURES):
        return table_from_workbook(file, workbook.Workbook(file.name, data), options)

    # DOS ended a text file with this byte.
    text = _decode_and_record_encoding(file, data.removesuffix(b"\x1a"), options)
    for parse_program_file in options.parsers:
        table = parse_program_file(file, text)
        if table is not None:
            return table
    if is_json(text, extension):
        return table_from_rows(file, json_rows(file.name, text), plain_header)
    return table_from_text(file, text, is_plain=extension in (".txt", ""), options=options)


def _decode_and_record_encoding(file: Table, data: bytes, options: ReadOptions) -> str:
    """Return the text of a file, and record its encoding and any note about that in `file`."""
    if options.is_stored_copy and options.encoding is None:
        decoded = text_encodings.decode_stored_file(file.name, data, options.rules.encodings)
    else:
        may_refuse = not options.is_written_by_optseg
        decoded = text_encodings.decode_table(file.name, data, options.encoding, may_refuse)
        if not decoded.is_unicode:
            # A copy is kept in UTF-8, so that it never depends on a guess or an option.
            file.original_bytes = decoded.text.encode("utf-8-sig")
            file.filename = re.sub(r"(?i)\.gz$", "", file.filename)
    file.encoding = decoded.encoding
    file.notes += text_encodings.encoding_notes(file.name, decoded, options.encoding)
    return decoded.text
