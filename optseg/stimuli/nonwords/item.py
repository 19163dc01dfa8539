"""A word or a candidate nonword, with what has been measured of it."""

from dataclasses import dataclass

MATCHED_FEATURES = ("neighbours", "old20", "bigram_frequency")
# These stand in place of a candidate's number of syllables.
NOT_YET_PRONOUNCED = -1
REJECTED_BY_SOUND = -2


@dataclass(eq=False)
class Item:
    """A word or a candidate nonword. Two items are equal only if they are the same object."""

    form: str
    features: tuple[float, ...]  # the values of MATCHED_FEATURES
    skeleton: str  # its consonants and vowels, such as CCVVC
    oddness: float  # higher, the rarer its runs of letters are among words
    looks_inflected: bool = False
    sounds: str = ""  # as `Pronouncer.merge_similar_sounds` gives them
    syllables: int = NOT_YET_PRONOUNCED
    failed_screen: str | None = None  # why a nonword that is kept would not be chosen as a new one

    @property
    def neighbours(self) -> float:
        """Return its number of orthographic neighbours."""
        return self.features[0]
