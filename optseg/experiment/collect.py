"""Bring back the responses that copies of a study gathered on other machines, or on JATOS."""

import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from optseg.core.errors import OptsegError
from optseg.experiment import journal, record, responses
from optseg.experiment.design import Design, check_unchanged, load_design, set_apart_misfits
from optseg.experiment.online import jatos
from optseg.experiment.responses import Rater, Responses
from optseg.experiment.spec import CollectSpec
from optseg.experiment.study import load_study


def collect(spec: CollectSpec) -> pd.DataFrame:
    study = load_study(spec.folder)
    design, here = load_design(study)
    arriving = []
    exports = [path for path in spec.copies if path.is_file() and path.suffix != journal.ENDING]
    for copy in (path for path in spec.copies if path not in exports):
        found = _responses_in(copy)
        check_unchanged(study, found.raters)
        arriving += set_apart_misfits(design, found).raters
        for reason in found.damaged.values():
            warnings.warn(f"{reason} It was not collected.", stacklevel=4)
    arriving += _from_jatos(design, here, exports)

    data, held, outcomes = study.folder / "data", {rater.id: rater for rater in here.raters}, []
    for rater in arriving:
        own = held.get(rater.id)
        path = own.path if own else data / responses.file_name(rater.participant, rater.id)
        outcome = "new" if own is None else "longer" if len(rater.rows) > len(own.rows) else "known"
        if outcome == "known" and own is not None and own.continues(rater):
            outcomes.append((rater.participant, rater.id, len(rater.rows), outcome))
            continue
        with record.writer_for(data, own or rater):
            shorter, longer = sorted([own or rater, rater], key=lambda r: (len(r.rows), r is own))
            if not longer.continues(shorter):  # resumed on two machines: neither may be lost
                outcome = "conflict"
            if longer is rater:
                held[rater.id] = replace(rater, path=path)
                if not record.recorder_of(held[rater.id], list(rater.rows)).finish():
                    raise OptsegError(f"{path} cannot be written. Close it, and collect again.")
            elif outcome == "conflict":
                record.set_aside(path, responses.file_bytes(rater.rows))
        outcomes.append((rater.participant, rater.id, len(rater.rows), outcome))
    return pd.DataFrame(outcomes, columns=["participant", "rater", "trials", "outcome"])


def _from_jatos(design: Design, here: Responses, exports: list[Path]) -> list[Rater]:
    """Each export holds everyone so far, and must not bring back a person who withdrew."""
    results = jatos.read_results(design, exports)
    gone = {path.stem.rpartition("_")[2]: path.stem for path in here.withdrawn}
    notes = [
        f"{gone[rater.id]}.csv was removed from data, so it was not collected again. If the person "
        "withdrew, delete their results in JATOS too."
        for rater in results.raters
        if rater.id in gone
    ]
    for note in results.notes + notes:
        warnings.warn(note, stacklevel=5)
    raters = [rater for rater in results.raters if rater.id not in gone]
    if visits := [visit for visit in results.visits if visit.rater not in gone]:
        jatos.keep_ids(design.study.folder / "data", visits, [*here.raters, *raters])
    return raters


def _responses_in(copy: Path) -> Responses:
    if copy.suffix == journal.ENDING and copy.is_file():
        return Responses(list(filter(None, responses.read_journal(copy)[:1])))
    is_study = (copy / "study.toml").is_file() or (copy / "data").is_dir()
    found = responses.read_responses(copy / "data" if is_study else copy.resolve())
    if not (is_study or found.raters or found.damaged):
        raise OptsegError(f"{copy} is not a copy of a study, and holds no responses.")
    return found
