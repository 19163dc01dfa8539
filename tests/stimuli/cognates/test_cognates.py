import random
import re

import pandas as pd
import pytest
from messages import facts, mentions

import optseg
from optseg import OptsegError, find_cognates
from optseg.experiment.study import load_study


def invented(rng):
    return "".join(rng.choice("ptkbdɡmnlrs") + rng.choice("aeiou") for _ in range(3))


def shifted(word):
    """Voiceless stops become fricatives between vowels, and the last vowel is lost."""
    return re.sub("(?<=.)[ptk](?=.)", lambda stop: "fθx"["ptk".index(stop[0])], word)[:-1]


@pytest.fixture(scope="module")
def wordlist():
    """Two simulated languages. Concepts 0 to 149 are cognates, and the other 100 are not."""
    rng = random.Random(0)
    old = [invented(rng) for _ in range(250)]
    new = [shifted(word if n < 150 else invented(rng)) for n, word in enumerate(old)]
    new[200] = old[7]
    rows = [
        (name, f"c{n}", w, w) for name, ws in (("Old", old), ("New", new)) for n, w in enumerate(ws)
    ]
    return pd.DataFrame(rows, columns=["language", "concept", "orthography", "ipa"])


@pytest.mark.slow
def test_planted_cognates_rules_and_a_false_friend_are_found(wordlist):
    found = find_cognates(wordlist, "old,new")
    assert found.pairs["cognate"][:150].all() and found.pairs["cognate"][150:].sum() <= 4
    rules = found.rules[found.rules["from"] == "Old"].set_index("environment")
    spirants, lost = rules.loc["after a vowel"], rules.loc["at the end of a word"]
    assert dict(spirants[["source", "target"]].values) == {"p": "f", "t": "θ", "k": "x"}
    assert sorted(lost["source"]) == list("aeiou") and set(lost["target"]) == {"∅"}
    assert spirants["rule"].nunique() == lost["rule"].nunique() == 1
    assert (spirants["count"] > 0.9 * spirants["of"]).all()
    assert found.predict("takopi, kʘna")["ipa_b"].tolist() == ["taxof", "kʘn"]
    assert found.false_friends.loc[0, ["concept_a", "concept_b"]].tolist() == ["c7", "c200"]
    shuffled = find_cognates(wordlist.sample(frac=1, random_state=0), "Old,New").pairs
    assert dict(shuffled[["concept", "probability"]].values) == dict(
        found.pairs[["concept", "probability"]].values
    )


@pytest.mark.slow
def test_unrelated_languages_have_next_to_none(wordlist):
    rng = random.Random(1)
    words = [invented(rng) for _ in wordlist.index]
    words[0] = words[250] = "film"
    found = find_cognates(wordlist.assign(orthography=words, ipa=words))
    assert found.pairs["cognate"][0]  # but a loan is one
    assert found.pairs["cognate"].sum() <= 5 and "Few pairs" in repr(found)


