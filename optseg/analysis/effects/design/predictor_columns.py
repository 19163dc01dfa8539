"""Which columns are the factors, and which the covariates."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from optseg.analysis.effects.design.fillers import find_nonword_fillers
from optseg.analysis.effects.design.joins import join_items, join_participants, read_item_table
from optseg.analysis.effects.inputs.column_roles import NO_COLUMN, OUTCOME_ROLES
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.programs.common.export import filtered_columns
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.experiment.task_classes import all_tasks
from optseg.files.tables import Reader, name_key
from optseg.stimuli.lists.roles import ColumnRoles, column_roles

# The tables of results have columns of these names, so a predictor cannot have one.
_RESERVED_NAMES = {
    *OUTCOME_ROLES,
    *"file row participant item outcome trials participants".split(),
    *"estimate low high mean sd reason share left_out of_trials".split(),
}


@dataclass(frozen=True)
class PredictorColumns:
    """The columns that are analysed as predictors, and which trials they do not apply to."""

    factors: dict[str, str]  # each one's column, by its name in the results
    covariates: dict[str, str]
    linear_keys: list[str]  # the `name_key` of each column whose numbers are a scale
    are_covariates_default: bool  # the features that the lists were matched on, and not asked for
    is_in_item_table: pd.Series | None  # for each trial, if there is a table of items
    is_filler: pd.Series | None  # whether each trial's item is a nonword that is not tested


def choose_predictors(
    spec: AnalyseSpec, source: ResponseSource, reader: Reader
) -> PredictorColumns:
    """Join any tables of items and participants to the source, and choose the predictors' columns.

    Unless the user names them, the factors are the design's, and the covariates are the features on
    which the lists were matched.
    """
    item_table = read_item_table(spec, source, reader)
    is_in_item_table = None if item_table is None else join_items(source, item_table)
    participant_columns = []
    if spec.participant_table is not None:
        participant_columns = join_participants(source, reader.read(spec.participant_table))
    item_roles = ColumnRoles({}, []) if item_table is None else column_roles(item_table, spec.items)
    # The responses may hold the columns of a conditions file themselves.
    contrasts = item_roles.contrasts or column_roles(source.tables[0], None).contrasts
    contrasts = {name: column for name, column in contrasts.items() if _has_levels(source, column)}
    task = _find_task(source)
    task_factors = _task_factor_columns(spec, task)

    factors = _named_factors(spec, contrasts, task) or dict(contrasts)
    factors |= {column: column for column in task_factors if _has_levels(source, column)}
    factors = factors or _fallback_factor(source)
    predictor_names = [*factors, *spec.covariates, *item_roles.matched]
    factors |= {column: column for column in _names_not_among(spec.linear, predictor_names)}
    if not factors:
        raise _no_factors_error(source)
    if not spec.factors:
        source.notes.append(
            f"The {'factors are' if len(factors) > 1 else 'factor is'} "
            f"{listing(map(quoted, factors))}. To test others, use {option('factors')}."
        )
    covariates = _choose_covariates(spec, list(factors), item_roles.matched)

    factor_columns = list(factors.values())
    for column in [*factor_columns, *covariates]:
        source.column(column)  # This refuses one that is not there, before any other complaint.
    used_columns = [*factor_columns, *covariates, *filtered_columns(spec.where)]
    unused_columns = _names_not_among(participant_columns, used_columns)
    if unused_columns:
        source.notes.append(
            f"The models do not have the participants' {listing(map(quoted, unused_columns))}. To "
            f"add one, name it in {option('factors')} or {option('covariates')}."
        )
    designed_columns = {*contrasts.values(), *task_factors, "prime_type"}
    are_designed = not designed_columns.isdisjoint(factor_columns)
    return PredictorColumns(
        factors={_name_in_results(name): column for name, column in factors.items()},
        covariates={_name_in_results(column): column for column in covariates},
        linear_keys=[name_key(column) for column in spec.linear],
        are_covariates_default=not spec.covariates,
        is_in_item_table=is_in_item_table,
        is_filler=find_nonword_fillers(
            source, factor_columns, used_columns, spec.linear, are_designed
        ),
    )


def _find_task(source: ResponseSource) -> object:
    """Return the optseg task that gave these responses, or None if they are another program's.

    The files of an exported study lie apart from study.toml, and name their task themselves.
    """
    if source.study:
        return source.study.task
    if "design" not in source.trials or not source.has_column("condition_columns"):
        return None
    task_class = all_tasks().get(source.column("task").max())
    if task_class is None:
        return None
    conditions = source.column("condition_columns").max().split()
    return task_class.model_validate({"conditions": conditions})


def _task_factor_columns(spec: AnalyseSpec, task: object) -> list[str]:
    """Return the columns that an optseg task's design adds to the factors, should they vary.

    Its conditions and the type of prime count only if the user names no factors. Its own factors,
    such as old and new in recognition, count unless `where` chooses among their levels.
    """
    columns = []
    if not spec.factors:
        columns = [*getattr(task, "conditions", ()), "prime_type"]
    limited_keys = [name_key(rule.partition("=")[0]) for rule in spec.where]
    return columns + [name for name in getattr(task, "factors", ()) if name not in limited_keys]


def _named_factors(spec: AnalyseSpec, contrasts: dict[str, str], task: object) -> dict[str, str]:
    """Return the column of each factor that the user names, by that name.

    A name stands for a contrast of the lists, or the task's expected answer, or else for itself.
    """
    column_of_key = {name_key(name): column for name, column in contrasts.items()}
    answer = getattr(task, "answer", None)
    if answer:  # Its name may also be that of a column of the data.
        answer_column = "lexicality" if name_key(answer) == "lexicality" else "expected"
        column_of_key.setdefault(name_key(answer), answer_column)
    return {name: column_of_key.get(name_key(name), name) for name in spec.factors}


def _fallback_factor(source: ResponseSource) -> dict[str, str]:
    """Return the first of lexicality, item type and expected answer that varies, as a factor."""
    columns = ["lexicality", "item_type"]
    if "design" in source.trials:
        columns.append("expected")
    for column in columns:
        if _has_levels(source, column):
            return {column: column}
    return {}


def _choose_covariates(
    spec: AnalyseSpec, factor_names: list[str], matched_features: list[str]
) -> list[str]:
    """Return the covariates that the user names, or else the matched features less factors."""
    if not spec.covariates:
        return _names_not_among(matched_features, factor_names)
    covariates = [name for name in spec.covariates if name.lower() != NO_COLUMN]
    for name in covariates:
        if name_key(name) in map(name_key, factor_names):
            raise OptsegError(f'"{name}" cannot be both a factor and a covariate.')
    return covariates


def _names_not_among(names: Iterable[str], other_names: Iterable[str]) -> list[str]:
    """Return the `names` that are not among the `other_names`, in any spelling."""
    other_keys = set(map(name_key, other_names))
    return [name for name in names if name_key(name) not in other_keys]


def _name_in_results(name: str) -> str:
    """Return a predictor's name, with "_original" after it if a column of the results has it."""
    return f"{name}_original" if name in _RESERVED_NAMES else name


def _has_levels(source: ResponseSource, column: str) -> bool:
    """Return whether a column exists and has two or more values, apart from blank and practice."""
    if not source.has_column(column):
        return False
    shares = source.column(column).value_counts(normalize=True).drop("", errors="ignore")
    # A large share of "practice" is a level: a group that had practice.
    if shares.get("practice", 0) < shares.max() / 2:
        shares = shares.drop("practice", errors="ignore")
    return len(shares) > 1


def _no_factors_error(source: ResponseSource) -> OptsegError:
    """Return the error that asks for the factors, and suggests the columns with a few values."""
    message = (
        f"Which columns hold the conditions? Name them with {option('factors')}, or give your "
        f"stimuli with {option('items')}."
    )
    columns = [*source.unused_columns([])[:200], *source.joined_columns]
    likely = [name for name in columns if 1 < len({*source.column(name).unique()} - {""}) <= 6]
    if likely:
        message += f" These columns have a few values each: {listing(likely, 30)}."
    return OptsegError(message)
