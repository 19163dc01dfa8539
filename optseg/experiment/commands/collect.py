"""`optseg study collect`: bring in the responses from copies of a study, or from JATOS.

The `stacklevel` of each warning makes it point at the user's call of `collect_study`.
"""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.design import (
    Design,
    load_design,
    mark_mismatches_as_damaged,
    refuse_changed_design,
)
from optseg.experiment.online import jatos_results
from optseg.experiment.participants import payment_list, roster, same_ids, upkeep, visits
from optseg.experiment.participants.visits import Visit
from optseg.experiment.spec import CollectSpec
from optseg.experiment.storage import journal, locks, markers, recording, responses
from optseg.experiment.storage.responses import FILE_NAME_PATTERN, Rater, Responses
from optseg.experiment.study import load_study
from optseg.files.disk import write_durably
from optseg.files.settings import toml_path


@dataclass
class _Copy:
    """What was read from another folder, or from one journal."""

    responses: Responses
    withdrawn_numbers: dict[str, int] = field(default_factory=dict)  # by rater id
    conflict_files: list[Path] = field(default_factory=list)
    study_folder: Path | None = None  # the folder above its responses, where a study keeps its ids
    is_journal: bool = False  # Naming a journal asks for that very person.


@dataclass(frozen=True)
class _NewWithdrawals:
    """The raters who have to be withdrawn here, because of what is being collected."""

    numbers: dict[str, int]  # each one's participant number, by rater id
    whole_people: set[str]  # the rater ids among them whose person withdrew by their platform id


def collect_responses(spec: CollectSpec) -> pd.DataFrame:
    """Merge the responses of the copies into the study, and return an outcome for each file.

    Withdrawals in a copy are applied here too. Nothing is merged unless all of the copies fit.
    """
    folder = toml_path(spec.folder, "study.toml").parent
    jatos_files = [path for path in spec.copies if path.is_file() and path.suffix != journal.SUFFIX]
    # These are read before the lock, since reading is slow and a server's newcomers would wait.
    copies = [_read_copy(path) for path in spec.copies if path not in jatos_files]
    copy_folders = [copy.study_folder for copy in copies if copy.study_folder]
    with locks.study_lock(folder):
        study = load_study(spec.folder)
        design, local_responses = load_design(study, upkeep.tidy_study(folder))
        arriving = []
        for copy in copies:
            arriving += _raters_matching_design(design, copy.responses)
        from_jatos = jatos_results.read_jatos_results(design, jatos_files)
        for note in from_jatos.notes:
            warnings.warn(note, stacklevel=4)
        arriving += from_jatos.raters

        withdrawn_before = markers.withdrawn_raters(folder)
        withdrawals = _new_withdrawals(folder, copies, from_jatos.visits, withdrawn_before)
        withdrawn = withdrawn_before | withdrawals.numbers.keys()
        deleted = set()
        if not spec.restore:
            deleted = _deleted_raters(folder, local_responses, copies) - withdrawn
        _warn_of_raters_left_out(arriving, withdrawn, deleted)
        left_out = withdrawn | deleted
        to_merge = [rater for rater in arriving if rater.id not in left_out]
        jatos_visits = [visit for visit in from_jatos.visits if visit.rater not in left_out]
        local_raters = {rater.id: rater for rater in local_responses.raters}
        _refuse_if_being_run(folder, to_merge, local_raters, has_new_ids=bool(jatos_visits))

        same_ids.warn_of_files_that_stay(folder, withdrawals.numbers)
        _apply_withdrawals(folder, withdrawals)
        outcomes = []
        for rater in arriving:
            if rater.id in deleted:
                continue
            outcome = "withdrawn" if rater.id in withdrawn else _merge(folder, rater, local_raters)
            outcomes.append((rater.participant, rater.id, len(rater.rows), outcome))
        for copy in copies:
            _copy_conflict_files(folder, copy.conflict_files, left_out)
        counting = local_raters.keys() - withdrawn
        same_person_as = same_ids.find_repeated_people(folder, copy_folders, counting)
        _update_roster_and_ids(folder, jatos_visits, list(local_raters.values()), same_person_as)
        same_ids.warn_of_ids_withdrawn_elsewhere(folder, copy_folders)
    return pd.DataFrame(outcomes, columns=["participant", "rater", "trials", "outcome"])


