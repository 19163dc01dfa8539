"""The option for association norms that the specs of lists and of primes share."""

from optseg.core.spec import setting

ASSOCIATION_COLUMNS = setting(
    {},
    "The associations' columns for cue, response and strength, if their names are unusual.",
    "ROLE=COLUMN",
)