@pytest.mark.slow
def test_other_ways_to_give_the_same_words(wordlist, tmp_path):
    expected = (found := find_cognates(wordlist)).pairs
    is_old = wordlist["language"] == "Old"
    for table in [
        wordlist.rename(columns={"ipa": "Segments"}),
        wordlist.assign(language=wordlist["language"].mask(wordlist.index == 0, "old.")),
        wordlist.assign(segments=wordlist["ipa"].map(" ".join).where(is_old, "")),
        wordlist.assign(concept=wordlist["concept"].where(is_old, wordlist["concept"].str.upper())),
    ]:
        assert find_cognates(table).pairs.equals(expected)
    assert len(find_cognates(wordlist.replace({"c1": "C0"})).pairs) == 250
    files = {"a.csv": "pata\nkiki", "b.txt": "ipa\npata\nkiki", "c.csv": "word,ipa\nx,pata\ny,kiki"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        assert found.predict(tmp_path / name)["ipa_a"].tolist() == ["pata", "kiki"]


@pytest.mark.slow
def test_words_without_a_spelling_are_named(wordlist):
    spelled = wordlist.assign(orthography=wordlist["ipa"].str.upper())
    found = find_cognates(spelled.rename(columns={"orthography": "Spelling"}))
    assert found.pairs["word_a"].str.isupper().all()
    assert not any("No spelling" in note for note in found.notes)
    found = find_cognates(spelled.rename(columns={"orthography": "written"}))
    assert any("No spelling" in note for note in found.notes)


@pytest.mark.slow
def test_the_pairs_are_a_pool(wordlist, run, tmp_path):
    extra = pd.DataFrame(
        [("Old", "c0", "<b>", "bo"), ("New", "c1", "mute", "")], columns=wordlist.columns
    )
    pd.concat([wordlist, extra]).to_csv(tmp_path / "w.tsv", sep="\t", index=False)
    code, printed = run("cognates w.tsv --languages Old,New --predict pata --out c")
    assert code == 0 and "w.tsv, row 503" in printed and "paθ" in printed
    assert "<b>" not in (tmp_path / "c/report.html").read_text("utf-8")
    design = "--size 20 --contrast cognate --match word_a.letters --one-per concept"
    assert run(f"lists c {design} --effort 0.02 --out l")[0] == 0
    assert pd.read_csv("l/items.csv")["cognate"].value_counts().tolist() == [20, 20]


@pytest.mark.slow
def test_a_saved_result_loads_and_repeats(wordlist, run, tmp_path):
    (asked := tmp_path / "asked.txt").write_text("pata\nkiki")
    found = find_cognates(wordlist, predict=asked)
    loaded = optseg.load(found.save("c"))
    assert (repr(loaded), loaded.languages) == (repr(found), ("Old", "New"))
    for name in found.tables:
        pd.testing.assert_frame_equal(
            getattr(loaded, name), getattr(found, name), check_dtype=False
        )
    assert loaded.predict(asked).equals(found.predictions)
    asked.unlink()
    code, printed = run("cognates --recipe c --out again")
    assert code == 0 and mentions(printed, "same pairs", "recipe records.") and "paθ" in printed
    for name in ("optseg.json", "recipe.toml"):  # as 0.2.0 left it
        (tmp_path / "c" / name).unlink()
    assert optseg.load("c").alignments == found.alignments


@pytest.mark.slow
def test_a_listener_stops_the_aligning(wordlist):
    def listener(task, share):
        if task == "Aligning" and 0 < share < 1:
            raise optseg.Cancelled

    with pytest.raises(optseg.Cancelled), optseg.listening(listener):
        find_cognates(wordlist)


def test_refusals(wordlist):
    for table, languages, message in [
        (wordlist, "Old,Nwe", 'Did you mean "New"'),
        (wordlist, "Old,old", "two languages"),
        (wordlist.drop(columns="ipa"), None, 'column "ipa".*"segments"'),
        (
            wordlist.assign(ipa=wordlist["ipa"].mask(wordlist.index == 3, "b@d")),
            None,
            'row 5: In "b@d"',
        ),
        (wordlist[wordlist["concept"] < "c11"], None, "30 are needed"),
    ]:
        with pytest.raises(OptsegError, match=message):
            find_cognates(table, languages)


@pytest.mark.parametrize(("file", "least"), [("kessler.tsv", 0.9), ("iecor_subset.tsv", 0.88)])
def test_english_and_german_against_the_experts(data, file, least):
    table = pd.read_csv(data / "sounds/cognates_gold" / file, sep="\t", keep_default_na=False)
    pairs = find_cognates(table.drop(columns=["cognate_set", "loan"]), "English,German").pairs
    sets = table.set_index(["language", "concept", "orthography"])["cognate_set"].to_dict()
    gold = pairs.apply(
        lambda p: sets["English", p.concept, p.word_a] == sets["German", p.concept, p.word_b],
        axis=1,
    )
    assert 2 * (gold & pairs["cognate"]).sum() / (gold.sum() + pairs["cognate"].sum()) >= least


def test_a_cldf_folder_gives_what_its_table_gives(data):
    sources = [
        data / "sounds/cognates_gold" / n for n in ("kessler.tsv", "kesslersignificance_cldf")
    ]
    table, cldf = (find_cognates(source, "English,German").pairs for source in sources)
    assert table[["word_a", "word_b", "cognate"]].equals(cldf[["word_a", "word_b", "cognate"]])


def test_the_high_german_shift_in_northeuralex(data, tmp_path):
    files = [data / f"sounds/northeuralex/original_v0.9/{name}.csv" for name in ("swe", "deu")]
    found = find_cognates(files)
    assert "swe t : deu s after a vowel  (21 of 79; fot : Fuß)" in repr(found)
    assert optseg.load(found.save(tmp_path)).alignments == found.alignments


def test_the_folder_remembers_its_languages(wordlist, tmp_path):
    folder = find_cognates(wordlist).save(tmp_path / "c")
    assert set(optseg.annotate(folder, "word_a.letters")["word_a.letters"]) == {6}
    with pytest.raises(OptsegError, match=facts('"frequency"', "New", "`norms`")):
        optseg.annotate(folder, "word_b.frequency")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_english_and_dutch_are_measured_each_in_its_own(data, tmp_path):
    from wordfreq import zipf_frequency

    found = find_cognates(data / "sounds/northeuralex/forms_20lang.tsv", "eng,nld")
    friends = set(found.false_friends["pair"])
    assert {"slim / slim", "spin / spin", "boot / boot"} <= friends
    assert not {"land / land", "letter / letter"} & friends and "land / land" in str(found)
    table = optseg.annotate(
        found.save(tmp_path / "c") / "pairs.csv", "word_a.frequency,word_b.frequency"
    )
    row = table.set_index("pair").loc["horse / paard"]
    assert (
        row["word_b.frequency"] == zipf_frequency("paard", "nl") and row["word_a.frequency"] > 4.5
    )


@pytest.fixture(scope="module")
def bilingual():
    """A model-written list. Its IPA is only the spelling, and most words are made up."""
    rng = random.Random(2)
    real = "family familia animal animal moon luna limb rama correct justo correct correcto "
    real += "area comarca dog perro squirrel ardilla distance distancia"
    words = real.split()
    pairs = list(zip(words[::2], words[1::2], strict=True))
    pairs += [(word := invented(rng).replace("ɡ", "g"), word + "s") for _ in range(40)]
    rows = [
        (language, pair[0], word, word.replace("á", "a"))
        for pair in pairs
        for language, word in zip(("English", "Spanish"), pair, strict=True)
    ]
    return pd.DataFrame(rows, columns=["language", "concept", "orthography", "ipa"])


@pytest.mark.slow
def test_cognates_look_alike_and_controls_have_no_look_alike(bilingual):
    items = find_cognates(bilingual).items.set_index("word_a")
    assert items.loc[["family", "correct"], "word_b"].tolist() == ["familia", "correcto"]
    assert items["cognate"][["family", "correct"]].all() and not items["cognate"]["squirrel"]
    assert "area" not in items.index  # the list lacks área
    assert (items["spelling_overlap"][items["cognate"]] > 0.5).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("column", "language"), [(None, "en"), ("word_b", "es")])
