"""analysis.R, which fits the same models in lme4, for reviewers."""

import re
from importlib import resources

from optseg.analysis.effects.estimates.tables import term_test
from optseg.analysis.effects.models.outcomes import COLUMN_OF_OUTCOME, Outcome
from optseg.analysis.effects.models.predictors import Term, term_name
from optseg.analysis.effects.models.random_structure import groups_in
from optseg.analysis.effects.output.codebook import describe_code
from optseg.files.tables.write import add_formula_guard
from optseg.stats.mixed.families import order_response_levels
from optseg.stats.mixed.formula import parse_formula
from optseg.stats.mixed.result import MixedFit
from optseg.stats.mixed.variables import Categories

_TEST_FUNCTION = """
# A term with one column has a t test, and one with several an F test. glmer and clmm print z tests,
# which are too liberal in small studies. So their terms get the df that optseg worked out. Their
# F tests get the scale by which optseg corrects for the variances of maximum likelihood.
test_term <- function(fit, outcome, term, columns, df = NULL, scale = 1) {
  table <- coef(summary(fit))
  found <- table[columns, , drop = FALSE]
  if (is.null(df)) {
    picks <- diag(nrow(table))[match(columns, rownames(table)), , drop = FALSE]
    df <- lmerTest::contestMD(fit, picks)$DenDF
  }
  covariance <- as.matrix(vcov(fit))[columns, columns]
  statistic <- scale * drop(found[, 1] %*% solve(covariance, found[, 1])) / length(columns)
  p <- pf(statistic, length(columns), df, lower.tail = FALSE)
  if (is.infinite(df)) statistic <- statistic * length(columns) # chi-squared
  if (length(columns) > 1) {
    return(data.frame(outcome, term, estimate = NA, se = NA, df, statistic, p))
  }
  estimate <- found[1, 1]
  data.frame(outcome, term, estimate, se = found[1, 2], df, statistic = estimate / found[1, 2], p)
}
"""


def r_script(outcomes: list[Outcome], custom_fit: MixedFit | None) -> str:
    """Return the text of analysis.R, for the user's own model if there is one, or the outcomes'."""
    preamble = resources.files("optseg.analysis.effects.output") / "analysis.R"
    lines = _custom_fit_lines(custom_fit) if custom_fit else _all_outcome_lines(outcomes)
    return "\n".join([preamble.read_text("utf-8"), *lines, ""])


def _r_string(text: str) -> str:
    """Return any text as an R string in ASCII, with escapes for quotes and other characters."""
    escaped = re.sub(r'[^ -~]|["\\]', lambda match: f"\\U{{{ord(match[0]):x}}}", text)
    return f'"{escaped}"'


def _r_vector(texts: list[str]) -> str:
    """Return texts as R's code for a vector of strings, such as c("a", "b")."""
    return f"c({', '.join(map(_r_string, texts))})"


def _r_comment(text: str) -> str:
    """Return a text as an R comment of one line."""
    return "# " + " ".join(text.split())


def _r_saved_column(name: str) -> str:
    """Return R's code for a column of trials.csv, under the escaped name that the file gives it."""
    return f"trials[[{_r_string(add_formula_guard(name))}]]"


def _custom_fit_lines(fit: MixedFit) -> list[str]:
    """Return the R lines that convert the columns of the user's own formula, and fit it."""
    formula = parse_formula(fit.formula)
    group_columns = {column for term in formula.random for column in term.group}
    lines = []
    for name, values in fit.model.columns.items():
        if name == formula.response and fit.family == "ordinal" and isinstance(values, Categories):
            values = order_response_levels(values, name)
        column = _r_saved_column(name)
        if name in group_columns:
            conversion = f"factor({column})"
        elif isinstance(values, Categories):
            # The levels are named, so that the baseline is first whatever R's locale.
            saved_levels = [add_formula_guard(level) for level in values.levels]
            conversion = f"factor({column}, {_r_vector(saved_levels)})"
        else:
            conversion = f"as.numeric({column})"
        lines.append(f"trials[[{_r_string(name)}]] <- {conversion}")
    one_line_formula = " ".join(fit.formula.split())
    lines.append(f"fit <- fit_model({one_line_formula}, trials, {_r_string(fit.family)})")
    return [*lines, "print(summary(fit))"]


def _all_outcome_lines(outcomes: list[Outcome]) -> list[str]:
    """Return the R lines that convert the columns, fit each outcome, and print all tests."""
    trials = outcomes[0].trials
    lines = [_TEST_FUNCTION.lstrip()]
    numeric_columns = []
    for predictor in outcomes[0].predictors.factors_and_covariates:
        for code in predictor.codes:
            lines.append(_r_comment(f"{code}: {describe_code(predictor, code)}."))
            numeric_columns.append(code)
    numeric_columns += [column for column in COLUMN_OF_OUTCOME.values() if column in trials]
    lines += [
        f"for (name in {_r_vector(numeric_columns)}) trials[[name]] <- as.numeric(trials[[name]])",
        f"for (name in {_r_vector(groups_in(trials))}) trials[[name]] <- factor(trials[[name]])",
        "effects <- NULL",
    ]
    for outcome in outcomes:
        if outcome.selection:
            lines += ["", *_outcome_lines(outcome)]
    return [*lines, "", "# As in effects.csv.", "print(effects, digits = 4, row.names = FALSE)"]


def _outcome_lines(outcome: Outcome) -> list[str]:
    """Return the R lines that fit one outcome's model to its trials, and test each of its terms."""
    conditions = [f"!is.na({COLUMN_OF_OUTCOME[outcome.name]})"]
    if outcome.name == "rt" and "correct" in outcome.trials:
        conditions.append("!correct %in% 0")
    for column, level in outcome.part.items():
        conditions.append(f"{_r_saved_column(column)} == {_r_string(add_formula_guard(level))}")
    rows = f"subset(trials, {' & '.join(conditions)})"
    tests = [f"  {_test_call(outcome, term)}" for term in outcome.predictors.tested_terms]
    return [
        _r_comment(outcome.label),
        f"fit <- fit_model(\n  {outcome.fit.formula},\n  {rows}, {_r_string(outcome.family)}\n)",
        "print(summary(fit), correlation = FALSE)",
        "effects <- rbind(\n  effects,",
        ",\n".join(tests),
        ")",
    ]


def _test_call(outcome: Outcome, term: Term) -> str:
    """Return the call of the script's `test_term` for one term.

    For a logit model, it has the df and the scale that turn R's test into optseg's.
    """
    weights = outcome.term_weights(term)
    columns = [outcome.fit.columns.names[place] for place in weights.argmax(axis=1)]
    arguments = ["fit", _r_string(outcome.label), _r_string(term_name(term)), _r_vector(columns)]
    if outcome.family != "gaussian":
        test = term_test(outcome, term)
        arguments.append(f"df = {test['df']:.6g}".replace("inf", "Inf"))
        if test["df_terms"] > 1:
            uncorrected = outcome.solution_for_weights(weights).joint_test()["statistic"]
            arguments.append(f"scale = {test['statistic'] / (uncorrected or 1):.6g}")
    return f"test_term({', '.join(arguments)})"
