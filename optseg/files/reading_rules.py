"""The rules of reading that a stored folder can differ in.

A copy of a table in a result or a study must always give the items that it gave when it was made.
The parser follows these rules, and upgrade.py chooses them for a folder.
"""

from dataclasses import dataclass

# These are the encodings that spreadsheets save in. Among all that chardet knows, a small table
# often fits a rare one best.
USUAL_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "utf-32", "mac-roman",
    "cp850", "cp1250", "iso8859-9", "cp1251", "koi8-r", "mac-cyrillic", "cp1253", "cp1254",
    "cp1255", "cp1256", "cp1257", "cp1258", "cp874", "cp932", "euc-jp", "gb18030", "big5hkscs",
    "cp949",
)  # fmt: skip


@dataclass(frozen=True)
class ReadingRules:
    """How the tables and settings of a folder are read. The defaults are this release's rules."""

    # A stored copy or a TOML file is in one of these encodings.
    encodings: tuple[str, ...] = USUAL_ENCODINGS
    # Lines of ``` are skipped, which come along when a table is pasted from Markdown.
    skips_code_fences: bool = True
    # A .txt file counts as a table if only its first line shows that it is one.
    finds_delimiter_from_header: bool = True
    # The apostrophe of '=x is removed even if nothing shows that optseg put it there.
    always_removes_formula_guards: bool = False
    # A workbook's sheet is chosen by its columns. Otherwise the first that holds anything is read.
    chooses_sheet_by_columns: bool = True
