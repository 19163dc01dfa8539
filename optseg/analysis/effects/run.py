"""The step `analyse`, from responses to their analysis."""

from optseg.analysis.effects.custom_formula import analyse_custom_formula
from optseg.analysis.effects.design.table_checks import POSITION_COLUMN_NAME
from optseg.analysis.effects.estimates.design_notes import note_on_design, note_on_positions
from optseg.analysis.effects.models.outcomes import (
    Outcome,
    is_same_in_all_parts,
    split_into_outcomes,
)
from optseg.analysis.effects.models.random_structure import MIN_PARTICIPANTS
from optseg.analysis.effects.paper_text.sample import collect_sample_facts
from optseg.analysis.effects.prepare import PreparedTrials, prepare_trials
from optseg.analysis.effects.result import Analysis
from optseg.analysis.effects.screening.reasons import TIME_OUT, exclusions_table
from optseg.analysis.effects.spec import AnalyseSpec
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.core.progress import progress_bar
from optseg.files.tables import Reader
from optseg.stats.mixed.families import SeparationError


def run_analysis(spec: AnalyseSpec) -> Analysis:
    """Read the trials that the spec names, fit mixed models to them, and return the result.

    With a `formula`, that model is fitted to the rows as they are. Otherwise the trials are
    screened, and a model is chosen for each outcome.
    """
    if spec.formula is not None:
        return analyse_custom_formula(spec, spec.formula)
    reader = Reader(spec, names_may_repeat=True)
    prepared = prepare_trials(spec, reader)
    trials = prepared.trials
    notes = prepared.source.notes
    warnings = prepared.warnings
    outcomes = split_into_outcomes(
        trials, prepared.predictors, prepared.unscreened, prepared.position
    )
    outcomes = _without_repeated_answers(outcomes, notes)
    n_participants = trials["participant"].nunique()
    if n_participants < MIN_PARTICIPANTS:
        warnings.append(
            f"The trials that count are from {counted(n_participants, 'participant')}, and a mixed "
            f"model needs {MIN_PARTICIPANTS} or more. So there are only means, and no tests."
        )
    else:
        warnings += _fit_outcomes(outcomes)
    notes += _notes_on_time_outs(prepared)
    if prepared.position:
        notes.append(note_on_positions(prepared.position, trials))
    notes.append(note_on_design(trials, prepared.predictors))
    sample = collect_sample_facts(prepared, spec.missing)  # This may add notes too.
    if prepared.mode:
        trials = trials.assign(mode=prepared.mode)
    return Analysis(
        trials=trials.reset_index(drop=True),
        exclusions=exclusions_table(prepared.source.trials, prepared.reasons),
        losses=prepared.losses,
        outcomes=outcomes,
        sample=sample,
        data_warnings=warnings,
        mode=prepared.mode,
        notes=list(dict.fromkeys(notes)),
        reader=reader,
    )


def _without_repeated_answers(outcomes: list[Outcome], notes: list[str]) -> list[Outcome]:
    """Drop each outcome in which a sentence's one answer would count once for each of its words.

    That happens if the word's position is a factor. The first outcome always stays, and each that
    is dropped gets a note.
    """
    kept = outcomes[:1]
    for outcome in outcomes[1:]:
        factors = outcome.predictors.factors
        positions = [factor for factor in factors if POSITION_COLUMN_NAME.fullmatch(factor.name)]
        other_factors = [factor for factor in factors if factor not in positions]
        may_be_repeated = bool(positions) and "item" in outcome.trials
        if may_be_repeated and is_same_in_all_parts(outcome.trials, outcome.name, other_factors):
            notes.append(
                f'The {outcome.name} is the same for each "{positions[0].name}" of a trial, so it '
                f"is not tested here. To test it, leave that column out of {option('factors')}."
            )
        else:
            kept.append(outcome)
    return kept


def _fit_outcomes(outcomes: list[Outcome]) -> list[str]:
    """Fit each outcome's models, and return warnings for those that can have none.

    Accuracy at ceiling must not cost the user the analysis of their times. So a failure is an error
    only if no outcome has a model.
    """
    labels_by_cause: dict[str, list[str]] = {}
    with progress_bar("Fitting models") as progress:
        for n_done, outcome in enumerate(outcomes, 1):
            try:
                outcome.fit_models()
            except OptsegError as error:
                cause = str(error)
                if isinstance(error, SeparationError):
                    cause = _describe_separation(outcome) or cause
                labels_by_cause.setdefault(cause, []).append(outcome.label)
            progress(n_done / len(outcomes))
    warnings = [
        f"There is no model of {listing(labels)}. {cause}"
        for cause, labels in labels_by_cause.items()
    ]
    if not any(outcome.selection for outcome in outcomes):
        raise OptsegError(warnings[0])
    return warnings


def _describe_separation(outcome: Outcome) -> str:
    """Return a sentence that names the conditions with only the lowest or only the highest answer.

    It is "" if there are none, or if all conditions have the very same answer.
    """
    factor_names = outcome.predictors.categorical_names
    values = outcome.values
    if values.nunique() == 1 or not factor_names:
        return ""
    means = values.groupby([outcome.trials[name] for name in factor_names]).mean()
    extreme_cells = means.index[means.isin([values.min(), values.max()])].to_frame()
    if extreme_cells.empty:
        return ""
    conditions = listing(f'"{", ".join(cell)}"' for cell in extreme_cells.to_numpy())
    return (
        f"There is perfect separation: every answer is the same in {conditions} of "
        f"{' by '.join(factor_names)}, so the effect would be infinite."
    )


def _notes_on_time_outs(prepared: PreparedTrials) -> list[str]:
    """Return a note if accuracy ignores time-outs that are far more common than the errors."""
    if "correct" not in prepared.trials:
        return []
    n_time_outs = (prepared.reasons.texts == TIME_OUT).sum()
    n_errors = prepared.trials["correct"].isin([0]).sum()
    if n_time_outs <= 3 * n_errors:
        return []
    return [
        f"Accuracy rests on {counted(n_errors, 'error')}, and not on the "
        f"{counted(n_time_outs, 'time-out')}. To count those as errors too, add "
        f"{option('count_misses', True)}."
    ]
