"""Bring back the responses that copies of a study gathered on other machines, or on JATOS."""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.experiment import journal, locks, record, responses
from optseg.experiment.design import Design, check_unchanged, load_design, set_apart_misfits
from optseg.experiment.online import ids, jatos, visits
from optseg.experiment.online.visits import Visit
from optseg.experiment.participants import markers, roster, same_ids, upkeep
from optseg.experiment.responses import FILE_NAME, Rater, Responses
from optseg.experiment.spec import CollectSpec
from optseg.experiment.study import load_study
from optseg.files.disk import write_durably
from optseg.files.settings import toml_path


@dataclass
class Copy:
    """What was read from another folder, or from one journal."""

    found: Responses
    withdrawn: dict[str, int] = field(default_factory=dict)  # each rater's number
    conflicts: list[Path] = field(default_factory=list)
    home: Path | None = None  # the folder above its responses, where a study keeps its ids
    is_journal: bool = False  # naming a journal asks for that very person


def collect(spec: CollectSpec) -> pd.DataFrame:
    folder = toml_path(spec.folder, "study.toml").parent
    exports = [path for path in spec.copies if path.is_file() and path.suffix != journal.ENDING]
    # Before the lock, since reading is slow and a server's newcomers would wait.
    copies = [_read_copy(path) for path in spec.copies if path not in exports]
    with locks.study_lock(folder):
        study = load_study(spec.folder)
        design, here = load_design(study, upkeep.tidy(folder))
        arriving = [rater for copy in copies for rater in _fitting(design, copy.found)]
        from_jatos = jatos.read_results(design, exports)
        for note in from_jatos.notes:
            warnings.warn(note, stacklevel=4)
        arriving += from_jatos.raters

        known = markers.withdrawn_raters(folder)
        marked = {r: n for copy in copies for r, n in copy.withdrawn.items() if r not in known}
        homes = [copy.home for copy in copies if copy.home]
        by_id = {r for r in marked if any(markers.was_withdrawn_by_id(h, r) for h in homes)}
        others = same_ids.other_files_to_withdraw(folder, by_id)
        marked |= others | same_ids.withdrawn_under_another_rater(folder, homes, from_jatos.visits)
        withdrawn = known | marked.keys()
        asked_for = {rater.id for copy in copies if copy.is_journal for rater in copy.found.raters}
        deleted = set() if spec.restore else _deleted(folder, here) - asked_for - withdrawn
        _warn_of_those_left_out(arriving, withdrawn, deleted)
        wanted = [rater for rater in arriving if rater.id not in withdrawn | deleted]
        new_visits = [v for v in from_jatos.visits if v.rater not in withdrawn | deleted]
        held = {rater.id: rater for rater in here.raters}
        _refuse_running(folder, wanted, held, bool(new_visits))

        same_ids.warn_of_files_that_stay(folder, marked)
        _apply_markers(folder, marked, by_id | others.keys())
        outcomes = []
        for rater in (rater for rater in arriving if rater.id not in deleted):
            outcome = "withdrawn" if rater.id in withdrawn else _merge(folder, rater, held)
            outcomes.append((rater.participant, rater.id, len(rater.rows), outcome))
        for copy in copies:
            _copy_conflicts(folder, copy.conflicts, withdrawn | deleted)
        repeated = same_ids.repeated_people(folder, homes, held.keys() - withdrawn)
        _update_records(folder, new_visits, list(held.values()), repeated)
        same_ids.warn_of_ids_withdrawn_elsewhere(folder, homes)
    return pd.DataFrame(outcomes, columns=["participant", "rater", "trials", "outcome"])


def _read_copy(path: Path) -> Copy:
    if path.suffix == journal.ENDING and path.is_file():
        rater, _ = responses.read_journal(path)
        return Copy(Responses([rater] if rater else []), is_journal=True)
    is_study = (path / "study.toml").is_file() or (path / "data").is_dir()
    data = path / "data" if is_study else path.resolve()
    found, withdrawn = responses.read_responses(data), markers.withdrawn_numbers(data.parent)
    if not (is_study or found.raters or found.damaged or withdrawn):
        raise OptsegError(f"{path} is not a copy of a study, and holds no responses.")
    return Copy(found, withdrawn, sorted(path.glob("conflicts/participant-*.csv")), data.parent)


def _fitting(design: Design, found: Responses) -> list[Rater]:
    if found.raters and all(rater.design != design.study.fingerprint for rater in found.raters):
        raise OptsegError(
            f"{listing((rater.path for rater in found.raters), 1)} is from another study, or the "
            "items, questions, task settings or seed have changed here since the copy was made. "
            "Nothing was collected. Check the folders' names, or undo the change."
        )
    check_unchanged(design.study, found.raters)
    set_apart_misfits(design, found)
    for reason in found.damaged.values():
        warnings.warn(f"{reason} It was not collected.", stacklevel=6)
    return found.raters


