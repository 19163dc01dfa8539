"""What everything.py asks of each step, and the inputs for it, drawn at random from a seed.

All responses are SIMULATED. Nothing here is timed.
"""
# ruff: noqa: C408 (the options read as they do in a call)

import csv
import gzip
import shutil
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from common import need
from wordfreq import top_n_list, word_frequency

import optseg
from optseg.experiment.storage import journal
from optseg.experiment.storage.responses import csv_file_bytes, journal_path

LEFT_OUT = {
    "run_study": "needs a person",
    "study_timing": "needs a display, and lasts as long as its trials",
    "serve_study": "never ends",
    "open_app": "never ends",
}
MATCH, EFFECT = "frequency,letters,old20", "prime_type=identity:-30"
LINEAGES = {"en": ["eng", "deu"], "es": ["spa", "ita"]}
SPELLINGS = {"en": ["night", "nyte"], "es": ["noche", "leche"]}


def kept(ending=""):
    """The method writes to the path that it is given, once. Its callers get that path."""

    def decorate(write):
        @wraps(write)
        def path_of(self, *given):
            name = "-".join(map(str, [write.__name__, self.language, self.seed, *given]))
            path, done = Path(name + ending), Path(f".{name}.done")
            if not done.exists():
                shutil.rmtree(path, ignore_errors=True)
                write(self, path, *given)
                done.touch()
            return str(path)

        return path_of

    return decorate


