"""Variance components from a pilot's trials, by restricted maximum likelihood (REML)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, optimize, sparse

from optseg.core.errors import OptsegError, counted, listing
from optseg.files.tables import Table
from optseg.files.tables.roles import role_columns

COLUMNS = {
    "participant": ["participant", "subject"],
    "item": ["item", "word", "stimulus"],
    "condition": ["condition", "treatment"],
    "response": ["response", "rt", "rating"],
}
MOST_LEVELS = 2000  # participants and items together


@dataclass(frozen=True)
class Pilot:
    sds: dict[str, float]  # of the terms that its design can tell apart
    note: str


def read_pilot(table: Table, named: dict[str, str]) -> Pilot:
    found = role_columns(
        table, COLUMNS, named, "pilot_columns", needed=COLUMNS, unambiguous=["response"]
    )
    columns = {role: own[0] for role, own in found.items()}
    read = {
        r: (table.values if r == "response" else table.categories)(c) for r, c in columns.items()
    }
    trials = pd.DataFrame(read).dropna()
    if trials["response"].dtype != float or trials["response"].nunique() < 3:
        raise OptsegError(
            f'"{columns["response"]}" in {table.name} must hold a continuous response. For '
            "accuracy, give the SDs of a logistic mixed model as options."
        )
    person, item, condition = (pd.factorize(trials[role])[0] for role in list(COLUMNS)[:3])
    if condition.max() != 1:
        raise OptsegError(
            f'"{columns["condition"]}" in {table.name} must have two values, and it has '
            f"{listing(trials['condition'].unique())}."
        )
    p, q = person.max() + 1, item.max() + 1
    if min(p, q) < 4 or p + q > MOST_LEVELS or len(trials) < 2 * max(p, q):
        raise OptsegError(
            f"A pilot needs 4 or more participants and items ({MOST_LEVELS:,} at most), with "
            f"several trials each. {table.name} has {p:,} and {q:,}, in {len(trials):,} trials."
        )
    sds = reml(trials["response"].to_numpy(), person, item, 2.0 * condition - 1)
    dropped = len(table.cells) - len(trials)
    return Pilot(
        sds,
        f"The SDs were estimated by REML from {len(trials):,} trials of {p} participants and {q} "
        f"items in {table.name}"
        + f", leaving out {counted(dropped, 'row')} with an empty cell" * bool(dropped)
        + f": {listing(f'{term} {sd:.3g}' for term, sd in sds.items())}"
        + ". Estimates from a small pilot are rough, so try larger values too.",
    )


def _indicators(codes: np.ndarray, values: np.ndarray) -> sparse.csr_matrix:
    return sparse.csr_matrix((values, (np.arange(len(codes)), codes)))


def reml(y: np.ndarray, person: np.ndarray, item: np.ndarray, code: np.ndarray) -> dict[str, float]:
    """The SDs in `y ~ code + (1 + code || participant) + (1 + code || item) + (1 | pair)`."""
    n, ones, scale = len(y), np.ones(len(y)), y.std()
    terms = {}
    for name, unit in (("participant", person), ("item", item)):
        terms[name] = _indicators(unit, ones)
        if (np.abs(np.bincount(unit, code)) < np.bincount(unit)).mean() > 0.5:  # sees both
            terms[f"{name}_slope"] = _indicators(unit, code)
    pair = np.unique(person * (item.max() + 1) + item, return_inverse=True)[1]
    repeats = np.bincount(pair)
    names = list(terms) + ["participant_item"] * bool((repeats > 1).mean() > 0.5)
    widths = [term.shape[1] for term in terms.values()]
    W = sparse.hstack([*terms.values(), np.c_[ones, code, (y - y.mean()) / scale]], format="csr")
    plain, by_pair = (W.T @ W).toarray(), _indicators(pair, ones).T @ W

    def fit(ratios: np.ndarray) -> tuple[float, float]:
        """The deviance and the noise variance, given each term's variance over the noise's."""
        products, deviance = plain, 0.0
        if len(names) > len(terms):  # there are too many pairs for the table, so absorb them
            weights = sparse.diags(ratios[-1] / (1 + ratios[-1] * repeats))
            products = plain - (by_pair.T @ weights @ by_pair).toarray()
            deviance = np.log1p(ratios[-1] * repeats).sum()
        sds = np.r_[np.repeat(np.sqrt(ratios[: len(terms)]), widths), 1, 1, 1]
        system = products * sds * sds[:, None]
        system[np.diag_indices(sum(widths))] += 1
        pivots = np.diag(linalg.cholesky(system, overwrite_a=True, check_finite=False)) ** 2
        deviance += np.log(pivots[:-1]).sum() + (n - 2) * np.log(pivots[-1])
        return deviance, pivots[-1] / (n - 2)

    # On this scale small ratios can reach zero, and large ones stay within the search's reach.
    def ratios_of(steps: np.ndarray) -> np.ndarray:
        return 0.01 * np.expm1(steps)

    try:
        start, bounds = np.full(len(names), 3.0), [(0, 16)] * len(names)
        options = {"eps": 1e-5, "ftol": 1e-12}
        best = optimize.minimize(
            lambda s: fit(ratios_of(s))[0], start, bounds=bounds, options=options
        )
        noise = fit(ratios_of(best.x))[1] * scale**2
    except linalg.LinAlgError as error:
        raise OptsegError("The pilot's responses have no noise, so no model fits them.") from error
    variances = dict(zip(names, ratios_of(best.x) * noise, strict=True)) | {"noise": noise}
    return {name: float(np.sqrt(variance)) for name, variance in variances.items()}
