"""Two-sided tests of the condition's effect, each on many studies at once."""

import numpy as np
from scipy.special import stdtr

from optseg.analysis.power.designs import Design
from optseg.analysis.power.draw import Margins

ANALYSES = ("participants", "participants+list", "mixed", "mixed+covariates")


def p_values(
    analysis: str, design: Design, study: list[Margins], covariates: list[np.ndarray]
) -> np.ndarray:
    """`covariates` holds each set's features, as runs x items x features."""
    people = _scores(design, study, of_items=False)
    if analysis == "participants":
        merged = design.plain_groups
        people = [
            np.hstack([people[group] for group in np.flatnonzero(merged == number)])
            for number in np.unique(merged)
        ]
    if analysis.startswith("participants"):
        estimate, variance, df = _mean_of_means(people)
    else:
        # Features are part of an item's intercept, which cancels if it is seen in both conditions.
        adjusts = analysis == "mixed+covariates" and not design.varies_within_items
        estimate, variance, df = _mixed(design, study, people, covariates if adjusts else None)
    with np.errstate(divide="ignore", invalid="ignore"):
        return 2 * stdtr(df, -np.abs(estimate) / np.sqrt(variance))


def _scores(design: Design, study: list[Margins], of_items: bool) -> list[np.ndarray]:
    """Each participant's mean of code x response, by group; or each item's, by set."""
    parts: dict[int, list[np.ndarray]] = {}
    for block, margins in zip(design.blocks, study, strict=True):
        key = block.item_set if of_items else block.group
        parts.setdefault(key, []).append(margins.columns if of_items else margins.rows)
    return [np.mean(parts[key], axis=0) for key in sorted(parts)]


def _mean_of_means(parts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean of the parts' means, its variance from the spread within them, and the df."""
    sizes = np.array([part.shape[1] for part in parts])
    df = sizes.sum() - len(parts)
    spread = sum(part.var(axis=1) * part.shape[1] for part in parts) / df
    estimate = np.mean([part.mean(axis=1) for part in parts], axis=0)
    return estimate, spread * (1 / sizes).sum() / len(parts) ** 2, df


def _adjusted(
    design: Design, items: list[np.ndarray], covariates: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`_mean_of_means` of the items' scores, in an analysis of covariance."""
    signs = {block.item_set: block.sign for block in design.blocks}
    signed = [signs[number] * features for number, features in enumerate(covariates)]
    imbalance = np.mean([features.mean(axis=1) for features in signed], axis=0)
    X = np.concatenate([f - f.mean(axis=1, keepdims=True) for f in signed], axis=1)
    y = np.hstack([part - part.mean(axis=1, keepdims=True) for part in items])
    products = X.transpose(0, 2, 1) @ X
    inverse = np.linalg.pinv(products, 1e-9, hermitian=True)
    slopes = (inverse @ (X.transpose(0, 2, 1) @ y[:, :, None]))[:, :, 0]
    df = y.shape[1] - len(items) - np.rint((inverse * products).sum(axis=(1, 2)))
    spread = ((y - (X @ slopes[:, :, None])[:, :, 0]) ** 2).sum(axis=1) / df
    weight = sum(1 / part.shape[1] for part in items) / len(items) ** 2
    weight = weight + (imbalance[:, None] @ inverse @ imbalance[:, :, None])[:, 0, 0]
    return _mean_of_means(items)[0] - (imbalance * slopes).sum(axis=1), spread * weight, df


def _mixed(
    design: Design,
    study: list[Margins],
    people: list[np.ndarray],
    covariates: list[np.ndarray] | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A mean-squares test with participants and items random, and Satterthwaite's df.

    The variances by participants and by items each hold the noise once, so it is taken off their
    sum. Where one falls below the noise, its variance component is zero and it drops out.
    """
    items = _scores(design, study, of_items=True)
    estimate, by_items, items_df = (
        _mean_of_means(items) if covariates is None else _adjusted(design, items, covariates)
    )
    _, by_people, people_df = _mean_of_means(people)
    shapes = np.array([(m.rows.shape[1], m.columns.shape[1]) for m in study])
    noise_df = (shapes - 1).prod(axis=1).sum()
    noise = (
        sum(m.residual for m in study) / noise_df * np.mean(1 / shapes.prod(axis=1)) / len(study)
    )
    has_people, has_items = by_people > noise, by_items > noise
    terms = [by_people * has_people, by_items * has_items, noise * (1.0 - has_people - has_items)]
    variance = terms[0] + terms[1] + terms[2]
    squares = terms[0] ** 2 / people_df + terms[1] ** 2 / items_df + terms[2] ** 2 / noise_df
    return estimate, variance, np.where(squares > 0, variance**2 / (squares + 1e-300), noise_df)
