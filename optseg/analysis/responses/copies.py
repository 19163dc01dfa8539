"""Finding the trials that were read twice, because one file is a copy of another or of a part."""

import numpy as np
import pandas as pd

from optseg.analysis.responses.trials import OPTION_ROLES, role_or_blank

MIN_COPIED_STRETCH_TRIALS = 4  # Without items, a stretch must be twice as long.
_OPTSEG_RATER_ID = r"[rs][0-9a-f]{8}"
_CONTENT_ROLES = [
    "participant",
    "attribute",
    *OPTION_ROLES,
    *"best worst item rating rt correct".split(),
]


def copied_rows(trials: pd.DataFrame) -> pd.Series:
    """Return whether each trial only repeats one that another file holds.

    That happens with a copy of a file, an earlier and shorter copy, or a merged file. One of the
    equal trials is always left unmarked.
    """
    keys = trials.reindex(columns=["participant", "trial", "design"], fill_value="")
    if (keys != "").all().all() and keys["participant"].str.fullmatch(_OPTSEG_RATER_ID).all():
        # These are optseg's own files. The checked copy comes first, and another may have been in a
        # spreadsheet, so its contents are not compared.
        return keys.duplicated()
    files = trials["file"]
    content = trials[[role for role in _CONTENT_ROLES if role in trials]]
    if "rt" in content and files.nunique() > 1:
        content = content.assign(rt=_round_times(content["rt"]))
    row_hashes = _hash_rows_with_occurrence(content, files)
    is_in_copied_file = _rows_of_contained_files(row_hashes, files)

    # Two people may give the same answer, but one person does not twice, in the very same time.
    has_person = role_or_blank(trials, "participant") != ""
    has_person_and_time = has_person & (role_or_blank(trials, "rt") != "")
    if "rating" in trials or "best" in trials:
        is_duplicate = row_hashes[~is_in_copied_file].duplicated()
        is_copied_row = has_person_and_time & is_duplicate.reindex(trials.index, fill_value=False)
    else:
        is_in_stretch = _rows_in_copied_stretches(
            content[has_person_and_time & ~is_in_copied_file], files
        )
        is_copied_row = is_in_stretch.reindex(trials.index, fill_value=False)
    return is_in_copied_file | is_copied_row


def _hash_rows(rows: pd.DataFrame) -> pd.Series:
    """Return a hash of each row's values, which does not depend on the row's label."""
    return pd.util.hash_pandas_object(rows, index=False)


def _hash_rows_with_occurrence(content: pd.DataFrame, files: pd.Series) -> pd.Series:
    """Return a hash of each row's values and of how often those came earlier in the same file.

    A file may repeat a row by right, and this way only rows of different files are equal.
    """
    hashes = _hash_rows(content)
    occurrences = hashes.groupby([files, hashes]).cumcount()
    return _hash_rows(pd.DataFrame({"hash": hashes, "occurrence": occurrences}))


def _rows_of_contained_files(row_hashes: pd.Series, files: pd.Series) -> pd.Series:
    """Return a mask of the rows of each file that a longer file, or an earlier one, holds whole."""
    hashes_by_file = [hashes for _, hashes in row_hashes.groupby(files, sort=False)]
    is_contained = pd.Series(False, row_hashes.index)
    longer_files: list[set[int]] = []
    for hashes in sorted(hashes_by_file, key=len, reverse=True):
        hash_set = set(hashes)
        is_contained[hashes.index] = any(hash_set <= longer for longer in longer_files)
        longer_files.append(hash_set)
    return is_contained


def _round_times(times: pd.Series) -> pd.Series:
    """Return times as text with 7 significant digits, since R or a spreadsheet drops the rest."""
    cell_codes, cells = pd.factorize(times)
    values = pd.to_numeric(cells, errors="coerce")
    texts = [
        cell if np.isnan(value) else f"{value:.7g}"
        for cell, value in zip(cells, values, strict=True)
    ]
    return pd.Series(np.array(texts, object)[cell_codes], times.index)


def _rows_in_copied_stretches(content: pd.DataFrame, files: pd.Series) -> pd.Series:
    """Return a mask of the rows in a stretch of trials and times that an earlier file has too.

    Single rows are not enough: a second session has some of the same times by chance, and time-outs
    all have one. So most times in the stretch must also differ from each other.
    """
    if content.empty or files.nunique() < 2:
        return pd.Series(False, content.index)
    length = MIN_COPIED_STRETCH_TRIALS if "item" in content else 2 * MIN_COPIED_STRETCH_TRIALS
    files = files[content.index]
    row_codes = pd.Series(pd.factorize(_hash_rows(content))[0], files.index)
    # Each row of these two holds the stretch that starts at that row.
    stretches = pd.concat(
        [row_codes.shift(-offset) for offset in range(length)], axis=1, ignore_index=True
    )
    times = pd.concat([content["rt"].shift(-offset) for offset in range(length)], axis=1)
    first_file_with_stretch = files.groupby(_hash_rows(stretches)).transform("first")
    ends_in_same_file = files == files.shift(1 - length)
    starts_copy = (files != first_file_with_stretch) & ends_in_same_file
    n_distinct_times = times[starts_copy].nunique(axis=1).reindex(files.index, fill_value=0)
    starts_copy &= n_distinct_times > length / 2
    return starts_copy.rolling(length, min_periods=1).max().astype(bool)
