"""The unit of each file's response times."""

import re
from collections import Counter
from statistics import median

import pandas as pd

from optseg.analysis.responses.programs.common.export import Export
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import OptsegError
from optseg.core.option_names import option

_LOG_COLUMN_NAME = re.compile(r"(?i)(?<![a-z])log(?!g)|rt.?log")
_MS_PER_UNIT = {"s": 1000, "ms": 1}
_MAX_MEDIAN_RATIO = 5  # between a file's and the usual one, if the file really has another unit


def detect_time_units(
    source: ResponseSource, times_by_file: dict[str, pd.Series]
) -> dict[str, str]:
    """Return the unit of each file's times: "s", "ms", "log-ms" or "log10-ms". Refuse if unclear.

    A file's program may state the unit. Otherwise the size of the times shows it.
    """
    if not times_by_file:
        return {}
    is_named_log = any(_LOG_COLUMN_NAME.search(column) for column in source.roles.get("rt", []))
    exports = {export.table.name: export for export in source.exports}
    units = {
        file: exports[file].rt_unit or _guess_unit(times, is_named_log)
        for file, times in times_by_file.items()
    }
    units |= _corrections_for_odd_files(units, times_by_file, exports)
    for file, unit in units.items():
        if not unit:
            raise _unclear_unit_error(file, times_by_file[file])
    return units


def _corrections_for_odd_files(
    units: dict[str, str], times_by_file: dict[str, pd.Series], exports: dict[str, Export]
) -> dict[str, str]:
    """Return another unit, or "" if unclear, for the few files whose guessed unit is unlikely.

    Someone who pressed keys at once, or whose clock ran on, only seems to have another unit than
    most files have. That shows if their times, in the guessed unit, are far from the others'.
    """
    usual_unit, n_usual = Counter(units.values()).most_common(1)[0]
    if usual_unit not in _MS_PER_UNIT or not 0.75 * len(units) <= n_usual < len(units):
        return {}
    usual_files = [file for file, unit in units.items() if unit == usual_unit]
    usual_median = median(times_by_file[file].median() for file in usual_files)
    usual_ms = usual_median * _MS_PER_UNIT[usual_unit]
    corrections = {}
    for file, unit in units.items():
        if unit == usual_unit or unit.startswith("log") or exports[file].rt_unit:
            continue
        ratio = times_by_file[file].median() * _MS_PER_UNIT.get(unit, 0) / usual_ms
        if not 1 / _MAX_MEDIAN_RATIO < ratio < _MAX_MEDIAN_RATIO:
            # A program writes all its files in one unit.
            program = exports[file].program
            is_same_program = bool(program) and program == exports[usual_files[0]].program
            corrections[file] = usual_unit if is_same_program else ""
    return corrections


def _guess_unit(times: pd.Series, is_named_log: bool) -> str:
    """Return the unit that the size of these times suggests, or "" if that is unclear.

    `is_named_log` says that their column has a name such as "log_rt".
    """
    lower_quartile, middle, upper_quartile = times.quantile([0.25, 0.5, 0.75])
    if is_named_log and 2 < middle < 8.5:
        return "log10-ms" if middle < 4.5 else "log-ms"
    # Times of six seconds would spread far more than their logs do.
    is_narrow = upper_quartile - lower_quartile < 0.13 * middle
    if 5 < middle < 8.5 and is_narrow and len(times) >= 20:
        return "log-ms"
    if lower_quartile <= 0 or 30 <= middle < 100:
        return ""
    return "s" if middle < 30 else "ms"


def _unclear_unit_error(file: str, times: pd.Series) -> OptsegError:
    """Return the error that asks the user for the unit of a file's times."""
    low, high = times.quantile([0.25, 0.75])
    return OptsegError(
        f"The unit of the times in {file} is not clear: half of them are from {low:g} to "
        f"{high:g}. Give it with {option('rt_unit')}, or name the column of plain times with "
        f"{option('columns', 'rt=COLUMN')}."
    )
