"""The page of any step that needs no more than its form."""

from nicegui import ui

from optseg.app import project
from optseg.app.jobs import Request
from optseg.app.widgets.form import Form
from optseg.app.widgets.frame import address_for, drafts, frame, panel
from optseg.app.widgets.updates import show_updates
from optseg.app.widgets.work import Name, Work
from optseg.app.words import OFFERS
from optseg.core.step import steps


def page(step: str = "", source: str = "") -> None:
    if step not in OFFERS or not OFFERS[step].stage:
        return ui.navigate.to("/")
    if step == "make_lists":  # whose draft is the builder's, and no form's
        return ui.navigate.to(address_for(step, source))
    offer, own, here = OFFERS[step], steps()[step], address_for(step, source)
    without = ["folder"] * (step == "new_study")
    if here not in drafts:
        takers = [o for o in own.options if o.takes.file and o.field not in without]
        is_pilot = project.kind_of(source) == "analysis"
        taker = next((o for o in takers if o.field == "pilot_data" or not is_pilot), None)
        drafts[here] = (
            {taker.field: [source] if taker.takes.many else source} if source and taker else {}
        )
    frame(offer.title, own.summary)
    if step in ("make_nonwords", "make_primes") and source:
        show_updates(source)
    with panel().classes("max-w-5xl"):
        form = Form(step, drafts[here], without)
        with ui.row().classes("items-end no-wrap gap-4 sticky bottom-0 z-10 bg-white py-2"):
            name = Name(drafts[here], offer.name) if offer.name else None
            work = Work(here, here, form.show_error).classes("grow min-w-0")

    async def start() -> None:
        values, out, overwrite = form.values(), "", False
        if name is not None:
            if (settled := await name.settled()) is None:
                return
            out, overwrite = settled
            if not own.is_saved:
                values |= {"folder" if without else "out": out}
        work.start(offer.title, Request(step, values, out, overwrite))

    work.button("Make the study" if step == "new_study" else "Run", start)
