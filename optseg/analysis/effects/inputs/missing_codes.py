"""Numbers such as -99 that stand for a missing value, in any column that is analysed."""

import re
from dataclasses import dataclass

import pandas as pd

from optseg.analysis.effects.models.predictors import MAX_LEVELS
from optseg.analysis.responses.ratings import USUAL_MISSING_CODE, parse_rating_scale
from optseg.analysis.responses.sources import ResponseSource
from optseg.core.errors import OptsegError, counted
from optseg.core.option_names import option
from optseg.files.tables import name_key

# This matches "age=99", but not a label such as "9 = don't know".
_CODE_OF_ONE_COLUMN = re.compile(r"(?P<column>[^\W\d][^=]*)=(?P<code>.+)")


@dataclass(frozen=True)
class MissingCodes:
    """The codes that the user has named as missing, as far as they may be meant for one column."""

    general: list[str]  # named for no column, as in "-99"
    specific: list[str]  # named for this column, as in "age=99"

    @property
    def general_and_specific(self) -> list[str]:
        return self.general + self.specific


def missing_codes_for(source: ResponseSource, missing: list[str], column: str) -> MissingCodes:
    """Return those values of the option `missing` that apply to a column, or to a role such as rt.

    A code for a column that the source lacks is refused.
    """
    column_keys = set(map(name_key, [column, *source.roles.get(column, [])]))
    general = []
    specific = []
    for entry in missing:
        match = _CODE_OF_ONE_COLUMN.fullmatch(entry)
        if not match:
            general.append(entry)
            continue
        source.column(match["column"])  # This refuses a column that is not there.
        if name_key(match["column"]) in column_keys:
            specific.append(match["code"])
    return MissingCodes(general, specific)


def is_one_of_codes(values: pd.Series, codes: list[str]) -> pd.Series:
    """Return whether each number or label is one of the codes, in any spelling of that code."""
    keys = parse_rating_scale([], codes).missing_codes
    if values.dtype == float:
        return values.isin([key for key in keys if isinstance(key, float)])
    return values.isin([text for text in values.dropna().unique() if name_key(str(text)) in keys])


def mask_missing_codes(
    values: pd.Series, column: str, codes: MissingCodes, notes: list[str]
) -> pd.Series:
    """Return a predictor's values with NaN for its codes. Refuse a likely code that was not named.

    The code 9 may be meant for the answers, and not for words of nine letters. So a number that was
    named for no one column must lie far from the other values, or else it counts, with a note.
    """
    if values.dtype != float:
        return values.mask(is_one_of_codes(values, codes.general_and_specific))
    values = values.mask(is_one_of_codes(values, codes.specific))
    general_codes = list(values[is_one_of_codes(values, codes.general)].unique())
    if "none" not in codes.general_and_specific:
        _refuse_unnamed_codes(values, column, general_codes)
    codes_to_mask = far_codes(values, general_codes)
    for code in set(general_codes) - set(codes_to_mask):
        notes.append(
            f'In "{column}", {code:g} is near the other values, and counts. If it means no value '
            f"there too, add {option('missing', f'{column}={code:g}')}."
        )
    return values.mask(values.isin(codes_to_mask))


def _refuse_unnamed_codes(values: pd.Series, column: str, named_codes: list[float]) -> None:
    """Refuse a numeric column that seems to hold a code for no value, beyond the named ones."""
    suspects = likely_missing_codes(values.mask(values.isin(named_codes)).dropna())
    if not suspects:
        return
    may_be_level = values.nunique() <= MAX_LEVELS and 0 < min(suspects) < 999
    if may_be_level:
        return
    n_rows = int((values == suspects[0]).sum())
    suggestion = ",".join(f"{column}={code:g}" for code in sorted(suspects))
    raise OptsegError(
        f'"{column}" is {suspects[0]:g} in {counted(n_rows, "row")}, far from all its other '
        f"values. If that means no value, add {option('missing', suggestion)}. If it is real, add "
        f"{option('missing', f'{column}=none')}."
    )


def likely_missing_codes(values: pd.Series) -> list[float]:
    """Return the values that are usual codes for no value, such as -99, and far from all others."""
    usual_codes = [value for value in values.unique() if USUAL_MISSING_CODE.fullmatch(f"{value:g}")]
    return far_codes(values, usual_codes)


def far_codes(values: pd.Series, codes: list[float]) -> list[float]:
    """Return the codes that are further from all other values than those are from each other.

    A negative code among positive values is always far. None is far if the others do not vary.
    """
    low, high = values[~values.isin(codes)].agg(["min", "max"])
    if not high > low:
        return []
    span = high - low
    return [code for code in codes if not low - span <= code <= high + span or code < 0 <= low]
