"""One trial of a timed task."""

from dataclasses import dataclass
from typing import Literal

from optseg.experiment.study import Trial

Case = Literal["upper", "lower", "as-is"]


@dataclass(frozen=True)
class TimedTrial(Trial):
    cells: dict[str, str]  # its row of the design
    keys: dict[str, str]  # each key's answer, for this participant

    @property
    def expected(self) -> str:
        return self.cells["expected"]