def _deleted(folder: Path, here: Responses) -> set[str]:
    """Return the raters whose files someone took out of this folder, perhaps to withdraw them."""
    removed = {path.stem.rpartition("_")[2] for path in here.removed}
    return removed | roster.deleted_people(folder, here)


def _warn_of_those_left_out(arriving: list[Rater], withdrawn: set[str], deleted: set[str]) -> None:
    if returning := [rater for rater in arriving if rater.id in withdrawn]:
        names = sorted({rater.path.name for rater in returning})
        advice = "The copy still has their answers. Withdraw them there too."
        if any(rater.last("machine") == roster.JATOS for rater in returning):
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


def _refuse_running(
    folder: Path, arriving: list[Rater], held: dict[str, Rater], has_ids: bool
) -> None:
    """Refuse, before anything is written, to change what a server or a window is writing."""
    runs = locks.running(folder)
    is_served = f"data-{locks.ONLINE}" in runs
    changes = [r for r in arriving if not (r.id in held and held[r.id].continues(r))]
    for rater in changes:
        if record.is_being_run(held.get(rater.id, rater), runs) and not rater.is_online:
            raise locks.Running(
                f"Participant {rater.participant} is running in a window, so nothing was "
                "collected. Collect when they have finished."
            )
    if is_served and (has_ids or any(rater.is_online for rater in changes)):
        raise locks.Running(
            f"{folder} is being served, and these responses are from online too, so nothing was "
            "collected. Stop that server first."
        )


def _apply_markers(folder: Path, numbers: dict[str, int], by_id: set[str]) -> None:
    """Withdraw the people who were withdrawn in a copy. `numbers` has each rater's."""
    for rater, number in numbers.items():
        markers.mark_withdrawn(folder, rater, number, rater in by_id)
    if numbers:
        upkeep.erase_withdrawn(folder)


def _merge(folder: Path, rater: Rater, held: dict[str, Rater]) -> str:
    """Keep the longer of two copies of a person's answers, and return the outcome."""
    here = held.get(rater.id)
    if here is not None and here.continues(rater):
        return "known"
    path = here.path if here else folder / "data" / responses.file_name(rater.participant, rater.id)
    outcome = "new" if here is None else "longer"
    if here is not None and not rater.continues(here):
        # They were resumed on two machines, and neither version may be lost.
        outcome = "conflict"
        warnings.warn(
            f"Two copies of participant {rater.participant} disagree. The longer one counts, or "
            f"else the one that was here. The other is kept in {folder / 'conflicts'}.",
            stacklevel=5,
        )
        if len(rater.rows) <= len(here.rows):
            record.set_aside(path, responses.file_bytes(rater.rows))
            return outcome
        record.set_aside(path, responses.file_bytes(here.rows))
    held[rater.id] = replace(rater, path=path)
    if not record.recorder_of(held[rater.id], list(rater.rows)).finish():
        raise OptsegError(f"{path} cannot be written. Close it, and collect again.")
    return outcome


def _copy_conflicts(folder: Path, files: list[Path], left_out: set[str]) -> None:
    """Bring the versions that a copy has set aside, so that deleting that copy loses nothing."""
    for file in files:
        name, target = FILE_NAME.match(file.name), folder / "conflicts" / file.name
        if name and name[2] not in left_out and not target.exists():
            target.parent.mkdir(exist_ok=True)
            write_durably(target, file.read_bytes())


def _update_records(
    folder: Path, from_jatos: list[Visit], raters: list[Rater], repeated: dict[str, str]
) -> None:
    """Put everyone on the roster. The ids from JATOS are linked only while the study is open."""
    unlinked, data = [], folder / "data"
    if markers.is_closed(folder):
        complete = {rater.id for rater in raters if rater.is_complete}
        unlinked = [(visit.id, visit.rater in complete) for visit in from_jatos]
    elif from_jatos:
        known = visits.read_visits(data)
        linked = {visit.rater for visit in known}
        if new := [visit for visit in from_jatos if visit.rater not in linked]:
            visits.write_visits(data, known + new)
    places = [replace(roster.place_of(r), same_person_as=repeated.get(r.id, "")) for r in raters]
    try:
        upkeep.update_records(folder, places, unlinked)
    except ids.IdsLocked as error:
        warnings.warn(f"{error} Then collect again.", stacklevel=5)
