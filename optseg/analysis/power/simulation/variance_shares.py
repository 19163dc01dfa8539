"""The variance shares that give a standardised effect its meaning, and where they come from."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from optseg.analysis.power.simulation.model import TERM_LABELS, WESTFALL_SHARES
from optseg.core.arguments import read_named_numbers
from optseg.core.errors import OptsegError, listing, unknown_name_error
from optseg.core.option_names import option
from optseg.files import resources

# The names of sets of shares, as the column "shares" of power.csv has them.
WESTFALL = "westfall"
REACTION_TIMES = "reaction-times"
CUSTOM = "own"
PILOT = "pilot"

# training/shares.py makes this file.
REACTION_TIMES_FILE = resources.BUNDLED_DATA / "reaction_time_shares.json"
_ORIGINS = {
    WESTFALL: "the general defaults of Westfall, Kenny & Judd (2014)",
    REACTION_TIMES: (
        "optseg's estimates from five sets of reaction times (Baayen's languageR; Freeman, "
        "Heathcote, Chalmers & Hockley, 2010; Kronmüller & Barr, 2007)"
    ),
    CUSTOM: "chosen for this study",
    PILOT: "based on the pilot data",
}
_TERM_OF_WESTFALL_SYMBOL = dict(
    zip(["e", "s", "p", "ps", "sc", "pc"], WESTFALL_SHARES, strict=True)
)


@dataclass(frozen=True)
class Shares:
    """How the variance of a response is divided among the model's terms."""

    name: str  # WESTFALL, REACTION_TIMES, CUSTOM or PILOT
    by_term: dict[str, float]  # each term's share of the variance

    @property
    def origin(self) -> str:
        """Return words that say where the shares come from, to follow "The shares are"."""
        return _ORIGINS[self.name]

    @property
    def percentages(self) -> dict[str, str]:
        """Return each term's share as text, such as "12.5%"."""
        return {term: f"{100 * share:.3g}%" for term, share in self.by_term.items()}

    @property
    def assumption_sentence(self) -> str:
        """Return the sentence that says that these shares were assumed, and lists them."""
        return f"The assumed shares of the variance are {self.origin}: {self}."

    def __str__(self) -> str:
        return listing(f"{TERM_LABELS[term]} {text}" for term, text in self.percentages.items())


def pilot_shares(sds: dict[str, float]) -> Shares:
    """Return the shares of the variance that a pilot's SDs amount to."""
    total = sum(sd**2 for sd in sds.values()) or 1  # SDs of 0 are refused later
    shares = {term: round(sds[term] ** 2 / total, 4) for term in TERM_LABELS if term in sds}
    return Shares(PILOT, shares)


def parse_shares(value: str | Mapping[str, float] | None) -> Shares:
    """Return the shares that a value of the option `shares` stands for, or refuse the value.

    The value is the name of a set, or six shares as a mapping or as "noise=0.5,...". None stands
    for Westfall's.
    """
    is_name = isinstance(value, str) and "=" not in value
    if value and not is_name:
        return Shares(CUSTOM, _check_custom_shares(read_named_numbers(value, option("shares"))))
    name = "-".join(str(value or WESTFALL).lower().replace("_", " ").split())
    if name == WESTFALL:
        return Shares(name, WESTFALL_SHARES)
    if name == REACTION_TIMES:
        return Shares(name, json.loads(REACTION_TIMES_FILE.read_text("utf-8")))
    error = unknown_name_error("set of variance shares", value, [WESTFALL, REACTION_TIMES])
    raise OptsegError(
        f"{error} Or give all six, as in {option('shares', 'noise=0.5,item=0.1,...')}"
    )


def _check_custom_shares(share_of_name: dict[str, float]) -> dict[str, float]:
    """Return the user's six shares by term, and refuse them if one is missing or they are invalid.

    A share may be named by its term or by Westfall's symbol, such as "pc".
    """
    shares = {}
    for name, share in share_of_name.items():
        term = _TERM_OF_WESTFALL_SYMBOL.get(name.lower(), name.lower().replace("-", "_"))
        if term not in WESTFALL_SHARES:
            raise unknown_name_error("variance share", name, WESTFALL_SHARES)
        shares[term] = share
    if missing := [term for term in WESTFALL_SHARES if term not in shares]:
        raise OptsegError(
            f"{option('shares')} lacks {listing(missing)}. Give all six; one may be 0."
        )
    if min(shares.values()) < 0 or abs(sum(shares.values()) - 1) > 0.005:
        raise OptsegError(
            "Variance shares cannot be negative and must sum to 1, and these sum to "
            f"{sum(shares.values()):g}."
        )
    if shares["noise"] == 0:
        raise OptsegError("The share of noise is 0, and no real response is without noise.")
    return {term: shares[term] for term in WESTFALL_SHARES}
