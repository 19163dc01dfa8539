"""Identity, transposed, substituted and unrelated primes, and their rotation."""

from pathlib import Path

import pandas as pd
import pytest
from messages import facts

import optseg
from optseg import OptsegError
from optseg.files.tables import read_table
from optseg.languages import language_pack
from optseg.stimuli.lists.roles import column_roles

KINDS = "identity,transposed,substituted,unrelated"
WORDS = "garden window basket pencil market silver doctor winter".split()
# 22 rare and 22 frequent words, each of which can have every kind of prime.
TARGETS = """bedpan blowout boast bonanza confetti cooker crepe fatigue fixture fluff graph matron
paradox replay simmer smudge stampede staple trader turnoff vigil wildlife attorney beach behavior
catch choice diamond family garden hotel hundred killer memory moment package pride remind safety
schedule student stuff suicide uniform"""


def check_forms(made, language, vowels):
    real = language.real_words()
    for target, primes in made.side_by_side().iterrows():
        assert primes["identity"] == target
        target, (_, swapped, replaced, other) = language.lower(target), primes.map(language.lower)
        assert len(target) == len(swapped) == len(replaced) == len(other)
        at, after = (i for i in range(len(target)) if target[i] != swapped[i])
        assert 0 < at == after - 1 < len(target) - 2
        assert swapped[at : at + 2] == target[after] + target[at]
        assert [i for i in range(len(target)) if target[i] != replaced[i]] == [at, after]
        assert not set(replaced[at : at + 2]) & set(target[at : at + 2])
        assert [x in vowels for x in replaced] == [x in vowels for x in target]
        assert swapped not in real and replaced not in real
        assert all(a != b for a, b in zip(target, other, strict=True))
        assert (other in real) == (target in real)
        assert not any(own in language.offensive for own in (swapped, replaced, other))


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    words = optseg.make_lists(
        TARGETS.split(), size=22, contrast="frequency=low:..3.3,high:4.3..", match="letters,old20",
        seed=1, effort=0.05,
    )  # fmt: skip
    return optseg.make_nonwords(words, seed=1).save(tmp_path_factory.mktemp("primes") / "items")


@pytest.fixture(scope="module")
def made(items):
    return optseg.make_primes(items, kinds=KINDS, seed=1)


@pytest.mark.slow
def test_every_prime_is_what_its_kind_says(made):
    assert made.left_out.empty and len(made.table) == 4 * 88
    check_forms(made, language_pack("en"), "aeiouy")
    words = made.table.query("prime_type == 'unrelated' and lexicality == 'word'")
    assert (words["prime_frequency"] - words["frequency"]).abs().max() < 0.3
    screens = optseg.annotate(words["prime"].tolist(), "inflected,name_like,sensitive")
    assert (screens.iloc[:, 1:] == "no").all(axis=None)


@pytest.mark.slow
def test_lists_are_even_and_matched_within_each_cell(made, check_rotation):
    check_rotation(made.table, ["lexicality", "condition"])
    targets = made.table.drop_duplicates("target")
    for feature in ("letters", "old20", "frequency"):
        means = targets.groupby(["lexicality", "condition", "list"])[feature].mean()
        gap = means.groupby(level=[0, 1]).agg(lambda own: own.max() - own.min()).max()
        gap /= targets[feature].std()
        assert gap < 0.35
        assert made.balance.query("feature == @feature")["gap"].max() == pytest.approx(
            gap, abs=1e-3
        )


@pytest.mark.slow
def test_the_folder_passes_on_the_targets_columns_and_roles(made, items, tmp_path):
    folder = made.save(tmp_path / "primed")
    given, table = read_table(items), read_table(folder)
    assert table.columns[:5] == ["target", "prime_type", "prime", "group", "list"]
    assert not (folder / "items.csv").exists()
    own = [name for name in given.columns[1:] if name != "list"]
    before = given.typed_frame().set_index("word").loc[table.text("target"), own]
    pd.testing.assert_frame_equal(
        *(t.reset_index(drop=True) for t in (before, table.typed_frame()[own]))
    )
    old, new = (
        pd.read_csv(place / "codebook.csv").set_index(["file", "column"]).loc[file].loc[own]
        for place, file in [(items, "items.csv"), (folder, "primes.csv")]
    )
    pd.testing.assert_frame_equal(old, new)
    assert column_roles(table) == column_roles(read_table(made), made) == column_roles(given)
    assert column_roles(table).matched == ["letters", "old20"]
    seen = pd.read_excel(folder / "conditions/group_3.xlsx", engine="openpyxl")
    assert seen["prime"].tolist() == made.table.query("group == 3")["prime"].tolist()
    assert optseg.load(folder).table["prime"].tolist() == made.table["prime"].tolist()
    assert optseg.repeat(folder).table.equals(made.table)


