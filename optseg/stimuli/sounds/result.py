"""A trained network, how it did on held-out data, and the folder that holds it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import pandas as pd

from optseg.core.option_names import command, option
from optseg.files.report.page import render_page
from optseg.files.result import Result
from optseg.files.tables import write_table
from optseg.files.tables.write import csv_bytes
from optseg.phonology.networks import Network, read_network
from optseg.stimuli.cognates.wordlist import table_hashes
from optseg.stimuli.sounds.plot import training_figure
from optseg.stimuli.sounds.spec import TrainSpec

_HELD_OUT_DECIMALS = 6
_VALUE_UNIT = "for change, a share of the source's changes; else your score, or PMI in natural logs"


@dataclass(repr=False, eq=False)
class SoundModel(Result):
    """A trained network for sound change or correspondence.

    Attributes
    ----------
    held_out : DataFrame
        The pairs that tested it: `source`, `target`, `observed` and `predicted`.
    counts : DataFrame or None
        If it learned from word lists, the aligned sounds: `source`, `target` and `count`.
    network : Network
        Fitted again on all the data. Its `kind` is "change" or "correspondence".
    figures : dict
        The `error` on the held-out pairs, a `baseline` to beat, and for correspondence `r`. A
        loaded model has them only in its report.

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.DataFrame(
    ...     {"source": list("ptkfsʃbdɡvzʒ"), "target": list("bdɡvzʒptkfsʃ"), "count": range(1, 13)}
    ... )
    >>> optseg.train_sounds(counts, width=16, epochs=3, seed=1).network.kind
    'change'
    """

    kind = "sounds"
    tables: ClassVar = {"held_out": "held_out.csv", "counts": "counts.csv"}
    columns: ClassVar = {
        "*": {
            "source": ("A sound", "IPA"),
            "target": ("The sound that it changes to, or corresponds to", "IPA"),
            "observed": ("The pair's value in the data that were held out", _VALUE_UNIT),
            "predicted": ("The value from a network that never saw the pair", _VALUE_UNIT),
            "count": ("How often they were aligned, weighted by the chance of cognacy", "count"),
        }
    }
    plural_noun = "predictions"

    network: Network
    held_out: pd.DataFrame
    counts: pd.DataFrame | None
    figures: dict[str, float]
    history: list[float]  # the error on the stopping set, after each epoch
    options: TrainSpec  # with the epochs and the penalty that were used

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> "SoundModel":
        """Load a saved model, with its tables and its network."""
        result = super().from_folder(folder, kind)
        result.network = read_network(folder)
        return result

    @property
    def verdict(self) -> str:
        """Return a sentence that compares the error on the held-out data with the baseline."""
        error = self.figures["error"]
        baseline = self.figures["baseline"]
        if self.network.kind == "correspondence":
            return (
                f"On {len(self.held_out):,} held-out pairs, r is {self.figures['r']:.3f} and the "
                f"RMS error {error:.3f}; the scores' own SD is {baseline:.3f}."
            )
        return (
            f"On {self.held_out['source'].nunique():,} held-out source sounds, a change costs "
            f"{error:.2f} bits, against {baseline:.2f} from the targets' frequencies alone."
        )

    @cached_property
    def warnings(self) -> list[str]:
        """Return a warning if the network does no better than the baseline."""
        if self.figures["error"] < self.figures["baseline"]:
            return []
        return ["The network does no better than the baseline. It needs more data."]

    def make_summary(self) -> str:
        """Return the text for the terminal: what was trained, and how well it did."""
        heading = f"A {self.network.kind} network, {self.options.epochs} epochs, seed {self.seed}."
        return f"{heading}\n{self.verdict}"

    def write(self, folder: Path) -> None:
        """Write the network as model.npz, the held-out pairs, and any counts from word lists."""
        self.network.save(folder / "model.npz")
        write_table(self.held_out.round(_HELD_OUT_DECIMALS), folder / "held_out.csv")
        if self.counts is not None:
            write_table(self.counts.round(3), folder / "counts.csv")

    def fingerprint(self) -> str:
        """Return a short hash of the held-out pairs, rounded as they are in their file."""
        return hashlib.sha256(csv_bytes(self.held_out.round(_HELD_OUT_DECIMALS))).hexdigest()[:16]

    def data_versions(self) -> dict[str, str]:
        """Return a hash of each table that was read, for the recipe."""
        return table_hashes(self.reader)

    def make_report(self) -> str:
        """Return the page report.html, with the figure, the method and the options."""
        kind = self.network.kind
        return render_page(
            "stimuli/sounds/report.html",
            model=self,
            plot=training_figure(kind, self.history, self.options.epochs, self.held_out),
            option=option("model"),
            command=command("sound_changes" if kind == "change" else "compare_sounds"),
            notes=self.notes,
            warnings=self.warnings,
        )
