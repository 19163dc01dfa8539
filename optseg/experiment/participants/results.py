"""Find the saved results that were made with a person's answers, and copies of those answers."""

import os
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.experiment.online import visits
from optseg.experiment.participants import markers, roster
from optseg.files import manifest
from optseg.files.bounds import within_bounds
from optseg.files.recipe import Recipe, recipe_in
from optseg.files.tables import read_table
from optseg.files.tables.write import copy_hash

DEPTH, MOST_FOLDERS = 4, 5000  # from each place where the search starts
_TABLES_OF_PEOPLE = ("raters.csv", "trials.csv", "exclusions.csv")


def _search_places(folder: Path) -> list[Path]:
    """Return where results are looked for: around the study, and in the working folder."""
    places: list[Path] = []
    for place in [folder.resolve(), folder.resolve().parent, Path.cwd()]:
        with suppress(OptsegError):  # the app reads nothing outside its project
            within_bounds(place)
            if place not in places and place != place.parent:
                places.append(place)
    return places


def results_made_with(
    folder: Path, raters: Collection[str], project: Path | None = None
) -> list[Path]:
    """Return the scores and analyses that had those raters, and what was made from those."""
    results = set()
    for place in _folders_near(folder, project):
        with suppress(OptsegError, OSError):
            if manifest.kind_of(place) not in (None, "study"):
                results.add(place)
    recipes: dict[Path, Recipe] = {}
    affected = set()
    for result in results:
        with suppress(OptsegError, OSError):  # a damaged result must not stop a withdrawal
            if _names_any(result, raters):
                affected.add(result)
            elif (recipe := recipe_in(result)) is not None:
                recipes[result] = recipe
    study = folder.resolve()
    for result, recipe in recipes.items():
        # A plan keeps no trials of its pilot, so it can only be known by its source.
        if isinstance(pilot := recipe.files.get("pilot_data"), str) and pilot:
            source = (result / pilot).resolve()
            if source in (study, study / "data"):
                affected.add(result)
    while later := _made_from(affected, recipes) - affected:
        affected |= later
    return sorted(affected)


def copies_with(folder: Path, raters: Collection[str], project: Path | None = None) -> list[Path]:
    """Return the folders outside the study that hold those raters' response files."""
    copies = set()
    for place in _folders_near(folder, project):
        has_file = any(any(place.glob(f"participant-*_{rater}*")) for rater in raters)
        if has_file and not place.is_relative_to(folder.resolve()):
            copies.add(place.parent if (place.parent / "study.toml").exists() else place)
    return sorted(copies)


def copies_with_ids(folder: Path) -> list[Path]:
    """Return the other folders that link an id to one of this study's raters."""
    raters = {visit.rater for visit in visits.read_visits(folder / "data")}
    raters |= set(roster.read_roster(folder))  # people who were collected have no visit here
    copies = []
    for place in sorted(_folders_near(folder, None) - {folder.resolve()}):
        with suppress(OptsegError, OSError):
            if any(v.id and v.rater in raters for v in visits.read_visits(place / "data")):
                copies.append(place)
    return copies


def copies_with_id(folder: Path, id: str, project: Path | None) -> list[Path]:
    """Return the copies of the study where someone came with that id.

    A copy is known by a rater that it shares, since a second session may have the same design.
    """
    raters = {*roster.read_roster(folder), *markers.withdrawn_raters(folder)}
    copies = []
    for place in sorted(_folders_near(folder, project) - {folder.resolve()}) if id else []:
        if place.is_relative_to(folder.resolve()):  # the withdrawal cleans it
            continue
        with suppress(OptsegError, OSError):
            known = visits.read_visits(place / "data")
            is_copy = any(visit.rater in raters for visit in known)
            if is_copy and any(visit.id.casefold() == id.casefold() for visit in known):
                copies.append(place)
    return copies


def _folders_near(folder: Path, project: Path | None) -> set[Path]:
    starts = [project.resolve()] if project else _search_places(folder)
    return {found for start in starts for found in _folders_under(start)}


def _folders_under(start: Path) -> Iterator[Path]:
    """Yield `start` and the folders under it, the nearest first."""
    waiting = deque([(start, 0)])
    for _ in range(MOST_FOLDERS):
        if not waiting:
            return
        place, depth = waiting.popleft()
        yield place
        with suppress(OSError):
            if depth < DEPTH and not (place / "pyvenv.cfg").exists():
                for entry in os.scandir(place):
                    if entry.is_dir(follow_symlinks=False) and entry.name[0] != ".":
                        waiting.append((Path(entry.path), depth + 1))


def _names_any(result: Path, raters: Collection[str]) -> bool:
    tables = [result / name for name in _TABLES_OF_PEOPLE if (result / name).is_file()]
    contents = map(Path.read_bytes, tables)
    return any(rater.encode() in content for content in contents for rater in raters)


def _made_from(sources: set[Path], recipes: dict[Path, Recipe]) -> set[Path]:
    """Return the results whose recipe names one of those folders, or holds a copy of its table."""
    hashes = set()
    for source in sources:
        for table in [source / "scores.csv", source / "scores_wide.csv"]:
            with suppress(OptsegError, OSError):
                hashes.add(copy_hash(read_table(table)))
    found = set()
    for result, recipe in recipes.items():
        names = [n for v in recipe.files.values() for n in ([v] if isinstance(v, str) else v)]
        paths = {(result / name).resolve() for name in names if name}
        is_named = any(path in sources or path.parent in sources for path in paths)
        if is_named or hashes & set(recipe.data.values()):
            found.add(result)
    return found
