"""What every page has: the header with the work in progress, and the usual look."""

from pathlib import Path
from typing import Any, TypeVar

from nicegui import ui

from optseg.app import project
from optseg.app.jobs import Job, jobs

Element = TypeVar("Element", bound=ui.element)
_STYLE_FILE = Path(__file__).parents[1] / "style.css"
drafts: dict[str, dict[str, Any]] = {}  # what has been typed, by form, so that a reload keeps it

ui.button.default_props("no-caps unelevated")
ui.tabs.default_props("no-caps dense align=left active-color=primary")
ui.expansion.default_props("dense switch-toggle-side")
ui.checkbox.default_props("dense")
for _input_class in (ui.input, ui.textarea, ui.select, ui.number):
    _input_class.default_props("outlined dense hide-bottom-space")


def start_page(title: str = "", subtitle: str = "") -> ui.row:
    """Give a page its style, header and title. Return the title's row, which has room for more."""
    ui.add_css(_STYLE_FILE)
    ui.add_head_html('<meta name="referrer" content="no-referrer">')  # the address is secret
    ui.colors(primary="#0072b2", negative="#b3350e")
    with ui.header():
        ui.link("optseg", "/").classes("text-lg font-bold")
        ui.link(project.root().name, "/").tooltip("Back to the project")
        ui.space()
        job_links = ui.row().classes("items-center gap-2")
    shown_jobs: list[Job] = []

    def refresh_job_links() -> None:
        """Show a link to each running job in the header, if the running jobs have changed."""
        running_jobs = jobs.running()
        if running_jobs == shown_jobs:
            return
        shown_jobs[:] = running_jobs
        with job_links.clear():
            for job in running_jobs:
                ui.spinner(size="1em")
                ui.link(job.title, job.page).classes("pill")

    ui.timer(0.5, refresh_job_links)
    with ui.row().classes("items-center gap-y-1") as title_row, ui.column().classes("gap-0 grow"):
        heading(title, "title", level=1)
        ui.label(subtitle).classes("quiet").set_visibility(bool(subtitle))
    return title_row


def heading(text: str, css_class: str = "heading", level: int = 2) -> ui.label:
    """Add a label that screen readers take for a heading of this level, and return it."""
    return ui.label(text).classes(css_class).props(f"role=heading aria-level={level}")


def quiet_label(text: str = "") -> ui.label:
    """Add a line of small grey text, and return it."""
    return ui.label(text).classes("quiet")


def panel(title: str = "") -> ui.column:
    """Add a white box, with a heading if it has a title, and return it to be filled."""
    with ui.column().classes("panel") as column:
        if title:
            heading(title)
    return column


def tab_panels(page_key: str, names: list[str]) -> ui.tab_panels:
    """Add a row of tabs, and return the holder of their panels. A reload stays on its tab."""
    draft = drafts.setdefault(f"tabs {page_key}", {})
    open_tab: Any = draft["tab"] if draft.get("tab") in names else names[0]
    with ui.tabs(value=open_tab, on_change=lambda event: draft.update(tab=event.value)) as tabs:
        for name in names:
            ui.tab(name)
    return ui.tab_panels(tabs, value=open_tab, animated=False)


def with_aria_label(element: Element, label: str) -> Element:
    """Give an element a name for screen readers, and return the element."""
    # The label may be the user's text, so it must not be parsed as props.
    element.props["aria-label"] = label
    return element
