"""Noticing that a study's files were edited after a server or a window read them."""

from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.experiment.design import read_or_make_design
from optseg.experiment.study import Study, load_study

EDITED_MESSAGE = (
    "The study's files were edited after the server started, so nobody new is let in. Start the "
    "server again to use the change, or undo it."
)


def _size_and_time(path: Path) -> tuple[int, int] | None:
    """Return a file's size and the time of its last change, or None if it cannot be reached."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class EditWatch:
    """Watches a running study's settings, items and pictures for changes on disk.

    `study set` is refused during a run, but nothing can refuse an editor or a spreadsheet.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self._has_changed = False
        tables = [study.settings.items, getattr(study.settings, "spare", None)]
        names = ["study.toml", *filter(None, tables)]
        self._paths = [*(study.folder / name for name in names), *study.pictures.values()]
        self._last_states = self._file_states()

    def _file_states(self) -> list[tuple[int, int] | None]:
        """Return the size and the time of each watched file, with None for a missing one."""
        return [_size_and_time(path) for path in self._paths]

    def was_touched(self) -> bool:
        """Return whether a file was saved or removed since `has_study_changed` last looked."""
        return self._file_states() != self._last_states

    def has_study_changed(self) -> bool:
        """Return whether the files now describe another study. A new comment does not count."""
        states = self._file_states()
        if states != self._last_states:
            self._has_changed = not self._reload_and_compare()
            self._last_states = states
        return self._has_changed

    def _reload_and_compare(self) -> bool:
        """Load the study again, and return whether it is still the one that is running.

        If it is, its design.csv is restored, since an edit that was undone may have left another.
        """
        try:
            on_disk = load_study(self._study.folder)
        except OptsegError:
            return False
        if on_disk.settings != self._study.settings:
            return False
        if on_disk.fingerprint != self._study.fingerprint:
            return False
        read_or_make_design(on_disk, [])
        return True
