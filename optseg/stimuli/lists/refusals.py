"""Options for lists that cannot go together, whatever the pool holds."""

from typing import TYPE_CHECKING

from optseg.core.errors import OptsegError
from optseg.core.spelling import option

if TYPE_CHECKING:
    from optseg.stimuli.lists.spec import ListsSpec


def refuse_contradictions(s: "ListsSpec") -> None:
    for name, weight in s.match.items():
        if not 0.001 <= weight <= 1000:
            raise OptsegError(f'The weight of "{name}" is {weight:g}. Use one from 0.001 to 1000.')
    has_items, choosing = (
        s.items is not None,
        f"chooses among the items, so it needs {option('size')}.",
    )
    refusals = [
        (s.pool != "words" and has_items, f"Give your own items or {option('pool')}, not both."),
        (
            not (s.match or s.contrast or s.span or s.vectors or s.method == "random"),
            f"Name the features to match, such as {option('match', 'frequency,phonemes')}. "
            "`optseg features` lists those that are built in.",
        ),
        (
            s.sizes and len(s.sizes) != s.n_lists,
            f"{option('sizes')} gives {len(s.sizes)} sizes, but {option('n_lists')} is "
            f"{s.n_lists}. Leave {option('n_lists')} out.",
        ),
        (any(size < 1 for size in s.sizes), "Each list needs a size of 1 or more."),
        (
            not s.sizes and not has_items,
            f"Say how many words each list needs, such as {option('size', 100)}.",
        ),
        (
            s.id and not has_items,
            f"{option('id')} names a column of your own file, and none is given.",
        ),
        (
            s.columns and s.associations is None,
            f"{option('columns')} goes with {option('associations')}.",
        ),
        (not s.sizes and s.span, f"{option('span')} {choosing}"),
        (not s.sizes and s.one_per, f"{option('one_per')} {choosing}"),
        (
            s.yoke and not s.contrast,
            f"{option('yoke')} pairs items across conditions, so it needs {option('contrast')}.",
        ),
        (
            s.tolerance and not s.yoke,
            f"{option('tolerance')} limits how partners differ, so it needs "
            f"{option('yoke', True)}.",
        ),
        (not all(limit >= 0 for limit in s.tolerance.values()), "A tolerance cannot be negative."),
        (
            s.rotate and not 2 <= len(set(s.rotate)) == len(s.rotate),
            f"{option('rotate')} needs two or more different treatments, such as "
            f"{option('rotate', 'image,no_image')}.",
        ),
        (
            s.rotate and s.n_lists % len(s.rotate),
            f"{option('rotate')} has {len(s.rotate)} treatments, so the number of lists must be a "
            f"multiple of {len(s.rotate)}, and it is {s.n_lists}.",
        ),
        (
            s.method != "optimise" and s.objective != "distribution",
            f"{option('method', s.method)} has no objective. Leave out {option('method')} or "
            f"{option('objective')}.",
        ),
        (
            s.span and (s.method != "optimise" or s.objective in ("diversity", "dispersion")),
            f"{option('span')} needs the default method, and the objective distribution, kplus or "
            "variance.",
        ),
        (
            s.method == "greedy" and (s.contrast or s.together or s.apart),
            f"{option('method', 'greedy')} cannot do {option('contrast')}, {option('together')} "
            f"or {option('apart')}. The default method can.",
        ),
    ]
    for wrong, message in refusals:
        if wrong:
            raise OptsegError(message)
