"""lme4's formulas. They are parsed, and nothing in them is ever run as code.

A variable is a column, or a call such as log(rt), and its label is its text. Each variable becomes
a placeholder (v0, v1 and so on), so formulaic sees nothing but the algebra of terms.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import formulaic
from formulaic.errors import FormulaicError

from optseg.core.errors import OptsegError
from optseg.stats.mixed.variables import Variable, is_name, parse_variable

MAX_FORMULA_CHARACTERS = 5000
MAX_CROSSED_VARIABLES = 8
MAX_EXPANDED_TERMS = 1e5
MAX_BRACKET_DEPTH = 19
Term = tuple[str, ...]  # its variables' labels; the intercept has none

_TOKEN = re.compile(
    r"\s*("
    r"`[^`]+`"  # a name between backticks
    r"|\|\||%in%|[=!<>]=|[<>]"  # a double bar, %in% or a comparison
    r"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.])"  # a number
    r"|[-+*/:^()|~,]"  # any other operator, or a bracket
    r"""|[^-+*/:^()|~,\s`%$=<>!&'"\[\]{};\\#@?]+"""  # a bare name
    r")"
)


@dataclass(frozen=True)
class RandomTerm:
    """One (... | factor) of a formula, as it was parsed."""

    terms: list[Term]  # before the bar
    group: Term  # after the bar


@dataclass
class Formula:
    """The response, terms and variables of a model's formula."""

    response: str = ""  # its variable's label
    fixed: list[Term] = field(default_factory=list)
    random: list[RandomTerm] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)  # by their labels

    @property
    def columns(self) -> list[str]:
        """Return the names of the table's columns that the formula uses, each once."""
        names = (name for variable in self.variables.values() for name in variable.columns)
        return list(dict.fromkeys(names))


def parse_formula(text: str) -> Formula:
    """Parse a formula such as "rt ~ a * b + (1 | item)". Refuse one without a random effect."""
    if not isinstance(text, str) or len(text) > MAX_FORMULA_CHARACTERS:
        raise OptsegError(f"A formula is a text of at most {MAX_FORMULA_CHARACTERS:,} characters.")
    tokens = _tokenise(text.strip())
    if tokens.count("~") != 1 or "~" in (tokens[0], tokens[-1]):
        raise OptsegError(
            "A formula has the response, then one ~, then the terms, as in "
            "rt ~ condition + (1 | participant) + (1 | item)."
        )
    formula = Formula()
    tilde = tokens.index("~")
    formula.response = _add_variable(formula, tokens[:tilde])
    fixed_tokens = _take_random_terms(formula, tokens[tilde + 1 :])
    if not fixed_tokens:
        fixed_tokens = ["1"]
    elif fixed_tokens[0] not in ("+", "-"):
        fixed_tokens = ["1", "+", *fixed_tokens]
    formula.fixed = _parse_terms(formula, fixed_tokens)
    if not formula.random:
        raise OptsegError("The formula has no random effects. Add one, such as (1 | participant).")
    if any(formula.response in term for term in formula.fixed):
        raise OptsegError(f'"{formula.response}" is the response, so it cannot be a term too.')
    return formula


def _tokenise(text: str) -> list[str]:
    """Split a formula into names, numbers, operators and brackets. Refuse any other character."""
    tokens = []
    position = 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if not match:
            raise OptsegError(
                f'The formula cannot hold "{text[position:].lstrip()[0]}". If that is part of a '
                "column's name, put the name between backticks, as in `rt [ms]`."
            )
        tokens.append(match[1])
        position = match.end()
    return tokens


def _take_random_terms(formula: Formula, tokens: list[str]) -> list[str]:
    """Add each (... | factor) among the tokens to the formula, and return the remaining tokens."""
    fixed_tokens: list[str] = []
    pieces = _top_level_pieces(tokens)
    for position, piece in enumerate(pieces):
        inner_pieces = _top_level_pieces(piece[1:-1]) if piece[0] == "(" else []
        bars = [index for index, inner in enumerate(inner_pieces) if inner in (["|"], ["||"])]
        if not bars:
            fixed_tokens += piece
            continue
        starts_well = position == 0 or pieces[position - 1] == ["+"]
        ends_well = position == len(pieces) - 1 or pieces[position + 1] in (["+"], ["-"])
        if not (starts_well and ends_well) or len(bars) > 1:
            raise _misplaced_random_term_error()
        formula.random += _parse_random_terms(formula, inner_pieces, bars[0])
        fixed_tokens = fixed_tokens[:-1]  # The + before the random term goes with it.
    return fixed_tokens


def _misplaced_random_term_error() -> OptsegError:
    """Return the error for a bar that does not stand in a (... | factor) that is added with +."""
    return OptsegError(
        "Each random effect stands in brackets of its own, and is added with +, as in "
        "+ (1 + condition | participant)."
    )


def _top_level_pieces(tokens: list[str]) -> list[list[str]]:
    """Group tokens so that a whole bracket, or a call with its bracket, is one piece.

    The tokens of "a + log(b) * (c + d)" give five pieces. Refuse brackets that do not match.
    """
    pieces: list[list[str]] = []
    depth = 0
    for token in tokens:
        opens_call = token == "(" and pieces and len(pieces[-1]) == 1 and is_name(pieces[-1][0])
        if depth or opens_call:
            pieces[-1].append(token)
        else:
            pieces.append([token])
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        if not 0 <= depth <= MAX_BRACKET_DEPTH:
            break
    if depth:
        raise OptsegError("The formula's brackets do not match.")
    return pieces


def _parse_random_terms(formula: Formula, pieces: list[list[str]], bar: int) -> list[RandomTerm]:
    """Return the random terms that the pieces inside one (... | factor) stand for.

    `bar` is the index of the bar among the pieces. A double bar gives a random term for each term
    before it, and a grouping such as school / class gives one for each of its factors.
    """
    left_tokens = sum(pieces[:bar], [])
    right_tokens = sum(pieces[bar + 1 :], [])
    terms = _parse_terms(formula, left_tokens) if left_tokens else []
    right_terms = _parse_terms(formula, right_tokens) if right_tokens else []
    groups = [group for group in right_terms if group]  # without the intercept
    if not terms or not groups:
        raise OptsegError(f'"({" ".join(sum(pieces, []))})" needs a term on each side of its bar.')
    correlated_sets = [[term] for term in terms] if pieces[bar] == ["||"] else [terms]
    return [RandomTerm(term_set, group) for group in groups for term_set in correlated_sets]


def _add_variable(formula: Formula, tokens: list[str]) -> str:
    """Add the variable that the tokens spell to the formula, if it is new, and return its label."""
    variable = parse_variable(tokens)
    formula.variables.setdefault(variable.label, variable)
    return variable.label


def _with_placeholders(formula: Formula, tokens: list[str], labels: list[str]) -> str:
    """Return the tokens as text in which each variable is a placeholder, as in "v0 * (v1 + v2)".

    New variables are added to the formula and to `labels`, so that v0 stands for `labels[0]`.
    """
    parts = []
    for piece in _top_level_pieces(tokens):
        if piece[0] == "(":
            parts.append(f"({_with_placeholders(formula, piece[1:-1], labels)})")
        elif piece[0] in ("|", "||"):
            raise _misplaced_random_term_error()
        elif not is_name(piece[0]):
            parts.append(piece[0])
        else:
            label = _add_variable(formula, piece)
            if label not in labels:
                labels.append(label)
            parts.append(f"v{labels.index(label)}")
    return " ".join(parts)


def _parse_terms(formula: Formula, tokens: list[str]) -> list[Term]:
    """Expand tokens such as "a * b" into terms, and add their variables to the formula.

    The terms are in R's order: by their number of variables, which stand as they were first
    written. The intercept is there unless the tokens remove it.
    """
    labels: list[str] = []
    algebra = _with_placeholders(formula, tokens, labels)
    typed_text = " ".join(tokens)
    if _has_too_many_interactions(algebra, len(labels)):
        raise OptsegError(f'"{typed_text}" has too many interactions to fit.')
    try:
        return [tuple(labels[number] for number in term) for term in _expand_algebra(algebra)]
    except (FormulaicError, ValueError, TypeError, AttributeError) as error:
        raise OptsegError(
            f'"{typed_text}" cannot be read as terms. Join columns with +, *, : or /, and put a '
            "name with spaces between backticks. Arithmetic goes inside I()."
        ) from error


def _has_too_many_interactions(algebra: str, n_variables: int) -> bool:
    """Return whether text such as "(v0 + v1) ^ 2" would expand into too many terms to work out.

    Crossing doubles the terms with each variable, and formulaic works out a power in full.
    """
    powers = [float(power) for power in re.findall(r"\^ ([\d.]+)", algebra)]
    highest_power = min(max([1, *powers]), 30)
    summands = re.sub(r"\([^()]*\)", "", algebra).split("+")
    n_crossed = max(summand.count("*") for summand in summands) + 1
    return n_crossed > MAX_CROSSED_VARIABLES or n_variables**highest_power > MAX_EXPANDED_TERMS


@lru_cache(256)  # Most are as plain as "1 + v0", and come up in every formula.
def _expand_algebra(algebra: str) -> list[list[int]]:
    """Return the numbers of each term's placeholders: "v0 * v1" gives [[], [0], [1], [0, 1]]."""
    terms = []
    for term in formulaic.Formula(algebra):
        names = [factor.expr for factor in term.factors]
        terms.append([] if names == ["1"] else sorted(int(name[1:]) for name in names))
    return terms
