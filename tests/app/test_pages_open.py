"""Each page of the real app is built without an error. No browser is needed for that."""

import asyncio
import html
import threading

import pytest
import requests

import optseg
from optseg.app.labels import STEP_FORMS
from optseg.app.widgets.background import run_in_thread

FORMS = [step for step, offer in STEP_FORMS.items() if offer.stage and step != "make_lists"]


@pytest.fixture
def page(app):
    """Return a function that gets the source of a page, which holds all of its first texts."""
    with requests.Session() as session:
        session.trust_env = False

        def page(path):
            reply = session.get(app[0] + path)
            assert reply.status_code == 200, reply.text
            return html.unescape(reply.text)

        yield page


@pytest.mark.parametrize("step", FORMS)
def test_each_form_opens(page, step):
    assert STEP_FORMS[step].title in page(f"new?step={step}")


def test_the_builder_opens_even_after_lists_were_asked_for_as_a_form(page):
    page("new?step=make_lists")
    assert "Make the lists" in page("lists")


def test_a_study_and_its_card_open(page, app):
    optseg.new_study(app[1] / "odd-names", items=[f"name{n}" for n in range(20)], task="likert")
    assert "odd-names" in page("")
    assert "Expected reliability" in page("study?folder=odd-names")


def test_a_page_whose_work_is_cancelled_does_not_go_on_without_its_result():
    may_end = threading.Event()

    async def cancel_while_it_works():
        assert await run_in_thread(lambda: None) is None
        task = asyncio.create_task(run_in_thread(may_end.wait))
        await asyncio.sleep(0)
        task.cancel()
        try:
            await asyncio.wait([task])
        finally:
            may_end.set()
        return task

    assert asyncio.run(cancel_while_it_works()).cancelled()
