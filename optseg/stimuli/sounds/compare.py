"""Questions about single sounds and words."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg.core.arguments import several
from optseg.core.errors import OptsegError, listing, quoted, remarks
from optseg.core.spelling import option
from optseg.features.pronounce import pronounce
from optseg.features.sources import SOURCES
from optseg.features.spoken import is_marked_as_ipa
from optseg.files.tables import read_table
from optseg.languages import pack
from optseg.languages.language import Language
from optseg.languages.norms import bare
from optseg.languages.own import language_for
from optseg.languages.spec import by_column
from optseg.phonology import distance
from optseg.phonology.align import spelled_out
from optseg.phonology.confusion import confusability
from optseg.phonology.ipa import GAP, Word, description, has_accents, sound, split, written
from optseg.phonology.networks import network_for
from optseg.stimuli.sounds.spec import ChangesSpec, CompareSpec

_FOR_IPA = "To give IPA instead, put it between slashes, as in /naɪt/."
_SPELLING = re.compile(r"(?=.*[A-Za-z].*[A-Za-z])(?!(\S )+\S$)[A-Za-z'’ -]+")  # but not "k a t"
# As ba or pata, which phoneticians type for IPA. A longer one that ends in e is English: fone.
_SYLLABLES = re.compile(r"(?!.{2,}e$)[aeiou]?(([bdfghj-np-tvwxz]|ts|dz)[aeiou])+")


@dataclass(repr=False)
class SoundComparison:
    a: Word
    b: Word
    sound_distance: float
    table: pd.DataFrame  # one row for each column of the alignment
    notes: list[str]
    guessed: list[str]  # the texts whose sounds were guessed from their spelling

    def __repr__(self) -> str:
        if len(self.table) == 1:
            head = [f"{s}  {description(s)}" for s in self.table.iloc[0, :2]]
        else:
            columns = list(zip(self.table["a"], self.table["b"], strict=True))
            head = [f"/{written(self.a)}/ and /{written(self.b)}/ align as {spelled_out(columns)}"]
        lines = [
            *head,
            f"\nsound_distance  {self.sound_distance:.3f}  (0 the same, 1 nothing alike)\n",
            self.table.to_string(index=False, na_rep="", float_format="{:.3g}".format),
            "\ncorrespondence: PMI in related languages; above 0 is more often than by chance.",
            "confusability: listeners' errors between the two, over their right answers.",
            "a_to_b, b_to_a: the chance of this outcome, given that the sound changes.",
        ]
        return "\n".join(lines + remarks(self.notes))


def _as_one_sound(text: str) -> str | None:
    """Alone, ts is an affricate."""
    try:
        return None if description(sound(text)).endswith("cluster") else sound(text)
    except OptsegError:
        return None


def _as_english(texts: list[str]) -> dict[str, tuple[Word, bool]]:
    """The texts' sounds and whether they are guessed; or nothing, if IPA is more likely meant."""
    if not all(_SPELLING.fullmatch(bare(text)) and ":" not in text for text in texts):
        return {}
    read = dict(zip(texts, pronounce(texts, pack("en")), strict=True))
    # CMUdict spells "ba" out, as an abbreviation.
    is_spelled_out = any(len(word) > len(text) + 1 for text, (word, _) in read.items())
    if is_spelled_out and all(len(text) <= 3 and text.islower() for text in texts):
        return {}
    is_guessed = any(guessed for _, guessed in read.values())
    return {} if is_guessed and all(map(_SYLLABLES.fullmatch, texts)) else read


def _notes(read: dict[str, tuple[Word, bool]], language: Language) -> list[str]:
    known, guessed = (
        [f"{quoted(text)} as /{written(word)}/" for text, (word, how) in read.items() if how == own]
        for own in (False, True)
    )
    source = SOURCES[language.dictionary.source].title if language.dictionary else ""
    of = "" if language.code == "und" else f"the {language.name} "
    notes = [f"{source[:1].upper()}{source[1:]} reads {of}{listing(known)}."] * bool(known)
    if guessed:
        notes.append(
            f"Sounds {f'that {source} lacks ' * bool(source)}were guessed from {language.name} "
            f"spelling, by espeak: {listing(guessed)}. Check that this is what you mean."
        )
    return notes


