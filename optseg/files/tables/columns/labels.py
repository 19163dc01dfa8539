"""Decide which spellings in a column are one level, and whether NA is a level.

A table cannot say whether "High" among "high" is a slip or a condition, so this goes by how often
each spelling occurs. Each such decision comes with a note for the user.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from optseg.core.errors import OptsegError, counted, listing, quoted
from optseg.files.tables.names import label_key, name_key
from optseg.files.tables.table import MISSING_TEXTS

# A spelling is a level of its own if it has this share of the commonest spelling's rows.
_MIN_LEVEL_SHARE = 0.25
# A spelling in this many rows may be a slip, however small the table is.
_MAX_SLIP_ROWS = 2
_SHORT_CODE = re.compile(r"[A-Z]{1,3}")


@dataclass(frozen=True)
class Labels:
    """Each row's level, with NaN where it has none, and notes on how the cells were read."""

    values: pd.Series
    notes: list[str]


def read_labels(text: pd.Series, *, na_is_missing: bool = False, keep_case: bool = True) -> Labels:
    """Read a column of text, such as `Table.text` gives, as the levels of a factor.

    Spellings that differ in their capitals are separate levels if each is common. Other spellings
    of a label, with other capitals, spaces or a full stop, count as the commonest. An empty cell
    and #N/A are missing, and so is NA unless it looks like one of the levels. Words such as "none"
    and "null" are always levels.

    The notes name the column by `text.name`. Give `na_is_missing=True` if other columns show that
    NA means "does not apply", and `keep_case=False` if capitals cannot matter.
    """
    counts = Counter(text.fillna(""))
    missing_texts = set(MISSING_TEXTS)
    notes = []
    if "NA" in counts and not na_is_missing:
        rows = counted(counts["NA"], "row")
        if _is_na_a_level(counts):
            missing_texts.remove("NA")
            notes.append(
                f'In "{text.name}", NA is taken for a level ({rows}). If it means that there is '
                "no value, empty those cells."
            )
        else:
            notes.append(
                f'In "{text.name}", NA is taken to mean that there is no value ({rows}). If it is '
                "a level, give it another name."
            )

    spellings_by_key = defaultdict(list)
    for spelling, _ in counts.most_common():
        if spelling not in missing_texts:
            spellings_by_key[label_key(spelling)].append(spelling)
    level_by_spelling: dict[str, str] = {}
    for spellings in spellings_by_key.values():
        level_by_spelling |= _assign_levels(spellings, counts, keep_case)
    notes += _spelling_notes(str(text.name), level_by_spelling, counts)
    return Labels(text.map(level_by_spelling).astype(object), notes)


def find_level(name: str, levels: Iterable[str]) -> str | None:
    """Return the level that the user named, as the data spell it, or None if there is none.

    Capitals count only among levels that differ in nothing else. A name that fits several of
    those, and none exactly, is refused.
    """
    matches = [level for level in levels if name_key(level) == name_key(name)]
    if name in matches:
        return name
    if len(matches) > 1:
        choices = listing(map(quoted, matches), conjunction="or")
        raise OptsegError(
            f'"{name}" could be the level {choices}. Write it with the same capitals.'
        )
    return matches[0] if matches else None


def _is_na_a_level(counts: Counter[str]) -> bool:
    """Return whether NA is about as frequent as the other levels, and nothing says it is a gap."""
    level_counts = {label: count for label, count in counts.items() if label not in MISSING_TEXTS}
    if not level_counts or counts["NA"] < 2:
        return False
    # Among codes such as SA and WA it is one more, even if some rows have no code.
    are_all_codes = all(_SHORT_CODE.fullmatch(label) for label in level_counts)
    if are_all_codes and any(len(code) == 2 for code in level_counts):
        return counts["NA"] >= _MIN_LEVEL_SHARE * min(level_counts.values())
    if counts[""] or counts["#N/A"]:
        return False
    level_sizes: Counter[str] = Counter()
    for label, count in level_counts.items():
        level_sizes[label_key(label)] += count
    return all(2 / 3 <= counts["NA"] / size <= 3 / 2 for size in level_sizes.values())


def _assign_levels(spellings: list[str], counts: Counter[str], keep_case: bool) -> dict[str, str]:
    """Return the level that each spelling of one label counts as.

    `spellings` starts with the commonest, which the rest count as. With `keep_case`, a common
    spelling with other capitals is a level of its own.
    """
    commonest = spellings[0]
    level_by_capitals = {_case_pattern(commonest): commonest}
    for spelling in spellings[1:]:
        count = counts[spelling]
        is_common = count > _MAX_SLIP_ROWS and count >= _MIN_LEVEL_SHARE * counts[commonest]
        is_balanced = count > 1 and count == counts[commonest]
        if keep_case and (is_common or is_balanced):
            level_by_capitals.setdefault(_case_pattern(spelling), spelling)
    return {
        spelling: level_by_capitals.get(_case_pattern(spelling), commonest)
        for spelling in spellings
    }


def _case_pattern(spelling: str) -> tuple[bool, ...]:
    """Return for each letter of a spelling whether it is a capital."""
    return tuple(letter.isupper() for letter in spelling if letter.isalpha())


def _spelling_notes(
    column: str, level_by_spelling: dict[str, str], counts: Counter[str]
) -> list[str]:
    """Return a note on the spellings that were merged, and one on those that were kept apart."""
    notes = []
    merges = [
        f'"{spelling}" ({counted(counts[spelling], "row")}) is read as "{level}"'
        for spelling, level in level_by_spelling.items()
        if spelling != level
    ]
    if merges:
        notes.append(
            f'In "{column}", {listing(merges, 5)}. If they differ, give them names that differ in '
            "a letter."
        )
    levels = list(dict.fromkeys(level_by_spelling.values()))
    n_levels_by_key = Counter(map(label_key, levels))
    similar_levels = [level for level in levels if n_levels_by_key[label_key(level)] > 1]
    if similar_levels:
        notes.append(
            f'In "{column}", {listing(map(quoted, similar_levels))} are separate levels, although '
            "some differ only in their capitals. If those are one level, spell them alike."
        )
    return notes
