"""One self-contained HTML page, from a step's template inside the shared frame."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from optseg import __version__


def render(template: str, **values: Any) -> str:
    """`template` is a path within the package, such as "stimuli/lists/report.html"."""
    pages = Environment(
        loader=PackageLoader("optseg", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(version=__version__, **values)
