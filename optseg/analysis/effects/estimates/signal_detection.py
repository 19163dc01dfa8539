"""Signal detection: how well each person tells old items from new ones, whatever their bias."""

import pandas as pd
from scipy.special import ndtri, stdtrit

from optseg.analysis.effects.models.predictors import Predictors

STATUS_FACTOR = "status"  # whose levels are "new" and "old"


def d_prime_table(trials: pd.DataFrame, predictors: Predictors) -> pd.DataFrame | None:
    """Return each participant's hit rate, false-alarm rate, d′ and criterion in each condition.

    For the last two, half an answer is added to each count (Hautus, 1995). The result is None
    unless the trials are marked as correct or not, and have a factor "status" of new and old.
    """
    levels = {factor.name: factor.levels for factor in predictors.categorical}
    if levels.get(STATUS_FACTOR) != ["new", "old"] or "correct" not in trials:
        return None
    other_factors = [name for name in levels if name != STATUS_FACTOR]
    keys = [trials[name] for name in ["participant", *other_factors, STATUS_FACTOR]]
    is_called_old = (trials["correct"] == 1) == (trials[STATUS_FACTOR] == "old")
    counts = is_called_old.groupby(keys).agg(["sum", "size"]).astype(float).unstack().dropna()
    z = ndtri((counts["sum"] + 0.5) / (counts["size"] + 1))
    rates = counts["sum"] / counts["size"]
    columns = {
        "hit_rate": rates["old"],
        "false_alarm_rate": rates["new"],
        "d_prime": z["old"] - z["new"],
        "criterion": -(z["old"] + z["new"]) / 2,
    }
    return pd.DataFrame(columns).round(4).reset_index()


def mean_d_primes(d_primes: pd.DataFrame) -> pd.DataFrame:
    """Average a `d_prime_table` over participants, with a row for each condition.

    The columns d_from and d_to are added, with the 95% t interval of d′.
    """
    values = d_primes.drop(columns="participant")
    factors = condition_columns(values)
    conditions = values.groupby(factors) if factors else values.groupby(lambda _: "all")
    means = conditions.mean()
    spread = conditions["d_prime"].agg(["sem", "size"])
    margin = spread["sem"] * stdtrit(spread["size"] - 1, 0.975)
    means.insert(3, "d_from", means["d_prime"] - margin)
    means.insert(4, "d_to", means["d_prime"] + margin)
    return means.round(2).reset_index(drop=not factors)


def condition_columns(d_primes: pd.DataFrame) -> list[str]:
    """Return the names of the columns before "hit_rate", which say what a row of d′ is for."""
    return list(d_primes.columns[: list(d_primes).index("hit_rate")])
