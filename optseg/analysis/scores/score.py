"""The step `score`, which turns ratings or best-worst choices into a score for each item."""

from dataclasses import replace

import pandas as pd

from optseg.analysis.responses.participant_ids import (
    fill_ids_from_file_names,
    participant_column,
    person_level_columns,
    refuse_id_in_several_numbered_files,
    refuse_ids_of_several_people,
)
from optseg.analysis.responses.programs.common.export import ExportOptions
from optseg.analysis.responses.ratings import parse_rating_scale, read_ratings
from optseg.analysis.responses.read import read_source
from optseg.analysis.responses.screening import COPY_REASON, unfinished_rows
from optseg.analysis.responses.single_answers import spread_single_answers
from optseg.analysis.responses.sources import ResponseSource, user_column_names
from optseg.analysis.responses.trials import extract_ratings_or_choices, find_role_columns
from optseg.analysis.scores.agreement import rater_agreement_table
from optseg.analysis.scores.estimates import (
    add_unknown_shares,
    add_unrated_items_and_item_columns,
    estimate_scores,
)
from optseg.analysis.scores.exclusions import exclusion_reasons, scoring_rules
from optseg.analysis.scores.result import Scores
from optseg.analysis.scores.scales import split_into_scales
from optseg.analysis.scores.spec import ScoreSpec
from optseg.analysis.scores.usage import scale_usage
from optseg.core.errors import OptsegError, check_choice, listing
from optseg.core.option_names import option
from optseg.experiment.rating.study import RatingStudy
from optseg.files.tables import Reader

_BEST_WORST_ENDS = (-1, 1)  # the values of being the worst and the best


def score_responses(spec: ScoreSpec) -> Scores:
    """Read the responses that the spec names, leave out unusable ones, and score each item."""
    rating_scale = parse_rating_scale(spec.scale, spec.missing)
    reader = Reader(spec, names_may_repeat=True)
    source = _read_responses(spec, reader)
    trials = source.trials
    notes = source.notes
    study = source.study if isinstance(source.study, RatingStudy) else None
    is_rated = "rating" in trials
    if is_rated:
        if study and not rating_scale.ends:
            rating_scale = replace(rating_scale, ends=study.task.scale)
        is_wide = bool(spec.wide or source.tables[0].questions)
        trials["value"] = read_ratings(trials, rating_scale, is_wide)
    _check_options(spec, is_rated)
    reasons = exclusion_reasons(source, spec, rating_scale)
    kept = trials[reasons == ""]
    _check_kept_trials(kept, reasons, study)

    raters = None
    if "participant" in kept and (kept["participant"] != "").all():
        raters = rater_agreement_table(kept)
        if not spec.keep_flagged:
            verdicts = raters[raters["flagged"]].set_index("participant")["verdict"]
            reasons.update("rater " + kept["participant"].map(verdicts).dropna().astype(object))
            kept = trials[reasons == ""]
    elif is_rated and spec.method == "model":
        notes.append("Not every trial names its participant, so the scores are plain means.")

    ends: tuple[float, float] = _BEST_WORST_ENDS
    if is_rated:
        ends = rating_scale.ends or (kept["value"].min(), kept["value"].max())
    table, reliability = estimate_scores(split_into_scales(kept, notes), spec.method, ends, study)
    table = add_unrated_items_and_item_columns(table, source, study, reasons)
    all_rows = trials.reindex(columns=["file", "row", "participant"]).assign(reason=reasons)
    return Scores(
        table=add_unknown_shares(table, source, reasons),
        reliability=reliability,
        raters=raters,
        exclusions=all_rows[reasons != ""].reset_index(drop=True),
        usage=scale_usage(kept["value"], ends) if is_rated else None,
        mode=kept["mode"].iloc[0] if "mode" in kept else "",
        is_rated=is_rated,
        notes=notes + _notes_on_unfinished(trials, reasons, spec, study) + _reversal_notes(study),
        reader=reader,
    )


