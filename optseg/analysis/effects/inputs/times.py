"""Response times as programs store them: in any unit, with codes, and with errors as negatives."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from optseg.analysis.effects.inputs.correctness import BLANK_TEXTS, NO_ANSWER_TEXTS
from optseg.analysis.effects.inputs.missing_codes import (
    MissingCodes,
    is_one_of_codes,
    missing_codes_for,
)
from optseg.analysis.effects.inputs.time_units import detect_time_units
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.ratings import describe_answers
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option

MIN_SHARE_OF_NEGATED_ERRORS = 0.003  # Fewer negative times are slips, and no marks.
MAX_SHARE_BEFORE_ONSET = 0.05  # the share of negative times that anticipations can explain
_UNITS_IN_WORDS = {
    "s": "seconds",
    "ms": "milliseconds",
    "log-ms": "natural logs of milliseconds",
    "log10-ms": "logs of milliseconds to base 10",
}
_LOW_NO_RESPONSE_CODE = re.compile(r"0|-1|-9+")
_HIGH_NO_RESPONSE_CODE = re.compile(r"9{4,}")


@dataclass(frozen=True)
class Times:
    """Each trial's response time, and whether its file had it with a minus sign for an error."""

    ms: pd.Series  # NaN where the cell is empty, or holds a code
    is_negated_error: pd.Series


def read_times(
    source: ResponseSource, rows: pd.Series, spec: AnalyseSpec, correct: pd.Series | None
) -> Times:
    """Read every trial's response time in ms, with NaN for a blank or a code for no response.

    Only the marked `rows` have to be readable, and each file may have its own unit. `correct`, if
    it is known, helps to tell whether negative times stand for errors.
    """
    times = _parse_times(source.trials, rows, missing_codes_for(source, spec.missing, "rt"))
    unit = spec.rt_unit
    if "design" in source.trials:  # optseg's own files have seconds, and no codes.
        unit = unit or "s"
    else:
        times = times.mask(_find_no_response_codes(source, times, rows))
        times = _undo_thousands_separators(source, times, rows)
    is_negated_error = _find_negated_errors(source, times.where(rows), correct)
    times = times.mask(is_negated_error, -times)
    return Times(_convert_to_ms(source, times, rows, unit), is_negated_error)


def _parse_times(trials: pd.DataFrame, rows: pd.Series, codes: MissingCodes) -> pd.Series:
    """Return the column rt as numbers, with NaN for blanks and the user's codes.

    Any other text in the marked `rows` is refused.
    """
    cells = trials["rt"]
    times = pd.to_numeric(cells, errors="coerce").astype(float)
    is_unreadable = rows & ~np.isfinite(times)
    texts = cells[is_unreadable].unique()
    blanks = [text for text in texts if text.lower() in BLANK_TEXTS + NO_ANSWER_TEXTS]
    is_unreadable &= ~cells.isin(blanks)
    if codes.general_and_specific:
        is_unreadable &= ~is_one_of_codes(cells, codes.general_and_specific)
    if is_unreadable.any():
        examples = describe_answers(trials[is_unreadable], "rt")
        if cells[is_unreadable].str.fullmatch(r"\d+,\d{3}").all():
            raise OptsegError(
                f"A comma in a time could mark decimals or thousands: {examples}. Save the file as "
                "xlsx, or without thousands separators and with one more decimal."
            )
        raise OptsegError(f"Some times are not numbers: {examples}.")
    # The code 999 of another column is an ordinary time, unless no real time is longer.
    is_general_code = is_one_of_codes(times, codes.general)
    fastest, slowest = times[rows & ~is_general_code & (times > 0)].agg(["min", "max"])
    is_general_code &= ~times.between(fastest, slowest)
    return times.mask(is_general_code | is_one_of_codes(times, codes.specific))


def _find_no_response_codes(source: ResponseSource, times: pd.Series, rows: pd.Series) -> pd.Series:
    """Mark the times that are usual codes for no response, such as 0, -1 and -99.

    A longest time such as 9999 is one too, with a note, if it recurs or lies far beyond the rest.
    """
    low_times = times[times <= 0].unique()
    codes = [time for time in low_times if _LOW_NO_RESPONSE_CODE.fullmatch(f"{time:g}")]
    longest = times[rows].max()
    if _HIGH_NO_RESPONSE_CODE.fullmatch(f"{longest:.10g}"):
        n_longest = int((times[rows] == longest).sum())
        if n_longest > 1 or times[rows & (times < longest)].max() < longest / 2:
            codes.append(longest)
            source.notes.append(
                f"A time of {longest:.10g} is taken as no response, in "
                f"{counted(n_longest, 'trial')}."
            )
    return times.isin(codes)