@dataclass
class Inputs:
    """Files in the current folder. Those that a step writes or changes go to `scratch`."""

    language: str
    seed: int
    scratch: Path = Path()

    def out(self, name="out"):
        return str(self.scratch / name)

    def copy(self, folder, *left_out):
        return str(shutil.copytree(folder, self.out("copy"), ignore=lambda *_: left_out))

    def first(self, folder, table, column):
        return list(pd.read_csv(Path(folder, table), keep_default_na=False)[column][:2])

    def drawn(self, choices, n):
        return np.random.default_rng(self.seed).permutation(np.array(choices, object))[:n]

    @kept()
    def lists(self, path, n):
        optseg.make_lists(**self.for_lists(n), seed=self.seed).save(path)

    def for_lists(self, n):
        return {"n_lists": 2, "size": n // 2, "match": MATCH, "language": self.language}

    @kept(".csv")
    def norms(self, path, n):
        """Words with a made-up score, which their length partly predicts."""
        common = [w for w in top_n_list(self.language, 30_000) if w.isalpha() and len(w) > 3]
        words = pd.Series(self.drawn(common, n))
        score = np.random.default_rng(self.seed).normal(words.str.len(), 4)
        pd.DataFrame({"word": words, "score": score}).to_csv(path, index=False)

    @kept()
    def nonwords(self, path, n):
        optseg.make_nonwords(self.lists(n), seed=self.seed).save(path)

    @kept()
    def primes(self, path, n):
        optseg.make_primes(self.nonwords(n // 2), seed=self.seed).save(path)

    @kept(".txt")
    def sentences(self, path, n):
        lines = need("puns/plain_sentences.txt").read_text("utf-8").splitlines()
        path.write_text("\n".join(self.drawn(lines, n)), "utf-8")

    @kept(".txt")
    def corpus(self, path, n):
        """Words in a random order, each as often as in the language."""
        words = top_n_list(self.language, 20_000)
        shares = np.array([word_frequency(word, self.language) for word in words])
        rng = np.random.default_rng(self.seed)
        lines = rng.choice(words, (n // 20, 20), p=shares / shares.sum())
        path.write_text("\n".join(map(" ".join, lines)), "utf-8")

    @kept(".csv")
    def wordlist(self, path, n):
        forms = pd.read_csv(need("sounds/northeuralex/forms_20lang.tsv"), sep="\t", dtype=str)
        forms = forms[forms["lang"].isin(LINEAGES[self.language])]
        chosen = self.drawn(forms["concept_id"].unique(), n)
        forms[forms["concept_id"].isin(chosen)].to_csv(path, index=False)

    @kept()
    def timed(self, path, people, n=160):
        optseg.new_study(path, task="lexical-decision", items=self.primes(n), seed=self.seed)
        optseg.set_study(path, participants=people)

    @kept()
    def rating(self, path, people, n=200):
        optseg.new_study(path, items=self.lists(n), seed=self.seed)
        optseg.set_study(path, participants=people)

    @kept()
    def finished(self, path, kind, people):
        """Simulated people, stored as real ones are: a CSV file and a journal each."""
        shutil.copytree(getattr(self, kind)(people), path)
        made = optseg.simulate_study(path, effect=[EFFECT] * (kind == "timed"), seed=self.seed)
        (data := path / "data").mkdir(exist_ok=True)
        journal.folder_for(data).mkdir(exist_ok=True)
        for file in made.glob("participant-*.csv"):
            with file.open(encoding="utf-8-sig", newline="") as lines:
                rows = [row | {"mode": "real"} for row in csv.DictReader(lines)]
            (data / file.name).write_bytes(csv_file_bytes([rows[0], *map(dict.values, rows)]))
            journal.write(
                own := journal_path(data, int(rows[0]["participant"]), rows[0]["rater"]), rows
            )
            journal.close(own)
        shutil.rmtree(made)

    @kept(".csv")
    def many(self, path, rows):
        """Different strings of letters, each with a score."""
        letters = str.maketrans("0123456789", "abekilonst")
        lines = (f"{str(10**6 + at).translate(letters)},{at % 97}\n" for at in range(rows))
        path.write_text("word,score\n" + "".join(lines))

    @kept(".csv")
    def many_raters(self, path, people):
        lines = (f"p{at // 3},w{at % 50},{at % 7 + 1}\n" for at in range(3 * people))
        path.write_text("participant,item,rating\n" + "".join(lines))

    @kept(".csv.gz")
    def packed(self, path, rows, columns):
        with gzip.open(path, "wb", 1) as file:
            file.write(",".join(["word", *map("c{}".format, range(1, columns))]).encode() + b"\n")
            for _ in range(rows // 1000):
                file.write((b",".join([b"ab"] * columns) + b"\n") * 1000)

    @kept(".xlsx")
    def workbook(self, path, megabytes):
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
            book.open("xl/worksheets/sheet1.xml", "w") as sheet,
        ):
            for _ in range(megabytes):
                sheet.write(b" " * 10**6)


class Case(NamedTuple):
    """Its name is that of its step, and then perhaps a colon and the kind of input."""

    unit: str
    sizes: tuple[int, ...]  # small, usual and large; or only one, if the input has no size
    values: Callable[[Inputs, int], dict[str, Any]]
    languages: tuple[str, ...] = ("en", "es")


WORDS, PEOPLE, CONCEPTS = ("words", (20, 200, 2000)), ("people", (8, 50, 500)), (30, 100, 1000)
TARGETS, TIMED = ("targets", (40, 160, 1600)), "lexical-decision"
CASES = {
    "make_lists": Case(*WORDS, lambda i, n: i.for_lists(n)),
    "replace_items": Case(*WORDS, lambda i, n: dict(
        folder=i.lists(n), rejected=i.first(i.lists(n), "items.csv", "word"))),
    "check_lists": Case(*WORDS, lambda i, n: dict(
        items=i.lists(n), by="list", match=MATCH, language=i.language)),
    "annotate": Case(*WORDS, lambda i, n: dict(
        items=i.norms(n), add="frequency,old20,phonemes", language=i.language, out=i.out("a.csv"))),
    "make_nonwords": Case(*WORDS, lambda i, n: dict(words=i.lists(n))),
    "replace_nonwords": Case(*WORDS, lambda i, n: dict(
        folder=i.nonwords(n), rejected=i.first(i.nonwords(n), "nonwords.csv", "nonword"))),
    "make_primes": Case(*TARGETS, lambda i, n: dict(
        targets=i.nonwords(n // 2), kinds="identity,transposed,substituted,unrelated")),
    "replace_primes": Case(*TARGETS, lambda i, n: dict(
        folder=i.primes(n), rejected=[unrelated_prime(i.primes(n))])),
    "screen_puns": Case("sentences", (10, 100, 1000), lambda i, n: dict(
        sentences=i.sentences(n)), ("en",)),
    "find_cognates": Case("concepts", CONCEPTS, lambda i, n: dict(wordlist=[i.wordlist(n)])),
    "compare_sounds": Case("pair", (1,), lambda i, _: dict(
        zip("ab", SPELLINGS[i.language], strict=True), language=i.language)),
    "sound_changes": Case("sound", (1,), lambda *_: dict(source="k"), ("en",)),
    "train_sounds": Case("concepts", (100, 300, 1000), lambda i, n: dict(
        data=[i.wordlist(n)], kind="correspondence")),
    "simulate_power": Case(*TARGETS, lambda i, n: dict(
        lists=i.timed(48, n), effect=EFFECT, target=0.8)),
    "simulate_power:d": Case("items", (16, 80, 800), lambda _, n: dict(
        design="counterbalanced", d=0.3, n_items=str(n)), ("en",)),
    "simulate_power:accuracy": Case("items", (16, 80, 800), lambda _, n: dict(
        design="counterbalanced", outcome="accuracy", baseline=0.8, effect="0.3", item_sd=0.5,
        participant_sd=0.5, participant_item_sd=0, participant_slope_sd=0.1, item_slope_sd=0.1,
        participants="20,40", n_items=str(n)), ("en",)),
    "expected_reliability": Case(*PEOPLE, lambda i, n: dict(folder=i.rating(n))),
    "new_study:timed": Case(*TARGETS, lambda i, n: dict(
        folder=i.out(), task=TIMED, items=i.primes(n))),
    "new_study:rating": Case(*WORDS, lambda i, n: dict(folder=i.out(), items=i.lists(n))),
    "set_study:timed": Case(*PEOPLE, lambda i, n: dict(folder=i.copy(i.timed(48)), participants=n)),
    "set_study:rating": Case(*PEOPLE, lambda i, n: dict(
        folder=i.copy(i.rating(48)), participants=n)),
    "study_status": Case(*PEOPLE, lambda i, n: dict(folder=i.finished("timed", n))),
    "load": Case(*PEOPLE, lambda i, n: dict(folder=i.finished("timed", n))),
    "collect_study": Case(*PEOPLE, lambda i, n: dict(
        folder=i.copy(i.finished("timed", n), "data", "data-journal"),
        copies=[i.finished("timed", n)])),
    "withdraw_participant": Case(*PEOPLE, lambda i, n: dict(
        folder=i.copy(i.finished("timed", n)), participant=3, yes=True)),
    "close_study": Case(*PEOPLE, lambda i, n: dict(
        folder=i.copy(i.finished("timed", n)), yes=True)),
    "export_study:jatos": Case(*PEOPLE, lambda i, n: dict(
        folder=i.copy(i.timed(n)), to="jatos", out=i.out("study.jzip"))),
    "export_study:builder": Case(*PEOPLE, lambda i, n: dict(
        folder=i.copy(i.timed(n)), to="builder", out=i.out())),
    "simulate_study": Case(*PEOPLE, lambda i, n: dict(folder=i.copy(i.timed(n)), effect=[EFFECT])),
    "score": Case(*PEOPLE, lambda i, n: dict(responses=i.finished("rating", n))),
    "analyse": Case(*PEOPLE, lambda i, n: dict(responses=i.finished("timed", n))),
    "associate": Case("words", (60, 300, 3000), lambda i, n: dict(
        scores=i.norms(n), language=i.language)),
    "train_vectors": Case("tokens", (10_000, 100_000, 1_000_000), lambda i, n: dict(
        corpus=i.corpus(n), out=i.out("model.bin"))),
}  # fmt: skip

# Input past a stated limit, and words that its refusal must have.
TOO_MUCH = {
    "make_lists:lists": ("1000", lambda i: dict(n_lists=10**8, size=10, match="letters")),
    "annotate:bytes": ("200 MB", lambda i: dict(items=i.packed(10**8, 4), add="letters")),
    "annotate:rows": ("2,000,000 rows", lambda i: dict(
        items=i.packed(6 * 10**7, 1), add="letters")),
    "annotate:cells": ("20,000,000 cells", lambda i: dict(
        items=i.packed(10**6, 60), add="letters")),
    "annotate:workbook": ("500 MB", lambda i: dict(items=i.workbook(600), add="letters")),
    "make_nonwords:count": ("100000", lambda i: dict(count=10**9)),
    "make_nonwords:words": ("20,000", lambda i: dict(words=i.many(500_000))),
    "make_primes": ("10,000", lambda i: dict(targets=i.many(500_000))),
    "screen_puns": ("50,000", lambda i: dict(sentences=i.many(500_000))),
    "compare_sounds": ("100 sounds", lambda i: dict(a=f"/{'pa' * 5000}/", b=f"/{'ta' * 5000}/")),
    "train_sounds": ("1024", lambda i: dict(data=[i.wordlist(30)], width=10**6)),
    "simulate_power:items": ("10,000", lambda i: dict(d=0.3, design="crossed", n_items="9000000")),
    "simulate_power:people": ("10,000", lambda i: dict(
        d=0.3, design="crossed", n_items="20", participants="10..1000000000")),
    "set_study": ("5000", lambda i: dict(folder=i.copy(i.rating(8)), participants=10**8)),
    "simulate_study": ("1 to 8", lambda i: dict(folder=i.copy(i.rating(8)), participants=10**8)),
    "score": ("5,000 raters", lambda i: dict(responses=i.many_raters(50_000))),
    "associate": ("20,000", lambda i: dict(scores=i.many(500_000))),
}  # fmt: skip


def unrelated_prime(folder):
    primes = pd.read_csv(Path(folder, "primes.csv"), keep_default_na=False)
    return primes["prime"][primes["prime_type"] == "unrelated"].iloc[0]