def _read_responses(spec: ScoreSpec, reader: Reader) -> ResponseSource:
    """Read the files of responses, and give each trial its rater where the files allow that."""
    wide_ends = [end for column_range in spec.wide for end in column_range.split("..")]
    source = read_source(
        spec.responses,
        reader,
        ExportOptions(spec.columns, spec.where, wide=spec.wide),
        user_column_names(spec.columns) + (wide_ends or ["rating", "best", "item"]),
        lambda export, notes: extract_ratings_or_choices(export, spec.columns),
    )
    reader.checked_input_files()
    _identify_raters(source, spec)
    return source


def _identify_raters(source: ResponseSource, spec: ScoreSpec) -> None:
    """Name the rater of a file without an id after that file, and refuse an id of two people.

    One sign of two people is an id with two ages. A plain table that has no column of ids at all
    may hold anyone's ratings, so it is left alone.
    """
    trials = source.trials
    if "design" in trials or len(source.tables) == 1:
        return
    if "participant" not in trials and not all(export.is_one_run for export in source.exports):
        return
    roles = find_role_columns(source.exports[0], spec.columns)
    source.roles = {"participant": roles["participant"]} if "participant" in roles else {}
    if "participant" not in trials or (trials["participant"] == "").any():
        fill_ids_from_file_names(source)
    if "participant" not in spec.columns:
        spread_single_answers(source, [], [])
        trust_option = option("columns", f"participant={participant_column(source)}")
        rows = ~trials["participant"].isin(["", *spec.leave_out])
        refuse_id_in_several_numbered_files(source, rows, trust_option)
        refuse_ids_of_several_people(
            source, rows, person_level_columns(source, with_groups=False), [], trust_option
        )


def _check_options(spec: ScoreSpec, is_rated: bool) -> None:
    """Refuse options that do not fit the method, or the responses (ratings or best-worst)."""
    if not is_rated and (spec.scale or spec.missing):
        raise OptsegError(
            f"{option('scale')} and {option('missing')} are for ratings, not for best-worst "
            "choices."
        )
    methods = ("model", "means" if is_rated else "counts")
    check_choice("method for these responses named", spec.method, methods)
    if spec.keep_malformed and spec.method != "counts":
        raise OptsegError(
            f"{option('keep_malformed')} needs {option('method', 'counts')}: no model fits such "
            "trials."
        )


def _check_kept_trials(kept: pd.DataFrame, reasons: pd.Series, study: RatingStudy | None) -> None:
    """Refuse to go on if no trial is kept, or if the study's design has changed since they ran."""
    if kept.empty:
        causes = [f"{count:,} for {reason}" for reason, count in reasons.value_counts().items()]
        raise OptsegError(f"No trial is left to score. Excluded: {listing(causes)}.")
    if study and set(kept["design"]) != {study.fingerprint}:
        raise OptsegError("study.toml has changed since these responses were given. Undo that.")


def _notes_on_unfinished(
    trials: pd.DataFrame, reasons: pd.Series, spec: ScoreSpec, study: RatingStudy | None
) -> list[str]:
    """Return a note on whether the raters who did not finish count, or none if all finished."""
    is_unfinished = unfinished_rows(trials, reasons != COPY_REASON)
    if is_unfinished is None or "participant" not in trials:
        return ["These files do not say who finished, so any unfinished raters count."]
    verb = "do not count"
    if scoring_rules(spec, study).count_unfinished:
        verb = "count"
        is_unfinished = is_unfinished & (reasons == "")
    n_unfinished = trials["participant"][is_unfinished].nunique()
    return [f"Unfinished raters {verb} ({n_unfinished} of them)."] if n_unfinished else []


def _reversal_notes(study: RatingStudy | None) -> list[str]:
    """Return a note for each attribute whose scale the study reverses."""
    reversals = study.reversals if study else {}
    return [f'"{old}" is reversed, and reported as "{new}".' for old, new in reversals.items()]
