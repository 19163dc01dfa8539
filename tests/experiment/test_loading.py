"""Studies and simulated responses are loaded, repeated and cancelled like other results."""

import shutil

import pandas as pd
import pytest
from messages import mentions
from PIL import Image

import optseg
from optseg import OptsegError, load, new_study, repeat, set_study, simulate_study, study_status
from optseg.files.manifest import missing_files_message

WORDS = ["blick", "null", "007", "=1+1", "crème"]


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def test_loading_a_study_counts_its_responses_and_leaves_them_alone(small_study, sit):
    sit(folder := small_study(), 1)
    (file,) = (folder / "data").iterdir()
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:4]))
    before, loaded = contents(folder), load(folder)
    assert contents(folder) == before and mentions(loaded.notes[0], "last trials")
    status = study_status(loaded)
    assert loaded.raters.equals(status.raters) and loaded.coverage.equals(status.coverage)
    assert list(loaded.raters["trials"]) == [11] and loaded.seed == 1
    assert "Complete: 1 of 12" in loaded._repr_html_()


def test_a_status_is_never_saved(small_study, sit, tmp_path):
    sit(folder := small_study(), 1)
    before = contents(tmp_path)
    for status in (load(folder), study_status(folder)):
        for target in (folder, tmp_path / "copy"):
            with pytest.raises(OptsegError, match="not saved"):
                status.save(target, overwrite=True)
    assert contents(tmp_path) == before


def test_a_study_of_format_1_is_loaded(root, tmp_path):
    folder = shutil.copytree(root / "tests/experiment/format_1", tmp_path / "study")
    assert list(load(folder).raters["trials"]) == [7]
    assert contents(folder) == contents(root / "tests/experiment/format_1")


@pytest.mark.parametrize("kind", ["list", "workbook", "pictures"])
def test_a_new_study_is_repeated_from_its_own_items(kind, tmp_path, sit, person):
    (source := tmp_path / "source").mkdir()
    options = {"items": WORDS if kind == "list" else source}
    if kind == "workbook":
        with pd.ExcelWriter(source / "book.xlsx") as book:
            for name, words in {"One": ["a"], "Two": WORDS}.items():
                pd.DataFrame({"word": words}).to_excel(book, sheet_name=name, index=False)
        options = {"items": source / "book.xlsx", "sheet": "Two"}
    for shade in range(3 * (kind == "pictures")):
        Image.new("L", (8, 8), 50 * shade).save(source / f"{shade}.png")
    first = new_study(tmp_path / "first", task="likert", **options)
    made = contents(first)
    shutil.rmtree(source)
    sit(first, 1, person(values=(1,)))
    again = contents(repeat(first, folder=tmp_path / "again"))
    assert again.keys() == made.keys() and not (first / "inputs").exists()
    assert {name for name in made if made[name] != again[name]} <= {"recipe.toml", "optseg.json"}
    with pytest.raises(OptsegError, match="not empty"):
        repeat(first, folder=first)


@pytest.mark.slow
def test_simulated_responses_are_loaded_scored_and_repeated(small_study):
    folder = small_study(participants=3)
    with pytest.warns(UserWarning, match="Simulated with seed") as heard:
        made = contents(out := simulate_study(folder))
    loaded = load(out)
    assert f"seed {loaded.seed}." in str(heard[0].message) and "3 participants" in repr(loaded)
    assert {"null", "007", "=1+1"} < set(loaded.true_scores["item"])
    assert len(loaded.responses) == 33 and loaded.responses["rt"].dtype == float
    scores = optseg.score(loaded.loaded_from)
    assert len(scores.raters) == 3
    set_study(folder, participants=5)
    with pytest.raises(OptsegError, match="overwrite=True"):
        repeat(out)
    assert contents(repeat(out, overwrite=True)).keys() == made.keys()
    assert load(out).true_scores.equals(loaded.true_scores)
    assert load(out).responses.drop(columns="time").equals(loaded.responses.drop(columns="time"))


@pytest.mark.parametrize("after", [0.5, 1])
def test_a_cancelled_step_changes_nothing(small_study, tmp_path, after):
    def stop(task, share):
        if share is not None and share >= after:
            raise optseg.Cancelled

    study_status(folder := small_study())
    before = set(tmp_path.rglob("*")), contents(tmp_path)
    for work in (
        lambda: new_study(tmp_path / "other", items=WORDS),
        lambda: set_study(folder, participants=20),
        lambda: simulate_study(folder, seed=1),
    ):
        with pytest.raises(optseg.Cancelled), optseg.listening(stop):
            work()
        assert (set(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_the_commands_take_recipes_and_name_their_options(run, tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(["word", *WORDS]), "utf-8")
    assert "--pilot" in run("study new a --items words.txt --task likert")[1]
    assert run("study new b --recipe a/recipe.toml")[0] == 0
    assert contents(tmp_path / "a")["design.csv"] == contents(tmp_path / "b")["design.csv"]
    assert "Next on y: 3" in run("study set a --participants 4 --machines x,y")[1]
    assert "with --machine: x or y" in run("study run a --participant 1")[1]
    assert "Raters: 0 new" in run("study collect a b b")[1]
    assert "Simulated with seed" in run("study simulate a")[1]
    assert "Add --overwrite" in run("study simulate a")[1]
    assert run("study simulate --recipe a/simulated --overwrite")[0] == 0
    assert 'In --task: There is no task "likret"' in run("study new c --task likret")[1]


def test_a_new_study_reads_its_items_as_it_will_later(tmp_path):
    rows = ["item,note", *(f"{word},x" for word in ("oven", "pear", "'=sum", "kite"))]
    (tmp_path / "pasted.csv").write_text("\n".join(["```csv", *rows, "```"]))
    folder = new_study(tmp_path / "study", items=tmp_path / "pasted.csv", task="likert", seed=1)
    design = pd.read_csv(folder / "design.csv")
    assert design["item"][design["trial_type"] == "main"].nunique() == 4
    study_status(folder)
    assert pd.read_csv(folder / "design.csv").equals(design)


def test_a_study_that_was_copied_without_hidden_files_is_whole(small_study):
    shutil.rmtree((folder := small_study()) / ".locks")
    assert not missing_files_message(folder)
