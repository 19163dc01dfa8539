"""Which participant number a newcomer gets."""

from collections.abc import Iterable

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.experiment.participants.roster import Claim
from optseg.experiment.study import Study


def numbers_of(study: Study, *machines: str) -> range:
    """Those of the first of these names under [machines]. Without machines, all numbers."""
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


def next_number(numbers: range, claims: Iterable[Claim], since: float) -> int | str:
    """The lowest that nobody has completed or is working on, or else "full" or "busy".

    Someone is working if they were heard after `since`. The lowest, because the design is in
    balance after each round of numbers.
    """
    done, held = set(), set()
    for claim in claims:
        if claim.is_complete:
            done.add(claim.participant)
        elif claim.heard > since:
            held.add(claim.participant)
    if done.issuperset(numbers):
        return "full"
    return next((n for n in numbers if n not in done and n not in held), "busy")
