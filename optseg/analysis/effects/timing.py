"""What a study's own files say of how its trials were really shown."""

import numpy as np
import pandas as pd

from optseg.analysis.responses.screening import Reasons
from optseg.analysis.responses.sources import Source
from optseg.core.errors import counted, listing
from optseg.experiment.runners.frames import UNSYNCHRONISED, frames_for
from optseg.experiment.tasks.recognition import STUDY

MISTIMED, LONG_PAUSE = "the prime lasted the wrong number of frames", pd.Timedelta(minutes=15)
AWAY = "the participant left the study's window"
MISSED = "the item's study had been interrupted"
COARSE_CLOCK = "coarse clock"  # The browser's player puts it among the versions.
VERSION_WARNINGS = {
    UNSYNCHRONISED: "the window did not follow the screen's refresh. So short durations may not "
    "have been as they are stored.",
    COARSE_CLOCK: "the browser's clock ran in coarse steps, as some privacy settings make it do. "
    "So response times are rounded, and short durations may not have been as they are stored.",
}


def _planned_frames(
    ms: int, rates: pd.Series, frames: pd.Series, dropped: pd.Series, people: pd.Series
) -> pd.Series:
    """Return the number of frames that each trial's prime was meant to last.

    Version 0.3.0 could round a half frame either way, by a rate that it stored only to within
    0.05 Hz. A person's trials that dropped no frame show which way it went.
    """
    planned = rates.map({rate: frames_for(ms, rate) for rate in rates.dropna().unique()})
    fewest = np.minimum(planned, np.ceil(ms * (rates - 0.05) / 1000 - 0.5)).clip(1)
    most = np.maximum(planned, np.floor(ms * (rates + 0.05) / 1000 + 0.5))
    shown = frames.round()
    undisturbed = shown.where(shown.between(fewest, most) & (dropped == 0))
    by_person = undisturbed.groupby([people, rates], dropna=False)
    shortest, longest = (by_person.transform(end).fillna(planned) for end in ("min", "max"))
    return shown.clip(shortest, longest)


def check_timing(source: Source, reasons: Reasons) -> list[str]:
    """Leave out trials that were interrupted, or whose prime was mistimed. Returns any warnings."""
    if source.study is None or not source.has("dropped_frames"):
        return []
    people, live, warnings = source.trials["participant"], reasons.live, []

    def numbers(name: str) -> pd.Series:
        return pd.to_numeric(source.column(name), errors="coerce")

    if source.has("focus_lost") and (is_away := live & (numbers("focus_lost") > 0)).any():
        reasons.exclude(is_away, AWAY)
    if source.has("focus_lost"):
        is_studied = source.column("trial_type") == STUDY
        shown_to = pd.MultiIndex.from_arrays([people, source.column("item")])
        missed = shown_to[is_studied & (numbers("focus_lost") > 0)]
        if (is_missed := reasons.live & shown_to.isin(missed)).any():
            reasons.exclude(is_missed, MISSED)
    if (ms := source.study.durations.get("prime_ms")) and source.has("frame_rate"):
        rates = numbers("frame_rate")
        frames = numbers("prime_ms") * rates / 1000
        due = _planned_frames(ms, rates, frames, numbers("dropped_frames"), people)
        reasons.exclude((frames - due).abs() > 0.6, MISTIMED)
        if len(shown := (1000 * due / rates)[reasons.live]) and shown.max() - shown.min() > 5:
            source.notes.append(
                f"The screens differ in their refresh rates, so the primes lasted from "
                f"{shown.min():.0f} to {shown.max():.0f} ms."
            )
    if dropped := int((numbers("dropped_frames")[reasons.live] > 0).sum()):
        source.notes.append(f"A frame was dropped in {counted(dropped, 'trial')} that still count.")
    if source.has("versions"):
        for mark, warning in VERSION_WARNINGS.items():
            if (rows := live & source.column("versions").str.contains(mark)).any():
                warnings.append(f"For {listing(people[rows].unique())}, {warning}")
    if source.has("time"):
        times = pd.to_datetime(source.column("time"), errors="coerce", utc=True, format="ISO8601")
        if len(paused := people[live & (times.groupby(people).diff() > LONG_PAUSE)].unique()):
            warnings.append(
                f"These participants stopped for over {LONG_PAUSE.seconds // 60} minutes and then "
                f"went on, which matters most in a test of memory: {listing(paused)}."
            )
    return warnings
