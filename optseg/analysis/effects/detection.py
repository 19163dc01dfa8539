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
    table.insert(3, "d_from", table["d_prime"] - half)
    table.insert(4, "d_to", table["d_prime"] + half)
    return table.round(2).reset_index(drop=not names)


def in_words(table: pd.DataFrame) -> str:
    """What `summary_of` gives, for a paper."""
    names, parts = list(table.columns[: list(table).index("hit_rate")]), []
    for row in table.to_dict("records"):
        where = " and ".join(f"{name.replace('_', ' ')} {row[name]}" for name in names)
        ends = f" (95% CI [{row['d_from']:.2f}, {row['d_to']:.2f}])" * pd.notna(row["d_from"])
        parts.append(
            f"{f'For {where}, the' if where else 'The'} mean hit rate was {row['hit_rate']:.2f}, "
            f"the false-alarm rate {row['false_alarm_rate']:.2f}, and d′ "
            f"{row['d_prime']:.2f}{ends}."
        )
    return " ".join([*parts, "For d′, half an answer was added to each count (Hautus, 1995)."])
