"""What the app shows of small numbers, badly typed ones, failed downloads and damaged results."""

import re
import shutil
import socket
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from messages import mentions

import optseg
from optseg import OptsegError
from optseg.app.labels import reword_for_app
from optseg.app.widgets.tables import rows_for_browser
from optseg.files import resources
from optseg.files.recipe import find_recipe
from optseg.files.report.sortable import sortable_table


@pytest.fixture
def pool(user, simulated, monkeypatch):
    monkeypatch.chdir(user.folder)
    simulated.assign(tiny=simulated["rating"] / 20_000).to_csv("pool.csv", index=False)
    return "pool.csv"


def test_a_small_number_in_a_table_keeps_its_digits():
    table = pd.DataFrame({"a": [0.00024, 12.34567, 2.4e-9, np.nan], "b": [1.00024, 1.00031] * 2})
    assert [row["c0"] for row in rows_for_browser(table)] == [0.00024, 12.346, 2.4e-9, None]
    assert rows_for_browser(table)[0]["c1"] == 1.00024
    assert ">0.00024<" in sortable_table(table[["a"]], "a.csv")


@pytest.mark.parametrize("scale", [1e-2, 1e-4, 1e-8])
def test_the_means_of_small_numbers_are_printed_and_saved(simulated, scale):
    items = simulated.assign(rating=simulated["rating"] * scale)
    lists = optseg.make_lists(items, size=10, match="rating", effort=0.05, seed=1)
    mean = lists.items.query("list == 1")["rating"].mean()
    printed = re.search(r"^rating +(\S+) \(", str(lists), re.MULTILINE)[1]
    assert float(printed) == pytest.approx(mean, rel=0.01) and printed in lists.report()
    assert lists.balance["mean_1"][0] == pytest.approx(mean, rel=0.001)


def test_numbers_that_are_typed_in_the_builder(user, pool):
    user.open("lists?source=pool.csv").field("Match rt").click()
    for feature in ("tiny", "rating"):
        user.press(feature)
        user.page.get_by_label(f"The distribution of {feature}").wait_for()
        user.press("Filter")
        user.page.get_by_label(f"The ranges of {feature}").wait_for()
    assert "0.00025" in user.page.get_by_label("The ranges of tiny").text_content()
    user.type("tiny to", ".00029")
    user.type("rating from", "1,200")
    user.sees('"1,200" could mean 1200 or 1.2')
    user.reload()
    assert user.field("rating from").input_value() == "1,200"
    user.press("Make the lists")
    user.page.get_by_text("could mean").nth(1).wait_for()
    user.photograph("builder-typo")
    user.type("rating from", "3,5")
    user.type("Size", "40.0")
    assert mentions(user.error_of("Size"), "whole number", 40)
    user.type("Size", "4")
    user.follow("Make the lists", "button")
    assert find_recipe(Path("lists")).settings["where"] == ["rating=3.5..", "tiny=..0.00029"]
    user.sees("How well they match")
    cells = user.page.locator("tbody tr").first.locator("td").all_inner_texts()
    assert any(cell.startswith("0.000") for cell in cells) and "0" not in cells
    user.photograph("lists-tiny")


@pytest.mark.parametrize("name", ["aoa", "concreteness", "subtlex-nl", "wordnet"])
def test_a_download_without_a_network_gets_plain_sentences(name, empty_cache, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(resources, "downloaded_file", lambda name: None)
    with socket.socket() as deaf:  # which has a port, and does not listen
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/file.zip"
        monkeypatch.setitem(resources.RESOURCES, name, replace(resources.RESOURCES[name], url=url))
        with pytest.raises(OptsegError, match=f"optseg data add {name} FILE") as failure:
            resources.fetch_resource(name)
    shown = reword_for_app(str(failure.value))
    assert "could not be reached" in shown and mentions(shown, "connection", "again")
    assert len(shown) < 300 and not re.search("http|HTTP|Errno|optseg data|FILE", shown)


def test_a_result_with_a_missing_or_damaged_file_says_what_to_do(user, pool):
    optseg.make_lists(pool, size=4, match="rating", effort=0.05).save("whole")
    faults = [
        ("items.csv", None, "missing"),
        ("balance.csv", None, "missing"),
        ("recipe.toml", None, "missing"),
        ("items.csv", "", "changed"),
        ("balance.csv", "a,b\n1,2\n", "changed"),
        ("recipe.toml", "= =", "changed"),
        ("optseg.json", "{", "damaged"),
        ("marks.json", "{", "damaged"),
    ]
    for file, text, cause in faults:
        shutil.rmtree("broken", ignore_errors=True)
        path = Path(shutil.copytree("whole", "broken"), file)
        path.unlink() if text is None else path.write_text(text)
        user.open("result?folder=broken").sees(re.compile(f"{re.escape(file)}.*{cause}"))
        user.photograph(f"broken-{file}-{text is None}")
        user.open().sees("broken")


def test_the_terminal_and_python_name_a_missing_table(run, simulated):
    optseg.make_lists(simulated, size=4, match="rating", effort=0.05).save("lists")
    Path("lists/items.csv").unlink()
    assert mentions(optseg.load("lists").warnings[-1], "items.csv", "missing", "lists", "copy")
    for command in ("nonwords lists", "lists --from lists --replace i1", "check lists --match rt"):
        assert mentions(run(f"{command} --out later")[1], "items.csv", "missing", "lists", "copy")
    Path("lists/inputs/table.csv").unlink()
    printed = run("lists --recipe lists --out later")[1]
    assert mentions(printed, "inputs/table.csv", "missing", "lists", "copy", "new result")


@pytest.mark.slow
def test_a_result_opens_or_names_the_file_that_is_missing_or_damaged(trials, simulated, tmp_path):
    ratings = trials.assign(rating=trials["rt"] % 7 + 1)[["participant", "item", "rating"]]
    results = [
        optseg.make_lists(simulated, size=4, match="rating", effort=0.05),
        optseg.make_nonwords(["window", "garden"], seed=1),
        optseg.simulate_power(design="crossed", d=0.5, participants=10, n_items=10, runs=100),
        optseg.score(ratings, method="means"),
    ]
    for result in results:
        folder = result.save(tmp_path / result.kind)
        for path in (folder / name for name in result.tables.values() if (folder / name).exists()):
            whole = path.read_bytes()
            for content in (None, b"", b"\x00\xff\x00", b"a,b\n1,2\n"):
                path.unlink() if content is None else path.write_bytes(content)
                try:
                    warnings = optseg.load(folder).warnings
                    assert content is not None or f"{path.name} is missing" in warnings[-1]
                except OptsegError as error:
                    assert path.name in str(error) and "Put it back" in str(error)
            path.write_bytes(whole)