def _read_copy(path: Path) -> _Copy:
    """Read a copy of a study, a folder of response files, or one journal. Refuse anything else."""
    if path.suffix == journal.SUFFIX and path.is_file():
        rater, _ = responses.read_journal(path)
        return _Copy(Responses([rater] if rater else []), is_journal=True)
    is_study = (path / "study.toml").is_file() or (path / "data").is_dir()
    data_folder = path / "data" if is_study else path.resolve()
    copied = responses.read_responses(data_folder)
    withdrawn_numbers = markers.withdrawn_numbers(data_folder.parent)
    if not (is_study or copied.raters or copied.damaged or withdrawn_numbers):
        raise OptsegError(f"{path} is not a copy of a study, and holds no responses.")
    conflict_files = sorted(path.glob("conflicts/participant-*.csv"))
    return _Copy(copied, withdrawn_numbers, conflict_files, data_folder.parent)


def _raters_matching_design(design: Design, copied: Responses) -> list[Rater]:
    """Return a copy's raters who have this design's trials, and warn of each other file.

    Refuse a copy in which everyone is from another study.
    """
    fingerprint = design.study.fingerprint
    if copied.raters and all(rater.design != fingerprint for rater in copied.raters):
        raise OptsegError(
            f"{listing((rater.path for rater in copied.raters), 1)} is from another study, or the "
            "items, questions, task settings or seed have changed here since the copy was made. "
            "Nothing was collected. Check the folders' names, or undo the change."
        )
    refuse_changed_design(design.study, copied.raters)
    mark_mismatches_as_damaged(design, copied)
    for reason in copied.damaged.values():
        warnings.warn(f"{reason} It was not collected.", stacklevel=5)
    return copied.raters


def _new_withdrawals(
    folder: Path, copies: list[_Copy], jatos_visits: list[Visit], withdrawn_before: set[str]
) -> _NewWithdrawals:
    """Return the raters whom collecting has to withdraw here.

    They are those who were withdrawn in a copy, the other files of any who withdrew by their
    platform id, and newcomers whose id was withdrawn here.
    """
    copy_folders = [copy.study_folder for copy in copies if copy.study_folder]
    numbers = {
        rater_id: number
        for copy in copies
        for rater_id, number in copy.withdrawn_numbers.items()
        if rater_id not in withdrawn_before
    }
    withdrawn_by_id = {
        rater_id
        for rater_id in numbers
        if any(markers.was_withdrawn_by_id(copy_folder, rater_id) for copy_folder in copy_folders)
    }
    same_people = same_ids.other_raters_of_same_people(folder, withdrawn_by_id)
    newcomers = same_ids.newcomers_with_withdrawn_id(folder, copy_folders, jatos_visits)
    return _NewWithdrawals(numbers | same_people | newcomers, withdrawn_by_id | same_people.keys())


def _deleted_raters(folder: Path, local_responses: Responses, copies: list[_Copy]) -> set[str]:
    """Return the raters whose files someone took out of this folder, perhaps to withdraw them.

    A rater whose journal is itself one of the copies is left out, since the user asks for them.
    """
    deleted = set(map(responses.rater_id_of_journal, local_responses.removed))
    deleted |= roster.raters_with_deleted_files(folder, local_responses)
    requested = {rater.id for copy in copies if copy.is_journal for rater in copy.responses.raters}
    return deleted - requested


def _warn_of_raters_left_out(arriving: list[Rater], withdrawn: set[str], deleted: set[str]) -> None:
    """Warn of the arriving files that are not collected, as their ids are withdrawn or deleted."""
    if returning := [rater for rater in arriving if rater.id in withdrawn]:
        names = sorted({rater.path.name for rater in returning})
        advice = "The copy still has their answers. Withdraw them there too."
        if any(rater.last_value("machine") == roster.JATOS for rater in returning):
            advice += " Delete their results in JATOS, and any file that you exported from it."
        warnings.warn(
            f"These people have withdrawn, and were not collected again: {listing(names)}. "
            + advice,
            stacklevel=5,
        )
    if names := sorted({rater.path.name for rater in arriving if rater.id in deleted}):
        warnings.warn(
            f"These files were deleted from the study, so they were not collected again: "
            f"{listing(names)}. If that was an accident, add {option('restore', True)}.",
            stacklevel=5,
        )


