"""WordNet 3.0, through nltk: optseg's download, or a copy that nltk already has."""

import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from optseg.core.errors import OptsegError
from optseg.files import resources


@cache
def wordnet() -> Any:
    return reader(resources.fetch("wordnet"))


def reader(path: Path) -> Any:
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class English(WordNetCorpusReader):
        def map_wn(self, version: str = "") -> None:
            """The map to other languages' wordnets takes seconds, and needs a second copy."""

    nltk.data.path.append(str(path.resolve().parent))  # nltk reads only from folders listed here
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that other languages are missing
            return English(nltk.data.ZipFilePathPointer(str(path.resolve()), "wordnet/"), None)
    except Exception as error:  # zipfile, nltk's checks and its parser each raise their own
        raise OptsegError(f"nltk cannot read {path} as its wordnet.zip: {error}") from error


def senses(words: Iterable[str]) -> list[list[Any]]:
    """Those of each word and of its base forms, in every part of speech."""
    synsets = wordnet().synsets
    return [list(dict.fromkeys(synsets("_".join(word.split())))) for word in words]
