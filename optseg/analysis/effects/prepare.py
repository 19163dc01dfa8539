"""From responses to the trials that count, as a careful psycholinguist would go about it."""

from dataclasses import dataclass

import pandas as pd

from optseg.analysis.effects.design.coding import (
    code_other_trials,
    code_predictors,
    read_predictor_values,
)
from optseg.analysis.effects.design.practice import find_practice_rows
from optseg.analysis.effects.design.predictor_columns import PredictorColumns, choose_predictors
from optseg.analysis.effects.design.scope import (
    drop_constant_item,
    exclude_rows_without_value,
    exclude_trials_out_of_scope,
    find_rows_that_are_no_trials,
    refuse_participants_without_items,
)
from optseg.analysis.effects.design.table_checks import (
    describe_shared_item_ids,
    find_position_column,
    refuse_duplicated_participants,
    refuse_duplicated_rows,
    refuse_merged_file,
    refuse_shared_participant_ids,
)
from optseg.analysis.effects.inputs.answers import Answers, read_answers
from optseg.analysis.effects.inputs.column_roles import identify_participants, read_trials
from optseg.analysis.effects.models.code_order import with_ordered_codes
from optseg.analysis.effects.models.predictors import MAX_LEVELS, Predictors
from optseg.analysis.effects.screening.accuracy import exclude_near_chance
from optseg.analysis.effects.screening.agreement import exclude_disagreeing_raters
from optseg.analysis.effects.screening.losses import (
    losses_by_condition,
    warnings_on_heavy_losses,
    warnings_on_lopsided_losses,
)
from optseg.analysis.effects.screening.presentation import exclude_badly_shown_trials
from optseg.analysis.effects.screening.reasons import ONLY_RATED, AppliedRules
from optseg.analysis.effects.screening.time_limits import exclude_by_time
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.analysis.responses.copies import copied_rows
from optseg.analysis.responses.events import check_event_kinds
from optseg.analysis.responses.participant_ids import (
    person_level_columns,
    version_columns_with_repeated_items,
)
from optseg.analysis.responses.programs.common.export import filtered_columns
from optseg.analysis.responses.screening import (
    COPY_REASON,
    NON_TRIAL_REASON,
    PRACTICE_REASON,
    ExclusionReasons,
    exclude_for_lost_focus,
    screen_trials,
)
from optseg.analysis.responses.sections import refuse_mixed_sections
from optseg.analysis.responses.single_answers import spread_single_answers
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import NON_REAL_MODES, role_or_blank
from optseg.core.errors import OptsegError
from optseg.files.tables import Reader
from optseg.files.tables.table import MISSING_TEXTS


@dataclass
class PreparedTrials:
    """The trials that count, ready for their models, and all that is known of the other rows."""

    source: ResponseSource
    trials: pd.DataFrame
    unscreened: pd.DataFrame  # also those that the rules on times, accuracy and agreement took
    predictors: Predictors
    position: str  # the column of a trial's parts, which are analysed one by one, or ""
    reasons: ExclusionReasons
    in_scope: pd.Series  # whether each row is a trial that the analysis is about
    is_only_rated: pd.Series  # whether each row is a time-out whose rating counts all the same
    losses: pd.DataFrame  # by condition
    rules: AppliedRules
    warnings: list[str]
    mode: str  # pilot or simulated, for such responses