def _refuse_if_being_run(
    folder: Path, arriving: list[Rater], local_raters: dict[str, Rater], has_new_ids: bool
) -> None:
    """Refuse, before anything is written, to change what a server or a window is writing."""
    held_locks = locks.held_run_locks(folder)
    with_news = [
        rater
        for rater in arriving
        if rater.id not in local_raters or not local_raters[rater.id].starts_with(rater)
    ]
    for rater in with_news:
        local_rater = local_raters.get(rater.id, rater)
        if recording.is_being_run(local_rater, held_locks) and not rater.is_online:
            raise locks.AlreadyRunning(
                f"Participant {rater.participant} is running in a window, so nothing was "
                "collected. Collect when they have finished."
            )
    is_served = f"data-{locks.ONLINE}" in held_locks
    if is_served and (has_new_ids or any(rater.is_online for rater in with_news)):
        raise locks.AlreadyRunning(
            f"{folder} is being served, and these responses are from online too, so nothing was "
            "collected. Stop that server first."
        )


def _apply_withdrawals(folder: Path, withdrawals: _NewWithdrawals) -> None:
    """Mark those raters as withdrawn in this study, and delete any of their answers here."""
    for rater_id, number in withdrawals.numbers.items():
        markers.mark_withdrawn(folder, rater_id, number, rater_id in withdrawals.whole_people)
    if withdrawals.numbers:
        upkeep.erase_withdrawn(folder)


def _merge(folder: Path, arriving: Rater, local_raters: dict[str, Rater]) -> str:
    """Save a person's arriving answers if they add to those here, and update `local_raters`.

    Return "new", "longer", "known", or "conflict" if the two copies disagree. The longer one then
    counts, and the other is kept in conflicts/.
    """
    local = local_raters.get(arriving.id)
    if local is None:
        path = folder / "data" / responses.file_name(arriving.participant, arriving.id)
        outcome = "new"
    elif local.starts_with(arriving):
        return "known"
    elif arriving.starts_with(local):
        path = local.path
        outcome = "longer"
    else:
        # They were resumed on two machines, and neither version may be lost.
        path = local.path
        outcome = "conflict"
        warnings.warn(
            f"Two copies of participant {arriving.participant} disagree. The longer one counts, or "
            f"else the one that was here. The other is kept in {folder / 'conflicts'}.",
            stacklevel=5,
        )
        if len(arriving.rows) <= len(local.rows):
            recording.save_conflicting_version(path, responses.response_file_bytes(arriving.rows))
            return outcome
        recording.save_conflicting_version(path, responses.response_file_bytes(local.rows))
    local_raters[arriving.id] = replace(arriving, path=path)
    if not recording.resume_recorder(local_raters[arriving.id], list(arriving.rows)).finish():
        raise OptsegError(f"{path} cannot be written. Close it, and collect again.")
    return outcome


def _copy_conflict_files(folder: Path, files: list[Path], left_out_raters: set[str]) -> None:
    """Bring the files in a copy's conflicts/ here, so that deleting that copy loses nothing."""
    for file in files:
        name_match = FILE_NAME_PATTERN.match(file.name)
        target = folder / "conflicts" / file.name
        if name_match and name_match[2] not in left_out_raters and not target.exists():
            target.parent.mkdir(exist_ok=True)
            write_durably(target, file.read_bytes())


def _update_roster_and_ids(
    folder: Path, jatos_visits: list[Visit], raters: list[Rater], same_person_as: dict[str, str]
) -> None:
    """Put the raters on the roster, and the ids from JATOS on the list of those to pay.

    Those ids are linked to their answers only while the study is open. `same_person_as` has the
    earlier rater id of anyone who began twice.
    """
    unlinked_ids = []
    if markers.is_closed(folder):
        complete = {rater.id for rater in raters if rater.is_complete}
        unlinked_ids = [(visit.id, visit.rater in complete) for visit in jatos_visits]
    elif jatos_visits:
        stored_visits = visits.read_visits(folder / "data")
        linked = {visit.rater for visit in stored_visits}
        if new_visits := [visit for visit in jatos_visits if visit.rater not in linked]:
            visits.write_visits(folder / "data", stored_visits + new_visits)
    entries = [
        replace(roster.entry_of(rater), same_person_as=same_person_as.get(rater.id, ""))
        for rater in raters
    ]
    try:
        upkeep.update_records(folder, entries, unlinked_ids)
    except payment_list.PaymentListLocked as error:
        warnings.warn(f"{error} Then collect again.", stacklevel=5)
