"""The values of a formula's columns and calls, such as log(rt). Only arithmetic is allowed.

For a table of n rows, a variable's values are Categories, an (n,) array of floats with NaN where
one is missing, or for poly() an (n, degree) array.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.files.tables.names import in_natural_order

_NUMERIC_INFERRED_TYPES = ("integer", "floating", "mixed-integer-float")
_OPERATOR_OR_NUMBER = re.compile(r"[-+*/:^()|~,=!<>]+|%in%|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


class Categories(NamedTuple):
    """A categorical variable, which R calls a factor."""

    codes: np.ndarray  # each row's index in `levels`, or -1 where the value is missing
    levels: list[str]
    is_ordered: bool = False  # by the user, or as numbers

    def select_rows(self, is_selected: np.ndarray) -> "Categories":
        """Return the selected rows, none of which may be missing, without the levels they lack."""
        codes = self.codes[is_selected]
        is_used = np.bincount(codes, minlength=len(self.levels)) > 0
        levels = [self.levels[code] for code in np.flatnonzero(is_used)]
        return Categories((np.cumsum(is_used) - 1)[codes], levels, self.is_ordered)


Values = np.ndarray | Categories


def categories_of(values: Values | pd.Series) -> Categories:
    """Return any values as Categories.

    A pandas Categorical keeps its order, and numbers are sorted: both count as ordered. Text is put
    in natural order but does not count as ordered, and empty text is missing.
    """
    if isinstance(values, Categories):
        return values
    if isinstance(values.dtype, pd.CategoricalDtype):
        categorical = pd.Categorical(values)
        levels = list(map(str, categorical.categories))
        return Categories(categorical.codes.astype(int), levels, is_ordered=True)
    if values.dtype.kind in "iuf":
        codes, numbers = pd.factorize(values, sort=True)
        levels = [str(number).removesuffix(".0") for number in numbers.tolist()]
        return Categories(codes, levels, is_ordered=True)
    codes, distinct_values = pd.factorize(values)
    texts = list(map(str, distinct_values.tolist()))
    levels = in_natural_order(set(texts) - {""})
    code_of_level = {level: code for code, level in enumerate(levels)}
    # The last entry serves the code -1, which pandas gives to a missing value.
    new_codes = np.array([*(code_of_level.get(text, -1) for text in texts), -1])
    return Categories(new_codes[codes], levels)


def numbers_or_categories(column: pd.Series) -> Values:
    """Return a column of numbers as floats (NaN where missing), and any other as Categories."""
    if column.dtype == object and pd.api.types.infer_dtype(column) in _NUMERIC_INFERRED_TYPES:
        column = pd.to_numeric(column)
    is_numeric = column.dtype.kind in "iuf"
    return column.to_numpy(float, na_value=np.nan) if is_numeric else categories_of(column)


def _orthogonal_polynomials(values: np.ndarray, degree: np.ndarray | int = 1) -> np.ndarray:
    """Return the (n, degree) orthogonal polynomials of R's poly(), with NaN for missing values."""
    is_present = ~np.isnan(values)
    present = values[is_present]
    if degree not in range(1, min(len(np.unique(present)), 10)):
        raise OptsegError("The degree in poly() must be below 10, and below the number of values.")
    standardised = (present - present.mean()) / present.std()
    Q, R = np.linalg.qr(np.vander(standardised, int(degree) + 1, increasing=True))
    polynomials = np.full((len(values), int(degree)), np.nan)
    polynomials[is_present] = (Q * np.sign(R.diagonal()))[:, 1:]
    return polynomials


_NUMPY_FUNCTIONS = "log10 log2 log1p exp sqrt abs".split()
_NUMERIC_FUNCTIONS: dict[str, Callable[..., np.ndarray]] = {
    "I": lambda x: x,
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    # numpy would take a second argument as a place to write to, and `out=None` makes that an error.
    **{name: partial(getattr(np, name), out=None) for name in _NUMPY_FUNCTIONS},
    "scale": lambda x: (x - np.nanmean(x)) / np.nanstd(x, ddof=1),
    "poly": _orthogonal_polynomials,
}
ALLOWED_FUNCTIONS = [*_NUMERIC_FUNCTIONS, "factor", "as.factor"]
_OPERATORS: dict[type, Callable[..., np.ndarray]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}


