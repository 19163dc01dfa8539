"""Bringing nonwords and primes up to date with a new version of the items they were made for."""

from dataclasses import dataclass, field

from optseg.app.jobs import Request
from optseg.app.marks import read_marks
from optseg.app.versions import Version, families, family_of, next_name

# By kind: the step that keeps what still fits, and its option for the new items.
UPDATES = {"nonwords": ("replace_nonwords", "words"), "primes": ("replace_primes", "targets")}


@dataclass
class Plan:
    current: list[str] = field(default_factory=list)  # the results that fit this version
    requests: list[Request] = field(default_factory=list)  # one for each result that does not


def _is_made_from(result: Version, sources: list[Version]) -> bool:
    if result.entry.kind not in UPDATES:
        return False
    table = result.recipe.data.get(UPDATES[result.entry.kind][1])
    return any(table in source.hashes for source in sources)


def _extend(plan: Plan, folder: str, sources: list[Version], among: list[list[Version]]) -> None:
    """Add what was made from `sources`. They end with `folder`, unless that is yet to be made."""
    target = [source for source in sources if source.name == folder]
    for family in among:
        made = [version for version in family if _is_made_from(version, sources)]
        if not made or sources[0] in family:
            continue
        fitting = [version for version in made if _is_made_from(version, target)]
        latest = (fitting or made)[-1]
        if fitting:
            plan.current.append(name := latest.name)
        else:
            step, option = UPDATES[latest.entry.kind]
            values, name = {"folder": latest.name, option: folder}, next_name(latest.name)
            pinned = read_marks(latest.name).pinned
            plan.requests.append(Request(step, values, name, earlier=latest.name, pinned=pinned))
        if latest.entry.kind == "nonwords":
            _extend(plan, name, family[: family.index(latest) + 1], among)


def plan_for(folder: str) -> Plan:
    """Return what was made from this version, and how to update what was made from earlier ones."""
    plan, among = Plan(), families()
    family = family_of(folder, among)
    if folder in (names := [version.name for version in family]):
        _extend(plan, folder, family[: names.index(folder) + 1], among)
    return plan
