"""What the parser is told about a file, beyond its bytes."""

from collections.abc import Callable
from dataclasses import dataclass

from optseg.files.reading_rules import ReadingRules
from optseg.files.tables.table import Table

# This reads the files of a program that writes no ordinary table. It gets a Table without cells
# and the file's text, and returns None if the file is not from that program.
ProgramParser = Callable[[Table, str], Table | None]


@dataclass(frozen=True)
class ReadOptions:
    """What the caller knows about a file, and wants of it, when it is read as a table."""

    # The first of these sheets that a workbook has is the one to read.
    sheets: tuple[str, ...] = ()
    # The step needs these columns. If no sheet is named, the one with the most of them is read.
    columns: tuple[str, ...] = ()
    # In a file that optseg wrote, an apostrophe before a formula is a guard, and is removed.
    is_written_by_optseg: bool = False
    # Two columns may have the same name, as long as nobody asks for them.
    names_may_repeat: bool = False
    # The user named this encoding, for a text file that is not Unicode.
    encoding: str | None = None
    # A copy in a study or a result must give the items that it gave when it was made.
    is_stored_copy: bool = False
    # Each row is an item. That is not so in, say, a matrix of sounds.
    holds_items: bool = True
    parsers: tuple[ProgramParser, ...] = ()
    rules: ReadingRules = ReadingRules()

    @property
    def may_lack_header(self) -> bool:
        """Return whether the first row may be an item, as it may in a user's table of items."""
        return self.holds_items and not (self.is_written_by_optseg or self.is_stored_copy)


DEFAULT_OPTIONS = ReadOptions()
