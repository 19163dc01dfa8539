"""Notes for the experimenter on response files that do not count."""

from optseg.core.errors import listing
from optseg.core.option_names import command
from optseg.experiment.edits import EDITED_MESSAGE
from optseg.experiment.participants import roster
from optseg.experiment.storage import locks
from optseg.experiment.storage.responses import Responses, rater_id_of_journal
from optseg.experiment.study import Study


def notes_on_uncounted_files(study: Study, responses: Responses) -> list[str]:
    """Return notes on the damaged and the deleted response files, with what to do about them.

    There is also a note if a server lets nobody in because the study was edited.
    """
    notes = [
        f"{reason} It does not count until it is restored." for reason in responses.damaged.values()
    ]
    for journal_file in responses.removed:
        rater_id = rater_id_of_journal(journal_file)
        withdraw_command = command("withdraw_participant", study.folder, rater=rater_id)
        notes.append(
            f"{journal_file.stem}.csv is gone from data, and does not count. If the person "
            f"withdrew, delete their other files too: {withdraw_command}. To bring the file back: "
            + command("collect_study", study.folder, journal_file)
        )
    if locks.OUTDATED_SERVER_LOCK in locks.held_run_locks(study.folder):
        notes.append(EDITED_MESSAGE)
    if deleted := sorted(roster.raters_with_deleted_files(study.folder, responses)):
        notes.append(
            f"The files of {listing(deleted)} were here, and are gone. If they withdrew, record "
            f"that with `{command('withdraw_participant')}`. To bring them back from a copy, use "
            f"`{command('collect_study', restore=True)}`."
        )
    return notes
