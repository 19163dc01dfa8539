"""An APA table as a Word document and as an Excel workbook."""

import math
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path
from typing import Any

from optseg.core.slow_imports import docx, openpyxl
from optseg.files.report.apa_table import ApaTable, Cell

FONT = "Times New Roman"
FONT_SIZE_PT = 12
_TEXT_WIDTH_INCHES = 6.5
_XLSX_COLUMN_CHARACTERS = 12
_XLSX_LINE_HEIGHT_PT = 17
_XLSX_MAX_ROW_HEIGHT_PT = 409
# In APA style, an article's journal and volume are in italics, and otherwise the work's own title.
_ITALIC_PART = re.compile(
    r"(?<=[.?] )([^.?]+, \d+)(?=(?:\([\d–]+\))?, (?:Article )?\w*\d)"
    r"|(?<=\. )(Proceedings of [^,]+)"
    r"|(?<=\)\. )([^.(\[]+?)(?= [(\[]|\.$)"
)

_Run = tuple[str, bool]  # This is a stretch of text, and whether it is in italics.


def write_apa_table(table: ApaTable, folder: Path) -> None:
    """Write a table into a folder, as table.docx and table.xlsx."""
    _write_docx(table, folder / "table.docx")
    _write_xlsx(table, folder / "table.xlsx")


def _without_control_characters(text: str) -> str:
    """Return a text with spaces for its control characters, which neither format can hold."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)


def _cell_text(cell: Cell) -> str:
    """Return a cell as it is printed. A number gets its decimals, commas and a true minus sign."""
    if cell.value is None or isinstance(cell.value, str):
        return _without_control_characters(cell.value or "")
    # A half is rounded up, as Excel shows it. Adding 0 takes the sign from -0.00.
    value = Decimal(f"{cell.value:.15g}")
    with localcontext() as context:
        context.rounding = ROUND_HALF_UP
        rounded = Decimal(f"{value:.{cell.decimals}f}") + 0
    return f"{rounded:,f}".replace("-", "−")


def _ruled_sides(row_index: int, n_rows: int) -> list[str]:
    """Return a row's sides that get a line: around the two heading rows, and below the last."""
    sides = []
    if row_index == 0:
        sides.append("top")
    if row_index in (1, n_rows - 1):
        sides.append("bottom")
    return sides


def _reference_runs(reference: str) -> list[_Run]:
    """Split a reference into stretches of text, each with whether APA style puts it in italics."""
    matches = list(_ITALIC_PART.finditer(reference))
    if not matches:
        return [(reference, False)]
    start, end = matches[-1].span()
    runs = [(reference[:start], False), (reference[start:end], True), (reference[end:], False)]
    return [(text, is_italic) for text, is_italic in runs if text]


def _write_docx(table: ApaTable, path: Path) -> None:
    """Write a table with its title, note and references as a Word document."""
    document = _new_document()
    _add_paragraph(document, ("Table 1", False)).runs[0].bold = True
    _add_paragraph(document, (table.title, True))
    for index, panel in enumerate(table.panels):
        if index > 0:
            layout = _add_paragraph(document, ("Table 1 (continued)", False)).paragraph_format
            layout.space_before = docx.shared.Pt(FONT_SIZE_PT)
            layout.keep_with_next = True
        _add_docx_panel(document, panel)
    if table.note:
        note = _add_paragraph(document, ("Note.", True), (f" {table.note}", False))
        note.paragraph_format.space_before = docx.shared.Pt(6)
    if table.references:
        heading = _add_paragraph(document, ("References", False))
        heading.runs[0].bold = True
        heading.paragraph_format.keep_with_next = True
    for reference in table.references:
        layout = _add_paragraph(document, *_reference_runs(reference)).paragraph_format
        layout.left_indent = docx.shared.Inches(0.5)
        layout.first_line_indent = docx.shared.Inches(-0.5)
    document.save(str(path))


