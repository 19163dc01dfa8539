"""A timed task whose items may have a `prime`, behind a mask or in plain sight."""

import unicodedata
from typing import Any

from pydantic import Field

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.timed.screens import Stage, Stand
from optseg.experiment.timed.task import TimedTask, duration
from optseg.experiment.timed.trial import Case, TimedTrial

LONGEST_MASKED = 100  # ms. People can read a prime that lasts longer.


def _width(text: str) -> int:
    """In the letters of a fixed-width font, of which a Chinese character takes two."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


class Primed(TimedTask):
    mask_ms: int = duration(0, "a row of # before the prime")
    prime_ms: int = duration(0, "the items' column `prime`")
    gap_ms: int = duration(0, "a blank between the prime and its target")
    prime_case: Case = Field("lower", description="of the primes")

    @classmethod
    def settled(cls, given: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
        if "prime" not in columns:
            if names := [option(name) for name in ("prime_ms", "mask_ms") if given.get(name)]:
                raise OptsegError(f'{listing(names)} needs items with a column "prime".')
            return given
        # As in Forster & Davis (1984). A visible prime needs no mask.
        if given.get("prime_ms", 50) <= LONGEST_MASKED and given.get("mask_ms") != 0:
            return {"case": "upper", "fixation_ms": 0, "mask_ms": 500, "prime_ms": 50} | given
        return {"case": "upper", "prime_ms": 150, "gap_ms": 50} | given

    @property
    def procedure(self) -> object:
        return (
            super().procedure,
            bool(self.mask_ms),
            bool(self.prime_ms),
            self.prime_ms > LONGEST_MASKED,
        )

    @property
    def durations(self) -> dict[str, int]:
        own = {name: ms for name, ms in self if name in ("mask_ms", "prime_ms", "gap_ms") and ms}
        return super().durations | own

    def stages(self, stand: Stand, trial: TimedTrial) -> list[Stage]:
        prime, item = (
            stand.cased(trial.cells.get("prime", ""), self.prime_case),
            trial.cells["item"],
        )
        covered = max(_width(prime), 0 if item in stand.pictures else _width(item))
        return [
            *super().stages(stand, trial),
            stand.stage("mask", self.mask_ms, "#" * covered),
            stand.stage("prime", self.prime_ms, prime),
            stand.stage("gap", self.gap_ms, ""),
        ]
