"""A pilot's trials, read and cleaned as `analyse` does it, or taken from its result."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from optseg.analysis.effects.prepare import prepare_trials
from optseg.analysis.effects.result import Analysis
from optseg.analysis.effects.screening.reasons import TRIAL_LOSSES
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.power.spec import PowerSpec
from optseg.analysis.responses import programs
from optseg.core.errors import OptsegError, counted, listing, unknown_name_error
from optseg.core.option_names import command, option
from optseg.files import manifest
from optseg.files.result import load
from optseg.files.tables import Reader, Table, TableLike, name_key
from optseg.files.tables.columns.labels import read_labels
from optseg.files.tables.columns.roles import role_columns

USUAL_COLUMNS_OF_ROLE = {
    "participant": ["participant", "subject"],
    "item": ["item", "word", "stimulus"],
    "condition": ["condition", "treatment"],
    "response": ["response"],
}
_CONTINUOUS_COLUMNS = ["rt", "rating", "reaction_time", "response_time"]
_ACCURACY_COLUMNS = ["correct", "accuracy", "acc", "corr"]
_NAME_OF_TIMES = re.compile(r"(?i)(?<![a-z])rt(?![a-z])|(reaction|response).?time|latency")
MIN_DISTINCT_TIMES = 12  # With fewer different values, a response is a rating.
MIN_MEDIAN_MS = 150
MAX_TIME_IN_MEDIANS = 5


@dataclass(frozen=True)
class PilotTrials:
    """The usable trials of a pilot."""

    table: pd.DataFrame  # participant, item, response, the factors and the covariates
    factors: list[str]
    covariates: list[str] = field(default_factory=list)
    lost_share: float = 0.0  # of the pilot's trials, those that gave no usable response
    description: str = ""  # for a note, such as "pilot.csv, in ms"
    is_in_ms: bool = False


def read_pilot(spec: PowerSpec, reader: Reader, notes: list[str]) -> PilotTrials:
    """Read the trials of `spec.pilot_data`: a table, a folder of responses, or an analysis."""
    roles = [*USUAL_COLUMNS_OF_ROLE, "correct"]
    for role in spec.pilot_columns:
        if role not in roles:
            raise unknown_name_error(f"role in {option('pilot_columns')}", role, roles)

    source = spec.pilot_data
    if isinstance(source, str | os.PathLike) and Path(source).expanduser().is_dir():
        folder = Path(source).expanduser()
        if manifest.folder_kind(folder) != "analysis":
            return _clean_like_analyse(source, None, spec, reader, notes)
        reader.other_input_files.append(folder / "trials.csv")
        source = load(folder)
    if isinstance(source, Analysis):
        if source.means is not None:
            return _trials_of_analysis(source, source.means, spec, notes)
        source = source.trials

    expected_columns = [
        *spec.pilot_columns.values(),
        *(column for columns in USUAL_COLUMNS_OF_ROLE.values() for column in columns),
        *_CONTINUOUS_COLUMNS,
        *_ACCURACY_COLUMNS,
    ]
    table = reader.read(source, expected_columns, programs.PARSERS)
    response_column = _response_column(table, spec)
    if response_column and not spec.is_accuracy and not _holds_times(table, response_column):
        notes += table.notes
        return _read_untimed_pilot(table, response_column, spec)
    return _clean_like_analyse(table, response_column, spec, Reader(names_may_repeat=True), notes)


def _response_column(table: Table, spec: PowerSpec) -> str | None:
    """Return the column of responses that the user named, or else one called "response".

    Return None if there is neither, or if `analyse` would find the outcome under a usual name.
    """
    if "response" in spec.pilot_columns:
        return table.require_column(spec.pilot_columns["response"])
    usual_column = table.find_first_column(
        _ACCURACY_COLUMNS if spec.is_accuracy else _CONTINUOUS_COLUMNS
    )
    if usual_column or table.program or any(name.endswith(".rt") for name in table.columns):
        return None
    return table.find_column("response")


def _holds_times(table: Table, column: str) -> bool:
    """Return whether a column holds reaction times, judged by its name or else by its values."""
    if _NAME_OF_TIMES.search(column):
        return True
    values = table.as_numbers(column)
    # Times are positive, apart from a code or two for those that are missing.
    are_positive = values[values <= 0].nunique() <= 2 and values.median() >= MIN_MEDIAN_MS
    return bool(are_positive and values.nunique() >= MIN_DISTINCT_TIMES)


def _columns_for_analyse(spec: PowerSpec, response_column: str | None) -> dict[str, str]:
    """Return the pilot's named columns by their roles in `analyse`, such as {"rt": "key.rt"}."""
    shared_roles = ("participant", "item", "correct")
    columns = {role: name for role, name in spec.pilot_columns.items() if role in shared_roles}
    response_column = response_column or spec.pilot_columns.get("response")
    if response_column:
        columns["correct" if spec.is_accuracy else "rt"] = response_column
    return columns


