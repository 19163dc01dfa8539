"""Everyone sees each item once, however many rows the items have."""

import pandas as pd
import pytest

from optseg import OptsegError, new_study, repeat

SPARE = pd.DataFrame(
    {"item": list("abcdefgh"), "lexicality": ["word", "nonword"] * 4, "prime": "x"}
)


def table(kinds_of_words, kinds_of_nonwords):
    rows = [
        [f"{lexicality}{n}", lexicality, f"prime{lexicality}{n}{kind}", kind]
        for lexicality, kinds in [("word", kinds_of_words), ("nonword", kinds_of_nonwords)]
        for n in range(12)
        for kind in kinds
    ]
    return pd.DataFrame(rows, columns=["target", "lexicality", "prime", "prime_type"])


def study(folder, items, practice=SPARE):
    options = {"task": "lexical-decision", "prime_ms": 200, "seed": 1}
    return new_study(folder, items=items, practice=practice, **options)


@pytest.mark.slow
@pytest.mark.parametrize("nonwords", [["unrelated"], ["filler"], [""], ["a", "b"], ["a", "b", "c"]])
@pytest.mark.parametrize("delimiter", [",", ";"])
def test_everyone_sees_every_item_once(tmp_path, nonwords, delimiter):
    items = table(["related", "unrelated"], nonwords)
    items.sample(frac=1, random_state=1).to_csv(tmp_path / "i.csv", index=False, sep=delimiter)
    folder = study(tmp_path / "study", tmp_path / "i.csv")
    design = pd.read_csv(folder / "design.csv", keep_default_na=False)
    main = design[design["trial_type"] == "main"]
    for _, trials in main.groupby("participant"):
        assert sorted(trials["item"]) == sorted(items["target"].unique())
        counts = trials.groupby(["lexicality", "prime_type"]).size()
        assert set(counts["word"]) == {6} and set(counts["nonword"]) == {12 // len(nonwords)}
    shown = main[["item", "lexicality", "prime", "prime_type"]].drop_duplicates()
    assert sorted(shown.to_numpy().tolist()) == sorted(items.to_numpy().tolist())
    again = repeat(folder, folder=tmp_path / "again")
    assert (again / "design.csv").read_bytes() == (folder / "design.csv").read_bytes()


def test_too_many_groups_are_refused(tmp_path):
    with pytest.raises(OptsegError, match="5 or 7 rows.*35 groups"):
        study(tmp_path / "study", table("abcde", "abcdefg"))


def test_a_practice_item_of_the_study_is_named_with_its_file(tmp_path):
    SPARE.replace("a", "word3").to_csv(tmp_path / "practice.csv", index=False)
    with pytest.raises(OptsegError, match=r"^practice\.csv holds word3"):
        study(tmp_path / "study", table("ab", "ab"), tmp_path / "practice.csv")