def _as_spellings(texts: list[str], spec: CompareSpec) -> tuple[list[Word], list[str], list[str]]:
    """Once a language is named, whatever is not between slashes is its spelling."""
    names = by_column(spec.language)
    if set(names) - {"", "a", "b"}:
        raise OptsegError(f"Give one language, or both as in {option('language', 'a=en,b=nl')}.")
    lexicon = None if spec.lexicon is None else read_table(spec.lexicon)
    usual, words, notes, guessed = language_for(names.get(""), lexicon), [], [], []
    for side, text in zip("ab", texts, strict=True):
        if is_marked_as_ipa(text) or text in (GAP, "∅"):
            words.append(() if text in (GAP, "∅") else split(text))
            continue
        language = pack(names[side]) if side in names else usual
        ((word, is_guessed),) = pronounce([text], language)
        if not word:
            raise OptsegError(f'"{text}" cannot be read as {language.name}.')
        words.append(word)
        notes += _notes({text: (word, is_guessed)}, language)
        guessed += [text] * is_guessed
    return words, [*notes, _FOR_IPA], guessed


def _read(texts: list[str]) -> tuple[list[Word], list[str], list[str]]:
    """The sounds, notes, and the texts that were guessed.

    Most English spellings are valid IPA too, so the reading is always reported.
    """
    notes = ["Accents of tone or stress are ignored. Write tones as in ma³⁵."] * any(
        map(has_accents, texts)
    )
    if all(singles := [_as_one_sound(text) or "" for text in texts]):
        return [() if single == GAP else (single,) for single in singles], notes, []
    plain = [text for text in texts if not is_marked_as_ipa(text)]
    if read := _as_english(plain):
        words = [read[text][0] if text in read else split(text) for text in texts]
        return (
            words,
            [*notes, *_notes(read, pack("en")), _FOR_IPA],
            [text for text in read if read[text][1]],
        )
    if any(text.isascii() and len(text) > 1 for text in plain):
        notes.append(
            "Both are read as IPA. For English spelling, start a word with a capital, and put "
            "any IPA between slashes."
        )
    return [split(text) for text in texts], notes, []


def compare(spec: CompareSpec) -> SoundComparison:
    texts = [spec.a.strip(), spec.b.strip()]
    is_named = spec.language is not None or spec.lexicon is not None
    (first, second), notes, guessed = _as_spellings(texts, spec) if is_named else _read(texts)
    if not (first or second) or any(
        not word and text not in (GAP, "∅")
        for word, text in zip((first, second), texts, strict=True)
    ):
        raise OptsegError("Give two sounds or words, such as p and b.")
    pmi, change = (network_for(kind, spec.model) for kind in ("correspondence", "change"))

    def chance(source: str, target: str) -> float:
        unseen = [target] * (target not in change.targets)
        return change.outcomes([source], unseen)[0, [*change.targets, *unseen].index(target)]

    rows = [
        # Neither network has seen a sound beside itself.
        (x, y, np.nan, 1.0, np.nan, np.nan)
        if x == y
        else (x, y, pmi.table([x], [y]).item(), confusability(x, y), chance(x, y), chance(y, x))
        for x, y in distance.alignment(first, second)
    ]
    columns = ["a", "b", "correspondence", "confusability", "a_to_b", "b_to_a"]
    apart = float(distance.distances([first], [second])[0]) if first and second else 1.0
    table = pd.DataFrame(rows, columns=columns)
    return SoundComparison(first, second, apart, table, notes, guessed)


def changes(spec: ChangesSpec) -> pd.DataFrame:
    network = network_for("change", several(spec.model), must_be_given=spec.model is not None)
    outcomes = network.outcomes([sound(spec.source)])[0]
    chances = pd.Series(outcomes, network.targets).nlargest(spec.top)
    table = chances[chances > 0].rename_axis("becomes").reset_index(name="probability")
    return table.assign(description=table["becomes"].map(description))