def test_the_manuals_recipe_from_the_word_list_to_a_study(data, tmp_path, column, language):
    found = find_cognates(data / "sounds/northeuralex/forms_20lang.tsv", "eng,spa")
    assert found.pairs.set_index("pair")["cognate"][["moon / luna", "limb / rama"]].all()
    cognates, controls = (set(found.items["word_a"][found.items["cognate"] == c]) for c in (1, 0))
    assert not {"moon", "limb"} & cognates and not {"correct", "area"} & controls
    lists = optseg.make_lists(
        found.save(tmp_path / "c"), size=30, contrast="cognate", one_per="concept", effort=0.05,
        match="word_a.frequency,word_b.frequency,word_a.letters,phonemes_b", seed=1,
    )  # fmt: skip
    assert set(lists.items["word_a"]) <= cognates | controls
    items = optseg.make_nonwords(lists.save(tmp_path / "l"), id=column, seed=1).save(tmp_path / "n")
    primes = optseg.make_primes(items, seed=1).save(tmp_path / "p")
    study = load_study(optseg.new_study(tmp_path / "s", items=primes, task="lexical-decision"))
    shown = set(study.items["item"][study.items["expected"] == "word"])
    assert len(shown) > 55 and shown <= set(lists.items[column or "word_a"])
    assert study.settings.language == language
    assert optseg.annotate(primes, "wordfreq")["wordfreq"].notna().mean() >= 0.5


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_lists_of_pairs_give_later_steps_their_first_words(bilingual, tmp_path):
    folder = find_cognates(bilingual).save(tmp_path / "c")
    lists = optseg.make_lists(
        folder / "pairs.csv", size=3, match="word_b.frequency", one_per="concept", effort=0.02,
        where="word_b.frequency=4..", seed=1,
    ).save(tmp_path / "l")  # fmt: skip
    words = set(pd.read_csv(lists / "items.csv")["word_a"])
    assert set(optseg.make_nonwords(lists, seed=1).table["word"]) == words
    assert set(optseg.make_primes(lists, seed=1).table["target"]) == words
    study = optseg.new_study(tmp_path / "s", items=lists, task="recognition")
    assert set(load_study(study).items["item"]) == words
