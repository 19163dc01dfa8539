"""A pilot's trials, from a table or from the folder of its analysis."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from optseg.analysis.effects.exclusions import TRIAL_LOSSES
from optseg.analysis.effects.reading import correctness
from optseg.analysis.effects.result import Analysis
from optseg.analysis.power.spec import PowerSpec
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import command, option
from optseg.files import manifest
from optseg.files.result import load
from optseg.files.tables import Reader, Table
from optseg.files.tables.roles import role_columns

COLUMNS = {
    "participant": ["participant", "subject"],
    "item": ["item", "word", "stimulus"],
    "condition": ["condition", "treatment"],
    "response": ["response", "rt", "rating"],
}
_CORRECT = ["correct", "accuracy", "acc", "corr"]


@dataclass(frozen=True)
class PilotTrials:
    table: pd.DataFrame  # participant, item, response, the factors and the covariates
    factors: list[str]
    covariates: list[str] = field(default_factory=list)
    lost: float = 0.0  # the share of its trials that gave no usable response
    about: str = ""


def read_pilot(spec: PowerSpec, reader: Reader, notes: list[str]) -> PilotTrials:
    source = spec.pilot_data
    if isinstance(source, str | os.PathLike) and (folder := Path(source).expanduser()).is_dir():
        if manifest.kind_of(folder) != "analysis":
            raise OptsegError(
                f"{option('pilot_data')} takes a table of trials, or the folder that "
                f"`{command('analyse')}` wrote. Run that on {source} first."
            )
        reader.also_read.append(folder / "trials.csv")
        source = load(folder)
    if isinstance(source, Analysis) and source.means is not None:
        return _of_analysis(source, source.means, spec)
    roles = COLUMNS | {"response": _CORRECT + ["response"]} if spec.is_accuracy else COLUMNS
    asked = [
        name for role, usual in roles.items() for name in (spec.pilot_columns.get(role), *usual)
    ]
    table = reader.read(source.trials if isinstance(source, Analysis) else source, asked)
    notes += table.notes
    return _of_table(table, roles, spec)


def _of_analysis(analysis: Analysis, means: pd.DataFrame, spec: PowerSpec) -> PilotTrials:
    trials = analysis.trials
    names = ["correct"] if spec.is_accuracy else ["rt", "rating"]
    response = next((name for name in names if name in trials), None)
    if response is None or "item" not in trials:
        absent = "items" if response else "accuracy" if spec.is_accuracy else "times or ratings"
        raise OptsegError(f"The pilot's analysis has no {absent}. See {option('outcome')}.")
    if response == "rating" and "attribute" in means and means["attribute"].nunique() > 1:
        raise OptsegError(
            "The pilot has ratings of several attributes. Analyse one of them, with "
            f"{option('where', 'attribute=NAME')}, and give that folder."
        )
    missed = analysis.exclusions["reason"].astype(str).str.startswith(TRIAL_LOSSES).sum()
    kept = (
        trials[~trials["correct"].isin([0])] if response == "rt" and "correct" in trials else trials
    )
    share = len(kept) / (len(trials) + missed)
    kept = kept.dropna(subset=response).astype({response: float})
    factors = [name for name in means.columns[: list(means).index("estimate")] if name in trials]
    factors = [name for name in factors if trials[name].nunique() > 1]
    if not factors:
        raise OptsegError("The pilot's analysis has no factor with levels to compare.")
    covariates = [name for name in trials if name.endswith("_z")]
    table = kept[["participant", "item", *factors, *covariates]].assign(response=kept[response])
    return PilotTrials(
        table.astype(dict.fromkeys(factors, str)),
        factors,
        covariates,
        round(1 - share, 3),
        "the analysis" + ", in ms" * (response == "rt"),
    )


def _of_table(table: Table, roles: dict[str, list[str]], spec: PowerSpec) -> PilotTrials:
    def parse(role: str, given: str) -> list[str]:
        is_several = role == "condition" and not table.find(given)
        return [table.column(name) for name in (given.split("+") if is_several else [given])]

    found = role_columns(
        table, roles, spec.pilot_columns, "pilot_columns", needed=roles,
        unambiguous=["response"] * (not spec.is_accuracy), parse=parse,
    )  # fmt: skip
    (column,), factors = found["response"], found["condition"]
    read = {role: table.categories(found[role][0]) for role in ("participant", "item")}
    read |= {name: table.categories(name) for name in factors}
    read["response"] = _correct(table, column) if spec.is_accuracy else table.values(column)
    trials = pd.DataFrame(read).dropna()
    left = [f"{counted(len(table.cells) - len(trials), 'row')} with an empty cell"]
    left *= len(trials) < len(table.cells)
    if not spec.is_accuracy and (
        trials["response"].dtype != float or trials["response"].nunique() < 3
    ):
        raise OptsegError(
            f'"{column}" in {table.name} must hold a continuous response. For right and wrong '
            f"answers, add {option('outcome', 'accuracy')}."
        )
    return PilotTrials(
        trials, factors, about=table.name + "".join(f", leaving out {n}" for n in left)
    )


def _correct(table: Table, column: str) -> pd.Series:
    rows = table.cells.index
    cells = pd.DataFrame({"correct": table.text(column), "file": table.name, "row": rows}, rows)
    try:
        values = correctness(cells, pd.Series(True, rows))
    except OptsegError as error:
        raise OptsegError(
            f'For accuracy, "{column}" in {table.name} must hold 1 or 0, and it holds '
            f"{listing(cells['correct'].unique(), 5)}. Name the right column with "
            f"{option('pilot_columns', 'response=COLUMN')}."
        ) from error
    return values.where(values >= 0)
