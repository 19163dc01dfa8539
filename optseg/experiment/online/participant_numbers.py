"""Which participant number a newcomer gets."""

from collections.abc import Iterable

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.participants.roster import Claim
from optseg.experiment.study import Study


def participant_numbers(study: Study, *machines: str) -> range:
    """Return the participant numbers that study.toml gives to a machine, under [machines].

    The machine may go by several names, of which the first that is listed counts. A study without
    [machines] gives it all numbers.
    """
    if not study.machines:
        return range(1, study.settings.participants + 1)
    listed = {name.casefold(): numbers for name, numbers in study.machines.items()}
    for name in machines:
        if name in listed:
            return listed[name]
    raise OptsegError(
        f"The participants are shared out among {listing(study.machines)}. With "
        f'{option("machines")}, give "{machines[0]}" some numbers too, so that none is run twice.'
    )


def next_number(numbers: range, claims: Iterable[Claim], active_since: float) -> int | str:
    """Return the lowest participant number that nobody has completed or is working on.

    If there is none, return "full" if all are complete, and otherwise "busy". Someone is working
    if they were active after the time stamp `active_since`. The lowest number is taken because the
    design is in balance after each round of numbers.
    """
    complete = set()
    in_use = set()
    for claim in claims:
        if claim.is_complete:
            complete.add(claim.participant)
        elif claim.last_active > active_since:
            in_use.add(claim.participant)
    if complete.issuperset(numbers):
        return "full"
    taken = complete | in_use
    return next((number for number in numbers if number not in taken), "busy")
