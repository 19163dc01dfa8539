"""What the columns of an analysis mean."""

from optseg.analysis.effects.models.predictors import Predictor, Predictors
from optseg.core.errors import listing
from optseg.files.codebook import ColumnDescription, Meanings

_RESPONSES = "the responses"  # as the source of a column
_MODEL_UNIT = "the model's: log ms for times, log-odds for accuracy and Likert ratings"
_OUTCOME_UNIT = "ms, proportion correct, or points of the rating scale"
_FILES_WITH_PREDICTORS = ("trials.csv", "means.csv", "d_prime.csv", "losses.csv")

# These are by file, and "*" has those that mean the same in every file.
COLUMN_MEANINGS: dict[str, Meanings] = {
    "means.csv": {
        "estimate": (
            "The model's mean for a typical participant and item. For times it is geometric",
            _OUTCOME_UNIT,
        ),
        "low": ("The lower end of the estimate's 95% interval", _OUTCOME_UNIT),
        "high": ("The upper end of the estimate's 95% interval", _OUTCOME_UNIT),
        "mean": ("The mean of the participants' plain means", _OUTCOME_UNIT),
        "sd": ("The SD of the participants' plain means", _OUTCOME_UNIT),
        "participants": ("The number of participants", "count"),
    },
    "robustness.csv": {
        "choice": "What was done otherwise than in the reported analysis",
        "counted": (
            "Whether the model converged, and is not the lenient one with intercepts only",
            "true or false",
        ),
        "same_conclusion": (
            "Whether p is on the same side of .05 as the reported one, with the same sign if below",
            "true or false",
        ),
        "unit": "The unit of the estimate",
        "estimate": ("The size of the effect", "as in the column unit"),
        "se": ("Its standard error", "as in the column unit"),
        "low": ("The lower end of the estimate's 95% interval", "as in the column unit"),
        "high": ("The upper end of the estimate's 95% interval", "as in the column unit"),
    },
    "participant_effects.csv": {
        "effect": (
            "The difference between this person's plain means, or their slope",
            _OUTCOME_UNIT,
        ),
        "item_adjusted": (
            "The same, without the differences between the items they had",
            _OUTCOME_UNIT,
        ),
    },
    "reliability.csv": {
        "participants": ("The number of participants", "count"),
        "mean": ("The mean of the participants' effects", _OUTCOME_UNIT),
        "sd": ("The SD of the participants' effects", _OUTCOME_UNIT),
        "reliability": (
            "The mean correlation of item_adjusted between random halves, by Spearman-Brown",
            "r",
        ),
        "low": ("The lower end of its 95% interval", "r"),
        "high": ("The upper end of its 95% interval", "r"),
    },
    "losses.csv": {
        "left_out": ("The trials that this reason took from this condition", "count"),
        "of_trials": ("The condition's trials, before any were left out", "count"),
        "share": ("left_out divided by of_trials", "0 to 1"),
    },
    "variances.csv": {
        "group": "What varies: participants, items, or the residual noise",
        "term": "The intercept or slope that varies. trials.csv has each slope's codes",
        "other": "For a covariance, the second term",
        "variance": (
            "The variance, or with a second term the covariance",
            f"the square of {_MODEL_UNIT}",
        ),
        "sd": ("The standard deviation", _MODEL_UNIT),
        "correlation": ("The correlation of the two terms", "r"),
    },
    "*": {
        "outcome": "What was analysed",
        "attribute": ("What the item was rated on", "text", _RESPONSES),
        "term": "The factor, interaction or covariate",
        "contrast": "Which level is subtracted from which",
        "within": "The levels of the other factors. If empty, it is the mean over them",
        "estimate": ("The size of the effect", _MODEL_UNIT),
        "se": ("Its standard error", _MODEL_UNIT),
        "df": ("The degrees of freedom of the error. They are inf for z and chi-squared", "number"),
        "df_terms": ("The number of estimates that are tested together", "count"),
        "statistic": ("t or z for one estimate; F or chi-squared for several", "number"),
        "p": ("The two-sided p value. A fit that did not converge has none", "probability"),
        "p_holm": (
            "p, with Holm's correction among the factor's overall pairs, or among its others",
            "probability",
        ),
        "low": ("The lower end of the estimate's 95% interval", _MODEL_UNIT),
        "high": ("The upper end of the estimate's 95% interval", _MODEL_UNIT),
        "estimate_ms": (
            "The effect, as a difference between the model's geometric mean times",
            "ms",
        ),
        "low_ms": ("The lower end of its 95% interval", "ms"),
        "high_ms": ("The upper end of its 95% interval", "ms"),
        "difference": ("The difference between the model's means", _OUTCOME_UNIT),
        "family": "gaussian, binomial (logistic) or ordinal (cumulative logit)",
        "formula": "The model, as lme4 writes it",
        "trials": ("The number of trials", "count"),
        "log_likelihood": (
            "REML's for the gaussian family, and else Laplace's approximation",
            "natural log",
        ),
        "converged": ("Whether the fit reached its optimum", "true or false"),
        "singular": (
            "Whether a variance is 0, or a random effect follows from others",
            "true or false",
        ),
        "reported": ("Whether this is the model that is reported", "true or false"),
        **dict.fromkeys(
            ["file", "file_original"], ("The file that holds the row", "text", _RESPONSES)
        ),
        **dict.fromkeys(["row", "row_original"], ("The row's place in that file", "number")),
        "participant": ("The participant", "text", _RESPONSES),
        "item": ("The item", "text", _RESPONSES),
        "rt": ("The response time", "ms", _RESPONSES),
        "correct": ("Whether the answer was right", "1 or 0", _RESPONSES),
        "rating": ("The rating", "points of the rating scale", _RESPONSES),
        "hit_rate": ("The share of old items that were called old", "0 to 1"),
        "false_alarm_rate": ("The share of new items that were called old", "0 to 1"),
        "d_prime": ("How well old was told from new: z(hits) - z(false alarms)", "SDs"),
        "criterion": ("The bias towards answering new", "SDs"),
        "reason": "Why the row did not count",
        "mode": "Marks pilot or simulated responses",
    },
}


def describe_predictor_column(
    predictors: Predictors, file: str, column: str
) -> ColumnDescription | None:
    """Return the codebook's entry for a column that holds a predictor or its code, or else None."""
    if file not in _FILES_WITH_PREDICTORS:
        return None
    for predictor in predictors.factors_and_covariates:
        if column == predictor.name:
            kind = "factor" if predictor in predictors.factors else "covariate"
            unit = "text" if predictor.levels else "as in your file"
            return ColumnDescription(f'The {kind} "{column}"', unit, "the responses or the items")
        if column in predictor.codes:
            return ColumnDescription(describe_code(predictor, column), "number")
    return None


def describe_code(predictor: Predictor, code: str) -> str:
    """Say how a code follows from its predictor: "prime, coded as -0.5 for a and 0.5 for b"."""
    if not predictor.levels:
        description = f"{predictor.name}, less its mean of {predictor.centre:.6g}"
        if predictor.unit != 1:
            description += f", divided by its SD of {predictor.unit:.6g}"
        return description
    values = predictor.coding[:, predictor.codes.index(code)]
    phrases = [
        f"{value:.3g} for {level}" for value, level in zip(values, predictor.levels, strict=True)
    ]
    return f"{predictor.name}, coded as {listing(phrases, 12)}"
