"""Each language's pool, and its features against what others have published.

python benchmarks/languages.py [CODE ...]
"""

import re
import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from common import need, show

import optseg
from optseg.languages import language_codes, language_pack
from optseg.phonology import counts
from optseg.phonology.ipa import split_sounds, with_diphthongs

COMMON = 3.5  # Zipf
NORTHEURALEX = dict(
    pair.split(":")
    for pair in """bg:bul ca:cat cs:ces da:dan es:spa fi:fin fr:fra it:ita nb:nor
    nl:nld pl:pol pt:por ro:ron ru:rus sh:hrv sv:swe tr:tur uk:ukr""".split()
)


def read(name, **options):
    return pd.read_csv(need(name), keep_default_na=False, **options)


def counted(words, transcriptions, language):
    """Phonemes and syllables in published segments, by the conventions that optseg states."""
    rows = []
    for word, text in zip(words, transcriptions, strict=True):
        try:
            sounds = tuple(own for own in split_sounds(text, spaced=True) if own != "ʔ")
        except optseg.OptsegError:
            continue
        # NorthEuraLex does not mark the second half of a diphthong.
        joined = with_diphthongs(sounds) if language.code in DIPHTHONGS else sounds
        nuclei = sum(counts.count_syllables(own) > 0 for own in joined)
        phonemes = " ".join(joined if language.diphthong_is_one or language.dictionary else sounds)
        phonemes = counts.join_phonemes(tuple(phonemes.split()), language.diphthong_is_one)
        rows.append((word, phonemes.count(" ") + 1, nuclei))
    return pd.DataFrame(rows, columns=["word", "phonemes", "syllables"])


DIPHTHONGS = {"ca", "cs", "da", "de", "en", "es", "fi", "it", "nb", "nl", "pt", "ro"}


def published(language):
    """The best source at hand, and its counts. A word may have several rows."""
    if language.code == "fr":
        names = {"ortho": "word", "nbphons": "phonemes", "nbsyll": "syllables"}
        return "Lexique", read("languages/lexique383.csv.gz").rename(columns=names)
    if language.code == "de":
        table = read("languages/wikipron_de.csv.gz")
        # Its writers differ on whether ts and pf are one sound, and en and er two.
        ipa = table["ipa"]
        for written, meant in [("t s", "t͡s"), ("p f", "p͡f"), ("ɐ̯", "ʁ"), ("(.)\u0329", r"ə \1")]:
            ipa = ipa.map(partial(re.sub, written, meant))
        return "WikiPron", counted(table["word"], ipa, language)
    if language.code == "nl":
        table = read("norms/nld_latn_broad_filtered.tsv", sep="\t", header=None)
        return "WikiPron", counted(table[0], table[1], language)
    if language.code in NORTHEURALEX:
        table = read("sounds/northeuralex/forms_20lang.tsv", sep="\t")
        table = table[table["lang"] == NORTHEURALEX[language.code]]
        words = table["orthography"].str.replace("\u0301", "")  # stress, in Cyrillic
        return "NorthEuraLex", counted(words, table["segments"], language)
    return "", None


def sounds_checked(language):
    source, table = published(language)
    if table is None:
        return {"checked against": "", "words": "", "phonemes": "", "syllables": ""}
    table = table[table["word"].map(str.isalpha)]
    table = table[language.wordfreq_values(list(table["word"])) >= COMMON]
    words = list(table["word"].unique())
    ours = optseg.annotate(words, "phonemes,syllables", language=language.code).set_axis(words)
    found = {"checked against": source, "words": f"{len(words):,}"}
    for name in ("phonemes", "syllables"):
        agrees = table[name].to_numpy() == ours[name].astype(float)[table["word"]].to_numpy()
        found[name] = f"{pd.Series(agrees).groupby(table['word'].to_numpy()).any().mean():.0%}"
    return found


def pool_size(language):
    lists = optseg.make_lists(size=5, match="letters", language=language.code, method="random")
    return len(lists.pool.rows)


def against_lexique():
    table = read("languages/lexique383.csv.gz").drop_duplicates("ortho")
    table = table[table["ortho"].map(str.isalpha)].sample(20_000, random_state=1)
    columns = {"old20": "old20", "neighbours": "voisorth", "pld20": "pld20"}
    ours = optseg.annotate(list(table["ortho"]), list(columns), language="fr")
    for name, column in columns.items():
        both = np.array([ours[name].astype(float), pd.to_numeric(table[column], "coerce")])
        both = both[:, np.isfinite(both).all(axis=0)]
        means = dict(zip(["our mean", "its mean"], both.mean(axis=1), strict=True))
        yield {"feature": name, "r": np.corrcoef(both)[0, 1]} | means


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # about words without a value
    rows = []
    for language in map(language_pack, sys.argv[1:] or language_codes()):
        sizes = {"lexicon": f"{len(language.lexicon):,}", "pool": f"{pool_size(language):,}"}
        screen = {"offensive words": "screened" if language.offensive.words else "not screened"}
        named = {"language": language.name, "code": language.code}
        rows.append(named | sizes | screen | sounds_checked(language))
    show(f"Each language, with the right counts among words of Zipf {COMMON} or more", rows)
    if "fr" in (sys.argv[1:] or ["fr"]):
        show("French against Lexique, on 20,000 of its words", list(against_lexique()))
