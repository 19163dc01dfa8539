"""Every step under Wine and on Linux, from the same files and seeds."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from optseg.core.step import steps

RUN_COMMANDS = Path(__file__).with_name("run_commands.py")
CONTRAST = "--contrast frequency=low:..3.5,high:4.3.. --where letters=5..7"
# Each command follows the name of its step. Later commands use what earlier ones have made.
COMMANDS = [
    ("make_lists", f"lists --size 12 {CONTRAST} --match letters,old20 --seed 1 --out words"),
    ("make_lists", "lists pool.xlsx --lists 3 --match rating,length,room --seed 1 --out split"),
    ("make_lists", "lists 'фото é' --lists 2 --match luminance,contrast --seed 1 --out pictures"),
    ("replace_items", "lists --from words --where letters=5..6 --seed 2 --out words-2"),
    ("check_lists", "check pool.sav --by room --match rating,length --out checked"),
    ("annotate", "annotate слова.txt --language ru --add frequency,ipa --out слова.csv"),
    ("make_nonwords", "nonwords words --seed 1 --out items"),
    ("replace_nonwords", "nonwords words-2 --from items --seed 2 --out items-2"),
    ("make_primes", "primes items --kinds transposed,unrelated --seed 1 --out primed"),
    ("replace_primes", "primes items-2 --from primed --seed 2 --out primed-2"),
    ("find_cognates", "cognates wordlists --predict pise --out cognates"),
    ("compare_sounds", "sounds compare blick blorp"),
    ("train_sounds", "sounds train counts.csv --width 16 --epochs 3 --seed 1 --out model"),
    ("sound_changes", "sounds changes k"),
    ("new_study", "study new ld --task lexical-decision --items primed --prime-ms 50 --seed 1"),
    ("new_study", "study new rating --seed 1"),
    ("set_study", "study set ld --participants 12"),
    ("set_study", "study set rating --participants 12"),
    (
        "simulate_study",
        "study simulate ld --participants 12 --effect prime_type=transposed:-30 --seed 1",
    ),
    ("simulate_study", "study simulate rating --participants 12 --seed 1"),
    ("simulate_power", "power --design crossed --d 0.5 --n-items 16 --seed 1 --out power"),
    ("expected_reliability", "power rating --participants 5,10 --seed 1 --out reliability"),
    ("analyse", "analyse ld/simulated --out effects"),
    ("score", "score rating/simulated --out scores"),
    ("associate", "associate scores --seed 1 --out associations"),
    ("export_study", "study export ld --to builder --out builder"),
    ("export_study", "study export rating --to jatos --out rating.jzip"),
    ("collect_study", "study collect office lab"),
    ("study_status", "study status office"),
    ("withdraw_participant", "study withdraw office --participant 2 --yes"),
    ("close_study", "study close office --yes"),
    ("train_vectors", "train-vectors corpus.txt --ngrams 2 --dimensions 8 --out vectors.bin"),
    # This fits its networks in other processes.
    ("associate", "associate names.csv --vectors vectors.bin --seed 1 --out predicted"),
]
# These steps wait for a person or need pretrained models, so each has a test of its own.
TESTED_APART = {
    "serve_study": "test_wine_servers.py",
    "open_app": "test_wine_servers.py",
    "run_study": "test_wine_window.py",
    "study_timing": "test_wine_window.py",
    "screen_puns": "test_wine_models.py",
}
# These folders hold fitted numbers, whose last digits may differ. All others must be the same.
FITTED = {"model", "cognates", "effects", "scores", "associations", "predicted"}
LAST_DIGIT = 1.5e-5  # fitted numbers are saved with five or six decimals
# These say when and where a file was made, or hold the hash of a file that does.
COLUMNS_OF_ORIGIN = ["time", "versions"]
LINES_OF_ORIGIN = ("machine = ", "responses = ")


def test_no_step_is_left_out():
    assert {name for name, _ in COMMANDS} | set(TESTED_APART) == set(steps())
    for name, command in COMMANDS:
        assert command.startswith(steps()[name].command + " ")
    for name, file in TESTED_APART.items():
        words = ", ".join(f'"{word}"' for word in steps()[name].command.split())
        assert words in Path(__file__).with_name(file).read_text("utf-8")


def write_inputs(folder, root):
    import pyreadstat

    rng = np.random.default_rng(1)
    pool = pd.DataFrame({"item": [f"ítem{number}" for number in range(60)]})
    pool["rating"], pool["length"] = rng.normal(5, 1, 60).round(2), rng.integers(3, 9, 60)
    pool["room"] = rng.choice(["kitchen", "bath"], 60)
    pool.to_excel(folder / "pool.xlsx", index=False)
    pyreadstat.write_sav(pool, folder / "pool.sav")
    (folder / "фото é").mkdir()
    for name in "aBcDéFжH":
        pixels = rng.integers(0, rng.integers(100, 256), (30, 40, 3), np.uint8)
        Image.fromarray(pixels).save(folder / "фото é" / f"{name}.png")
    (folder / "слова.txt").write_text("кошка\nсобака\nёжик\n", "utf-8")
    (folder / "corpus.txt").write_text(
        "the quick brown fox jumps over a lazy dog at the café " * 9, "utf-8"
    )
    counts = {"source": list("ptkfsʃbdɡvzʒ"), "target": list("bdɡvzʒptkfsʃ"), "count": range(1, 13)}
    pd.DataFrame(counts).to_csv(folder / "counts.csv", index=False)
    names = [a + vowel + b for a in "bdgptk" for vowel in "aiu" for b in "ms"]
    sizes = pd.DataFrame({"item": names, "size": rng.normal(size=len(names)).round(2)})
    sizes.to_csv(folder / "names.csv", index=False)
    # Windows would sort these two files the other way round.
    (folder / "wordlists").mkdir()
    old = [a + b + c + "a" for a in "ptkmn" for b in "iu" for c in "lsrd"]
    for language, forms in (("Old", old), ("new", [form.replace("p", "f") for form in old])):
        words = pd.DataFrame({"language": language, "concept": old, "ipa": forms})
        words.to_csv(folder / "wordlists" / f"{language}.csv", index=False)
    stored = root / "tests" / "experiment" / "format_1"
    shutil.copytree(stored, folder / "lab")
    shutil.copytree(stored, folder / "office", ignore=shutil.ignore_patterns("data"))


@pytest.fixture(scope="module")
def folders(wine, start_on_linux, root, tmp_path_factory):
    """Run all the commands on both systems. Return the project folders, with Windows' first."""
    windows, linux = (tmp_path_factory.mktemp(name) / "Étude слов" for name in ("windows", "linux"))
    linux.mkdir()
    write_inputs(linux, root)
    shutil.copytree(linux, windows)
    arguments = [RUN_COMMANDS, "../outcomes.json"]
    with (
        wine.python(windows, *arguments) as first,
        start_on_linux([sys.executable, *arguments], linux) as second,
    ):
        for program in (first, second):
            program.tell(json.dumps([command for _, command in COMMANDS]))
        first.finish()
        second.finish()
    return windows, linux


