"""The values of a formula's columns and calls, such as log(rt). Only arithmetic is allowed."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.files.tables.table import in_natural_order


class Categories(NamedTuple):
    codes: np.ndarray  # -1 where missing
    levels: list[str]
    is_ordered: bool = False  # by the user, or as numbers

    def of(self, rows: np.ndarray) -> "Categories":
        """Without the levels that those rows lack."""
        is_used = np.bincount(codes := self.codes[rows], minlength=len(self.levels)) > 0
        levels = [level for level, used in zip(self.levels, is_used, strict=True) if used]
        return Categories((np.cumsum(is_used) - 1)[codes], levels, self.is_ordered)


Values = np.ndarray | Categories


def categories_of(values: Values | pd.Series) -> Categories:
    if isinstance(values, Categories):
        return values
    if isinstance(values.dtype, pd.CategoricalDtype):
        own = pd.Categorical(values)
        return Categories(own.codes.astype(int), list(map(str, own.categories)), True)
    if values.dtype.kind in "iuf":
        codes, found = pd.factorize(values, sort=True)
        return Categories(codes, [str(own).removesuffix(".0") for own in found.tolist()], True)
    codes, found = pd.factorize(values)
    texts = list(map(str, found.tolist()))
    levels = in_natural_order(set(texts) - {""})
    places = {level: at for at, level in enumerate(levels)}
    return Categories(np.array([*(places.get(text, -1) for text in texts), -1])[codes], levels)


def values_of(column: pd.Series) -> Values:
    if column.dtype == object and pd.api.types.infer_dtype(column) in _NUMBERS:
        column = pd.to_numeric(column)
    is_numeric = column.dtype.kind in "iuf"
    return column.to_numpy(float, na_value=np.nan) if is_numeric else categories_of(column)


def _polynomial(x: np.ndarray, degree: np.ndarray | int = 1) -> np.ndarray:
    """Orthogonal polynomials, as R's poly gives them."""
    known = x[is_known := ~np.isnan(x)]
    if degree not in range(1, min(len(np.unique(known)), 10)):
        raise OptsegError("The degree in poly() must be below 10, and below the number of values.")
    q, r = np.linalg.qr(np.vander((known - known.mean()) / known.std(), int(degree) + 1, True))
    result = np.full((len(x), int(degree)), np.nan)
    result[is_known] = (q * np.sign(r.diagonal()))[:, 1:]
    return result


_PLAIN = "log10 log2 log1p exp sqrt abs".split()
_NUMBERS = ("integer", "floating", "mixed-integer-float")
_OF_NUMBERS: dict[str, Callable[..., np.ndarray]] = {
    "I": lambda x: x,
    "log": lambda x, base=np.e: np.log(x) / np.log(base),
    # A second argument of numpy's own would be a place to write to.
    **{name: partial(getattr(np, name), out=None) for name in _PLAIN},
    "scale": lambda x: (x - np.nanmean(x)) / np.nanstd(x, ddof=1),
    "poly": _polynomial,
}
FUNCTIONS = [*_OF_NUMBERS, "factor", "as.factor"]
_OPERATORS: dict[type, Callable[..., np.ndarray]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: np.power, ast.USub: np.negative, ast.UAdd: np.positive, ast.Eq: np.equal,
    ast.NotEq: np.not_equal, ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}  # fmt: skip


def is_name(token: str) -> bool:
    return not re.fullmatch(r"[-+*/:^()|~,=!<>]+|%in%|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", token)


@dataclass(frozen=True)
class Variable:
    label: str
    tree: ast.expr  # in which v0 stands for the first of `names`
    names: list[str]
    columns: list[str]  # those of the names that are no function's

    def values(self, columns: Mapping[str, Values]) -> Values:
        def numeric(node: ast.expr) -> np.ndarray:
            if isinstance(found := value(node), Categories):
                raise OptsegError(f'"{self.label}" needs numbers, not {listing(found.levels, 5)}.')
            return found

        def value(node: ast.expr) -> Values:
            match node:
                case ast.Constant(float(number) | int(number)):
                    return np.array(float(number))
                case ast.Name(name):
                    return columns[self.names[int(name[1:])]]
                case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                    return _OPERATORS[type(operator)](numeric(left), numeric(right))
                case ast.Compare(left, [test], [right]) if type(test) in _OPERATORS:
                    return _OPERATORS[type(test)](numeric(left), numeric(right)).astype(float)
                case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                    return _OPERATORS[type(operator)](numeric(operand))
                case ast.Call(ast.Name(name), arguments):
                    if (function := self.names[int(name[1:])]) in _OF_NUMBERS:
                        return _OF_NUMBERS[function](*map(numeric, arguments))
                    (only,) = arguments
                    return categories_of(value(only))
            raise TypeError

        try:
            with np.errstate(all="ignore"):
                return value(self.tree)
        except OptsegError:
            raise
        except (TypeError, ValueError, RecursionError) as error:
            raise _unreadable(self.label) from error


def _unreadable(label: str) -> OptsegError:
    return OptsegError(
        f'"{label}" is neither a column nor arithmetic on columns. Put a name with spaces between '
        "backticks, as in `reaction time`."
    )


def variable_of(tokens: list[str]) -> Variable:
    names, columns, code = [token.strip("`") for token in tokens], [], []
    for at, token in enumerate(tokens):
        if is_name(token) and tokens[at + 1 : at + 2] != ["("]:
            columns.append(names[at])
        elif is_name(token) and token not in FUNCTIONS:
            raise OptsegError(
                f'A formula cannot use "{token}()". It may use {listing(FUNCTIONS, 30)}.'
            )
        code.append(f"v{at}" if is_name(token) else token.replace("^", "**"))
    label = names[0] if len(tokens) == 1 else "".join(tokens).replace(",", ", ")
    try:
        tree = ast.parse(" ".join(code), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise _unreadable(" ".join(tokens)) from error
    if not columns:
        raise _unreadable(label)
    return Variable(label, tree, names, columns)
