"""A replacement changes only the nonwords that the user named."""

import shutil

import pandas as pd
import pytest

from optseg import make_lists, make_nonwords, repeat, replace_items, replace_nonwords

pytestmark = pytest.mark.slow
# Earlier releases made nonwords like these, and each but the first two fails one of the screens.
EARLIER = {
    "window": "marrat",
    "garden": "snarvo",
    "plant": "flate",
    "river": "trole",
    "basket": "thorse",
    "doctor": "amoney",
    "silver": "snarva",
}


def pairs(made):
    return list(made.table[["word", "nonword"]].itertuples(index=False, name=None))


def edit_nonwords(folder, nonwords):
    table = pd.read_csv(folder / "nonwords.csv")
    table.assign(nonword=nonwords).to_csv(folder / "nonwords.csv", index=False)
    return folder


@pytest.mark.parametrize("release", ["0.2.0", "later"])
def test_doubtful_nonwords_stay_and_are_listed(release, root, tmp_path):
    folder = tmp_path / "old"
    if release == "0.2.0":
        shutil.copytree(root / "tests/stimuli/nonwords/format_1", folder)
        (folder / "inputs/words.txt").write_text("\n".join(EARLIER))
        table = pd.DataFrame({"nonword": EARLIER.values(), "word": EARLIER.keys()})
        table.to_csv(folder / "nonwords.csv", index=False)
    else:
        edit_nonwords(make_nonwords(list(EARLIER), seed=1).save(folder), list(EARLIER.values()))
    made = replace_nonwords(folder, "marrat")
    assert pairs(made)[1:] == list(EARLIER.items())[1:] and pairs(made)[0][1] != "marrat"
    assert (made.table["syllables"] > 0).all()
    for line in [
        "flate: real words or names",
        "thorse, amoney: common words with a letter added",
        "snarva: too like another",
        "flate,trole,thorse,amoney,snarva",
    ]:
        assert line in made.warnings[-1]
    assert "We kept 5 nonwords from an earlier set" in made.report()
    assert pairs(repeat(made.save(tmp_path / "new"))) == pairs(made)


def test_a_replaced_word_alone_gets_a_new_nonword(tmp_path):
    words = make_lists(size=10, match="frequency", where="letters=5..8", effort=0.05, seed=1)
    first = make_nonwords(words, seed=1)
    refilled = replace_items(words.save(tmp_path / "words"), first.table["word"][3])
    second = replace_nonwords(first.save(tmp_path / "first"), words=refilled)
    assert set(pairs(first)) - set(pairs(second)) == {pairs(first)[3]} and len(second.table) == 20


def test_a_nonword_stays_beside_a_new_word_that_is_like_it_but_not_the_same(tmp_path):
    folder = make_nonwords(["window", "garden"], seed=1).save(tmp_path / "first")
    edit_nonwords(folder, ["snarvo", "gontle"])
    made = replace_nonwords(folder, words=["window", "garden", "snarve", "gontle"])
    assert made.table["nonword"][0] == "snarvo" and "snarvo: too like" in made.warnings[-1]
    assert made.table["nonword"][1] != "gontle" and "among the words: gontle" in made.notes[-2]


def test_words_that_had_too_few_nonwords_get_no_more(tmp_path):
    folder = make_nonwords(["window", "garden", "basket"], per_word=2, seed=1).save(tmp_path / "n")
    table = pd.read_csv(folder / "nonwords.csv")[:3]
    table.to_csv(folder / "nonwords.csv", index=False)
    (folder / "shortfall.csv").write_text("word,made,reason\ngarden,1,few\nbasket,0,none\n")
    made = replace_nonwords(folder, table["nonword"][0])
    assert made.table["nonword"][1:].tolist() == table["nonword"][1:].tolist()
    assert made.shortfall[["word", "made"]].values.tolist() == [["garden", 1], ["basket", 0]]
    assert pairs(repeat(made.save(tmp_path / "again"))) == pairs(made)


@pytest.mark.parametrize(
    "options",
    [
        {"count": 8},
        {"words": ["telephone", "harmony"], "blend": True},
        {"words": ["train", "window", "dream"], "pseudohomophones": True},
    ],
)
def test_other_kinds_of_nonword_stay_too(options, tmp_path):
    first = make_nonwords(seed=1, **options)
    second = replace_nonwords(first.save(tmp_path / "first"), first.table["nonword"][0], seed=2)
    assert len(second.table) == len(first.table) and not second.failed_screens
    assert len(first.table.merge(second.table)) == len(first.table) - 1
