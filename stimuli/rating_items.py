"""Build the worked rating study's items: 200 nonwords, company-like names and first names.

python stimuli/rating_items.py OUT

writes items_en.csv and items_nl.csv. The published ones are in experiment/.
"""

import sys
from pathlib import Path

import pandas as pd

import optseg

COUNT, SEED = 200, 1
INFLECTED = {"en": r"(?:s|ed|ing|ly)$", "nl": r"(?:s|en|[dt]e?|je)$|^(?:ge|ver|be|op|af|aan|uit)"}


def company_names(language: str) -> pd.Series:
    """Blends of two uninflected words."""
    where = ["letters=6..10", "valence=5.5.."] if language == "en" else ["letters=6..10"]
    options = {"n_lists": 1, "size": 2000, "method": "random", "seed": SEED}
    words = optseg.make_lists(language=language, where=where, **options).items["word"]
    words = words[~words.str.contains(INFLECTED[language]) & words.map(str.isascii)]
    made = optseg.make_nonwords(
        count=COUNT,
        letters="7..9",
        language=language,
        not_in="en,nl",
        lexicon=words,
        blend=True,
        seed=SEED,
    )
    return made.table["nonword"].str.capitalize()


def first_names(language: str) -> pd.Series:
    """In English, women's and men's names that match in length and frequency."""
    design = {"size": COUNT, "match": "letters,estimated_syllables"}
    if language == "en":
        design = {"size": COUNT // 2, "match": "letters,percent", "where": "percent=0.005..0.2"}
        design |= {"contrast": "gender=female,male"}
    lists = optseg.make_lists(pool="names", language=language, n_lists=1, seed=SEED, **design)
    return lists.items["name"]


def items(language: str) -> pd.DataFrame:
    nonwords = optseg.make_nonwords(
        count=COUNT, letters="5..9", language=language, not_in="en,nl", seed=SEED
    )
    types = {
        "nonword": nonwords.table["nonword"],
        "company": company_names(language),
        "name": first_names(language),
    }
    return pd.concat(
        pd.DataFrame({"item": own.sort_values(), "item_type": kind}) for kind, own in types.items()
    )


if __name__ == "__main__":
    for code in ("en", "nl"):
        path = Path(sys.argv[1]) / f"items_{code}.csv"
        items(code).to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\n")