def prepare_trials(spec: AnalyseSpec, reader: Reader) -> PreparedTrials:
    """Read the responses, check their shape, apply every exclusion, and code the predictors."""
    source = read_trials(spec, reader)
    are_named_after_files = identify_participants(source, spec.trust_ids)
    spread_single_answers(source, [*spec.factors, *spec.covariates, *spec.linear], spec.where)
    columns = choose_predictors(spec, source, reader)
    reader.checked_input_files()
    trials = source.trials

    # First come the exclusions that do not depend on anyone's answers.
    reasons = _exclude_rows_that_are_no_trials(source, spec, columns, are_named_after_files)
    is_trial = reasons.is_included
    exclude_trials_out_of_scope(source, spec, columns, reasons)
    drop_constant_item(source, spec, reasons.is_included)
    if "item" in trials:
        refuse_participants_without_items(source, reasons.is_included)
        exclude_rows_without_value(source, reasons, "item", trials["item"] == "")
    reasons.refuse_if_none_left()
    predictor_values = read_predictor_values(source, columns, spec.missing, reasons)
    cells = _condition_numbers(predictor_values[list(columns.factors)], reasons.is_included)
    position, warnings = _check_table_shape(source, spec, columns, reasons, cells)
    if source.study and set(trials["design"][reasons.is_included]) != {source.study.fingerprint}:
        raise OptsegError("study.toml has changed since these responses were given. Undo that.")
    in_scope = reasons.is_included

    # The exclusions from here on are the losses, which are reported by condition.
    rules = AppliedRules()
    warnings += exclude_badly_shown_trials(source, reasons)
    reasons.refuse_if_none_left()
    answers = read_answers(source, spec, reasons, is_trial, rules)
    if position:
        answers.table.insert(0, position, source.column(position).str.removesuffix(".0"))
    unscreened_rows = reasons.is_included
    is_filler = is_trial & ~in_scope
    if not rules.counts_misses:
        is_filler &= ~answers.is_unanswered
    warnings += _exclude_by_performance(
        source, spec, reasons, answers.table, is_filler, cells, rules
    )
    is_only_rated = reasons.is_included & _has_only_rating(answers)
    loss_reasons = reasons.texts.mask(is_only_rated, ONLY_RATED)[in_scope]
    warnings += warnings_on_heavy_losses(loss_reasons, trials["participant"][in_scope])

    predictors, coded = code_predictors(source, columns, predictor_values[reasons.is_included])
    predictors, table = with_ordered_codes(predictors, _trial_table(trials, answers.table, coded))
    unscreened_coded = code_other_trials(predictors, predictor_values[unscreened_rows])
    levels_in_scope = {
        factor.name: factor.label_values(predictor_values[factor.name][in_scope])
        for factor in predictors.categorical
    }
    losses = losses_by_condition(
        loss_reasons, pd.DataFrame(levels_in_scope, trials.index[in_scope])
    )
    mode = trials["mode"][reasons.is_included].iloc[0] if "mode" in trials else ""
    return PreparedTrials(
        source=source,
        trials=table,
        unscreened=_trial_table(trials, answers.table, unscreened_coded),
        predictors=predictors,
        position=position,
        reasons=reasons,
        in_scope=in_scope,
        is_only_rated=is_only_rated,
        losses=losses,
        rules=rules,
        warnings=warnings + warnings_on_lopsided_losses(losses, predictors.categorical),
        mode=mode if mode in NON_REAL_MODES else "",
    )


def _exclude_rows_that_are_no_trials(
    source: ResponseSource,
    spec: AnalyseSpec,
    columns: PredictorColumns,
    are_named_after_files: bool,
) -> ExclusionReasons:
    """Return the first reasons: for copies, other events, practice, and people who are ruled out.

    `are_named_after_files` says that some participants have their file's name as their id.
    """
    trials = source.trials
    factor_columns = list(columns.factors.values())
    reasons = screen_trials(source, source.scoring, [], spec.leave_out, "participant")
    exclude_for_lost_focus(source, reasons, spec.max_focus_lost, "participant")
    if are_named_after_files and "rt" in trials:  # Then only its times show that a file is a copy.
        is_copy = copied_rows(trials.drop(columns="participant"))
        refuse_merged_file(trials, is_copy)
        reasons.exclude(is_copy, COPY_REASON)
        # This overrules an earlier reason, since a copy's practice trials are nobody's.
        reasons.texts = reasons.texts.mask(is_copy, COPY_REASON)
    has_values = [~source.column(column).isin(MISSING_TEXTS) for column in factor_columns]
    has_factor = pd.concat(has_values, axis=1).any(axis=1)
    reasons.exclude(find_rows_that_are_no_trials(source, has_factor), NON_TRIAL_REASON)
    where_columns = filtered_columns(spec.where)
    is_practice = find_practice_rows(source, reasons.is_included, factor_columns, where_columns)
    reasons.exclude(is_practice, PRACTICE_REASON)
    return reasons


