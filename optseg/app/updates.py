"""Bringing nonwords and primes up to date with a new version of the items they were made for."""

from dataclasses import dataclass, field

from optseg.app.jobs import StepRequest
from optseg.app.marks import read_marks
from optseg.app.versions import Version, history_of, next_version_name, read_histories

# By kind of result: the step that keeps what still fits.
UPDATE_STEPS = {"nonwords": "replace_nonwords", "primes": "replace_primes"}
# By kind of result: that step's option for the new items.
SOURCE_OPTIONS = {"nonwords": "words", "primes": "targets"}


@dataclass
class UpdatePlan:
    """The nonwords and primes that were made for a version of some items, or for an earlier one."""

    up_to_date: list[str] = field(default_factory=list)  # the results that fit this version
    requests: list[StepRequest] = field(default_factory=list)  # one for each result that does not


def plan_updates(folder: str) -> UpdatePlan:
    """Return what was made from a version, and how to update what was made from earlier ones."""
    plan = UpdatePlan()
    histories = read_histories()
    history = history_of(folder, histories)
    names = [version.name for version in history]
    if folder in names:
        _add_dependents(plan, folder, history[: names.index(folder) + 1], histories)
    return plan


def _add_dependents(
    plan: UpdatePlan, folder: str, sources: list[Version], histories: list[list[Version]]
) -> None:
    """Add to the plan each result that was made from any of `sources`, and the primes of those.

    `sources` are versions of one result. They end with `folder`, the version that all should fit,
    unless that is yet to be made.
    """
    newest_source = [source for source in sources if source.name == folder]
    for history in histories:
        dependents = [version for version in history if _is_made_from(version, sources)]
        if not dependents or sources[0] in history:
            continue
        fitting = [version for version in dependents if _is_made_from(version, newest_source)]
        if fitting:
            latest = fitting[-1]
            current_name = latest.name
            plan.up_to_date.append(current_name)
        else:
            latest = dependents[-1]
            request = _update_request(latest, folder)
            current_name = request.out
            plan.requests.append(request)
        if latest.entry.kind == "nonwords":
            _add_dependents(plan, current_name, history[: history.index(latest) + 1], histories)


def _is_made_from(result: Version, sources: list[Version]) -> bool:
    """Return whether a result is nonwords or primes for the table of any of `sources`."""
    if result.entry.kind not in SOURCE_OPTIONS:
        return False
    source_hash = result.recipe.data.get(SOURCE_OPTIONS[result.entry.kind])
    return any(source_hash in source.hashes for source in sources)


def _update_request(outdated: Version, source_folder: str) -> StepRequest:
    """Return the request for a new version of nonwords or primes that fits `source_folder`."""
    kind = outdated.entry.kind
    return StepRequest(
        UPDATE_STEPS[kind],
        {"folder": outdated.name, SOURCE_OPTIONS[kind]: source_folder},
        out=next_version_name(outdated.name),
        earlier=outdated.name,
        pinned=read_marks(outdated.name).pinned,
    )
