"""Paragraphs for a paper, from a template over a record of facts."""

import re
from collections.abc import Iterable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.ext import Extension

from optseg.core.errors import counted, listing
from optseg.files.report.template_cache import TemplateCache

_PARAGRAPH_BREAK = "\0"  # A tag such as {%- would remove white space.
_TAG_OR_EMPTY_LINE = re.compile(r"(?P<tag>\{%.*?%\}|\{\{.*?\}\})|\n[ \t]*(?=\r?\n)", re.DOTALL)
_QUOTATION_OR_SPACE_BEFORE_MARK = re.compile(r'(?P<quotation>“[^”]*”|"[^"]*")| (?=[,.:;)]+(?: |$))')


def full_listing(things: Iterable[object], last: str = "and") -> str:
    """Join things as "a, b and c". A paper names them all, where a message says "and 7 more"."""
    everything = list(things)
    return listing(everything, len(everything), last)


def format_number(value: float, decimals: int = 0) -> str:
    """Return a number as text, with commas between thousands. A rounded zero has no sign."""
    text = f"{value:,.{decimals}f}"
    if round(value, decimals) == 0:
        return text.removeprefix("-")
    return text


def format_proportion(value: float, decimals: int = 2) -> str:
    """Return a number that cannot exceed 1 as text in APA style, with no zero before the point."""
    return re.sub(r"^(-?)0\.", r"\1.", format_number(value, decimals))


def in_quotes(text: object) -> str:
    """Return a text between curly quotation marks."""
    return f"“{text}”"


class _MarkParagraphs(Extension):
    """Mark the template's own empty lines, so that a tag that prints nothing cannot make one."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        """Return a template's source with a mark on each empty line outside its tags."""

        def mark(match: re.Match[str]) -> str:
            """Return a tag as it is, and an empty line as the mark of a paragraph."""
            return match["tag"] or f"\n{_PARAGRAPH_BREAK}"

        return _TAG_OR_EMPTY_LINE.sub(mark, source)


_TEMPLATES = Environment(
    loader=PackageLoader("optseg", "."),
    autoescape=False,
    undefined=StrictUndefined,
    bytecode_cache=TemplateCache(),
    extensions=[_MarkParagraphs],
)
_TEMPLATES.filters.update(
    listing=full_listing,
    counted=counted,
    number=format_number,
    proportion=format_proportion,
    in_quotes=in_quotes,
)


def render_text(template: str, **facts: Any) -> list[str]:
    """Return the paragraphs of a template, such as "experiment/procedure.txt.j2".

    An empty line in the template divides paragraphs. A line that holds only tags or comments does
    not. Within a paragraph, each run of spaces and line ends becomes one space, and none is left
    before a comma, a full stop, a colon, a semicolon or a closing bracket that ends a word. So a
    sentence may be spread over lines, with a tag on each.

    The filters are `listing` (`names | listing("or")`), `counted` (`n | counted("word")`),
    `in_quotes`, `number` (`ms | number`, `sd | number(2)`) and `proportion` (`r | proportion`).
    """
    text = _TEMPLATES.get_template(template).render(**facts)
    paragraphs = (_tidy_spaces(paragraph) for paragraph in text.split(_PARAGRAPH_BREAK))
    return [paragraph for paragraph in paragraphs if paragraph]


def _tidy_spaces(paragraph: str) -> str:
    """Return a paragraph with single spaces, and with none before closing punctuation.

    A quotation keeps the spaces before its punctuation, which French has before a colon.
    """
    # `str.split` would also replace a no-break space.
    text = re.sub(r"[ \t\r\n]+", " ", paragraph).strip()
    return _QUOTATION_OR_SPACE_BEFORE_MARK.sub(lambda match: match["quotation"] or "", text)
