"""A trained network, how it did on held-out data, and the folder that holds it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from optseg.core.arguments import PathLike
from optseg.core.errors import remarks
from optseg.files.folders import result_folder
from optseg.files.tables import write_table
from optseg.phonology.fit import Options
from optseg.phonology.networks import Network


@dataclass(repr=False)
class SoundModel:
    network: Network  # fitted again on all the data
    held_out: pd.DataFrame  # source, target, observed and predicted
    figures: dict[str, float]
    history: list[float]  # the error on the stopping set, after each epoch
    options: Options
    counts: pd.DataFrame | None  # if they were drawn from word lists
    seed: int
    notes: list[str]
    files: list[Path]  # all that was read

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

    @property
    def warnings(self) -> list[str]:
        is_better = self.figures["error"] < self.figures["baseline"]
        return ["The network does no better than the baseline. It needs more data."] * (
            not is_better
        )

    def __repr__(self) -> str:
        head = f"A {self.network.kind} network, {self.options.epochs} epochs, seed {self.seed}."
        ending = remarks(self.notes, self.warnings)
        return "\n".join([head, self.verdict, *ending])

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        from optseg.files.report.page import render

        with result_folder(folder, overwrite, "sounds", self.files) as new:
            self.network.save(new / "model.npz")
            write_table(self.held_out.round(6), new / "held_out.csv")
            if self.counts is not None:
                write_table(
                    self.counts.rename(columns={"value": "count"}).round(3), new / "counts.csv"
                )
            page = render(
                "stimuli/sounds/report.html",
                model=self,
                plot=self._plot(),
                notes=self.notes,
                warnings=self.warnings,
            )
            (new / "report.html").write_bytes(page.encode())
        return Path(folder).expanduser()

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