@pytest.mark.slow
def test_replacing_keeps_the_other_primes_and_the_lists(made, tmp_path):
    rows = [2, 3, len(made.table) - 1]  # substituted, and unrelated to a word and to a nonword
    rejected = made.table["prime"][rows].tolist()
    second = optseg.replace_primes(made.save(tmp_path / "first"), rejected)
    assert made.table.index[made.table["prime"] != second.table["prime"]].tolist() == rows
    assert second.table["group"].equals(made.table["group"])
    third = optseg.replace_primes(second.save(tmp_path / "second"), second.table["prime"][3])
    assert not third.table["prime"].isin([*rejected, second.table["prime"][3]]).any()
    with pytest.raises(OptsegError, match=facts("no prime", "`targets`")):
        optseg.replace_primes(tmp_path / "first", made.table["target"][0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "vowels"), [("es", "aeiouyáéíóúü"), ("de", "aeiouyäöüé"), ("he", "")]
)
def test_a_folder_keeps_its_language(code, vowels, tmp_path, check_rotation):
    words = optseg.make_lists(
        language=code, size=16, match="letters", where="letters=6..8", seed=1, effort=0.05
    )
    made = optseg.make_primes(words.save(tmp_path / "words"), kinds=KINDS, seed=1)
    assert made.table["target"].nunique() >= 14
    check_forms(made, language_pack(code), vowels)
    check_rotation(made.table)
    # German nouns have their capital in every kind of prime.
    assert made.table["prime"].str.istitle().equals(made.table["target"].str.istitle())


def test_a_lexicon_of_counts_is_remembered_and_matched_in_logs(tmp_path):
    known = [word for word in language_pack("en").lexicon[200:4000] if len(word) == 6]
    lexicon = pd.DataFrame({"word": known, "count": [10**6 // (5 + i) for i in range(len(known))]})
    words = optseg.make_lists(known[20::40], lexicon=lexicon, n_lists=2, match="frequency", seed=1)
    made = optseg.make_primes(words.save(tmp_path / "words"), seed=1)
    other = made.table.query("prime_type == 'unrelated'")
    assert other["prime"].isin(known).all()
    assert (other["prime_frequency"] / other["frequency"]).between(0.4, 2.5).all()
    assert other.set_index("target")["list"].to_dict() == dict(words.items[["word", "list"]].values)


def test_targets_without_a_prime_are_named_with_the_reason():
    table = pd.DataFrame(
        {
            "word": [*WORDS, "salt", "cat", "deed", "ice cream", "malp"],
            "lexicality": ["word"] * 12 + ["nonword"],
            "template": [""] * 12 + ["salt"],
        }
    )
    made = optseg.make_primes(table, kinds="transposed,substituted", seed=1)
    assert made.table["target"].unique().tolist() == WORDS
    assert dict(made.left_out[["target", "reason"]].values) == {
        "salt": 'no transposed prime: "slat" is a word or a name',
        "cat": "no transposed prime: it has fewer than two inner letters",
        "deed": "no transposed prime: its inner letters are the same",
        "ice cream": "no transposed prime: it is not one word of letters",
        "malp": 'its word "salt" is left out',
    }
    assert "5 of 13 targets" in made.warnings[0] and "ice cream" in made.report()


def test_no_swap_spells_something_offensive():
    table = pd.DataFrame({"target": ["fcuky", "sihty"], "lexicality": "nonword"})
    made = optseg.make_primes(table, kinds="transposed", seed=1)
    assert made.table["prime"].tolist() == ["fckuy", "sithy"]


@pytest.mark.slow
def test_the_warning_gives_a_command_that_mends_the_lists(run):
    Path("pool.txt").write_text("\n".join([*WORDS, "salt"]))
    Path("keep.txt").write_text("salt")
    code, printed = run("lists pool.txt --lists 2 --size 3 --match letters --keep keep.txt --out w")
    assert code == 0, printed
    code, printed = run("primes w --kinds identity,transposed --out primed")
    assert code == 0 and "salt: no transposed prime" in printed
    (mend,) = (line for line in printed.splitlines() if ": optseg lists" in line)
    assert run(mend.partition(": optseg ")[2] + " --out w-2")[0] == 0
    assert run("primes w-2 --kinds identity,transposed --out primed-2")[0] == 0
    assert optseg.load("primed-2").table["target"].nunique() == 6


def test_own_columns_and_capitals_are_kept():
    table = pd.DataFrame({"n": range(9), "Target": [*map(str.upper, WORDS), "FLURP"], "Group": 7})
    made = optseg.make_primes(table, seed=1)
    assert made.table["prime"].str.isupper().all() and (made.table["Group_original"] == 7).all()
    assert made.table.query("lexicality == 'nonword'")["target"].unique().tolist() == ["FLURP"]
    assert "FLURP" in made.notes[0] and "Group_original" in " ".join(made.notes)


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        (WORDS, {"kinds": "transpozed"}, 'Did you mean "transposed"'),
        (WORDS, {"kinds": "identity,identity"}, "identity twice"),
        (WORDS, {"kinds": "related"}, "Related primes need"),
        (WORDS, {"kinds": "control"}, facts("related", "`kinds`")),
        ([*WORDS, "Garden"], {}, r'repeats "garden" \(rows 2 and 10\)'),
        ([f"word{n}" for n in range(10_001)], {}, "10,001 targets.* at most 10,000"),
        (["cat"], {"kinds": "transposed"}, facts("no target", "every kind")),
        (["the cat sat down", "a dog ran home"], {}, facts("words and nonwords", "`id`")),
        (pd.DataFrame({"word": ["cat"], "lexicality": ["noun"]}), {}, 'row 2: "lexicality" holds'),
    ],
)
def test_refusals(targets, options, message):
    with pytest.raises(OptsegError, match=message):
        optseg.make_primes(targets, **options)


def test_small_values_keep_their_digits():
    words = "garden window bottle candle forest pencil".split()
    targets = pd.DataFrame({"word": words, "share": [0.000024 + n / 1e7 for n in range(6)]})
    made = optseg.make_primes(targets, match="share", seed=1)
    means = made.balance[["mean_1", "mean_2"]].to_numpy()
    assert means == pytest.approx(0.0000243, abs=2e-7) and "<td>2.4e-05</td>" in made.report()