def outcomes_of(command, folders):
    """Return the command's exit code and output on each system."""
    files = (folder.with_name("outcomes.json") for folder in folders)
    return [json.loads(file.read_bytes())[command] for file in files]


def files_in(folder, pattern="*"):
    paths = (path.relative_to(folder) for path in folder.rglob(pattern) if path.is_file())
    return sorted(path for path in paths if path.suffix != ".lock")  # which Windows deletes


def read_cells(path, as_text):
    read = pd.read_csv if path.suffix == ".csv" else partial(pd.read_excel, engine="openpyxl")
    table = read(path, dtype=str if as_text else None)
    return table.drop(columns=COLUMNS_OF_ORIGIN, errors="ignore")


def sorted_by_text(table):
    return table.sort_values(list(table.select_dtypes(exclude="number")), ignore_index=True)


@pytest.mark.wine
@pytest.mark.parametrize("command", [command for _, command in COMMANDS])
def test_the_command_works(folders, command):
    for code, output in outcomes_of(command, folders):
        assert code == 0, output


@pytest.mark.wine
@pytest.mark.parametrize("step", ["compare_sounds", "sound_changes"])
def test_a_step_that_saves_nothing_prints_the_same(folders, step):
    on_windows, on_linux = outcomes_of(dict(COMMANDS)[step], folders)
    assert on_windows == on_linux


@pytest.mark.wine
def test_the_same_files_are_made(folders):
    assert files_in(folders[0]) == files_in(folders[1])


@pytest.mark.wine
@pytest.mark.parametrize("pattern", ["*.csv", "*.xlsx"])
def test_the_tables_are_the_same(folders, pattern):
    names = files_in(folders[1], pattern)
    assert len(names) > 20
    for name in names:
        is_exact = name.parts[0] not in FITTED
        tables = [read_cells(folder / name, as_text=is_exact) for folder in folders]
        if name.name == "weights.csv":  # its rows are in order of size, and some nearly tie
            tables = [sorted_by_text(table) for table in tables]
        pd.testing.assert_frame_equal(*tables, rtol=1e-5, atol=LAST_DIGIT, obj=str(name))


@pytest.mark.wine
@pytest.mark.parametrize("pattern", ["*.toml", "design.json", "*.psyexp", "*.R"])
def test_the_settings_fingerprints_and_texts_are_the_same(folders, pattern):
    def lines_of(path):
        lines = path.read_bytes().decode().split("\n")
        return [line for line in lines if not line.startswith(LINES_OF_ORIGIN)]

    names = files_in(folders[1], pattern)
    assert names
    for name in names:
        assert lines_of(folders[0] / name) == lines_of(folders[1] / name), name
