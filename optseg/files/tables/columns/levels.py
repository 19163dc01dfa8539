"""The values that the option `where` keeps, and the levels of a contrast.

The user writes either as a rule, such as frequency=3..5, pos=noun,verb or arousal=low:..3,high:5..
A feature's `values` are floats if it is numeric, and otherwise texts.
"""

import re
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from optseg.core.arguments import read_number, split_commas
from optseg.core.errors import OptsegError, listing, unknown_name_error
from optseg.core.option_names import option
from optseg.files.tables.columns.labels import find_level
from optseg.files.tables.names import name_key

_SYNONYMS_OF_YES_AND_NO = {"true": "yes", "1": "yes", "false": "no", "0": "no"}


@dataclass(frozen=True)
class Level:
    """A range of numbers that includes its ends, or a set of categories."""

    name: str
    low: float = -np.inf
    high: float = np.inf
    categories: tuple[str, ...] = ()

    def contains(self, values: pd.Series) -> np.ndarray:
        """Return for each value whether it belongs to this level."""
        if self.categories:
            return values.isin(self.categories).to_numpy()
        numbers = values.to_numpy(float)
        return (self.low <= numbers) & (numbers <= self.high)

    def overlaps(self, other: "Level") -> bool:
        """Return whether some value would belong to both levels."""
        if self.categories:
            return bool(set(self.categories) & set(other.categories))
        return self.low <= other.high and other.low <= self.high

    def __str__(self) -> str:
        """Return words to follow the feature's name, such as "from 3 to 5" or "noun or verb"."""
        if self.categories:
            return listing(self.categories, conjunction="or")
        low = f"{self.low:.10g}"
        high = f"{self.high:.10g}"
        if self.low == -np.inf:
            return f"of {high} or less"
        if self.high == np.inf:
            return f"of {low} or more"
        return f"of {low}" if low == high else f"from {low} to {high}"


@dataclass(frozen=True)
class Factor:
    """A feature, and the levels into which a rule divides its values."""

    feature: str
    levels: list[Level]

    def level_codes(self, values: pd.Series) -> np.ndarray:
        """Return for each value the index of the first level that has it, or -1 if none does."""
        codes = np.full(len(values), -1)
        for code, level in reversed(list(enumerate(self.levels))):
            codes[level.contains(values)] = code
        return codes

    @property
    def is_numeric(self) -> bool:
        """Return whether the levels are ranges of numbers, and not categories."""
        return not self.levels[0].categories

    def __str__(self) -> str:
        """Return the rule in words, such as "frequency of 3 or less, or of 5 or more"."""
        separator = ", or " if self.is_numeric else " or "
        return f"{self.feature} {separator.join(map(str, self.levels))}"


def rule_feature(rule: str, option_name: str) -> str:
    """Return the name before the = of a rule such as frequency=3..5.

    A comparison such as frequency>3 is refused, in a message that names the option.
    """
    name, equals_sign, _ = rule.partition("=")
    is_comparison_with_equals = name.rstrip().endswith(("<", ">", "!"))
    is_bare_comparison = not equals_sign and ("<" in name or ">" in name)
    if is_comparison_with_equals or is_bare_comparison:
        raise OptsegError(
            f'In {option_name}, "{rule}" should give a range: frequency=3..5, frequency=3.. for 3 '
            "or more, or frequency=..5 for 5 or less."
        )
    return name.strip()


def parse_limit(rule: str, feature: str, values: pd.Series) -> Factor:
    """Return the ranges or categories that a `where` rule keeps, as the levels of a Factor.

    The feature's `values` tell whether the rule is about numbers, and which categories exist.
    """
    text = rule.partition("=")[2].strip()
    _refuse_comma_in_range(rule, values)
    is_one_category = False
    if values.dtype != float:
        values = values.drop_duplicates()
        # A category may hold a comma itself.
        is_one_category = "," in text and name_key(text) in _categories_by_key(values)
    parts = [text] if is_one_category else split_commas(text)
    levels = [_parse_level(part, rule, feature, values) for part in parts]
    if not levels:
        raise OptsegError(
            f'In {option("where")}, "{rule}" should look like frequency=3..5 or pos=noun,verb.'
        )
    return Factor(feature, levels)


def parse_contrast(rule: str, feature: str, values: pd.Series) -> Factor:
    """Return the levels of a contrast such as pos=noun,verb. Refuse a lone level, and overlaps.

    If the rule lists no levels, each category among the feature's `values` is one.
    """
    _refuse_comma_in_range(rule, values)
    parts = split_commas(rule.partition("=")[2])
    if values.dtype != float:
        values = values.drop_duplicates()
    if not parts and values.dtype != float:
        levels = [Level(value, categories=(value,)) for value in sorted(values.dropna())]
    else:
        levels = [_parse_level(part, rule, feature, values) for part in parts]
    if len(levels) < 2:
        raise OptsegError(
            f'In {option("contrast")}, "{rule}" needs two or more levels, as in '
            "arousal=low:..3.5,high:5.. or pos=noun,verb. Numbers that stand for groups "
            "must be listed, as in sex=1,2."
        )
    for first, second in combinations(levels, 2):
        if first.overlaps(second):
            raise OptsegError(
                f'The levels "{first.name}" ({feature} {first}) and "{second.name}" ({feature} '
                f"{second}) overlap, so an item could be in both. Ranges include their ends."
            )
        if first.name == second.name:
            raise OptsegError(f'Two levels of {feature} are named "{first.name}".')
    return Factor(feature, levels)


