"""The works that a report may cite, and the version of the data behind each."""

from importlib.metadata import version
from typing import NamedTuple

from optseg.files import resources
from optseg.files.disk import sha256_of
from optseg.languages.norms import BUNDLED_FILES
from optseg.models.wordnet import wordnet_file


class Source(NamedTuple):
    """A work that a report may cite."""

    title: str  # what a sentence calls it, such as "SUBTLEX-US"
    citation: str  # its citation in the text, such as "Brysbaert & New, 2009"
    reference: str  # its entry in the list of references


_BRM = "Behavior Research Methods"
SOURCES = {
    "subtlex-us": Source(
        "SUBTLEX-US",
        "Brysbaert & New, 2009",
        "Brysbaert, M., & New, B. (2009). Moving beyond Kučera and Francis: A critical evaluation "
        "of current word frequency norms and the introduction of a new and improved word "
        f"frequency measure for American English. {_BRM}, 41, 977–990.",
    ),
    "subtlex-pos": Source(
        "SUBTLEX-US",
        "Brysbaert, New & Keuleers, 2012",
        "Brysbaert, M., New, B., & Keuleers, E. (2012). Adding part-of-speech information to the "
        f"SUBTLEX-US word frequencies. {_BRM}, 44, 991–997.",
    ),
    "warriner": Source(
        "affective norms",
        "Warriner, Kuperman & Brysbaert, 2013",
        "Warriner, A. B., Kuperman, V., & Brysbaert, M. (2013). Norms of valence, arousal, and "
        f"dominance for 13,915 English lemmas. {_BRM}, 45, 1191–1207.",
    ),
    "glasgow": Source(
        "Glasgow Norms",
        "Scott, Keitel, Becirspahic, Yao & Sereno, 2019",
        "Scott, G. G., Keitel, A., Becirspahic, M., Yao, B., & Sereno, S. C. (2019). The Glasgow "
        f"Norms: Ratings of 5,500 words on nine scales. {_BRM}, 51, 1258–1270.",
    ),
    "prevalence": Source(
        "prevalence norms",
        "Brysbaert, Mandera, McCormick & Keuleers, 2019",
        "Brysbaert, M., Mandera, P., McCormick, S. F., & Keuleers, E. (2019). Word prevalence "
        f"norms for 62,000 English lemmas. {_BRM}, 51, 467–479.",
    ),
    "cmudict": Source(
        "CMUdict",
        "Carnegie Mellon University, n.d.",
        "Carnegie Mellon University. (n.d.). The CMU Pronouncing Dictionary.",
    ),
    "concreteness": Source(
        "concreteness norms",
        "Brysbaert, Warriner & Kuperman, 2014",
        "Brysbaert, M., Warriner, A. B., & Kuperman, V. (2014). Concreteness ratings for 40 "
        f"thousand generally known English word lemmas. {_BRM}, 46, 904–911.",
    ),
    "aoa": Source(
        "age-of-acquisition norms",
        "Kuperman, Stadthagen-Gonzalez & Brysbaert, 2012",
        "Kuperman, V., Stadthagen-Gonzalez, H., & Brysbaert, M. (2012). Age-of-acquisition "
        f"ratings for 30,000 English words. {_BRM}, 44, 978–990.",
    ),
    "subtlex-nl": Source(
        "SUBTLEX-NL",
        "Keuleers, Brysbaert & New, 2010",
        "Keuleers, E., Brysbaert, M., & New, B. (2010). SUBTLEX-NL: A new measure for Dutch word "
        f"frequency based on film subtitles. {_BRM}, 42, 643–650.",
    ),
    "wordfreq": Source(
        "wordfreq", "Speer, 2022", "Speer, R. (2022). wordfreq (Version 3) [Computer software]."
    ),
    "simplemma": Source(
        "simplemma",
        "Barbaresi, n.d.",
        "Barbaresi, A. (n.d.). Simplemma: A simple multilingual lemmatizer for Python (Version 2) "
        "[Computer software].",
    ),
    "espeak": Source(
        "espeak",
        "eSpeak NG, through phonemizer: Bernard & Titeux, 2021",
        "Bernard, M., & Titeux, H. (2021). Phonemizer: Text to phones transcription for multiple "
        "languages in Python. Journal of Open Source Software, 6(68), 3958.",
    ),
    "lexicon": Source("your lexicon", "our own lexicon", "[Give the source of your lexicon here.]"),
    "old20": Source(
        "Levenshtein distance 20",
        "Yarkoni, Balota & Yap, 2008",
        "Yarkoni, T., Balota, D., & Yap, M. (2008). Moving beyond Coltheart's N: A new measure of "
        "orthographic similarity. Psychonomic Bulletin & Review, 15, 971–979.",
    ),
    "glove": Source(
        "GloVe 6B",
        "Pennington, Socher & Manning, 2014",
        "Pennington, J., Socher, R., & Manning, C. D. (2014). GloVe: Global vectors for word "
        "representation. Proceedings of EMNLP 2014, 1532–1543.",
    ),
    "wordnet": Source(
        "WordNet",
        "Miller, 1995",
        "Miller, G. A. (1995). WordNet: A lexical database for English. Communications of the "
        "ACM, 38(11), 39–41.",
    ),
    "colourfulness": Source(
        "pixels",
        "Hasler & Süsstrunk, 2003",
        "Hasler, D., & Süsstrunk, S. (2003). Measuring colourfulness in natural images. "
        "Proceedings of SPIE, 5007, 87–95.",
    ),
    "puns": Source(
        "optseg's pun model",
        "a model trained on the puns of Miller, Hempelmann & Gurevych, 2017",
        "Miller, T., Hempelmann, C. F., & Gurevych, I. (2017). SemEval-2017 Task 7: Detection and "
        "interpretation of English puns. Proceedings of SemEval-2017, 58–68.",
    ),
}
_PACKAGE_OF_SOURCE = {
    "cmudict": "cmudict",
    "wordfreq": "wordfreq",
    "simplemma": "simplemma",
    "espeak": "espeakng-loader",
}


def data_versions(sources: set[str]) -> dict[str, str]:
    """Return the hash of the file, or the version of the package, behind each key of `SOURCES`.

    Sources without data are left out, and so is GloVe, since vectors know their own hash.
    """
    versions = {}
    for name in sorted(sources):
        if name in BUNDLED_FILES:
            versions[name] = sha256_of(resources.BUNDLED_DATA / BUNDLED_FILES[name])
        elif name == "puns":
            versions[name] = sha256_of(resources.BUNDLED_DATA / "puns.npz")
        elif name == "wordnet":
            versions[name] = sha256_of(wordnet_file())
        elif name in _PACKAGE_OF_SOURCE:
            versions[name] = version(_PACKAGE_OF_SOURCE[name])
        elif name in resources.RESOURCES and name != "glove":
            versions[name] = sha256_of(resources.fetch_resource(name))
    return versions