def is_name(token: str) -> bool:
    """Return whether a formula's token names a column or function: it is no operator or number."""
    return not _OPERATOR_OR_NUMBER.fullmatch(token)


@dataclass(frozen=True)
class Variable:
    """A column that a formula names, or arithmetic on columns, such as log(rt)."""

    label: str  # its text, as the tables show it
    tree: ast.expr  # in which each name is a placeholder: v2 stands for `tokens[2]`
    tokens: list[str]  # without backticks
    columns: list[str]  # the tokens that name columns

    def evaluate(self, columns: Mapping[str, Values]) -> Values:
        """Work out the variable's values from the table's columns. Refuse all but arithmetic."""
        try:
            with np.errstate(all="ignore"):
                return self._evaluate_node(self.tree, columns)
        except OptsegError:
            raise
        except (TypeError, ValueError, RecursionError) as error:
            raise _unreadable_variable_error(self.label) from error

    def _evaluate_node(self, node: ast.expr, columns: Mapping[str, Values]) -> Values:
        """Return the values of a node of the syntax tree. Raise TypeError if it is forbidden."""

        def numbers_of(operand: ast.expr) -> np.ndarray:
            """Return the values of an operand, and refuse them if they are categories."""
            values = self._evaluate_node(operand, columns)
            if isinstance(values, Categories):
                raise OptsegError(f'"{self.label}" needs numbers, not {listing(values.levels, 5)}.')
            return values

        match node:
            case ast.Constant(float(number) | int(number)):
                return np.array(float(number))
            case ast.Name(placeholder):
                return columns[self.tokens[int(placeholder[1:])]]
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](numbers_of(left), numbers_of(right))
            case ast.Compare(left, [test], [right]) if type(test) in _OPERATORS:
                return _OPERATORS[type(test)](numbers_of(left), numbers_of(right)).astype(float)
            case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](numbers_of(operand))
            case ast.Call(ast.Name(placeholder), arguments):
                function = self.tokens[int(placeholder[1:])]
                if function in _NUMERIC_FUNCTIONS:
                    return _NUMERIC_FUNCTIONS[function](*map(numbers_of, arguments))
                (argument,) = arguments  # of factor() or as.factor()
                return categories_of(self._evaluate_node(argument, columns))
        raise TypeError


def _unreadable_variable_error(label: str) -> OptsegError:
    """Return the error for a part of a formula that is neither a column nor arithmetic."""
    return OptsegError(
        f'"{label}" is neither a column nor arithmetic on columns. Put a name with spaces between '
        "backticks, as in `reaction time`."
    )


def parse_variable(tokens: list[str]) -> Variable:
    """Return the variable that tokens such as ["log", "(", "rt", ")"] spell.

    Refuse an unknown function, bad syntax, and an expression without any column.
    """
    bare_tokens = [token.strip("`") for token in tokens]
    columns = []
    python_tokens = []
    for position, token in enumerate(tokens):
        if not is_name(token):
            python_tokens.append(token.replace("^", "**"))
            continue
        is_called = tokens[position + 1 : position + 2] == ["("]
        if not is_called:
            columns.append(bare_tokens[position])
        elif token not in ALLOWED_FUNCTIONS:
            raise OptsegError(
                f'A formula cannot use "{token}()". It may use {listing(ALLOWED_FUNCTIONS, 30)}.'
            )
        python_tokens.append(f"v{position}")
    label = bare_tokens[0] if len(tokens) == 1 else "".join(tokens).replace(",", ", ")
    try:
        tree = ast.parse(" ".join(python_tokens), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise _unreadable_variable_error(" ".join(tokens)) from error
    if not columns:
        raise _unreadable_variable_error(label)
    return Variable(label, tree, bare_tokens, columns)
