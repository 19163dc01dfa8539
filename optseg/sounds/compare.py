"""Questions about single sounds and words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg.arguments import several
from optseg.errors import OptsegError, remarks
from optseg.features.spoken import english, is_marked_as_ipa
from optseg.output import PathLike
from optseg.phonology import distance
from optseg.phonology.align import spelled_out
from optseg.phonology.confusion import confusability
from optseg.phonology.ipa import GAP, Word, description, has_accents, sound, split, written
from optseg.phonology.networks import network_for


@dataclass(repr=False)
class SoundComparison:
    a: Word
    b: Word
    sound_distance: float
    table: pd.DataFrame  # one row for each column of the alignment
    notes: list[str]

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


def _read(texts: list[str], notes: list[str]) -> list[Word]:
    """Most English spellings are valid IPA too, so the reading is always reported."""
    notes += ["Accents of tone or stress are ignored. Write tones as in ma³⁵."] * any(
        map(has_accents, texts)
    )
    if all(singles := [_as_one_sound(text) or "" for text in texts]):
        return [() if single == GAP else (single,) for single in singles]
    plain = [text for text in texts if not is_marked_as_ipa(text)]
    is_spelling = [text.isascii() and len(text) > 1 for text in plain]
    words = dict(zip(plain, english(plain), strict=True)) if plain and all(is_spelling) else {}
    # CMUdict spells "ba" out, as an abbreviation.
    if words and all(0 < len(word) <= len(text) + 1 for text, word in words.items()):
        read = " and ".join(f'"{text}" as /{written(word)}/' for text, word in words.items())
        notes.append(f"CMUdict reads the English {read}. For IPA, write /{plain[0]}/.")
        return [words.get(text) or split(text) for text in texts]
    if any(is_spelling):
        notes.append(
            "Both are read as IPA. To set an English word against IPA, put that in slashes."
        )
    return [split(text) for text in texts]


def compare_sounds(
    a: str, b: str, *, model: PathLike | list[PathLike] | None = None
) -> SoundComparison:
    """Compare two sounds, or two words in IPA or in English. "-" is no sound.

    >>> compare_sounds("cat", "bat").table["b"].tolist()
    ['b', 'æ', 't']
    """
    notes: list[str] = []
    texts = [a.strip(), b.strip()]
    first, second = _read(texts, notes)
    if not (first or second) or any(
        not word and text not in (GAP, "∅")
        for word, text in zip((first, second), texts, strict=True)
    ):
        raise OptsegError("Give two sounds or words, such as p and b.")
    pmi, change = (network_for(kind, several(model)) for kind in ("correspondence", "change"))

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
    return SoundComparison(first, second, apart, pd.DataFrame(rows, columns=columns), notes)


def sound_changes(source: str, *, top: int = 10, model: PathLike | None = None) -> pd.DataFrame:
    """What a sound is likeliest to become, given that it changes. "-" is its loss.

    >>> "ɡ" in sound_changes("k")["becomes"].tolist()
    True
    """
    if top < 1:
        raise OptsegError(f"--top is {top}. It must be 1 or more.")
    network = network_for("change", several(model), must_be_given=model is not None)
    chances = pd.Series(network.outcomes([sound(source)])[0], network.targets).nlargest(top)
    table = chances[chances > 0].rename_axis("becomes").reset_index(name="probability")
    return table.assign(description=table["becomes"].map(description))