def _factors_for_analyse(source: TableLike, spec: PowerSpec) -> list[str]:
    """Return the columns that hold the pilot's conditions, or none if `analyse` is to find them."""
    condition = spec.pilot_columns.get("condition", "")
    if isinstance(source, Table):
        if source.find_column(condition):  # a column's name may itself have a +
            return [condition]
        if not condition and not source.find_column("condition"):
            treatment = source.find_column("treatment")
            return [treatment] if treatment else []
    return condition.split("+") if condition else []


def _clean_like_analyse(
    source: TableLike,
    response_column: str | None,
    spec: PowerSpec,
    reader: Reader,
    notes: list[str],
) -> PilotTrials:
    """Read raw responses, and return the trials that `analyse` would keep by default."""
    columns = _columns_for_analyse(spec, response_column)
    factors = _factors_for_analyse(source, spec)
    try:
        prepared = prepare_trials(
            AnalyseSpec(responses=source, columns=columns, factors=factors), reader
        )
    except OptsegError as error:
        raise OptsegError(
            f"The pilot is read as `{command('analyse')}` reads it, which says: {error} Name its "
            f"columns with {option('pilot_columns')}. For any other option, analyse the pilot "
            "first, and give the folder of that."
        ) from error
    reasons = prepared.reasons.texts[~prepared.reasons.is_included]
    if len(reasons):
        counts = (f"{counted(n, 'row')} ({reason})" for reason, n in reasons.value_counts().items())
        notes.append(f"As `{command('analyse')}` would, the pilot leaves out {listing(counts)}.")
    if prepared.position:
        raise _several_results_error(prepared.position)
    if "rt" not in prepared.trials and prepared.trials.get("attribute", pd.Series()).nunique() > 1:
        raise _several_results_error("attribute")
    notes += prepared.warnings
    factors = [factor.name for factor in prepared.predictors.categorical]
    source_name = source.name if isinstance(source, Table) else Path(str(source)).name
    return _usable_trials(prepared.trials, reasons, factors, source_name, spec, notes)


def _several_results_error(column: str) -> OptsegError:
    """Return the error for a pilot that is analysed separately for each value of a column."""
    return OptsegError(
        f'The pilot has a result for each "{column}". Analyse one of them, with '
        f"{option('where', f'{column}=...')}, and give that folder."
    )


def _trials_of_analysis(
    analysis: Analysis, means: pd.DataFrame, spec: PowerSpec, notes: list[str]
) -> PilotTrials:
    """Return the trials that a finished analysis kept, with the factors of its table of means."""
    cell_columns = list(means.columns[1 : list(means).index("estimate")])
    # The columns that divide an outcome into separate results are in its effects too.
    dividing_columns = [
        name for name in cell_columns if name in analysis.effects and means[name].nunique() > 1
    ]
    if "attribute" in dividing_columns and (spec.is_accuracy or "rt" in analysis.trials):
        dividing_columns.remove("attribute")
    if dividing_columns:
        raise _several_results_error(dividing_columns[0])
    factors = [
        name for name in cell_columns if name in analysis.trials and name not in analysis.effects
    ]
    reasons = analysis.exclusions["reason"].astype(str)
    return _usable_trials(analysis.trials, reasons, factors, "the analysis", spec, notes)


def _usable_trials(
    trials: pd.DataFrame,
    exclusion_reasons: pd.Series,
    factors: list[str],
    source_name: str,
    spec: PowerSpec,
    notes: list[str],
) -> PilotTrials:
    """Reduce the trials that `analyse` kept to the rows and columns that a plan needs.

    Reaction times count only for correct answers. `exclusion_reasons` has a reason for each row
    that was already left out, from which the share of lost trials follows.
    """
    outcome = _outcome_column(trials, spec)
    if "item" not in trials:
        raise OptsegError(
            "The pilot has no column of items, and a plan needs to know how items differ. Name "
            f"it with {option('pilot_columns', 'item=COLUMN')}, or analyse the pilot again with "
            "it. A task without items cannot be planned from a pilot."
        )
    factors = [name for name in factors if trials[name].nunique() > 1]
    if not factors:
        raise OptsegError("The pilot has no factor with levels to compare.")

    is_in_ms = outcome == "rt"
    usable = _without_errors(trials, notes) if is_in_ms else trials
    n_presented = len(trials) + exclusion_reasons.str.startswith(TRIAL_LOSSES).sum()
    lost_share = round(1 - len(usable) / n_presented, 3)

    usable = usable.dropna(subset=outcome).astype({outcome: float})
    covariates = [name for name in trials if name.endswith("_z")]
    covariates += _continuous_factor_codes(trials, factors, spec, notes)
    table = usable[["participant", "item", *factors, *covariates]].assign(response=usable[outcome])
    table = table.astype(dict.fromkeys(factors, str))
    description = source_name
    if is_in_ms:
        table["response"] = _cap_long_times(table["response"], notes)
        description += ", in ms"
    return PilotTrials(table, factors, covariates, lost_share, description, is_in_ms)