def _parse_level(text: str, rule: str, feature: str, values: pd.Series) -> Level:
    """Return the level that one part of a rule describes, such as low:..3.5 or noun+verb."""
    if values.dtype == float:
        return _parse_range(text, rule, feature, values)
    return _parse_categories(text, feature, values)


def _split_level_name(text: str) -> tuple[str, str]:
    """Split low:..3.5 at its last colon into a name and a definition. The name may be empty."""
    name, _, definition = text.rpartition(":")
    return name.strip(), definition.strip()


def _parse_range(text: str, rule: str, feature: str, values: pd.Series) -> Level:
    """Return the level for a text such as 3..5, 3.., ..5 or 4, perhaps after a name and a colon."""
    name, definition = _split_level_name(text)
    ends = definition.split("..")
    has_hyphen_for_dots = len(ends) == 1 and "-" in definition[1:]
    if len(ends) > 2 or not any(ends) or "..." in definition or has_hyphen_for_dots:
        raise OptsegError(f'In "{rule}", "{definition}" is not a range. Write 3..5, 3.. or ..5.')
    low = read_number(ends[0], f'"{rule}"') if ends[0].strip() else -np.inf
    high = read_number(ends[-1], f'"{rule}"') if ends[-1].strip() else np.inf
    for end in ends:
        _refuse_point_for_thousands(end.strip(), rule, values)
    if low > high:
        raise OptsegError(f'In "{rule}", {definition} runs backwards. Write {high:g}..{low:g}.')
    return Level(name or f"{feature}{definition}", low, high)


def _parse_categories(text: str, feature: str, values: pd.Series) -> Level:
    """Return the level for a text such as noun or content:noun+verb. Refuse unknown categories."""
    category_by_key = _with_yes_no_synonyms(_categories_by_key(values))
    # A category may hold a colon or a plus itself.
    name, definition = ("", text) if name_key(text) in category_by_key else _split_level_name(text)
    parts = [definition] if name_key(definition) in category_by_key else definition.split("+")
    for part in parts:
        if name_key(part) not in category_by_key:
            raise unknown_name_error(f"value of {feature} named", part, sorted(values.dropna()))
    categories = [
        find_level(part, values.dropna()) or category_by_key[name_key(part)] for part in parts
    ]
    return Level(name or definition, categories=tuple(categories))


def _categories_by_key(values: pd.Series) -> dict[str, str]:
    """Return a feature's categories by their `name_key`."""
    return {name_key(value): value for value in sorted(values.dropna())}


def _with_yes_no_synonyms(category_by_key: dict[str, str]) -> dict[str, str]:
    """Add the keys true and false, and 1 and 0, if the only categories are yes and no."""
    if not set(category_by_key) <= {"yes", "no"}:
        return category_by_key
    return category_by_key | {
        synonym: category_by_key[key]
        for synonym, key in _SYNONYMS_OF_YES_AND_NO.items()
        if key in category_by_key
    }


def _refuse_comma_in_range(rule: str, values: pd.Series) -> None:
    """Refuse 3,5..6 and 1,200.., where the comma may lie within a number or between two levels."""
    if values.dtype != float:
        return
    for before, after in pairwise(rule.partition("=")[2].split(",")):
        before = before.rpartition(":")[2].lstrip()
        digits_before = re.search(r"(?:^|\.\.)[-−]?(\d+)$", before)
        digits_after = re.match(r"(\d+)(?:\s*$|\s*\.\.[^:]*$)", after)
        # Two single values, or two ranges, can be read in only one way.
        if not (digits_before and digits_after) or (".." in before) == (".." in after):
            continue
        doubtful_number = f"{digits_before[1]},{digits_after[1]}"
        may_be_thousands = re.fullmatch(r"[1-9]\d{0,2},\d{3}", doubtful_number)
        if may_be_thousands or (values.dropna() % 1 != 0).any():
            raise OptsegError(
                f'In "{rule}", "{doubtful_number}" could be one number or two. Write decimals '
                "with a point, as in 3.5, and thousands without a comma, as in 1200. If you mean "
                "two numbers, put a space after the comma."
            )


def _refuse_point_for_thousands(end: str, rule: str, values: pd.Series) -> None:
    """Refuse 1.200 as the end of a range, if the values are large enough for it to mean 1200."""
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", end) and values.max() >= 1000:
        raise OptsegError(
            f'In "{rule}", "{end}" could mean {float(end):g} or {end.replace(".", "")}. Write '
            f"thousands without a point. For the smaller number, write {end}0."
        )
