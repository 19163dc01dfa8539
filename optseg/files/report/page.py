"""One self-contained HTML page, from a step's template inside the shared frame."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from optseg import __version__
from optseg.files.report.template_cache import TemplateCache

# This is the one script that a page may run. The browser knows it by its hash, and refuses others.
SORTING_SCRIPT = Path(__file__).with_name("sortable.js").read_text("utf-8")
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(SORTING_SCRIPT.encode()).digest()).decode()
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    f"script-src 'sha256-{_SCRIPT_HASH}'"
)


_TEMPLATES = Environment(
    loader=PackageLoader("optseg", "."),
    autoescape=True,
    undefined=StrictUndefined,
    bytecode_cache=TemplateCache(),
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(template: str, **values: Any) -> str:
    """Return the HTML of a template, filled with values that are escaped.

    `template` is a path within the package, such as "stimuli/puns/report.html".
    """
    return _TEMPLATES.get_template(template).render(
        version=__version__, policy=Markup(CONTENT_SECURITY_POLICY), **values
    )
