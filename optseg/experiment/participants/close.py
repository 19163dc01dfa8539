"""`optseg study close`: take nobody new, and delete the link between ids and answers."""

from pathlib import Path

from optseg.core.asking import confirm
from optseg.core.errors import OptsegError, counted, listing
from optseg.experiment import locks
from optseg.experiment.locks import ONLINE
from optseg.experiment.online import ids, visits
from optseg.experiment.participants import markers, results, upkeep
from optseg.experiment.participants.traces import files_with_ids
from optseg.experiment.spec import CloseSpec
from optseg.files.settings import toml_path


def close(spec: CloseSpec) -> str:
    folder = toml_path(spec.folder, "study.toml").parent
    if not (spec.yes or markers.is_closed(folder)):
        confirm(describe_closing(folder), "Close the study for good?")
    with locks.study_lock(folder):
        _refuse_other_accounts(folder)
        upkeep.tidy(folder)
        upkeep.update_records(folder)  # it refuses to go on unless ids.csv has every id
        leftovers = files_with_ids(folder, ids.listed_ids(folder))
        markers.mark_closed(folder)
        upkeep.update_records(folder)
    lines = ["The study is closed. It takes nobody new, and its link to the ids is deleted."]
    if leftovers:
        lines.append(
            f"These files of yours still hold ids, and may link them to answers: "
            f"{listing(leftovers, len(leftovers))}. Check them, and delete them when you can."
        )
    if (payments := folder / ONLINE / ids.NAME).exists():
        lines.append(f"Delete {payments} once you have paid everyone.")
    if copies := results.copies_with_ids(folder):
        lines.append(f"These copies still link ids to answers: {listing(copies, len(copies))}.")
    lines.append("Close any copies of the study too.")
    return " ".join(lines)


def _refuse_other_accounts(folder: Path) -> None:
    if (folder / ONLINE).exists() and not upkeep.can_read_ids(folder):
        raise OptsegError(
            f"Only the account that served {folder} can delete its ids, and close it."
        )


def describe_closing(folder: Path) -> str:
    _refuse_other_accounts(folder)
    count = len({visit.id.casefold() for visit in visits.read_visits(folder / "data")} - {""})
    return (
        "This closes the study, and cannot be undone. Nobody new can take part, in a browser or "
        "in the lab. People who have begun can finish in the same browser.\n"
        f"It deletes the link between {counted(count, 'id')} and their answers. Nobody can then "
        "be withdrawn by their id. The answers stay, and so does the list of ids to pay."
    )
