"""lme4's formulas. They are parsed, and nothing in them is ever run as code.

Each column or call becomes a placeholder, so formulaic sees nothing but the algebra of terms.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import formulaic
from formulaic.errors import FormulaicError

from optseg.core.errors import OptsegError
from optseg.stats.mixed.variables import Variable, is_name, variable_of

MOST_CHARACTERS, MOST_VARIABLES_CROSSED = 5000, 8
Term = tuple[str, ...]  # its variables' labels; the intercept has none

_TOKEN = re.compile(
    r"""\s*(`[^`]+`|\|\||%in%|[=!<>]=|[<>]|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])|[-+*/:^()|~,]"""
    r"""|[^-+*/:^()|~,\s`%$=<>!&'"\[\]{};\\#@?]+)"""
)


@dataclass(frozen=True)
class RandomTerm:
    terms: list[Term]
    group: Term


@dataclass
class Formula:
    response: str = ""
    fixed: list[Term] = field(default_factory=list)
    random: list[RandomTerm] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for own in self.variables.values() for name in own.columns))


def parse_formula(text: str) -> Formula:
    if not isinstance(text, str) or len(text) > MOST_CHARACTERS:
        raise OptsegError(f"A formula is a text of at most {MOST_CHARACTERS:,} characters.")
    tokens: list[str] = []
    at, text = 0, text.strip()
    while at < len(text):
        if not (found := _TOKEN.match(text, at)):
            raise OptsegError(
                f'The formula cannot hold "{text[at:].lstrip()[0]}". If that is part of a '
                "column's name, put the name between backticks, as in `rt [ms]`."
            )
        tokens, at = [*tokens, found[1]], found.end()
    if tokens.count("~") != 1 or "~" in (tokens[0], tokens[-1]):
        raise OptsegError(
            "A formula has the response, then one ~, then the terms, as in "
            "rt ~ condition + (1 | participant) + (1 | item)."
        )
    formula, middle = Formula(), tokens.index("~")
    formula.response = _add(formula, tokens[:middle])
    fixed: list[str] = []
    pieces = _pieces(tokens[middle + 1 :])
    for at, piece in enumerate(pieces):
        inside = _pieces(piece[1:-1]) if piece[0] == "(" else []
        if bars := [place for place, own in enumerate(inside) if own in (["|"], ["||"])]:
            before, after = pieces[max(at - 1, 0) : at], pieces[at + 1 : at + 2]
            if before not in ([], [["+"]]) or after not in ([], [["+"]], [["-"]]) or len(bars) > 1:
                raise _misplaced()
            formula.random += _random(formula, inside, bars[0])
            fixed = fixed[:-1]
        else:
            fixed += piece
    formula.fixed = _terms(
        formula, ["1", "+"] * (fixed[:1] not in (["+"], ["-"], [])) + fixed or ["1"]
    )
    if not formula.random:
        raise OptsegError("The formula has no random effects. Add one, such as (1 | participant).")
    if any(formula.response in term for term in formula.fixed):
        raise OptsegError(f'"{formula.response}" is the response, so it cannot be a term too.')
    return formula


def _misplaced() -> OptsegError:
    return OptsegError(
        "Each random effect stands in brackets of its own, and is added with +, as in "
        "+ (1 + condition | participant)."
    )


def _pieces(tokens: list[str]) -> list[list[str]]:
    """Single tokens, whole brackets, and calls with their brackets."""
    pieces: list[list[str]] = []
    depth = 0
    for token in tokens:
        if depth or (token == "(" and pieces and len(pieces[-1]) == 1 and is_name(pieces[-1][0])):
            pieces[-1].append(token)
        else:
            pieces.append([token])
        if not 0 <= (depth := depth + (token == "(") - (token == ")")) < 20:
            break
    if depth:
        raise OptsegError("The formula's brackets do not match.")
    return pieces


def _random(formula: Formula, inside: list[list[str]], bar: int) -> list[RandomTerm]:
    left, right = (sum(side, []) for side in (inside[:bar], inside[bar + 1 :]))
    terms = _terms(formula, left) if left else []
    groups = [group for group in _terms(formula, right) if group] if right else []
    if not terms or not groups:
        raise OptsegError(f'"({" ".join(sum(inside, []))})" needs a term on each side of its bar.')
    parts = [[term] for term in terms] if inside[bar] == ["||"] else [terms]
    return [RandomTerm(part, group) for group in groups for part in parts]


def _add(formula: Formula, tokens: list[str]) -> str:
    variable = variable_of(tokens)
    formula.variables.setdefault(variable.label, variable)
    return variable.label


def _algebra(formula: Formula, tokens: list[str], labels: list[str]) -> str:
    parts = []
    for piece in _pieces(tokens):
        if piece[0] == "(":
            parts.append(f"({_algebra(formula, piece[1:-1], labels)})")
        elif piece[0] in ("|", "||"):
            raise _misplaced()
        elif not is_name(piece[0]):
            parts.append(piece[0])
        else:
            if (label := _add(formula, piece)) not in labels:
                labels.append(label)
            parts.append(f"v{labels.index(label)}")
    return " ".join(parts)


def _terms(formula: Formula, tokens: list[str]) -> list[Term]:
    """In R's order: by their number of variables, which stand as they were first written."""
    labels: list[str] = []
    algebra, typed = _algebra(formula, tokens, labels), " ".join(tokens)
    powers = [float(power) for power in re.findall(r"\^ ([\d.]+)", algebra)]
    # Crossing doubles the terms with each variable, and formulaic works out a power in full.
    crossings = max(own.count("*") for own in re.sub(r"\([^()]*\)", "", algebra).split("+"))
    if crossings >= MOST_VARIABLES_CROSSED or len(labels) ** min(max([1, *powers]), 30) > 1e5:
        raise OptsegError(f'"{typed}" has too many interactions to fit.')
    try:
        return [tuple(labels[at] for at in own) for own in _expanded(algebra)]
    except (FormulaicError, ValueError, TypeError, AttributeError) as error:
        raise OptsegError(
            f'"{typed}" cannot be read as terms. Join columns with +, *, : or /, and put a name '
            "with spaces between backticks. Arithmetic goes inside I()."
        ) from error


@lru_cache(256)  # most are as plain as "1 + v0", and come up in every formula
def _expanded(algebra: str) -> list[list[int]]:
    """The numbers of each term's placeholders."""
    found = [[factor.expr for factor in term.factors] for term in formulaic.Formula(algebra)]
    return [[] if own == ["1"] else sorted(int(name[1:]) for name in own) for own in found]
