"""The record of one withdrawal, and the texts that show it to the researcher."""

import os
from dataclasses import dataclass
from pathlib import Path

from optseg.core.errors import counted, listing
from optseg.core.option_names import option
from optseg.experiment.participants import payment_list, upkeep
from optseg.experiment.participants.roster import JATOS, RosterEntry
from optseg.experiment.participants.traces import Traces
from optseg.experiment.storage import markers
from optseg.experiment.storage.locks import ONLINE


@dataclass(frozen=True)
class Withdrawal:
    """What a withdrawal deletes, and what it leaves for the researcher to do."""

    folder: Path  # of the study
    entries: list[RosterEntry]  # A platform id has several if its person began more than once.
    platform_id: str  # the one that is deleted, or ""
    traces: Traces
    affected_results: list[Path]
    copies: list[Path]  # other folders that have their answers
    doubtful_files: list[Path]  # the user's own, which may hold their id or their answers
    progress: str  # how far they came, so that the researcher can see that it is the right person
    project: Path | None  # the app's folder
    is_by_id: bool  # whether the person was named by their platform id
    staying_entries: list[RosterEntry]  # for the same person's other files

    @property
    def rater_ids(self) -> list[str]:
        """Return the ids of the raters who are withdrawn."""
        return [entry.rater for entry in self.entries]

    @property
    def participant_numbers(self) -> set[int]:
        """Return the numbers of the withdrawn raters, as far as they are known."""
        return {entry.participant for entry in self.entries} - {0}

    @property
    def names(self) -> str:
        """Return the withdrawn raters for a message, as in "participant 7 (rater r1a2b3c4d)"."""
        return listing(map(_name_of, self.entries))


def describe_plan(withdrawal: Withdrawal) -> str:
    """Return a text for the researcher to agree to: who this is, and what will be deleted."""
    lines = [f"This withdraws {withdrawal.names}: {withdrawal.progress}."]
    for rater_id, number in markers.withdrawn_numbers(withdrawal.folder).items():
        if number in withdrawal.participant_numbers and rater_id not in withdrawal.rater_ids:
            lines.append(
                f"Warning: an earlier participant {number} ({rater_id}) has been withdrawn "
                "already. This is another person, who got that number afterwards."
            )
    lines += _section("It deletes:", _deletion_lines(withdrawal)) or ["They have no answers here."]
    return "\n".join(lines + _to_do_lines(withdrawal))


def describe_outcome(withdrawal: Withdrawal, complete_numbers: set[int]) -> str:
    """Return a text on what was deleted, and on what the researcher still has to do.

    `complete_numbers` have been completed by someone else, and so do not become free.
    """
    lines = [f"Withdrew {withdrawal.names}.", *_section("Deleted:", _deletion_lines(withdrawal))]
    for number in sorted(withdrawal.participant_numbers):
        if number in complete_numbers:
            lines.append(f"The number {number} stays with the other person who completed it.")
        elif not markers.is_closed(withdrawal.folder):
            lines.append(f"The number {number} is free again.")
    lines += _to_do_lines(withdrawal)
    searched = "the project" if withdrawal.project else "the study's parent and the working folder"
    options = option("rater", withdrawal.rater_ids[0])
    if withdrawal.platform_id:
        options += f", or with {option('platform_id')} in a copy that was served"
    lines.append(
        f"optseg looked only in {searched}. Any other copy or backup of the study still has "
        "the answers, but collecting will not bring them back. Withdraw them there too, with "
        f"{options}."
    )
    return "\n".join(lines)


def _short_path(path: Path, project: Path | None) -> str:
    """Return a path relative to the project or the working folder, if it is near there."""
    start = project or Path.cwd()
    if path.resolve().is_relative_to(start.parent):
        return os.path.relpath(path.resolve(), start)
    return str(path)


def _deletion_lines(withdrawal: Withdrawal) -> list[str]:
    """Return a line for each file, each table's rows and the platform id that are deleted."""
    lines = [_short_path(path, withdrawal.project) for path in withdrawal.traces.files]
    for path, n_rows in withdrawal.traces.rows.items():
        lines.append(f"{counted(n_rows, 'row')} of {_short_path(path, withdrawal.project)}")
    if withdrawal.platform_id:
        is_complete = any(entry.stage == "complete" for entry in withdrawal.entries)
        lines.append(upkeep.describe_deleted_id(withdrawal.platform_id, is_complete))
    return lines


def _files_to_check(withdrawal: Withdrawal) -> list[Path]:
    """Return the files that may still hold the person's answers or id, outside any result."""
    cleaned = {*withdrawal.traces.files, *withdrawal.traces.rows}
    paths = set(withdrawal.traces.mentions) | (set(withdrawal.doubtful_files) - cleaned)
    return [
        path for path in sorted(paths) if path.resolve().parent not in withdrawal.affected_results
    ]


def _to_do_lines(withdrawal: Withdrawal) -> list[str]:
    """Return lines on all that may still hold the person's answers, and what to do about it."""
    lines = _section(
        "The same person also has these files, which stay. If all their answers must go, "
        "withdraw these too:",
        [_name_of(entry) for entry in withdrawal.staying_entries],
    )
    lines += _section(
        "These results were made with their answers, and may hold them. Make them again, or "
        "delete them:",
        [_short_path(path, withdrawal.project) for path in withdrawal.affected_results],
    )
    lines += _section(
        "These files may hold their answers or id, and stay as they are. Check them yourself:",
        [_short_path(path, withdrawal.project) for path in _files_to_check(withdrawal)],
    )
    lines += _section(
        "These folders still have their answers. In a copy of the study, withdraw them too. "
        "Elsewhere, delete their files:",
        [_short_path(path, withdrawal.project) for path in withdrawal.copies],
    )
    ids_file = withdrawal.folder / ONLINE / payment_list.FILE_NAME
    was_online = any(not entry.is_in_lab for entry in withdrawal.entries)
    if was_online and markers.is_closed(withdrawal.folder) and os.access(ids_file, os.F_OK):
        lines.append(
            "The study is closed, so optseg cannot tell which id was theirs. It stays in "
            f"{_short_path(ids_file, withdrawal.project)}. Delete that file once you have paid "
            "everyone."
        )
    if any(entry.machine == JATOS for entry in withdrawal.entries):
        lines.append("Delete their results in JATOS too, and any file that you exported from it.")
    return lines


def _name_of(entry: RosterEntry) -> str:
    """Return "participant 7 (rater r1a2b3c4d)", or only the rater if their number is unknown."""
    if entry.participant:
        return f"participant {entry.participant} (rater {entry.rater})"
    return f"rater {entry.rater}"


def _section(title: str, lines: list[str]) -> list[str]:
    """Return a title with the lines indented under it, or nothing if there are no lines."""
    if not lines:
        return []
    return [title, *(f"    {line}" for line in lines)]
