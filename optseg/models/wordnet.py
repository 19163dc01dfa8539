"""WordNet 3.0, through nltk: optseg's download, or a copy that nltk already has."""

import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from optseg.core.errors import OptsegError
from optseg.files import resources

# WordNet's rules for base forms: an ending, and what the base has in its place.
_ENDINGS = {
    "noun": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "verb": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "adj": "er> est> er>e est>e",
    "adv": "",
}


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


def sense_counts(words: Iterable[str]) -> list[int]:
    """How many `senses` each word has. The index alone tells that, seconds sooner than nltk."""
    keys = ["_".join(word.lower().split()) for word in words]
    counts = [0] * len(keys)
    for part, endings in _ENDINGS.items():
        index, irregular = _lines(f"index.{part}"), _lines(f"{part}.exc")
        rules = [rule.split(">") for rule in endings.split()]
        for at, key in enumerate(keys):
            regular = [key.removesuffix(old) + new for old, new in rules if key.endswith(old)]
            forms = [key, *(irregular[key].split() if key in irregular else regular)]
            # An entry's second field says how many senses it ends with.
            entries = [index[form].split() for form in forms if form in index]
            counts[at] += len({sense for own in entries for sense in own[-int(own[1]) :]})
    return counts


@cache
def _lines(name: str) -> dict[str, str]:
    """The rest of each line, by its first word. The licence's lines start with a space."""
    path = resources.fetch("wordnet")
    try:
        with ZipFile(path) as archive:
            lines = archive.read(f"wordnet/{name}").decode().splitlines()
    except (OSError, BadZipFile, KeyError) as error:
        raise OptsegError(f"{path} cannot be read as nltk's wordnet.zip: {error}") from error
    return dict(line.split(" ", 1) for line in lines if line[0] != " ")