def _outcome_column(trials: pd.DataFrame, spec: PowerSpec) -> str:
    """Return "correct" for a plan about accuracy, else "rt" or "rating". Refuse if it is absent."""
    candidates = ["correct"] if spec.is_accuracy else ["rt", "rating"]
    for name in candidates:
        if name in trials:
            return name
    missing = "accuracy" if spec.is_accuracy else "times or ratings"
    raise OptsegError(f"The pilot has no {missing}. See {option('outcome')}.")


def _without_errors(trials: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Return the trials that were not answered wrongly, or all with a note if nothing tells."""
    if "correct" in trials:
        return trials[~trials["correct"].isin([0])]
    notes.append(
        "No column of the pilot says which answers were correct, so no trial is lost as an "
        f"error. Name one with {option('pilot_columns', 'correct=COLUMN')}."
    )
    return trials


def _continuous_factor_codes(
    trials: pd.DataFrame, factors: list[str], spec: PowerSpec, notes: list[str]
) -> list[str]:
    """Return the centred columns of the pilot's continuous factors, and refuse a test of one.

    A plan can only control for them.
    """
    codes = [name for name in trials if name.endswith("_centred")]
    if not codes:
        return []
    names = [code.removesuffix("_centred") for code in codes]
    message = (
        f"A plan tests differences between levels. So it is for {listing(factors)}, and only "
        f"controls for the continuous {listing(names)}."
    )
    tested_names = {name_key(name) for name in re.split("[:*]", spec.test or "")}
    if any(name_key(name) in tested_names for name in names):
        raise OptsegError(message)
    notes.append(message)
    return codes


def _cap_long_times(times_ms: pd.Series, notes: list[str]) -> pd.Series:
    """Shorten times to `MAX_TIME_IN_MEDIANS` medians at most, with a note if any were longer.

    The SDs are in ms, in which one pause of half a minute would outweigh all the other trials.
    With the cap, a lapse has no more weight than it has in an analysis of log times.
    """
    limit_ms = round(MAX_TIME_IN_MEDIANS * times_ms.median())
    if n_long := int((times_ms > limit_ms).sum()):
        notes.append(
            f"For the SDs, a time counts as {limit_ms:,} ms at most, which is "
            f"{MAX_TIME_IN_MEDIANS} times the median. That shortens {counted(n_long, 'trial')}. "
            "Such times weigh little in an analysis of log times."
        )
    return times_ms.clip(upper=limit_ms)


def _read_untimed_pilot(table: Table, response_column: str, spec: PowerSpec) -> PilotTrials:
    """Read a pilot whose response is not a time, so that only rows with an empty cell go."""

    def parse_columns(role: str, value: str) -> list[str]:
        """Return the columns that the user named for a role. A condition may be "A+B"."""
        if role == "condition" and not table.find_column(value):
            return [table.require_column(name) for name in value.split("+")]
        return [table.require_column(value)]

    columns = role_columns(
        table,
        USUAL_COLUMNS_OF_ROLE,
        spec.pilot_columns,
        "pilot_columns",
        needed=USUAL_COLUMNS_OF_ROLE,
        parse=parse_columns,
    )
    values = {role: table.categories(columns[role][0]) for role in ("participant", "item")}
    values |= {name: read_labels(table.text(name)).values for name in columns["condition"]}
    values["response"] = table.values(response_column)
    trials = pd.DataFrame(values).dropna()
    if trials["response"].dtype != float or trials["response"].nunique() < 3:
        raise OptsegError(
            f'"{response_column}" in {table.name} must hold a continuous response. For right and '
            f"wrong answers, add {option('outcome', 'accuracy')}."
        )
    description = table.name
    if n_incomplete := len(table.cells) - len(trials):
        description += f", leaving out {counted(n_incomplete, 'row')} with an empty cell"
    return PilotTrials(trials, columns["condition"], description=description)