def _new_document() -> Any:
    """Return an empty Word document with APA's font and margins, and without an author."""
    document = docx.Document()
    document.core_properties.author = ""
    document.core_properties.comments = ""
    section = document.sections[0]
    section.left_margin = section.right_margin = docx.shared.Inches(1)
    font = document.styles["Normal"].font
    font.name = FONT
    font.size = docx.shared.Pt(FONT_SIZE_PT)
    return document


def _add_paragraph(document: Any, *runs: _Run) -> Any:
    """Add a paragraph to a Word document, from pairs of a text and whether it is italic.

    Return the new paragraph.
    """
    paragraph = document.add_paragraph()
    for text, is_italic in runs:
        # None leaves the style as it is, where False would be stored as a setting.
        paragraph.add_run(_without_control_characters(text)).italic = True if is_italic else None
    return paragraph


def _add_docx_panel(document: Any, panel: list[list[Cell]]) -> None:
    """Add one panel to a Word document, as a table that is as wide as the text."""
    n_number_columns = len(panel[1]) - 1
    number_width = min(1.0, 0.51 + 0.05 * (10 - n_number_columns), 5.1 / n_number_columns)
    stub_width = _TEXT_WIDTH_INCHES - number_width * n_number_columns
    font_size = 11 if n_number_columns <= 6 else 10
    word_table = document.add_table(0, n_number_columns + 1)
    word_table.autofit = False
    for index, column in enumerate(word_table.columns):
        column.width = docx.shared.Inches(stub_width if index == 0 else number_width)
    for row_index, row in enumerate(panel):
        free_cells = iter(word_table.add_row().cells)
        for index, cell in enumerate(row):
            word_cell = next(free_cells)
            if cell.span > 1:
                word_cell = word_cell.merge(next(free_cells))
            paragraph = word_cell.paragraphs[0]
            _fill_docx_cell(paragraph, cell, is_stub=index == 0, font_size=font_size)
            paragraph.paragraph_format.keep_with_next = row_index < len(panel) - 1
            for side in _ruled_sides(row_index, len(panel)):
                _add_docx_border(paragraph, side)


def _fill_docx_cell(paragraph: Any, cell: Cell, is_stub: bool, font_size: int) -> None:
    """Write a cell into a Word cell's paragraph. It is centred, unless it is first in its row."""
    alignments = docx.enum.text.WD_ALIGN_PARAGRAPH
    paragraph.alignment = alignments.LEFT if is_stub else alignments.CENTER
    layout = paragraph.paragraph_format
    layout.space_before = layout.space_after = docx.shared.Pt(2)
    # Word pads a cell by 0.075 inches, which the numbers in ten columns need.
    unpadded_indent = -0.07
    if cell.is_indented:
        left_indent = 0.15
    elif is_stub:
        left_indent = 0.0
    else:
        left_indent = unpadded_indent
    layout.left_indent = docx.shared.Inches(left_indent)
    layout.right_indent = docx.shared.Inches(unpadded_indent)
    run = paragraph.add_run(_cell_text(cell))
    run.italic = True if cell.is_italic else None
    run.font.size = docx.shared.Pt(font_size)


def _add_docx_border(paragraph: Any, side: str) -> None:
    """Draw a line along the "top" or "bottom" of the Word cell that holds a paragraph."""
    # python-docx has no setting for borders, so they are added in Word's own terms.
    qualified_name = docx.oxml.ns.qn
    line_style = {qualified_name("w:val"): "single", qualified_name("w:sz"): "6"}
    borders = docx.oxml.OxmlElement("w:tcBorders")
    borders.append(docx.oxml.OxmlElement(f"w:{side}", line_style))
    paragraph._p.getparent().get_or_add_tcPr().append(borders)


