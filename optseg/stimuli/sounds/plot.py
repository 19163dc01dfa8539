"""The figure in a trained network's report."""

from typing import Any

import numpy as np
import pandas as pd

from optseg.files.report.plots import COLOURS, figure_data_url, new_figure

_MAX_POINTS = 3000


def training_figure(kind: str, history: list[float], n_epochs: int, held_out: pd.DataFrame) -> str:
    """Return an image for a page, of the error after each epoch and of the held-out predictions.

    `kind` is the network's, and `n_epochs` is how many epochs of the `history` were kept.
    """
    is_change = kind == "change"
    with new_figure(9.5, 3.8) as figure:
        left, right = figure.subplots(1, 2)
        _draw_errors(left, history, n_epochs, is_change)
        _draw_predictions(right, held_out, is_change)
        return figure_data_url(figure)


def _draw_errors(axes: Any, history: list[float], n_epochs: int, is_change: bool) -> None:
    """Draw the error on the stopping set after each epoch, with a line at the last one kept."""
    axes.plot(np.arange(1, len(history) + 1), history, color=COLOURS[0], marker=".")
    axes.axvline(n_epochs, color="#595959", linestyle=":")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(xlabel="epoch", ylabel="bits per change" if is_change else "RMS error")
    axes.set_title("The stopping set")


def _draw_predictions(axes: Any, held_out: pd.DataFrame, is_change: bool) -> None:
    """Draw observed against predicted values, for a sample of the held-out pairs."""
    sample = held_out.sample(min(_MAX_POINTS, len(held_out)), random_state=0)
    observed = sample["observed"]
    axes.scatter(sample["predicted"], observed, s=6, alpha=0.4, color=COLOURS[0], linewidths=0)
    diagonal = observed.min(), observed.max()
    axes.plot(diagonal, diagonal, color=COLOURS[1], linestyle="--")
    if is_change:
        axes.set(xscale="log", yscale="log", xlabel="predicted share", ylabel="observed share")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    else:
        axes.set(xlabel="predicted score", ylabel="observed score")
    axes.set_title("The held-out set")
