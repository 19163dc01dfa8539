from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.core.errors import OptsegError
from optseg.files.folders import check_free

Texts = list[str] | None


def lists(
    context: typer.Context,
    out: options.Out,
    items: Annotated[
        Path | None, typer.Argument(help="Your own items or pictures. Default: built-in words.")
    ] = None,
    n_lists: Annotated[
        int | None, option("N", "Default: 2, or 1 with --contrast or --span.", "--lists")
    ] = None,
    size: Annotated[int | None, option("N", "Items per list and condition. Default: all.")] = None,
    sizes: Annotated[str | None, option("N,N", "Unequal sizes, one for each list.")] = None,
    match: options.Match = None,
    vectors: options.Vectors = None,
    where: options.Where = None,
    exclude: Annotated[list[Path] | None, option("FILE", "Items to leave out. Repeatable.")] = None,
    id: options.Id = None,
    norms: options.Norms = None,
    language: options.Language = "en",
    background: options.Background = None,
    language_model: options.LanguageModel = None,
    pair: options.Pair = None,
    pool: Annotated[str, option("words|names", "The built-in items. Default: words.")] = "words",
    contrast: Annotated[
        Texts, option("RULE", "Such as arousal=low:..3.5,high:5.. or pos=noun,verb. Repeatable.")
    ] = None,
    span: Annotated[str | None, option("FEATURE", "Cover this feature's range evenly.")] = None,
    yoke: Annotated[
        bool, typer.Option("--yoke", help="Give each item a partner in every other condition.")
    ] = False,
    tolerance: Annotated[Texts, option("A=0.2,B=0", "The most that partners may differ.")] = None,
    together: Annotated[Texts, option("COLUMN", "Items that share a value share a list.")] = None,
    apart: Annotated[
        Texts, option("COLUMN|sound", "Items that share a value, or sound alike, never do.")
    ] = None,
    one_per: Annotated[Texts, option("COLUMN", "Choose at most one item of each value.")] = None,
    fixed: Annotated[
        str | None, option("COLUMN", "The list of items that have one already.")
    ] = None,
    rotate: Annotated[str | None, option("A,B", "Treatments to counterbalance over lists.")] = None,
    method: Annotated[str, option("NAME", "optimise (default), random or greedy.")] = "optimise",
    objective: Annotated[
        str, option("NAME", "distribution (default), kplus, variance, diversity or dispersion.")
    ] = "distribution",
    effort: Annotated[float, option("X", "Scales the amount of search. Default: 1.")] = 1,
    seed: options.Seed = None,
    recipe: Annotated[Path | None, option("FILE", "Make a recipe's lists again.")] = None,
    earlier: Annotated[
        Path | None, option("DIR", "Lists to refill, with --replace.", "--from")
    ] = None,
    replace: Annotated[Texts, option("ITEM,ITEM", "The items to replace in --from.")] = None,
    map: options.Map = False,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Choose or split items into lists that match.

    \b
    optseg lists --lists 2 --size 100 --match frequency,phonemes,arousal --out my-lists
    optseg lists pool.xlsx --lists 3 --match rating,syllables --out my-lists
    """
    check_free(out, overwrite)
    if recipe is not None:
        options.refuse_others(context, "--recipe takes its settings from the recipe", {"recipe"})
        result = optseg.remake_lists(recipe)
    elif earlier is not None or replace:
        if earlier is None:
            raise OptsegError("--replace needs --from DIR, the folder with the lists to refill.")
        options.refuse_others(
            context, "--from takes its settings from the recipe", {"earlier", "replace", "seed"}
        )
        result = optseg.replace_items(earlier, replace, seed=seed)
    else:
        result = optseg.make_lists(
            items, n_lists=n_lists, size=size, sizes=sizes, match=commas(match), id=id,
            language=language, norms=norms, where=where, exclude=exclude, vectors=vectors,
            contrast=contrast, span=span, yoke=yoke, tolerance=tolerance, together=together,
            apart=apart, one_per=one_per, fixed=fixed, rotate=rotate, method=method,
            objective=objective, effort=effort, seed=seed, pool=pool, background=background,
            language_model=language_model, pair=pair, sheet=sheet,
        )  # fmt: skip
    result.save(out, overwrite=overwrite, map=map)
    options.show_saved(result, out)
