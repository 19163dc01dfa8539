"""`optseg study close`: take nobody new, and delete the link between ids and answers."""

from pathlib import Path

from optseg.core.confirmation import confirm
from optseg.core.errors import OptsegError, counted, listing
from optseg.experiment.participants import nearby_folders, payment_list, upkeep, visits
from optseg.experiment.participants.spec import CloseSpec
from optseg.experiment.participants.traces import user_files_with_ids
from optseg.experiment.storage import locks, markers
from optseg.experiment.storage.locks import ONLINE
from optseg.files.settings import toml_path


def close_study(spec: CloseSpec) -> str:
    """Close a study to new people, and delete its link between their ids and their answers.

    It asks first, unless `spec.yes` is set. Return a text that says what is left for the user to
    delete.
    """
    folder = toml_path(spec.folder, "study.toml").parent
    if not (spec.yes or markers.is_closed(folder)):
        confirm(describe_closing(folder), "Close the study for good?")
    with locks.study_lock(folder):
        _refuse_other_accounts(folder)
        upkeep.tidy_study(folder)
        upkeep.update_records(folder)  # It refuses to go on unless ids.csv has every id.
        user_files = user_files_with_ids(folder, payment_list.listed_ids(folder))
        markers.mark_closed(folder)
        upkeep.update_records(folder)  # In a closed study, it deletes the link.
    sentences = ["The study is closed. It takes nobody new, and its link to the ids is deleted."]
    if user_files:
        sentences.append(
            f"These files of yours still hold ids, and may link them to answers: "
            f"{listing(user_files, len(user_files))}. Check them, and delete them when you can."
        )
    ids_file = folder / ONLINE / payment_list.FILE_NAME
    if ids_file.exists():
        sentences.append(f"Delete {ids_file} once you have paid everyone.")
    if copies := nearby_folders.copies_that_link_ids(folder):
        sentences.append(f"These copies still link ids to answers: {listing(copies, len(copies))}.")
    sentences.append("Close any copies of the study too.")
    return " ".join(sentences)


def _refuse_other_accounts(folder: Path) -> None:
    """Refuse to close a study whose ids this account on the computer may not open."""
    if (folder / ONLINE).exists() and not upkeep.can_read_ids(folder):
        raise OptsegError(
            f"Only the account that served {folder} can delete its ids, and close it."
        )


def describe_closing(folder: Path) -> str:
    """Return a text that tells the user what closing this study would do, before they agree."""
    _refuse_other_accounts(folder)
    linked_ids = {visit.id.casefold() for visit in visits.read_visits(folder / "data") if visit.id}
    return (
        "This closes the study, and cannot be undone. Nobody new can take part, in a browser or "
        "in the lab. People who have begun can finish in the same browser.\n"
        f"It deletes the link between {counted(len(linked_ids), 'id')} and their answers. Nobody "
        "can then be withdrawn by their id. The answers stay, and so does the list of ids to pay."
    )
