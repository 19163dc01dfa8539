from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.files.folders import check_free


def associate(
    scores: Annotated[Path, typer.Argument(help="A folder of scores, or any table of norms.")],
    out: options.Out,
    vectors: Annotated[
        list[str] | None, option("FILE|MODEL", "Embeddings to try. Repeatable.")
    ] = None,
    poles: Annotated[Path | None, option("FILE", "Each attribute's high and low words.")] = None,
    language: Annotated[
        str, option("CODE", "The items' language, such as nl. Default: en.")
    ] = "en",
    attributes: Annotated[
        list[str] | None, option("A,B", "Which to predict. Default: all.")
    ] = None,
    id: options.Id = None,
    groups: Annotated[
        str | None,
        option("COLUMN", "Your own families of related items. Default: found from their form."),
    ] = None,
    kinds: Annotated[
        list[str] | None,
        option(
            "A,B|none", "Columns of kinds to analyse apart. Default: such as lexicality or type."
        ),
    ] = None,
    control: Annotated[
        list[str] | None, option("A,B", "Ask what is left beyond these columns or features.")
    ] = None,
    predict: Annotated[Path | None, option("FILE", "New items to score.")] = None,
    grid: Annotated[
        str, option("NAME", "The network's: default, full, or none to skip it.")
    ] = "default",
    seed: options.Seed = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """See whether spelling, sounds or embeddings predict scores."""
    check_free(out, overwrite)
    result = optseg.associate(
        scores, vectors=vectors, poles=poles, language=language, attributes=commas(attributes),
        id=id, groups=groups, kinds=commas(kinds), control=commas(control), predict=predict,
        grid=grid, seed=seed, sheet=sheet,
    )  # fmt: skip
    result.save(out, overwrite=overwrite)
    options.show_saved(result, out)
