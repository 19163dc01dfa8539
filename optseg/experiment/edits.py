"""Notice that a study's files were edited after a server or a window read them."""

from contextlib import suppress

from optseg.core.errors import OptsegError
from optseg.experiment.design import stored_design
from optseg.experiment.study import Study, load_study

EDITED = (
    "The study's files were edited after the server started, so nobody new is let in. Start the "
    "server again to use the change, or undo it."
)


class EditWatch:
    """`study set` is refused during a run, but nothing can refuse an editor or a spreadsheet."""

    def __init__(self, study: Study) -> None:
        self._study, self._differs = study, False
        tables = [study.settings.items, getattr(study.settings, "spare", None)]
        names = ["study.toml", *filter(None, tables)]
        self._paths = [*(study.folder / name for name in names), *study.pictures.values()]
        self._seen = self._states()

    def _states(self) -> list[tuple[int, int] | None]:
        states: list[tuple[int, int] | None] = [None] * len(self._paths)
        for place, path in enumerate(self._paths):
            with suppress(OSError):
                status = path.stat()
                states[place] = status.st_size, status.st_mtime_ns
        return states

    def was_touched(self) -> bool:
        return self._states() != self._seen

    def study_differs(self) -> bool:
        """Return whether the files now describe another study. A new comment does not count."""
        if (states := self._states()) != self._seen:
            self._seen, self._differs = states, not self._is_same()
        return self._differs

    def _is_same(self) -> bool:
        try:
            now = load_study(self._study.folder)
        except OptsegError:
            return False
        if (now.settings, now.fingerprint) != (self._study.settings, self._study.fingerprint):
            return False
        stored_design(now, [])  # an edit that was undone may have left its design behind
        return True
