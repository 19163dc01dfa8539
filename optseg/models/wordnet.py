"""WordNet 3.0, through nltk: optseg's download, or a copy that nltk already has."""

import warnings
from collections.abc import Iterable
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
    """Return the path of wordnet.zip: optseg's copy, or else nltk's, or else a new download."""
    return resources.local_wordnet_file() or resources.fetch_resource("wordnet")


@cache
def load_wordnet() -> Any:
    """Return nltk's reader of WordNet, which is downloaded first if need be."""
    return open_wordnet(wordnet_file())


def open_wordnet(path: Path, offsets_only: bool = False) -> Any:
    """Open a wordnet.zip with nltk, and return its reader. Refuse a file that nltk cannot read.

    With `offsets_only`, the reader gives a number in place of each synset, which identifies it
    within its part of speech. That is enough for counting, and saves parsing the synsets.
    """

    class EnglishOnlyReader(nltk.corpus.reader.WordNetCorpusReader):  # type: ignore[name-defined]
        """A reader that makes no links to the wordnets of other languages."""

        def map_wn(self, version: str = "") -> None:
            """Skip the map to other wordnets, which takes seconds and needs a second copy."""

    class OffsetReader(EnglishOnlyReader):
        """A reader that finds a word's synsets by nltk's rules, but does not parse them."""

        def synset_from_pos_and_offset(self, pos: str, offset: int) -> int:
            """Return the synset's offset in its data file, in place of the synset."""
            return offset

    reader_class = OffsetReader if offsets_only else EnglishOnlyReader
    nltk.data.path.append(str(path.resolve().parent))  # nltk reads only from folders listed here.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # nltk warns that other languages are missing.
            root = nltk.data.ZipFilePathPointer(str(path.resolve()), "wordnet/")
            return reader_class(root, None)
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
    count_of_form: dict[str, int] = {}
    with progress_bar("Counting WordNet's senses (once)") as progress:
        reader = open_wordnet(wordnet_file(), offsets_only=True)
        irregular_forms = _irregular_forms(reader)
        parts_of_speech = (reader.ADV, reader.ADJ, reader.VERB, reader.NOUN)
        for n_finished, part_of_speech in enumerate(parts_of_speech):
            progress(n_finished / len(parts_of_speech))
            for form in _regular_forms(reader, part_of_speech) | irregular_forms:
                # Two base forms may share a sense, which counts once.
                n_senses = len(set(reader.synsets(form, part_of_speech)))
                if n_senses:
                    count_of_form[form] = count_of_form.get(form, 0) + n_senses
    return {
        "forms": pack_texts(count_of_form),
        "counts": np.array(list(count_of_form.values()), np.int16),
    }


def _regular_forms(reader: Any, part_of_speech: str) -> set[str]:
    """Return the lemmas of a part of speech such as "n", bare and with each of nltk's endings."""
    lemmas = list(reader.all_lemma_names(part_of_speech))
    forms = set(lemmas)
    for form_ending, lemma_ending in reader.MORPHOLOGICAL_SUBSTITUTIONS[part_of_speech]:
        forms.update(
            lemma.removesuffix(lemma_ending) + form_ending
            for lemma in lemmas
            if lemma.endswith(lemma_ending)
        )
    return forms


def _irregular_forms(reader: Any) -> set[str]:
    """Return the irregular forms that WordNet lists, such as "geese", of every part of speech."""
    exception_files = [name for name in reader.fileids() if name.endswith(".exc")]
    return {line.split()[0] for name in exception_files for line in reader.raw(name).splitlines()}
