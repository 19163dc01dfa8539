"""Finding the results that were made with a person's answers, and copies of those answers.

`folder` is the study's. The search covers `project`, which the app gives, or else the study, the
folder above it and the working folder.
"""

import os
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from optseg.core.errors import OptsegError
from optseg.experiment.participants import roster, visits
from optseg.experiment.storage import markers
from optseg.files import manifest
from optseg.files.allowed_paths import require_allowed_path
from optseg.files.recipe import Recipe, find_recipe
from optseg.files.tables import read_table
from optseg.files.tables.write import stored_copy_hash

# These limits hold for each folder from which the search starts.
_MAX_DEPTH = 4
_MAX_FOLDERS = 5000
_TABLES_WITH_RATER_IDS = ("raters.csv", "trials.csv", "exclusions.csv")


def results_made_with(
    folder: Path, rater_ids: Collection[str], project: Path | None = None
) -> list[Path]:
    """Return the nearby result folders that used these raters' answers, also at second hand.

    Those are scores and analyses that name a rater, power analyses with the study as their pilot,
    and whatever was made from any of these.
    """
    result_folders = set()
    for candidate in _nearby_folders(folder, project):
        with suppress(OptsegError, OSError):
            if manifest.folder_kind(candidate) not in (None, "study"):
                result_folders.add(candidate)
    affected = set()
    recipes: dict[Path, Recipe] = {}
    for result in result_folders:
        with suppress(OptsegError, OSError):  # A damaged result must not stop a withdrawal.
            if _has_any_rater(result, rater_ids):
                affected.add(result)
            elif (recipe := find_recipe(result)) is not None:
                recipes[result] = recipe
    study_folder = folder.resolve()
    for result, recipe in recipes.items():
        # A power analysis keeps no trials of its pilot, so it can only be known by its source.
        pilot = recipe.files.get("pilot_data")
        if isinstance(pilot, str) and pilot:
            source = (result / pilot).resolve()
            if source in (study_folder, study_folder / "data"):
                affected.add(result)
    while derived := _results_made_from(affected, recipes) - affected:
        affected |= derived
    return sorted(affected)


def copies_with_response_files(
    folder: Path, rater_ids: Collection[str], project: Path | None = None
) -> list[Path]:
    """Return the nearby folders outside the study that hold these raters' response files.

    For a folder such as data/ in a copy of the study, that copy is returned.
    """
    copies = set()
    for candidate in _nearby_folders(folder, project):
        has_file = any(any(candidate.glob(f"participant-*_{rater_id}*")) for rater_id in rater_ids)
        if has_file and not candidate.is_relative_to(folder.resolve()):
            is_in_study = (candidate.parent / "study.toml").exists()
            copies.add(candidate.parent if is_in_study else candidate)
    return sorted(copies)


def copies_that_link_ids(folder: Path) -> list[Path]:
    """Return the other nearby folders that link a platform id to one of this study's raters."""
    rater_ids = {visit.rater for visit in visits.read_visits(folder / "data")}
    rater_ids |= set(roster.read_roster(folder))  # People who were collected have no visit here.
    copies = []
    for candidate in sorted(_nearby_folders(folder, None) - {folder.resolve()}):
        with suppress(OptsegError, OSError):
            copied_visits = visits.read_visits(candidate / "data")
            if any(visit.id and visit.rater in rater_ids for visit in copied_visits):
                copies.append(candidate)
    return copies


def copies_with_platform_id(folder: Path, platform_id: str, project: Path | None) -> list[Path]:
    """Return the nearby copies of the study where someone came with this id. "" finds none.

    A copy is known by a rater that it shares, since a second session may have the same design.
    """
    rater_ids = {*roster.read_roster(folder), *markers.withdrawn_raters(folder)}
    if not platform_id:
        return []
    copies = []
    for candidate in sorted(_nearby_folders(folder, project)):
        if candidate.is_relative_to(folder.resolve()):
            continue  # The withdrawal itself cleans the study's own folder.
        with suppress(OptsegError, OSError):
            copied_visits = visits.read_visits(candidate / "data")
            is_copy = any(visit.rater in rater_ids for visit in copied_visits)
            has_id = any(visit.id.casefold() == platform_id.casefold() for visit in copied_visits)
            if is_copy and has_id:
                copies.append(candidate)
    return copies


def _search_roots(folder: Path) -> list[Path]:
    """Return the study's folder, its parent and the working folder, but never a drive's root."""
    roots: list[Path] = []
    for root in [folder.resolve(), folder.resolve().parent, Path.cwd()]:
        with suppress(OptsegError):  # The app reads nothing outside its project.
            require_allowed_path(root)
            if root not in roots and root != root.parent:
                roots.append(root)
    return roots


def _nearby_folders(folder: Path, project: Path | None) -> set[Path]:
    """Return the folders to search: those in the project, or else those around the study."""
    roots = [project.resolve()] if project else _search_roots(folder)
    return {candidate for root in roots for candidate in _folders_under(root)}


def _folders_under(root: Path) -> Iterator[Path]:
    """Yield `root` and the folders under it, the nearest first, up to a limit of depth and count.

    Hidden folders, links and the contents of Python's virtual environments are left out.
    """
    waiting = deque([(root, 0)])
    for _ in range(_MAX_FOLDERS):
        if not waiting:
            return
        folder, depth = waiting.popleft()
        yield folder
        with suppress(OSError):
            if depth < _MAX_DEPTH and not (folder / "pyvenv.cfg").exists():
                for entry in os.scandir(folder):
                    if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                        waiting.append((Path(entry.path), depth + 1))


def _has_any_rater(result: Path, rater_ids: Collection[str]) -> bool:
    """Return whether a result's tables of raters, trials or exclusions hold one of these ids."""
    tables = [result / name for name in _TABLES_WITH_RATER_IDS if (result / name).is_file()]
    contents = map(Path.read_bytes, tables)
    return any(rater_id.encode() in content for content in contents for rater_id in rater_ids)


def _results_made_from(sources: set[Path], recipes: dict[Path, Recipe]) -> set[Path]:
    """Return the results whose recipe names one of the `sources`, or a copy of its scores."""
    score_hashes = set()
    for source in sources:
        for table in [source / "scores.csv", source / "scores_wide.csv"]:
            with suppress(OptsegError, OSError):
                score_hashes.add(stored_copy_hash(read_table(table)))
    derived = set()
    for result, recipe in recipes.items():
        inputs = _input_paths(result, recipe)
        names_source = any(path in sources or path.parent in sources for path in inputs)
        if names_source or score_hashes & set(recipe.data.values()):
            derived.add(result)
    return derived


def _input_paths(result: Path, recipe: Recipe) -> set[Path]:
    """Return the absolute paths of the files and folders that a result's recipe names."""
    names = []
    for value in recipe.files.values():
        names += [value] if isinstance(value, str) else value
    return {(result / name).resolve() for name in names if name}
