"""The table of items, sorted in a real browser."""

import numpy as np
import pandas as pd
import pytest

from optseg import make_lists
from optseg.files.report.sortable import sortable_table

EVIL = '</td><script>document.title = "run"</script><img src=x onerror=alert(1)>'
ITEMS = pd.DataFrame(
    {
        "item": ["zebra", "Äpfel", "item10", "item9", "banan", "שלום!"],
        "value": [10, -2.5, 9, np.nan, 1000, 9.00001],
        "size": [1, 2, 1, 2, 1, 2],
        "remark": [EVIL, "", "b", "a", "", ""],
    }
)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    lists = make_lists(ITEMS, match="size", effort=0.01, seed=1)
    return lists.save(tmp_path_factory.mktemp("report") / "lists") / "report.html"


def opened(browser, path, locale="en-GB"):
    page = browser.new_page(locale=locale)
    page.goto(path.as_uri())
    return page


def items_on(page):
    return page.locator(".sortable tbody td:first-child").all_text_contents()


def test_numbers_sort_as_numbers_from_the_keyboard(browser, report):
    page = opened(browser, report)
    page.get_by_role("button", name="value").focus()
    page.keyboard.press("Enter")
    rising = ["Äpfel", "item10", "שלום!", "zebra", "banan"]
    assert items_on(page) == [*rising, "item9"]
    page.keyboard.press("Space")
    assert items_on(page) == [*reversed(rising), "item9"]  # an empty cell stays last
    assert page.locator("[aria-sort=descending]").all_text_contents() == ["value"]


@pytest.mark.parametrize(("locale", "place"), [("de-DE", 0), ("sv-SE", 4)])
def test_text_sorts_by_the_readers_alphabet(browser, report, locale, place):
    page = opened(browser, report, locale)
    page.get_by_role("button", name="item", exact=True).click()
    expected = ["banan", "item9", "item10", "zebra", "שלום!"]
    expected.insert(place, "Äpfel")
    assert items_on(page) == expected


def test_text_stays_text_and_keeps_its_direction(browser, report):
    page = opened(browser, report)
    assert EVIL in page.locator(".sortable td").all_text_contents() and page.title() != "run"
    for text, direction in [("שלום!", "rtl"), ("zebra", "ltr")]:
        cell = page.get_by_role("cell", name=text)
        assert cell.evaluate("cell => getComputedStyle(cell).direction") == direction


def test_the_balance_of_many_lists_fits_the_page(browser, simulated, tmp_path):
    lists = make_lists(simulated, n_lists=12, match="rt,rating,room", effort=0.01, seed=1)
    page = opened(browser, lists.save(tmp_path / "lists") / "report.html")
    assert page.get_by_role("columnheader", name="list 12").count()
    hidden = "boxes => boxes.map(box => box.scrollWidth - box.clientWidth)"
    assert set(page.locator(".wide").evaluate_all(hidden)) == {0}


def test_a_long_table_shows_an_even_sample_and_says_so():
    table = pd.DataFrame({"item": range(100_000), "list": np.repeat(["first", "last"], 50_000)})
    page = sortable_table(table, "items.csv")
    assert page.count(">first<") == page.count(">last<") == 2500
    assert "5,000 of the 100,000 rows" in page and "items.csv has them all" in page
    assert "has them all" not in sortable_table(ITEMS, "items.csv")
    assert "<td" not in sortable_table(ITEMS[:0], "items.csv")
