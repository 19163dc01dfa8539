"""The steps `compare_sounds` and `sound_changes`, which answer questions on sounds and words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.arguments import as_list
from optseg.core.errors import OptsegError, note_and_warning_lines
from optseg.phonology import distance
from optseg.phonology.align import format_alignment
from optseg.phonology.confusion import confusability
from optseg.phonology.ipa import Word, describe_sound, join_sounds, normalise_sound
from optseg.phonology.networks import Network, choose_network
from optseg.stimuli.sounds.spec import ChangesSpec, CompareSpec
from optseg.stimuli.sounds.transcribe import NO_SOUND, transcribe_in_language, transcribe_unlabelled


@dataclass(repr=False)
class SoundComparison:
    """Two sounds or words, with their distance and their alignment."""

    a: Word
    b: Word
    sound_distance: float
    table: pd.DataFrame  # one row for each column of the alignment
    notes: list[str]
    guessed: list[str]  # the texts whose sounds were guessed from their spelling

    def __repr__(self) -> str:
        """Return what the command prints: the alignment, the distance, the table and the notes."""
        if len(self.table) == 1:
            heading = [f"{symbol}  {describe_sound(symbol)}" for symbol in self.table.iloc[0, :2]]
        else:
            alignment = format_alignment(list(zip(self.table["a"], self.table["b"], strict=True)))
            heading = [f"/{join_sounds(self.a)}/ and /{join_sounds(self.b)}/ align as {alignment}"]
        lines = [
            *heading,
            f"\nsound_distance  {self.sound_distance:.3f}  (0 the same, 1 nothing alike)\n",
            self.table.to_string(index=False, na_rep="", float_format="{:.3g}".format),
            "\ncorrespondence: PMI in related languages; above 0 is more often than by chance.",
            "confusability: listeners' errors between the two, over their right answers.",
            "a_to_b, b_to_a: the chance of this outcome, given that the sound changes.",
        ]
        return "\n".join(lines + note_and_warning_lines(self.notes))


def compare_sounds(spec: CompareSpec) -> SoundComparison:
    """Align two sounds or words, and return their distance and each aligned pair's measures."""
    texts = [spec.a.strip(), spec.b.strip()]
    if spec.language is None and spec.lexicon is None:
        transcription = transcribe_unlabelled(texts)
    else:
        transcription = transcribe_in_language(texts, spec)
    first, second = transcription.words
    has_unread_text = any(
        not word and text not in NO_SOUND
        for word, text in zip(transcription.words, texts, strict=True)
    )
    if has_unread_text or not (first or second):
        raise OptsegError("Give two sounds or words, such as p and b.")
    table = _alignment_table(first, second, spec.model)
    sound_distance = 1.0
    if first and second:
        sound_distance = float(distance.sound_distances([first], [second])[0])
    return SoundComparison(
        first, second, sound_distance, table, transcription.notes, transcription.guessed_texts
    )


def _alignment_table(first: Word, second: Word, model_folders: Sequence[Any]) -> pd.DataFrame:
    """Return a row for each pair of aligned sounds, with the measures of how alike the two are."""
    correspondence = choose_network("correspondence", model_folders)
    change = choose_network("change", model_folders)
    rows = []
    for a, b in distance.alignment(first, second):
        if a == b:  # Neither network has seen a sound beside itself.
            rows.append((a, b, np.nan, 1.0, np.nan, np.nan))
            continue
        pmi = correspondence.score_matrix([a], [b]).item()
        a_to_b = _probability_of_change(change, a, b)
        b_to_a = _probability_of_change(change, b, a)
        rows.append((a, b, pmi, confusability(a, b), a_to_b, b_to_a))
    columns = ["a", "b", "correspondence", "confusability", "a_to_b", "b_to_a"]
    return pd.DataFrame(rows, columns=columns)


def _probability_of_change(network: Network, source: str, target: str) -> float:
    """Return the probability that `source` becomes `target`, given that it changes at all."""
    unseen_targets = [] if target in network.targets else [target]
    column = [*network.targets, *unseen_targets].index(target)
    return network.change_probabilities([source], unseen_targets)[0, column]


def sound_changes(spec: ChangesSpec) -> pd.DataFrame:
    """Return the likeliest sounds that a sound `becomes`, with `probability` and `description`."""
    network = choose_network("change", as_list(spec.model), must_be_given=spec.model is not None)
    outcomes = network.change_probabilities([normalise_sound(spec.source)])[0]
    likeliest = pd.Series(outcomes, network.targets).nlargest(spec.top)
    table = likeliest[likeliest > 0].rename_axis("becomes").reset_index(name="probability")
    return table.assign(description=table["becomes"].map(describe_sound))
