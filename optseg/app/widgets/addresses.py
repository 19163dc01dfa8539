"""The addresses of the app's pages, below its secret path."""

from urllib.parse import urlencode

from optseg.app import project


def page_address(page: str, **query: str) -> str:
    """Return an address such as "/result?folder=lists". Empty values are left out of the query."""
    filled = {name: value for name, value in query.items() if value}
    return f"/{page}?{urlencode(filled)}" if filled else f"/{page}"


def folder_address(folder: str) -> str:
    """Return the address of the page that shows a study or another result."""
    return page_address("study" if project.kind_of(folder) == "study" else "result", folder=folder)


def step_address(step: str, source: str = "") -> str:
    """Return the address of a step's form, with the file or result `source` as its input."""
    if step == "make_lists":
        return page_address("lists", source=source)
    return page_address("new", step=step, source=source)


def file_address(name: str) -> str:
    """Return the relative address at which a browser gets a file of the project."""
    return "file?" + urlencode({"name": name})
