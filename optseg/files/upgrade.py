"""What the folders of earlier releases lack or did differently, and today's form of each thing.

Everything here happens in memory, while a folder is being opened. The folder is never rewritten.

In 0.1.0 and 0.2.0:

- A folder had no manifest, so its kind is told from its files, and its seed from its settings.
- Tables and settings were read by simpler rules.
- Only lists had a recipe. Nonwords kept their settings in nonwords.toml.

A folder from an earlier release may also lack a codebook, and its recipe may hold retired settings.
"""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from optseg.files.reading_rules import ReadingRules
from optseg.files.staging import undo_interrupted_moves

NONWORDS_SETTINGS_FILE = "nonwords.toml"

_RELEASES_WITHOUT_MANIFEST = ("0.1.0", "0.2.0")
_RULES_WITHOUT_MANIFEST = ReadingRules(
    # Those releases could read only these, so no copy in their folders is in another encoding.
    encodings=("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"),
    skips_code_fences=False,
    finds_delimiter_from_header=False,
    always_removes_formula_guards=True,
    chooses_sheet_by_columns=False,
)
# A folder is of the first kind whose files are all there.
_FILES_BY_KIND = {
    "study": ["study.toml"],
    "nonwords": ["nonwords.csv"],
    "cognates": ["pairs.csv", "rules.csv"],
    "lists": ["recipe.toml", "items.csv"],
    "check": ["balance.csv", "items.csv"],
    "scores": ["scores.csv", "scores_wide.csv"],
    "power": ["power.csv", "report.html"],
    "reliability": ["reliability.csv", "report.html"],
    "associations": ["regression.csv", "grid.csv"],
    "puns": ["puns.csv", "report.html"],
    "sounds": ["model.npz", "held_out.csv"],
    "simulated": ["true_scores.csv"],
}
# A run may or may not write these, so an earlier run's could pass for a later run's.
_OPTIONAL_FILE = re.compile(
    r"conditions/(list|group)_\d+\.xlsx|participant-\d+_s\w{8}\.csv"
    r"|(items|left_out|shortfall|raters|predictions|counts)\.csv"
)
_SEED_FILE_BY_KIND = {"lists": "recipe.toml", "nonwords": NONWORDS_SETTINGS_FILE}
# A stored recipe may hold these settings, which have no effect.
_RETIRED_SETTINGS = {"open_ends_unlimited"}


class OldNonwordsSettings(BaseModel):
    """The contents of nonwords.toml, which held the settings of nonwords in place of a recipe."""

    model_config = ConfigDict(extra="allow")  # The spec checks the other settings.

    format: int = 1
    seed: int
    # These two are paths from the file's folder.
    words: str | None = None
    lexicon: str | None = None


def kind_from_files(folder: Path) -> str | None:
    """Return the kind of a result without a manifest, such as "lists". None if it is no result."""
    for kind, names in _FILES_BY_KIND.items():
        if all((folder / name).is_file() for name in names):
            return kind
    return None


def folder_reading_rules(folder: Path) -> ReadingRules:
    """Return the rules by which the release that wrote a folder read its tables and settings.

    A folder that is not optseg's gets today's rules.
    """
    manifest_path = folder / "optseg.json"
    if not manifest_path.exists():
        undo_interrupted_moves(folder)  # This may bring the manifest back.
    if manifest_path.exists() or kind_from_files(folder) is None:
        return ReadingRules()
    return _RULES_WITHOUT_MANIFEST


def release_reading_rules(version: str) -> ReadingRules | None:
    """Return the reading rules of a release such as "0.2.0", or None if they are today's."""
    return _RULES_WITHOUT_MANIFEST if version in _RELEASES_WITHOUT_MANIFEST else None


def optional_result_files(folder: Path) -> set[str]:
    """Return the files of a result without a manifest that only some runs of its step write.

    They are paths from the folder. A folder that holds no result has none.
    """
    if kind_from_files(folder) is None:
        return set()
    paths = [*folder.glob("*"), *folder.glob("conditions/*")]
    names = (path.relative_to(folder).as_posix() for path in paths)
    return set(filter(_OPTIONAL_FILE.fullmatch, names))


def file_with_seed(folder: Path, kind: str) -> Path | None:
    """Return the file of settings that has a result's seed if no manifest does, or else None."""
    name = _SEED_FILE_BY_KIND.get(kind)
    if name is None or not (folder / name).is_file():
        return None
    return folder / name


def recipe_filename(folder: Path) -> str:
    """Return "recipe.toml", or "nonwords.toml" for a folder that has only that."""
    if (folder / NONWORDS_SETTINGS_FILE).is_file() and not (folder / "recipe.toml").is_file():
        return NONWORDS_SETTINGS_FILE
    return "recipe.toml"


def upgrade_recipe(filename: str, stored: dict[str, Any]) -> dict[str, Any]:
    """Return the parsed contents of a recipe.toml or nonwords.toml as today's recipe has them."""
    if filename == NONWORDS_SETTINGS_FILE:
        stored = _recipe_from_nonwords_settings(OldNonwordsSettings.model_validate(stored))
    settings = stored.get("settings")
    if not isinstance(settings, dict):
        return stored
    in_use = {name: value for name, value in settings.items() if name not in _RETIRED_SETTINGS}
    return stored | {"settings": in_use}


def _recipe_from_nonwords_settings(stored: OldNonwordsSettings) -> dict[str, Any]:
    """Return the fields of the recipe that stands for a nonwords.toml."""
    settings = stored.model_dump(exclude={"format", "words", "lexicon"})
    files = {"words": stored.words, "lexicon": stored.lexicon}
    return {
        "format": 1,
        "step": "make_nonwords",
        "version": "0.2.0",
        "fingerprint": "unrecorded",  # A repeat then says that its result differs.
        "settings": settings,
        "files": {name: path for name, path in files.items() if path},
    }


def matched_features(balance: Any) -> list[str]:
    """Return the features on which the lists in a folder without a codebook were matched.

    `balance` is the DataFrame of the folder's balance.csv.
    """
    is_matched = balance["role"] == "matched"
    return list(balance["feature"][is_matched].unique())
