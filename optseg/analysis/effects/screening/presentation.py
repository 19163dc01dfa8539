"""What a study's own files say of how its trials were really shown."""

import numpy as np
import pandas as pd

from optseg.analysis.responses.screening import ExclusionReasons
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import counted, listing
from optseg.experiment.runners.frames import UNSYNCHRONISED, frames_for
from optseg.experiment.tasks.recognition import STUDY

MISTIMED_PRIME = "the prime lasted the wrong number of frames"
LEFT_WINDOW = "the participant left the study's window"
STUDY_INTERRUPTED = "the item's study had been interrupted"
LONG_PAUSE = pd.Timedelta(minutes=15)
COARSE_CLOCK = "coarse clock"  # The browser's player puts it among the versions.
_WARNING_OF_VERSION_MARK = {
    UNSYNCHRONISED: "the window did not follow the screen's refresh. So short durations may not "
    "have been as they are stored.",
    COARSE_CLOCK: "the browser's clock ran in coarse steps, as some privacy settings make it do. "
    "So response times are rounded, and short durations may not have been as they are stored.",
}


def exclude_badly_shown_trials(source: ResponseSource, reasons: ExclusionReasons) -> list[str]:
    """Leave out an optseg study's trials that were interrupted, or whose prime was mistimed.

    Return warnings about unreliable clocks and long pauses. Other programs' trials are left alone.
    """
    if source.study is None or not source.has_column("dropped_frames"):
        return []
    rows_before = reasons.is_included
    if source.has_column("focus_lost"):
        _exclude_interrupted_trials(source, reasons)
    prime_ms = source.study.durations.get("prime_ms")
    if prime_ms and source.has_column("frame_rate"):
        _exclude_mistimed_primes(source, reasons, prime_ms)
    n_with_drops = int((_numbers_in(source, "dropped_frames")[reasons.is_included] > 0).sum())
    if n_with_drops:
        source.notes.append(
            f"A frame was dropped in {counted(n_with_drops, 'trial')} that still count."
        )
    return _warnings_on_clocks(source, rows_before) + _warnings_on_pauses(source, rows_before)


def _numbers_in(source: ResponseSource, column: str) -> pd.Series:
    """Return each trial's number in a column, or NaN if its cell holds none."""
    return pd.to_numeric(source.column(column), errors="coerce")


def _exclude_interrupted_trials(source: ResponseSource, reasons: ExclusionReasons) -> None:
    """Leave out trials in which the window lost focus, and the tests of items studied in those."""
    has_lost_focus = _numbers_in(source, "focus_lost") > 0
    reasons.exclude(has_lost_focus, LEFT_WINDOW)
    is_study_trial = source.column("trial_type") == STUDY
    pairs = pd.MultiIndex.from_arrays([source.trials["participant"], source.column("item")])
    interrupted_pairs = pairs[is_study_trial & has_lost_focus]
    reasons.exclude(reasons.is_included & pairs.isin(interrupted_pairs), STUDY_INTERRUPTED)


def _exclude_mistimed_primes(
    source: ResponseSource, reasons: ExclusionReasons, planned_ms: int
) -> None:
    """Leave out trials whose prime lasted another number of frames than was planned.

    A note says so if the screens' refresh rates made the other primes differ by over 5 ms.
    """
    rates = _numbers_in(source, "frame_rate")
    shown_frames = _numbers_in(source, "prime_ms") * rates / 1000
    dropped_frames = _numbers_in(source, "dropped_frames")
    people = source.trials["participant"]
    planned_frames = _planned_frames(planned_ms, rates, shown_frames, dropped_frames, people)
    reasons.exclude((shown_frames - planned_frames).abs() > 0.6, MISTIMED_PRIME)
    durations_ms = (1000 * planned_frames / rates)[reasons.is_included]
    if durations_ms.max() - durations_ms.min() > 5:
        source.notes.append(
            "The screens differ in their refresh rates, so the primes lasted from "
            f"{durations_ms.min():.0f} to {durations_ms.max():.0f} ms."
        )


def _planned_frames(
    planned_ms: int,
    rates: pd.Series,
    shown_frames: pd.Series,
    dropped_frames: pd.Series,
    people: pd.Series,
) -> pd.Series:
    """Return the number of frames that each trial's prime was meant to last, at its refresh rate.

    Version 0.3.0 could round a half frame either way, by a rate that it stored only to within
    0.05 Hz. A person's trials that dropped no frame show which way it went.
    """
    planned = rates.map({rate: frames_for(planned_ms, rate) for rate in rates.dropna().unique()})
    min_frames = np.minimum(planned, np.ceil(planned_ms * (rates - 0.05) / 1000 - 0.5)).clip(1)
    max_frames = np.maximum(planned, np.floor(planned_ms * (rates + 0.05) / 1000 + 0.5))
    shown = shown_frames.round()
    undisturbed = shown.where(shown.between(min_frames, max_frames) & (dropped_frames == 0))
    by_person = undisturbed.groupby([people, rates], dropna=False)
    shortest = by_person.transform("min").fillna(planned)
    longest = by_person.transform("max").fillna(planned)
    return shown.clip(shortest, longest)


def _warnings_on_clocks(source: ResponseSource, rows: pd.Series) -> list[str]:
    """Return warnings that name the participants whose screen or clock was unreliable in `rows`."""
    if not source.has_column("versions"):
        return []
    warnings = []
    for mark, warning in _WARNING_OF_VERSION_MARK.items():
        is_marked = rows & source.column("versions").str.contains(mark)
        if is_marked.any():
            people = source.trials["participant"][is_marked].unique()
            warnings.append(f"For {listing(people)}, {warning}")
    return warnings


def _warnings_on_pauses(source: ResponseSource, rows: pd.Series) -> list[str]:
    """Return a warning that names the participants who took a long pause before any of `rows`."""
    if not source.has_column("time"):
        return []
    people = source.trials["participant"]
    times = pd.to_datetime(source.column("time"), errors="coerce", utc=True, format="ISO8601")
    pausing_people = people[rows & (times.groupby(people).diff() > LONG_PAUSE)].unique()
    if not len(pausing_people):
        return []
    return [
        f"These participants stopped for over {LONG_PAUSE.seconds // 60} minutes and then "
        f"went on, which matters most in a test of memory: {listing(pausing_people)}."
    ]