def _write_xlsx(table: ApaTable, path: Path) -> None:
    """Write a table with its title, note and references as a workbook, with numbers as numbers."""
    book = openpyxl.Workbook()
    n_columns = len(table.panels[0][1])
    longest_stub = max(len(_cell_text(row[0])) for row in table.panels[0])
    stub_width = min(40, max(18, longest_stub + 4))
    writer = _SheetWriter(book.worksheets[0], n_columns, stub_width)

    writer.add_row([Cell("Table 1")], is_bold=True)
    writer.add_row([Cell(table.title, span=n_columns, is_italic=True)])
    for panel in table.panels:
        writer.skip_row()
        for row_index, row in enumerate(panel):
            writer.add_row(row)
            writer.rule_last_row(row, _ruled_sides(row_index, len(panel)))
    if table.note:
        writer.add_row([Cell(f"Note. {table.note}", span=n_columns)])
    if table.references:
        writer.skip_row()
        writer.add_row([Cell("References")], is_bold=True)
    for reference in table.references:
        writer.add_row([Cell(reference, span=n_columns)])
    book.save(path)


class _SheetWriter:
    """Sets up a worksheet for an APA table, and fills it row by row from the top."""

    def __init__(self, sheet: Any, n_columns: int, stub_width: int) -> None:
        self._sheet = sheet
        self._stub_width = stub_width  # This is the width of the first column, in characters.
        self._last_row = 0
        sheet.title = "Table 1"
        sheet.sheet_view.showGridLines = False
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
        sheet.page_setup.fitToHeight = 0
        for column in range(1, n_columns + 1):
            letter = openpyxl.utils.get_column_letter(column)
            sheet.column_dimensions[letter].width = self._column_width(column)

    def skip_row(self) -> None:
        """Leave the next row empty."""
        self._last_row += 1

    def add_row(self, cells: list[Cell], is_bold: bool = False) -> None:
        """Write cells into the next row, from its first column on."""
        self._last_row += 1
        column = 1
        for cell in cells:
            self._write_cell(column, cell, is_bold)
            if cell.span > 1:
                self._merge_and_fit(column, cell)
            column += cell.span

    def rule_last_row(self, cells: list[Cell], sides: list[str]) -> None:
        """Draw thin lines on some sides, such as "top", of the cells that were added last."""
        border = openpyxl.styles.Border(**dict.fromkeys(sides, openpyxl.styles.Side("thin")))
        for column in range(1, sum(cell.span for cell in cells) + 1):
            self._sheet.cell(self._last_row, column).border = border

    def _column_width(self, column: int) -> int:
        """Return the width in characters of a column, which is counted from 1."""
        return self._stub_width if column == 1 else _XLSX_COLUMN_CHARACTERS

    def _write_cell(self, column: int, cell: Cell, is_bold: bool) -> None:
        """Write a cell's value and format into one column of the last row."""
        if isinstance(cell.value, str):
            sheet_cell = self._sheet.cell(self._last_row, column, _cell_text(cell))
            sheet_cell.data_type = "s"  # Otherwise openpyxl would store =x as a formula.
        else:
            sheet_cell = self._sheet.cell(self._last_row, column, cell.value)
            fraction = "." + "0" * cell.decimals if cell.decimals else ""
            sheet_cell.number_format = f"#,##0{fraction}"
        sheet_cell.font = openpyxl.styles.Font(
            FONT, FONT_SIZE_PT, bold=is_bold, italic=cell.is_italic
        )
        sheet_cell.alignment = openpyxl.styles.Alignment(
            "left" if column == 1 else "center", "top", wrap_text=True, indent=int(cell.is_indented)
        )

    def _merge_and_fit(self, column: int, cell: Cell) -> None:
        """Merge the columns that a cell spans in the last row, and make the row high enough."""
        row = self._last_row
        self._sheet.merge_cells(None, row, column, row, column + cell.span - 1)
        # Excel does not make a row of merged cells high enough by itself.
        width = sum(map(self._column_width, range(column, column + cell.span)))
        n_lines = max(1, math.ceil(len(_cell_text(cell)) / width))
        dimensions = self._sheet.row_dimensions[row]
        needed_height = max(dimensions.height or 0, _XLSX_LINE_HEIGHT_PT * n_lines)
        dimensions.height = min(_XLSX_MAX_ROW_HEIGHT_PT, needed_height)
