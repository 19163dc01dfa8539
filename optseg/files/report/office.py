"""A journal table as a Word document and as an Excel workbook."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path
from typing import Any

from optseg.files.report.journal import Cell, JournalTable

FONT, POINTS = "Times New Roman", 12
# In APA style, an article's journal and volume are in italics, and otherwise the work's own title.
_ITALIC = re.compile(
    r"(?<=[.?] )([^.?]+, \d+)(?=(?:\([\d–]+\))?, (?:Article )?\w*\d)"
    r"|(?<=\. )(Proceedings of [^,]+)"
    r"|(?<=\)\. )([^.(\[]+?)(?= [(\[]|\.$)"
)


def write_journal_table(table: JournalTable, folder: Path) -> None:
    _write_docx(table, folder / "table.docx")
    _write_xlsx(table, folder / "table.xlsx")


def _storable(text: str) -> str:
    """Neither format can hold control characters."""
    return re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)


def _styled(reference: str) -> list[tuple[str, bool]]:
    """Its parts, and whether each is in italics."""
    if not (found := list(_ITALIC.finditer(reference))):
        return [(reference, False)]
    start, end = found[-1].span()
    parts = [(reference[:start], False), (reference[start:end], True), (reference[end:], False)]
    return [part for part in parts if part[0]]


def _rules(row: int, n_rows: int) -> list[str]:
    """Above and below the headings, and below the body."""
    return ["top"] * (row == 0) + ["bottom"] * (row in (1, n_rows - 1))


def _text(cell: Cell) -> str:
    if cell.value is None or isinstance(cell.value, str):
        return _storable(cell.value or "")
    # A half is rounded up, as Excel shows it. Adding 0 takes the sign from -0.00.
    with localcontext() as context:
        context.rounding = ROUND_HALF_UP
        rounded = Decimal(f"{Decimal(f'{cell.value:.15g}'):.{cell.decimals}f}") + 0
    return f"{rounded:,f}".replace("-", "−")


def _write_docx(table: JournalTable, path: Path) -> None:
    from docx import Document
    from docx.shared import Inches, Pt

    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    section, normal = document.sections[0], document.styles["Normal"]
    section.left_margin = section.right_margin = Inches(1)
    normal.font.name, normal.font.size = FONT, Pt(POINTS)

    def paragraph(*parts: tuple[str, bool]) -> Any:
        own = document.add_paragraph()
        for text, is_italic in parts:
            own.add_run(_storable(text)).italic = is_italic or None
        return own

    paragraph(("Table 1", False)).runs[0].bold = True
    paragraph((table.title, True))
    for number, panel in enumerate(table.panels):
        if number:
            layout = paragraph(("Table 1 (continued)", False)).paragraph_format
            layout.space_before, layout.keep_with_next = Pt(POINTS), True
        _add_panel(document, panel)
    if table.note:
        paragraph(("Note.", True), (f" {table.note}", False)).paragraph_format.space_before = Pt(6)
    if table.references:
        heading = paragraph(("References", False))
        heading.runs[0].bold = heading.paragraph_format.keep_with_next = True
    for reference in table.references:
        hanging = paragraph(*_styled(reference)).paragraph_format
        hanging.left_indent, hanging.first_line_indent = Inches(0.5), Inches(-0.5)
    document.save(str(path))


def _add_panel(document: Any, panel: list[list[Cell]]) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Inches, Pt

    n_figures = len(panel[1]) - 1
    each = min(1.0, 0.51 + 0.05 * (10 - n_figures), 5.1 / n_figures)
    grid = document.add_table(0, n_figures + 1)
    grid.autofit = False
    for place, column in enumerate(grid.columns):
        column.width = Inches(each if place else 6.5 - each * n_figures)
    for number, row in enumerate(panel):
        free = iter(grid.add_row().cells)
        for place, cell in enumerate(row):
            box = next(free) if cell.span == 1 else next(free).merge(next(free))
            line = box.paragraphs[0]
            line.alignment = WD_ALIGN_PARAGRAPH.CENTER if place else WD_ALIGN_PARAGRAPH.LEFT
            layout = line.paragraph_format
            layout.space_before = layout.space_after = Pt(2)
            # Word pads a cell by 0.075 inches, which the figures of ten columns need.
            layout.left_indent = Inches(0.15 if cell.is_indented else -0.07 * bool(place))
            layout.right_indent, layout.keep_with_next = Inches(-0.07), number < len(panel) - 1
            run = line.add_run(_text(cell))
            run.italic, run.font.size = cell.is_italic or None, Pt(11 if n_figures <= 6 else 10)
            # python-docx has no setting for borders, so they are added in Word's own terms.
            for side in _rules(number, len(panel)):
                borders = OxmlElement("w:tcBorders")
                borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))
                line._p.getparent().get_or_add_tcPr().append(borders)


def _write_xlsx(table: JournalTable, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Border, Font, Side
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.sheet_view.showGridLines = "Table 1", False
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0
    n_columns = len(table.panels[0][1])
    stub = min(40, max(18, *(len(_text(row[0])) + 4 for row in table.panels[0])))
    for column in range(1, n_columns + 1):
        sheet.column_dimensions[get_column_letter(column)].width = stub if column == 1 else 12

    def put(row: int, column: int, cell: Cell, is_bold: bool = False) -> None:
        is_text = isinstance(cell.value, str)
        own = sheet.cell(row, column, _text(cell) if is_text else cell.value)
        if is_text:
            own.data_type = "s"  # or openpyxl would store =x as a formula
        else:
            own.number_format = "#,##0" + f".{'0' * cell.decimals}" * bool(cell.decimals)
        own.font = Font(FONT, POINTS, bold=is_bold, italic=cell.is_italic)
        side = "left" if column == 1 else "center"
        own.alignment = Alignment(side, "top", wrap_text=True, indent=int(cell.is_indented))
        if cell.span > 1:
            sheet.merge_cells(None, row, column, row, column + cell.span - 1)
            # Excel does not make a row of merged cells high enough by itself.
            lines = -(
                -len(_text(cell)) // (stub * (column == 1) + 12 * (cell.span - (column == 1)))
            )
            height = sheet.row_dimensions[row].height or 0
            sheet.row_dimensions[row].height = min(409, max(height, 17 * max(1, lines)))

    put(1, 1, Cell("Table 1"), is_bold=True)
    put(at := 2, 1, Cell(table.title, span=n_columns, is_italic=True))
    for panel in table.panels:
        at += 1
        for number, row in enumerate(panel):
            at, column = at + 1, 1
            for cell in row:
                put(at, column, cell)
                column += cell.span
            rules = Border(**dict.fromkeys(_rules(number, len(panel)), Side("thin")))
            for place in range(1, column):
                sheet.cell(at, place).border = rules
    if table.note:
        put(at := at + 1, 1, Cell(f"Note. {table.note}", span=n_columns))
    if table.references:
        put(at := at + 2, 1, Cell("References"), is_bold=True)
    for reference in table.references:
        put(at := at + 1, 1, Cell(reference, span=n_columns))
    book.save(path)
