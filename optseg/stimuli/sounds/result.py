"""A trained network, how it did on held-out data, and the folder that holds it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

from optseg.core.spelling import command, option
from optseg.files.result import Result
from optseg.files.tables import write_table
from optseg.files.tables.write import csv_bytes
from optseg.phonology.networks import Network, read_network
from optseg.stimuli.cognates.wordlist import hashes_of
from optseg.stimuli.sounds.spec import TrainSpec

_VALUE = "for change, a share of the source's changes; else your score, or PMI in natural logs"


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
            "observed": ("The pair's value in the data that were held out", _VALUE),
            "predicted": ("The value from a network that never saw the pair", _VALUE),
            "count": ("How often they were aligned, weighted by the chance of cognacy", "count"),
        }
    }
    plural = "predictions"

    network: Network
    held_out: pd.DataFrame
    counts: pd.DataFrame | None
    figures: dict[str, float]
    history: list[float]  # the error on the stopping set, after each epoch
    options: TrainSpec  # with the epochs and the penalty that were used

    @classmethod
    def from_folder(cls, folder: Path, kind: str) -> Result:
        result = super().from_folder(folder, kind)
        vars(result).update(network=read_network(folder))
        return result

    @property
    def verdict(self) -> str:
        found = self.figures
        if self.network.kind == "correspondence":
            return (
                f"On {len(self.held_out):,} held-out pairs, r is {found['r']:.3f} and the RMS "
                f"error {found['error']:.3f}; the scores' own SD is {found['baseline']:.3f}."
            )
        return (
            f"On {self.held_out['source'].nunique():,} held-out source sounds, a change costs "
            f"{found['error']:.2f} bits, against {found['baseline']:.2f} from the targets' "
            "frequencies alone."
        )

    @cached_property
    def warnings(self) -> list[str]:
        is_better = self.figures["error"] < self.figures["baseline"]
        return ["The network does no better than the baseline. It needs more data."] * (
            not is_better
        )

    def summary(self) -> str:
        head = f"A {self.network.kind} network, {self.options.epochs} epochs, seed {self.seed}."
        return f"{head}\n{self.verdict}"

    def write(self, folder: Path) -> None:
        self.network.save(folder / "model.npz")
        write_table(self.held_out.round(6), folder / "held_out.csv")
        if self.counts is not None:
            write_table(self.counts.round(3), folder / "counts.csv")

    def fingerprint(self) -> str:
        """Rounded, as the file is."""
        return hashlib.sha256(csv_bytes(self.held_out.round(6))).hexdigest()[:16]

    def data(self) -> dict[str, str]:
        return hashes_of(self.reader)

    def report(self) -> str:
        from optseg.files.report.page import render

        step = "sound_changes" if self.network.kind == "change" else "compare_sounds"
        return render(
            "stimuli/sounds/report.html", model=self, plot=self._plot(), option=option("model"),
            command=command(step), notes=self.notes, warnings=self.warnings,
        )  # fmt: skip

    def _plot(self) -> str:
        from optseg.files.report.plots import COLOURS, drawing, image

        is_change = self.network.kind == "change"
        shown = self.held_out.sample(min(3000, len(self.held_out)), random_state=0)
        with drawing(9.5, 3.8) as figure:
            curve, dots = figure.subplots(1, 2)
            curve.plot(
                np.arange(1, len(self.history) + 1), self.history, color=COLOURS[0], marker="."
            )
            curve.axvline(self.options.epochs, color="#595959", linestyle=":")
            curve.xaxis.get_major_locator().set_params(integer=True)
            curve.set(xlabel="epoch", ylabel="bits per change" if is_change else "RMS error")
            curve.set_title("The stopping set")
            dots.scatter(
                shown["predicted"],
                shown["observed"],
                s=6,
                alpha=0.4,
                color=COLOURS[0],
                linewidths=0,
            )
            ends = shown["observed"].min(), shown["observed"].max()
            dots.plot(ends, ends, color=COLOURS[1], linestyle="--")
            scale, what = ("log", "share") if is_change else ("linear", "score")
            dots.set(
                xscale=scale, yscale=scale, xlabel=f"predicted {what}", ylabel=f"observed {what}"
            )
            for axis in (dots.xaxis, dots.yaxis) if is_change else ():
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter("")
            dots.set_title("The held-out set")
            return image(figure)
