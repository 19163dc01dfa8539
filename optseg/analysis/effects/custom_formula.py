"""The user's own formula, fitted to the rows as they are."""

import pandas as pd

from optseg.analysis.effects.design.joins import join_items, join_participants, read_item_table
from optseg.analysis.effects.inputs.column_roles import USUAL_COLUMN_NAMES, identify_participants
from optseg.analysis.effects.inputs.missing_codes import mask_missing_codes, missing_codes_for
from optseg.analysis.effects.result import Analysis
from optseg.analysis.effects.screening.reasons import TIME_OUT, exclusions_table
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.programs.common.export import Export, ExportOptions
from optseg.analysis.responses.ratings import check_ratings, parse_rating_scale, read_ratings
from optseg.analysis.responses.read import read_source
from optseg.analysis.responses.screening import NON_TRIAL_REASON, PRACTICE_REASON, ExclusionReasons
from optseg.analysis.responses.sources import ResponseSource, user_column_names
from optseg.analysis.responses.trials import (
    NON_REAL_MODES,
    find_role_columns,
    role_or_blank,
    role_table,
)
from optseg.core.errors import OptsegError, counted, unknown_name_error
from optseg.core.option_names import option
from optseg.files.tables import Reader
from optseg.files.tables.names import renames_for_clashing_columns
from optseg.stats.mixed.fit import fit_mixed
from optseg.stats.mixed.formula import Formula, parse_formula


def analyse_custom_formula(spec: AnalyseSpec, formula_text: str) -> Analysis:
    """Fit the user's own formula to the responses, without optseg's rules on times and accuracy.

    The only rows left out are those that the user or the program rules out, or that lack a value.
    """
    formula = parse_formula(formula_text)
    reader = Reader(spec, names_may_repeat=True)
    source, time_columns = _read_rows(spec, formula, reader)
    uses_times = not time_columns.isdisjoint(formula.columns)
    reasons = _exclude_ruled_out_rows(source, spec, uses_times)
    data = _read_formula_columns(source, formula, spec, reasons.is_included)
    for column in data:
        is_missing = data[column].isna().reindex(source.trials.index, fill_value=False)
        reasons.exclude(is_missing, f"no value for {column}")
    n_incomplete = int(data.isna().any(axis=1).sum())
    if n_incomplete:
        source.notes.append(
            f"The fit leaves out {counted(n_incomplete, 'row')} with a missing value."
        )
    data = data.dropna()
    origins = source.trials.loc[data.index, ["file", "row"]]
    fit = fit_mixed(data.set_axis(origins["row"]), formula_text, spec.family or "gaussian")
    origins = origins.rename(columns=renames_for_clashing_columns(["file", "row"], data))
    made_up_modes = set(role_or_blank(source.trials, "mode")[data.index]) & set(NON_REAL_MODES)
    return Analysis(
        trials=pd.concat([origins, data], axis=1).reset_index(drop=True),
        exclusions=exclusions_table(source.trials, reasons),
        custom_fit=fit,
        mode=min(made_up_modes, default=""),
        notes=source.notes + fit.notes,
        reader=reader,
    )


def _read_rows(
    spec: AnalyseSpec, formula: Formula, reader: Reader
) -> tuple[ResponseSource, set[str]]:
    """Read the responses as they are, and join any tables of items and participants to them.

    Return the source, and the names under which a formula can refer to its response times.
    """
    time_columns = {"rt"}
    wanted_roles = {*spec.columns, *formula.columns, "participant", "item", "mode", "design"}

    def extract_trials(export: Export, notes: list[str]) -> tuple[pd.DataFrame, set[str]]:
        """Return one file's rows with a column for each wanted role. No column counts as used."""
        all_roles = find_role_columns(export, spec.columns, USUAL_COLUMN_NAMES)
        time_columns.update(all_roles.get("rt", []))
        roles = {role: columns for role, columns in all_roles.items() if role in wanted_roles}
        trials = role_table(export.table, roles)
        if "rating" in roles:
            trials["rating"] = export.table.text(roles["rating"][0])
        return trials, set()

    expected_columns = [*formula.columns, *user_column_names(spec.columns)]
    options = ExportOptions(spec.columns, spec.where, wide=spec.wide)
    source = read_source(
        spec.responses, reader, options, expected_columns, extract_trials, is_literal=True
    )
    item_table = read_item_table(spec, source, reader)
    if item_table is not None:
        join_items(source, item_table)
    if spec.participant_table is not None:
        identify_participants(source, spec.trust_ids)
        join_participants(source, reader.read(spec.participant_table))
    reader.checked_input_files()
    return source, time_columns


def _exclude_ruled_out_rows(
    source: ResponseSource, spec: AnalyseSpec, uses_times: bool
) -> ExclusionReasons:
    """Return reasons for the rows that the program marks as no trials, or that the user rules out.

    The program's time-outs are left out too if the formula `uses_times`.
    """
    reasons = ExclusionReasons(source)
    reasons.exclude(source.marked_trials(lambda export: export.is_non_trial), NON_TRIAL_REASON)
    reasons.exclude(source.marked_trials(lambda export: export.is_practice), PRACTICE_REASON)
    if uses_times:
        reasons.exclude(source.marked_trials(lambda export: export.is_unanswered), TIME_OUT)
    for rule in spec.where:
        reasons.exclude(~source.is_kept_by_rule(rule), f"not {rule}")
    people = role_or_blank(source.trials, "participant")
    unknown_ids = set(spec.leave_out) - set(people)
    if unknown_ids:
        raise unknown_name_error("participant", min(unknown_ids), people)
    reasons.exclude(people.isin(spec.leave_out), "participant left out by you")
    if not reasons.is_included.any():
        raise OptsegError(f"No row is left to analyse after {option('where')}.")
    return reasons


def _read_formula_columns(
    source: ResponseSource, formula: Formula, spec: AnalyseSpec, rows: pd.Series
) -> pd.DataFrame:
    """Return the formula's columns for the marked `rows`: numbers, labels, or NaN if missing."""
    group_columns = {column for term in formula.random for column in term.group}
    columns = {}
    for name in formula.columns:
        codes = missing_codes_for(source, spec.missing, name)
        if name == formula.response and (spec.scale or codes.general_and_specific):
            trials = source.trials.assign(rating=source.column(name))[rows]
            scale = parse_rating_scale(spec.scale, codes.general_and_specific)
            ratings = read_ratings(trials, scale, is_wide=False)
            check_ratings(trials[ratings.notna()], ratings.dropna(), scale)
            columns[name] = ratings
        elif name in group_columns:
            columns[name] = _group_labels(source.column(name)[rows])
        elif name == formula.response:
            columns[name] = source.column_values(name, rows)
        else:
            columns[name] = source.factor_levels(name, rows)
            if spec.missing:
                columns[name] = mask_missing_codes(columns[name], name, codes, source.notes)
    return pd.DataFrame(columns)


def _group_labels(cells: pd.Series) -> pd.Series:
    """Return the ids of a random effect's column as text, with NaN for those that are missing.

    "01" and "1" are two people. "NA" may be a word, so it is missing only among whole numbers.
    """
    is_missing = cells == ""
    if cells.str.fullmatch(r"\d+|NA|").all():
        is_missing |= cells == "NA"
    return cells.mask(is_missing)
