"""The variance shares that give a standardised effect its meaning, and where they come from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from optseg.analysis.power.model import SHARES, TERMS
from optseg.core.arguments import named_numbers
from optseg.core.errors import OptsegError, listing, unknown
from optseg.core.spelling import option
from optseg.files import resources

WESTFALL, REACTION_TIMES, OWN, PILOT = "westfall", "reaction-times", "own", "pilot"
REACTION_TIMES_FILE = resources.BUNDLED / "reaction_time_shares.json"  # from training/shares.py
_ORIGINS = {
    WESTFALL: "the general defaults of Westfall, Kenny & Judd (2014)",
    REACTION_TIMES: (
        "optseg's estimates from five sets of reaction times (Baayen's languageR; Freeman, "
        "Heathcote, Chalmers & Hockley, 2010; Kronmüller & Barr, 2007)"
    ),
    OWN: "chosen for this study",
    PILOT: "based on the pilot data",
}
_LETTERS = dict(zip(["e", "s", "p", "ps", "sc", "pc"], SHARES, strict=True))  # Westfall's


@dataclass(frozen=True)
class Shares:
    name: str
    of: dict[str, float]  # each term's share of the variance

    @property
    def origin(self) -> str:
        return _ORIGINS[self.name]

    def percent(self, term: str) -> str:
        return f"{100 * self.of[term]:.3g}%"

    def __str__(self) -> str:
        return listing(f"{TERMS[term]} {self.percent(term)}" for term in self.of)


def pilot_shares(sds: dict[str, float]) -> Shares:
    total = sum(sd**2 for sd in sds.values()) or 1  # SDs of 0 are refused later
    return Shares(PILOT, {term: round(sds[term] ** 2 / total, 4) for term in TERMS if term in sds})


def shares_of(given: str | Mapping[str, float] | None) -> Shares:
    """A named set, or the user's own six."""
    if given and not (isinstance(given, str) and "=" not in given):
        return Shares(OWN, _checked(named_numbers(given, option("shares"))))
    name = "-".join(str(given or WESTFALL).lower().replace("_", " ").split())
    if name == WESTFALL:
        return Shares(name, SHARES)
    if name == REACTION_TIMES:
        return Shares(name, json.loads(REACTION_TIMES_FILE.read_text("utf-8")))
    error = unknown("set of variance shares", given, [WESTFALL, REACTION_TIMES])
    raise OptsegError(
        f"{error} Or give all six, as in {option('shares', 'noise=0.5,item=0.1,...')}"
    )


def _checked(given: dict[str, float]) -> dict[str, float]:
    shares = {}
    for name, share in given.items():
        term = _LETTERS.get(name.lower(), name.lower().replace("-", "_"))
        if term not in SHARES:
            raise unknown("variance share", name, SHARES)
        shares[term] = share
    if absent := [term for term in SHARES if term not in shares]:
        raise OptsegError(
            f"{option('shares')} lacks {listing(absent)}. Give all six; one may be 0."
        )
    if min(shares.values()) < 0 or abs(sum(shares.values()) - 1) > 0.005:
        raise OptsegError(
            "Variance shares cannot be negative and must sum to 1, and these sum to "
            f"{sum(shares.values()):g}."
        )
    if shares["noise"] == 0:
        raise OptsegError("The share of noise is 0, and no real response is without noise.")
    return {term: shares[term] for term in SHARES}
