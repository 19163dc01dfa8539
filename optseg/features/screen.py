"""Words that nobody wants among their stimuli unasked.

The lists in this file are model-labelled, from the entries of SUBTLEX-US. They add to the List
of Dirty, Naughty, Obscene and Otherwise Bad Words, which is bundled unchanged.
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

import numpy as np

from optseg import resources


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Subtitles were split at apostrophes, so the counts of "don" and "won" are those of don't, won't.
PIECES = _words(
    """ain aren couldn didn doesn don hadn hasn haven isn mightn mustn needn oughtn shan shouldn
    wasn weren won wouldn ll re ve em im wo ca ma ol ya til tis twas gonna wanna gotta gimme lemme
    dunno kinda sorta outta lotta oughta coulda shoulda woulda musta hafta betcha gotcha whatcha
    whaddya ing ish ons ifs ups dos coz cha"""
)
AUXILIARIES = _words(
    """am are is was were be been being do does did doing done have has had having can cannot
    could may might must ought shall should will would shalt hath hast doth dost"""
)
# With foreign words and other scraps. Two-letter entries are left out unless listed below.
ABBREVIATIONS = _words(
    """aka ama ami asap atm bom cal cia com cpu csi dag dea dna dvd esp fbi gps hep hiv lan lbs
    mam mea mil mim min mit mph mri mrs ops ora ord org pax quo rec ref rem sec sen sha sim sox
    suv tai tel tov ufo una vcr vip zee dept corp misc nypd lapd ufos vips dvds"""
)
TWO_LETTER_WORDS = _words(
    """ad an as at ax by go he hi if in it me my no of oh on or ox pi so to up us we"""
)
OFFENSIVE = {
    "en": _words(
        """arse badass bollock broads bugger chinaman chinamen chink coolie crap crapper crappy
        cripple dago damn dammit damnit darky douche douchebag dumbass dyke fart faggy fatass fatso
        floozy gimp gook gringo gyp gypsy halfbreed hardass harlot hoe homo honky hussy injun
        jackass jap jerkoff kickass kraut lesbo limey midget mongoloid mulatto nazi negress negroes
        paki pansy pecker perv pickaninny pimp piss pisser pissant polack poofter prick queer
        raghead redneck redskin retard sambo schlong schmuck scumbag shag shite sissy skank slutty
        smartass spaz squaw towelhead tranny turd wanker wiseass whitey wog wop yid"""
    ),
    "nl": _words("flikker godverdomme kanker klootzak mongool neger nikker slet verdomme"),
}
# These spoil any word that holds them.
_ROOTS = {
    "en": "fuck|shit(?!ake)|^cunt|bitch|whore|^slut|asshole|cocksuck|dickhead|dickwad|^porn|"
    "nigg(?:a(?!rd)|er)(?<!snigger)|fagg|goddam|bastard|masturbat|^jerkoff",
    "nl": "fuck|shit|kut|neuk|^hoer(?!a)|kloot|klote|^porn|^tering|godver",
}
# Innocent words that look like inflections of the words above.
_INNOCENT = _words(
    """butted butting spices spiced spicing scatting cocked cocking pricked pricking hoed hoeing
    rapped rapping snatched snatches snatching escorted escorting crippled crippling"""
)


@cache
def _offensive(language: str) -> frozenset[str]:
    listed = json.loads((resources.BUNDLED / f"ldnoobw_{language}.json").read_bytes())
    forms = set()
    for word in {*listed, *OFFENSIVE[language]}:
        stems = {word, word + word[-1], word.removesuffix("e"), re.sub("y$", "i", word)}
        endings = ("es", "ed", "ing") if language == "en" else ("je", "jes")
        forms |= {word, word + "s", *(stem + ending for stem in stems for ending in endings)}
    return frozenset(forms - _INNOCENT)


def is_offensive(word: str, language: str) -> bool:
    word = word.lower()
    return word in _offensive(language) or re.search(_ROOTS[language], word) is not None


def holds_offence(word: str, language: str) -> bool:
    """Stricter, for made-up words, in which a reader sees any rude part."""
    return is_offensive(word, language) or _parts(language).search(word) is not None


@cache
def _parts(language: str) -> re.Pattern[str]:
    rude = sorted(w for w in _offensive(language) if w.isalpha() and len(w) <= 6)
    short = "|".join(word for word in rude if len(word) == 3 and word not in ("del", "gat", "pot"))
    return re.compile("|".join([*(word for word in rude if len(word) > 3), f"^(?:{short})"]))


def is_unsuitable(word: str, language: str) -> bool:
    """Whether it is a piece of a contraction, an auxiliary, an abbreviation or offensive."""
    if not re.search("[aeiouy]", word) or is_offensive(word, language):
        return True
    if language != "en":
        return len(word) < 3
    scrap = len(word) < 3 and word not in TWO_LETTER_WORDS
    return scrap or any(word in listed for listed in (PIECES, AUXILIARIES, ABBREVIATIONS))


def stems(words: Sequence[str], language: str) -> np.ndarray:
    """Each word's stem. In English, words share one if Porter's or Snowball's rules say so."""

    def compute() -> resources.Arrays:
        from nltk.stem import PorterStemmer, SnowballStemmer
        from scipy.cluster.hierarchy import DisjointSet

        stemmers = [SnowballStemmer("dutch" if language == "nl" else "english")]
        if language == "en":
            stemmers += [PorterStemmer(), PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)]
        found = [[stemmer.stem(word.lower()) for stemmer in stemmers] for word in words]
        families = DisjointSet(stem for row in found for stem in row)
        for first, *others in found:
            for other in others:
                families.merge(first, other)
        return {"stems": np.array([families[row[0]] for row in found], str)}

    if len(words) < 3000:
        return compute()["stems"]
    return resources.cached("stems", ascii((language, version("nltk"), words)), compute)["stems"]
