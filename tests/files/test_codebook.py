"""That every saved column has a meaning is checked wherever a test saves: see conftest.py."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import pandas as pd
import pytest

import optseg
from optseg.features.catalogue import feature_catalogue
from optseg.features.descriptions import feature_codebook_entry
from optseg.languages import language_pack

WORDS = ["lantern", "meadow", "kettle", "harbor", "garden", "window"]


def codebook_of(folder):
    table = pd.read_csv(folder / "codebook.csv", keep_default_na=False)
    assert list(table) == ["file", "column", "meaning", "unit", "source"]
    assert (table != "").all(axis=None)
    return table.set_index(["file", "column"]).sort_index()


@pytest.fixture
def lists(tmp_path):
    own = {"word": WORDS, "list": "old", "my rating": range(6), "prime": WORDS[::-1], "role": "x"}
    pd.DataFrame(own).to_csv(tmp_path / "mine.csv", index=False)
    pd.DataFrame({"word": WORDS, "vivid": range(6)}).to_csv(tmp_path / "norms.csv", index=False)
    return optseg.make_lists(
        tmp_path / "mine.csv", norms=tmp_path / "norms.csv", rotate="a,b", effort=0.01, seed=1,
        match="valence,vivid,my rating,prime.arousal",
    )  # fmt: skip


@pytest.mark.slow
def test_every_column_of_every_table_has_its_true_source(lists, tmp_path):
    book = codebook_of(folder := lists.save(tmp_path / "out"))
    for file in {file for file, _ in book.index}:
        for path in folder.glob(file):
            read = (
                pd.read_csv if path.suffix == ".csv" else partial(pd.read_excel, engine="openpyxl")
            )
            assert sorted(read(path)) == list(book.loc[file].index)
    described = {path for file, _ in book.index for path in folder.glob(file)}
    others = {*folder.rglob("*.csv"), *folder.rglob("*.xlsx")} - described
    assert {path.name for path in others} == {"codebook.csv", "table.xlsx"}

    items = book.loc["items.csv"]
    assert items.at["valence", "unit"] == "1 unhappy to 9 happy"
    assert "Warriner" in items.at["prime.arousal", "source"]
    assert '"prime"' in items.at["prime.arousal", "meaning"]
    assert items.at["vivid", "source"] == "your file norms.csv"
    own = items.loc[["word", "my rating", "list_original", "role"], "source"]
    assert set(own) == {"your file mine.csv"} and items.at["list", "source"].startswith("optseg")
    assert (
        book.loc["conditions/list_*.xlsx", "my_rating"].tolist() == items.loc["my rating"].tolist()
    )


@pytest.mark.slow
def test_a_later_step_keeps_the_sources(lists, tmp_path):
    first = codebook_of(folder := lists.save(tmp_path / "out")).loc["items.csv"]
    for number, given in enumerate([folder, lists, optseg.load(folder)]):
        checked = optseg.check_lists(given, match="valence").save(tmp_path / f"check{number}")
        assert codebook_of(checked).loc["items.csv"].equals(first)
    again = optseg.repeat(checked).save(tmp_path / "again")
    assert codebook_of(again).loc["items.csv"].equals(first)


@pytest.mark.slow
def test_a_study_and_its_scores(tmp_path):
    study = optseg.new_study(tmp_path / "study", items=WORDS, task="likert")
    simulated = optseg.simulate_study(study, 3, seed=1)
    responses = pd.read_csv(next(simulated.glob("participant*")))
    assert set(responses) <= set(codebook_of(study).loc["data/participant-*.csv"].index)
    assert codebook_of(simulated).at[("participant-*.csv", "rating"), "source"] == "simulated"
    scores = optseg.score(simulated)
    assert "codebook" not in repr(scores)
    book = codebook_of(scores.save(tmp_path / "scores"))
    assert book.at[("scores_wide.csv", scores.wide.columns[-1]), "unit"].endswith("rating scale")


@pytest.mark.parametrize("language", ["en", "nl", "es", "zh"])
def test_every_built_in_feature_has_a_meaning(language):
    features = feature_catalogue(language_pack(language)).values()
    assert [own.name for own in features if not all(feature_codebook_entry(own))] == []


def test_a_column_without_a_meaning_fails_the_tests(lists, tmp_path):
    @dataclass(repr=False, eq=False)
    class New(optseg.Result):
        kind = "new"
        tables: ClassVar = {"table": "new.csv"}
        columns: ClassVar = {"new.csv": {"known": ("A meaning", "count")}}
        table: pd.DataFrame

        def make_summary(self):
            return ""

    result = New(pd.DataFrame({"known": [1], "forgotten": [2]}), reader=lists.reader)
    with pytest.raises(pytest.fail.Exception, match='"forgotten" in new.csv'):
        result.save(tmp_path / "new")