def _undo_thousands_separators(
    source: ResponseSource, times: pd.Series, rows: pd.Series
) -> pd.Series:
    """Read 1.043 as 1043 in a file whose other times are whole, and all under a thousand."""
    files = source.trials["file"]
    without_separator = (times * 1000).round(6)
    is_whole = times % 1 == 0
    may_have_separator = times.between(1, 99.999) & (without_separator % 1 == 0)
    is_three_digits = times.between(100, 999) & is_whole
    kinds = pd.DataFrame(
        {
            "with_point": may_have_separator & ~is_whole,
            "three_digits": is_three_digits,
            "other": times.notna() & ~may_have_separator & ~is_three_digits,
        }
    )
    counts = kinds[rows].groupby(files).sum()
    uses_separator = (
        (counts["other"] == 0) & (counts["with_point"] > 0) & (counts["three_digits"] > 0)
    )
    has_separator = may_have_separator & files.isin(counts.index[uses_separator])
    # In such a file a whole 80 is an anticipation, and 2 stood for 2.000.
    has_separator &= ~is_whole | (times < 10)
    if has_separator.any():
        example = without_separator[has_separator].iloc[0]
        source.notes.append(f"Times such as {example / 1000:.3f} are read as {example:g} ms.")
    return times.mask(has_separator, without_separator)


def _find_negated_errors(
    source: ResponseSource, times: pd.Series, correct: pd.Series | None
) -> pd.Series:
    """Mark the negative times if they are as long as the others, so that their sign means an error.

    Otherwise none is marked, and more negative times than anticipations can explain are refused.
    """
    is_negative = times < 0
    if not is_negative.any():
        return is_negative
    lengths = -times[is_negative]
    share = is_negative.sum() / times.count()
    are_like_other_times = lengths.quantile(0.1) > times[times > 0].median() / 4 and share < 0.6
    if correct is None:
        may_be_errors = share > MIN_SHARE_OF_NEGATED_ERRORS
    else:
        may_be_errors = not (correct[is_negative] == 1).any()
    # A program that marks its errors so has a reader. In the others, a faulty clock is the cause.
    is_plain_table = not any(export.program for export in source.exports)
    if are_like_other_times and may_be_errors and is_plain_table:
        if correct is None:
            source.notes.append(
                "A minus sign is taken as the mark of an error, in "
                f"{counted(len(lengths), 'time')}. If it means something else, leave those out "
                f"with {option('where')}."
            )
        return is_negative
    if share > MAX_SHARE_BEFORE_ONSET:
        raise OptsegError(
            f"{len(lengths):,} of the {times.count():,} times are negative: "
            f"{describe_answers(source.trials[is_negative], 'rt')}. They do not look like errors "
            "or anticipations. Name a column of plain times with "
            f"{option('columns', 'rt=COLUMN')}, or analyse differences such as residuals with "
            f"{option('formula')}."
        )
    return pd.Series(False, times.index)


def _convert_to_ms(
    source: ResponseSource, times: pd.Series, rows: pd.Series, unit: str | None
) -> pd.Series:
    """Convert times from this unit to ms. If it is None, each file's `rows` show its unit."""
    files = source.trials["file"]
    times_by_file = dict(list(times[rows].dropna().groupby(files)))
    if unit:
        units = dict.fromkeys(times_by_file, unit)
    else:
        units = detect_time_units(source, times_by_file)
        _note_detected_units(source, units)
    unit_of_trial = files.map(units)
    times = times.mask(unit_of_trial == "s", times * 1000)
    # The powers are worked out for all trials, so they are clipped to prevent an overflow.
    times = times.mask(unit_of_trial == "log10-ms", 10 ** times.clip(upper=20))
    return times.mask(unit_of_trial == "log-ms", np.exp(times.clip(upper=50))).round(6)


def _note_detected_units(source: ResponseSource, unit_of_file: dict[str, str]) -> None:
    """Add a note that names the units of the files' times, unless all are in ms."""
    if set(unit_of_file.values()) <= {"ms"}:
        return
    counts = pd.Series(unit_of_file).map(_UNITS_IN_WORDS).value_counts()
    names = list(counts.index)
    if len(counts) > 1:
        names = [f"{name} ({count} of the files)" for name, count in counts.items()]
    source.notes.append(f"The times were read as {listing(names)}. All results are in ms.")