def _condition_numbers(factor_values: pd.DataFrame, rows: pd.Series) -> pd.Series:
    """Return a number for each row's combination of levels. Factors with many values are ignored.

    The marked `rows` show how many values a factor has.
    """
    levels = factor_values.loc[:, factor_values[rows].nunique() <= MAX_LEVELS]
    # The constant column makes one condition if no factor has levels.
    return levels.assign(all=0).groupby([*levels, "all"]).ngroup()


def _check_table_shape(
    source: ResponseSource,
    spec: AnalyseSpec,
    columns: PredictorColumns,
    reasons: ExclusionReasons,
    cells: pd.Series,
) -> tuple[str, list[str]]:
    """Refuse a table whose rows or ids would mislead a model.

    Return the column that tells the parts of a trial apart (or ""), and any warnings. Rows without
    a value in that column are left out. `cells` has the number of each row's condition.
    """
    factor_columns = list(columns.factors.values())
    accepted_columns = filtered_columns(spec.where)  # The user knows that these vary.
    attributes = role_or_blank(source.trials, "attribute")
    refuse_mixed_sections(
        source, reasons.is_included, cells.astype(str) + attributes, accepted_columns
    )
    position = find_position_column(
        source, reasons.is_included, cells, factor_columns, accepted_columns
    )
    contexts = [cells]
    if position:
        lacks_position = source.column(position).isin(MISSING_TEXTS)
        exclude_rows_without_value(source, reasons, position, lacks_position)
        contexts.append(source.column(position))
        factor_columns.append(position)
    rows = reasons.is_included
    refuse_duplicated_participants(source.trials[rows], contexts)
    warnings = []
    if spec.trust_ids:
        accepted_columns += person_level_columns(source)
        accepted_columns += version_columns_with_repeated_items(source, rows)
    else:
        refuse_shared_participant_ids(source, rows, contexts, factor_columns)
        message = describe_shared_item_ids(source, rows, factor_columns)
        if message and "item" not in spec.columns:
            raise OptsegError(message)
        if message:
            warnings.append(message)
    source.notes += check_event_kinds(source, rows, accepted_columns, factor_columns)
    refuse_duplicated_rows(source.trials[rows], contexts)
    return position, warnings


def _exclude_by_performance(
    source: ResponseSource,
    spec: AnalyseSpec,
    reasons: ExclusionReasons,
    answers: pd.DataFrame,
    is_filler: pd.Series,
    cells: pd.Series,
    rules: AppliedRules,
) -> list[str]:
    """Apply the rules on times, on accuracy, and on raters' agreement. Return any warnings.

    Agreement is judged only if ratings are the one outcome. `is_filler` marks trials outside the
    analysis that still show a participant's accuracy.
    """
    warnings = []
    if "rt" in answers:
        exclude_by_time(spec, reasons, answers["rt"], rules, source.notes)
        reasons.refuse_if_none_left()
    if "correct" in answers:
        correct = answers["correct"].astype(float)
        is_marked_filler = is_filler & correct.notna()
        warnings = exclude_near_chance(
            source, spec, reasons, correct, is_marked_filler, cells, rules
        )
    has_only_ratings = "rating" in answers and "rt" not in answers and "correct" not in answers
    if has_only_ratings and "item" in source.trials and not spec.keep_flagged:
        exclude_disagreeing_raters(source, reasons, answers["rating"], cells)
    reasons.refuse_if_none_left()
    return warnings


def _has_only_rating(answers: Answers) -> pd.Series:
    """Return whether each trial of a timed and rated task gives no time and no accuracy."""
    timed_columns = answers.table.columns.intersection(["rt", "correct"])
    if "rating" not in answers.table or timed_columns.empty:
        return pd.Series(False, answers.table.index)
    return answers.is_unanswered & answers.table[timed_columns].isna().all(axis=1)


def _trial_table(trials: pd.DataFrame, answers: pd.DataFrame, coded: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `coded` predictors, after their file, row, ids and answers."""
    id_columns = ["file", "row", "participant", "item"]
    if "rating" in trials:
        id_columns.append("attribute")
    id_columns = [name for name in id_columns if name in trials and name not in coded]
    return pd.concat([trials.loc[coded.index, id_columns], answers.loc[coded.index], coded], axis=1)
