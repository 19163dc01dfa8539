"""The English pool against the English Lexicon Project, and its word families against WordNet.

python benchmarks/pool.py

Neither of the two had a part in writing the lists of words or the rules. The limit on prevalence
was set by the share of hard words that each limit leaves.
"""

from collections import Counter

import pandas as pd
from common import need, show
from nltk.corpus import wordnet
from nltk.stem import SnowballStemmer

import optseg
from optseg.features.families import word_families
from optseg.files.tables import read_table
from optseg.languages import language_pack
from optseg.languages.language import Language

LIFTED = [f"{name}=yes,no" for name in ("inflected", "homograph", "name_like", "sensitive")]


def pool(where: list[str]) -> list[str]:
    lists = optseg.make_lists(size=5, match="letters", where=where, method="random", seed=1)
    return lists.pool.ids.tolist()


def known(name: str, words: list[str], accuracy: pd.Series) -> dict:
    found = accuracy.reindex(words).dropna()
    sizes = {"pool": name, "words": f"{len(words):,}", "in the ELP": f"{len(found):,}"}
    return sizes | {"mean accuracy": found.mean(), "% under .7": 100 * (found < 0.7).mean()}


def hard_in_lists(where: str, accuracy: pd.Series) -> dict:
    """Return the percentage of words with an accuracy under .7, in 20 pairs of lists of 100."""
    shares = []
    for seed in range(20):
        lists = optseg.make_lists(
            size=100, match="frequency,letters", where=where, effort=0.1, seed=seed
        )
        shares.append(100 * (accuracy.reindex(lists.items["word"]).dropna() < 0.7).mean())
    counts = {"where": where, "candidates": f"{len(lists.pool.ids):,}"}
    return counts | {"mean % under .7": sum(shares) / len(shares), "worst": max(shares)}


def derivations(words: list[str]) -> set[frozenset[str]]:
    """The pairs of these words that WordNet links. It links few prefixes, and no compounds."""
    links = {
        frozenset([word, other.name()])
        for word in words
        for lemma in wordnet.lemmas(word)
        for other in lemma.derivationally_related_forms()
    }
    among = set(words)
    return {link for link in links if len(link) == 2 and link <= among}


def families(name: str, family: dict[str, str], links: set[frozenset[str]]) -> dict:
    sizes = Counter(family.values())
    found = sum(len({family[word] for word in link}) == 1 for link in links)
    return {
        "rules": name,
        "% of links found": 100 * found / len(links),
        "families": f"{len(sizes):,}",
        "largest": max(sizes.values()),
    }


if __name__ == "__main__":
    elp = read_table(need("norms/ELP_Items.csv.gz")).typed_frame().drop_duplicates("Word")
    accuracy = elp.set_index("Word")["I_Mean_Accuracy"].astype(float)
    words = pool([])
    wider = pool([*LIFTED, "prevalence=0.."])
    show(
        "Lexical decision",
        [known("default", words, accuracy), known("limits lifted", wider, accuracy)],
    )

    ranges = ["..3", "..3.2", "2..3.2", "3.2..4", "4.."]
    show("200 words", [hard_in_lists(f"frequency={zipfs}", accuracy) for zipfs in ranges])

    links, snowball = derivations(words), SnowballStemmer("english")
    rules = {
        "English rules": word_families(words, language_pack("en")),
        "general rules": word_families(words, Language("en-general", "English")),
        "Snowball alone": map(snowball.stem, words),
    }
    rows = [families(k, dict(zip(words, v, strict=True)), links) for k, v in rules.items()]
    show(f"WordNet's {len(links):,} links", rows)
