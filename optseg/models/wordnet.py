"""WordNet 3.0, through nltk: optseg's download, or a copy that nltk already has."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from optseg.core.errors import OptsegError
from optseg.core.progress import progress_bar
from optseg.core.slow_imports import nltk
from optseg.files import resources
from optseg.files.cache import Arrays, cached_arrays, pack_texts, unpack_texts
from optseg.files.disk import sha256_of


def wordnet_file() -> Path:
    """Return the path of wordnet.zip: optseg's copy, or else nltk's, or else a new download.

    nltk takes over a second to import. So its file is copied to optseg's downloads, where later
    runs find it without asking nltk.
    """
    if downloaded := resources.downloaded_file("wordnet"):
        return downloaded
    try:
        nltk_file = Path(nltk.data.find("corpora/wordnet.zip").zipfile.filename)
    except LookupError:
        return resources.fetch_resource("wordnet")
    with suppress(OSError):  # A cache that cannot be written only costs time.
        resources.add_local_copy("wordnet", nltk_file)
    return nltk_file


@cache
def load_wordnet() -> Any:
    """Return nltk's reader of WordNet, which is downloaded first if need be."""
    return open_wordnet(wordnet_file())


def open_wordnet(path: Path) -> Any:
    """Open a wordnet.zip with nltk, and return its reader. Refuse a file that nltk cannot read."""

    class EnglishOnlyReader(nltk.corpus.reader.WordNetCorpusReader):  # type: ignore[name-defined]
        """A reader that makes no links to the wordnets of other languages."""

        def map_wn(self, version: str = "") -> None:
            """Skip the map to other wordnets, which takes seconds and needs a second copy."""

    nltk.data.path.append(str(path.resolve().parent))  # nltk reads only from folders listed here.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # nltk warns that other languages are missing.
            root = nltk.data.ZipFilePathPointer(str(path.resolve()), "wordnet/")
            return EnglishOnlyReader(root, None)
    except Exception as error:  # zipfile, nltk's checks and its parser each raise their own.
        raise OptsegError(f"nltk cannot read {path} as its wordnet.zip: {error}") from error


def _wordnet_spelling(word: str) -> str:
    """Return a word or phrase as WordNet lists it: "Ice Cream" is "ice_cream"."""
    return "_".join(word.lower().split())


def senses(words: Iterable[str]) -> list[list[Any]]:
    """Return nltk's synsets for each word and its base forms, in every part of speech."""
    synsets_of = load_wordnet().synsets
    return [list(dict.fromkeys(synsets_of(_wordnet_spelling(word)))) for word in words]


def sense_counts(words: Iterable[str]) -> list[int]:
    """Return how many senses WordNet has for each word and its base forms, or 0 for none."""
    count_of_form = _sense_count_table()
    return [count_of_form.get(_wordnet_spelling(word), 0) for word in words]


@cache
def _sense_count_table() -> dict[str, int]:
    """Return the number of senses of every form that has any.

    nltk takes seconds to load WordNet, so the table is kept in optseg's cache.
    """
    key = f"{sha256_of(wordnet_file())} {version('nltk')}"
    arrays = cached_arrays("sense-counts", key, _count_all_senses)
    return dict(zip(unpack_texts(arrays["forms"]), arrays["counts"].tolist(), strict=True))


def _count_all_senses() -> Arrays:
    """Have nltk count the senses of every form. Return the `forms` with any, and their `counts`."""
    batch_size = 5000
    count_of_form = {}
    with progress_bar("Counting WordNet's senses (once)") as progress:
        forms = sorted(_possible_forms(load_wordnet()))
        for start in range(0, len(forms), batch_size):
            batch = forms[start : start + batch_size]
            for form, synsets in zip(batch, senses(batch), strict=True):
                if synsets:
                    count_of_form[form] = len(synsets)
            progress(start / len(forms))
    return {
        "forms": pack_texts(count_of_form),
        "counts": np.array(list(count_of_form.values()), np.int16),
    }


def _possible_forms(corpus: Any) -> set[str]:
    """Return every spelling that nltk's WordNet reader could trace to one of its lemmas.

    Those are the lemmas, the lemmas with each of nltk's endings, and the listed irregular forms.
    """
    forms = set()
    for part_of_speech, substitutions in corpus.MORPHOLOGICAL_SUBSTITUTIONS.items():
        for lemma in corpus.all_lemma_names(part_of_speech):
            forms.add(lemma)
            for form_ending, lemma_ending in substitutions:
                if lemma.endswith(lemma_ending):
                    forms.add(lemma.removesuffix(lemma_ending) + form_ending)
    for file_name in corpus.fileids():
        if file_name.endswith(".exc"):
            forms.update(line.split()[0] for line in corpus.raw(file_name).splitlines())
    return forms
