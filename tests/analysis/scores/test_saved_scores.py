"""Scores in their folder: loaded, repeated, and taken by later steps."""

import pandas as pd
import pytest

import optseg
from optseg import OptsegError

RATINGS = pd.DataFrame(
    {"participant": list("ppqq"), "word": list("abab"), "answer": ["no, never", "yes", "yes", "?"]}
)
OPTIONS = {"columns": {"rating": "answer"}, "scale": "no, never;yes", "missing": "?"}
WORDS = """bakilo temusa nirope gofadu sulemi dapoki mevatu kizona rubesa folima watigo pesuno
zimaku lodefi hanuze vobira tukame ginolu sefabo mupoti bezuki narilo kodeva fitasu""".split()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    """The first item has no transcription, and the second has no kind."""
    items = pd.DataFrame({"word": WORDS, "ipa": ["", *(f"ʃ{word}" for word in WORDS[1:])]})
    items["kind"] = ["made", "", *["made"] * (len(WORDS) - 2)]
    study = tmp_path_factory.mktemp("spoken") / "study"
    optseg.new_study(study, items=items, task="likert", seed=1)
    optseg.simulate_study(study, 6, seed=1)
    return optseg.score(study / "simulated")


@pytest.mark.slow
@pytest.mark.parametrize("is_older", [False, True])
def test_a_folder_loads_as_it_was_saved(spoken, is_older):
    folder = spoken.save("scores")
    for name in ["optseg.json", "recipe.toml"] * is_older:
        (folder / name).unlink()
    loaded = optseg.load(folder)
    assert isinstance(loaded, optseg.Scores) and loaded.mode == "simulated"
    assert is_older or repr(loaded) == repr(spoken)
    for name in optseg.Scores.tables:
        own, saved = getattr(spoken, name), getattr(loaded, name)
        assert list(saved) == list(own) and len(saved) == len(own)
    assert loaded.table["score"].equals(spoken.table["score"])


@pytest.mark.slow
def test_a_recipe_repeats_the_scores_and_notices_other_responses(run):
    RATINGS.to_csv("ratings.csv", index=False)
    folder = optseg.score("ratings.csv", **OPTIONS).save("scores")
    code, printed = run("score --recipe scores --out again")
    assert code == 0 and "the same scores" in printed
    RATINGS[1:].to_csv("ratings.csv", index=False)
    assert "the data for responses changed" in optseg.repeat(folder).warnings[-1]


def test_a_dataframe_of_responses_is_not_copied():
    folder = optseg.score(RATINGS, **OPTIONS).save("scores")
    assert not (folder / "inputs").exists()
    with pytest.raises(OptsegError, match="responses=table"):
        optseg.repeat(folder)
    assert "the same scores" in optseg.repeat(folder, responses=RATINGS).notes[-1]


@pytest.mark.slow
def test_ipa_goes_with_the_items_and_blanks_drop_no_row(spoken):
    folder = spoken.save("scores")
    for name in ("scores.csv", "scores_wide.csv"):
        table = pd.read_csv(folder / name, keep_default_na=False)
        assert dict(zip(table["item"], table["ipa"], strict=True)) == {
            word: f"ʃ{word}" * (word != WORDS[0]) for word in WORDS
        }
    assert len(spoken.wide) == len(WORDS)
    assert spoken.wide.select_dtypes("number").count().sum() == spoken.table["score"].count()


@pytest.mark.slow
def test_associate_takes_the_sounds_from_loaded_scores(spoken):
    scores = optseg.load(spoken.save("scores"))
    found = optseg.associate(scores, attributes="smart", kinds="none", grid="none", seed=1)
    items = pd.read_csv(found.save("found") / "items.csv").set_index("item")
    assert (items["ipa_source"][WORDS[1:]] == "given").all()
    assert items["ipa_source"][WORDS[0]] != "given" and items["ipa"][WORDS[1]].startswith("ʃ")


def test_a_listener_stops_the_scoring():
    def stop(task, share):
        raise optseg.Cancelled

    with pytest.raises(optseg.Cancelled), optseg.listening(stop):
        optseg.score(RATINGS, **OPTIONS)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"min_rt": -1}, "`min_rt` is -1"),
        ({"max_rt_sd": float("nan")}, "`max_rt_sd` is nan"),
        ({"columns": "ratng=answer"}, 'role in `columns` "ratng".*"rating"'),
        ({"keep_malformed": True}, '`keep_malformed` needs method="counts"'),
    ],
)
def test_errors_name_the_argument(given, message):
    with pytest.raises(OptsegError, match=message):
        optseg.score(RATINGS, **OPTIONS | given)
