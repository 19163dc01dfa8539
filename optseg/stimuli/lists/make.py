"""Make matched lists."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from optseg.core.arguments import (
    PathLike,
    as_rules,
    named_numbers,
    number,
    several,
    split_commas,
    tables_of,
    whole_number,
)
from optseg.core.errors import OptsegError, check_seed
from optseg.core.progress import compile_notice, progress_bar
from optseg.engine.start import Infeasible
from optseg.files.tables import Reader, Sheets, TableLike
from optseg.stimuli.lists import design
from optseg.stimuli.lists.assign import assign
from optseg.stimuli.lists.names import name_pool
from optseg.stimuli.lists.narrow import drop_unreadable, narrow
from optseg.stimuli.lists.pool import Pool, check_features, check_ids, open_pool
from optseg.stimuli.lists.result import Lists, lists_of
from optseg.stimuli.lists.settings import MOST_LISTS, Inputs, Settings, check, settings_of
from optseg.stimuli.lists.sounds import need_sounds, sound_limit
from optseg.stimuli.lists.yoke import assign_yoked

Names = str | Sequence[str] | None


def make_lists(
    items: TableLike | None = None,
    *,
    n_lists: int | None = None,
    size: int | None = None,
    sizes: str | Sequence[int] | None = None,
    match: Names | Mapping[str, float] = None,
    id: str | None = None,
    language: str = "en",
    pool: str = "words",
    norms: TableLike | Sequence[TableLike] | None = None,
    where: Names | Mapping[str, Any] = None,
    exclude: TableLike | Sequence[PathLike] | None = None,
    vectors: PathLike | None = None,
    contrast: Names | Mapping[str, Any] = None,
    span: str | None = None,
    yoke: bool = False,
    tolerance: Names | Mapping[str, float] = None,
    together: Names = None,
    apart: Names = None,
    one_per: Names = None,
    fixed: str | None = None,
    rotate: Names = None,
    method: str = "optimise",
    objective: str = "distribution",
    effort: float = 1,
    background: str | None = None,
    language_model: str | None = None,
    pair: Names = None,
    sheet: Sheets = None,
    seed: int | None = None,
) -> Lists:
    """Choose or split items into lists that match. The arguments are `optseg lists`'s options.

    `items` is a file, a folder of pictures, a DataFrame or a list; without it, words come from the
    built-in pool. `exclude` is a list of words, a table, or a list of `Path`s.

    >>> lists = make_lists(n_lists=2, size=20, match=["frequency", "arousal"], seed=1)
    >>> lists.items["list"].value_counts().tolist()
    [20, 20]
    """
    if size is not None and sizes is not None:
        raise OptsegError("Give --size or --sizes, not both.")
    each = [number(part, "--sizes") for part in split_commas(sizes)]
    if n_lists is None:
        n_lists = len(each) or (1 if contrast or span else max(2, len(split_commas(rotate))))
    if size is not None:
        each = [size] * min(whole_number(n_lists, "--lists"), MOST_LISTS)
    settings = settings_of(
        seed=check_seed(seed),
        lists=n_lists,
        sizes=each,
        match=weights_of(match),
        id=id,
        language=language,
        pool=pool,
        where=as_rules(where),
        contrast=as_rules(contrast),
        span=span,
        yoke=yoke,
        tolerance=named_numbers(tolerance, "--tolerance"),
        together=several(together),
        apart=several(apart),
        one_per=several(one_per),
        fixed=fixed,
        rotate=split_commas(rotate),
        method={"optimize": "optimise"}.get(method, method),
        objective=objective,
        effort=effort,
        background=background,
        language_model=language_model,
        pair=split_commas(pair),
    )
    is_words = not isinstance(exclude, str) and all(isinstance(w, str) for w in several(exclude))
    reader = Reader(sheet)
    inputs = Inputs(
        items=None if items is None else reader.read(items, settings.names),
        norms=tables_of(norms, reader, settings.names),
        exclude=tables_of([several(exclude)] if is_words and several(exclude) else exclude, reader),
        vectors=vectors,
        files=reader.files(),
    )
    return build(settings, inputs)


def weights_of(match: Names | Mapping[str, float]) -> dict[str, float]:
    """ "frequency:2,arousal" as {"frequency": 2, "arousal": 1}."""
    if isinstance(match, Mapping):
        return {name: number(weight, "--match") for name, weight in match.items()}
    weights = {}
    for part in split_commas(match):
        name, colon, weight = part.rpartition(":")
        if not (colon and weight.strip().lstrip("-").replace(".", "", 1).isdecimal()):
            name, weight = part, "1"  # a column's name may hold a colon
        if name.strip() in weights:
            raise OptsegError(f'--match names "{name.strip()}" twice.')
        weights[name.strip()] = number(weight, "--match")
    return weights


def candidates(settings: Settings, inputs: Inputs) -> tuple[Pool, pd.Series]:
    """The items to choose from, and the lists of those that are fixed."""
    check(settings, inputs)
    if settings.pool == "names":
        inputs = replace(inputs, items=name_pool(settings.language))
    pool = open_pool(settings, inputs)
    pool.items.pick_norms(settings.where)
    drop_unreadable(pool)
    narrow(pool, settings, inputs)
    check_ids(pool)
    fixed = design.fixed_lists(pool, settings, inputs)
    if len(pool.rows):
        check_features(pool)
    for rule in settings.apart + settings.one_per:
        if sound_limit(pool, rule) is not None:
            need_sounds(pool, rule)
    design.settle_candidates(pool, settings, fixed)
    return pool, fixed


def build(settings: Settings, inputs: Inputs) -> Lists:
    pool, fixed = candidates(settings, inputs)
    with compile_notice():
        problem = design.problem_of(pool, settings, fixed)
    rng, partners = np.random.default_rng(settings.seed), None
    try:
        with compile_notice(), progress_bar("Matching") as progress:
            if settings.yoke:
                labels, partners = assign_yoked(pool, settings, inputs, problem, rng, progress)
            else:
                labels = assign(pool, settings, problem, np.arange(len(pool.rows)), rng, progress)
    except Infeasible as error:
        raise design.refusal(error, pool, settings, problem) from None
    return lists_of(pool, settings, inputs, labels, partners)
