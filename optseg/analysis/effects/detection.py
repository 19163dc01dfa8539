"""Signal detection: how well each person tells old items from new ones, whatever their bias."""

import pandas as pd
from scipy.special import ndtri, stdtrit

from optseg.analysis.effects.predictors import Predictors

STATUS = "status"


def d_primes(trials: pd.DataFrame, predictors: Predictors) -> pd.DataFrame | None:
    """For each person and condition, with half an answer added to each count (Hautus, 1995)."""
    status = next((own for own in predictors.categorical if own.name == STATUS), None)
    if status is None or status.levels != ["new", "old"] or "correct" not in trials:
        return None
    names = ["participant", *(own.name for own in predictors.categorical if own is not status)]
    said_old = (trials["correct"] == 1) == (trials[STATUS] == "old")
    counts = said_old.groupby([trials[name] for name in [*names, STATUS]]).agg(["sum", "size"])
    counts = counts.astype(float).unstack().dropna()
    z = ndtri((counts["sum"] + 0.5) / (counts["size"] + 1))
    rates = counts["sum"] / counts["size"]
    table = {"hit_rate": rates["old"], "false_alarm_rate": rates["new"]}
    table |= {"d_prime": z["old"] - z["new"], "criterion": -(z["old"] + z["new"]) / 2}
    return pd.DataFrame(table).round(4).reset_index()


def summary_of(people: pd.DataFrame) -> pd.DataFrame:
    """The means over people, with a t interval for d'."""
    names = list(people.columns[1 : list(people).index("hit_rate")])
    groups = people.drop(columns="participant").groupby(names or (lambda _: "all"))
    table, spread = groups.mean(), groups["d_prime"].agg(["sem", "size"])
    half = spread["sem"] * stdtrit(spread["size"] - 1, 0.975)
    table = table.assign(low=table["d_prime"] - half, high=table["d_prime"] + half)
    table = table[["hit_rate", "false_alarm_rate", "d_prime", "low", "high", "criterion"]]
    return table.round(2).reset_index(drop=not names)
