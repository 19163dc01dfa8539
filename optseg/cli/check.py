from typing import Annotated

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.files.folders import check_free


def check(
    items: options.Items,
    out: options.Out,
    by: Annotated[
        list[str] | None, option("COLUMN", "Marks the lists. Default: list, or else category.")
    ] = None,
    match: options.Match = None,
    vectors: options.Vectors = None,
    id: options.Id = None,
    norms: options.Norms = None,
    language: options.Language = "en",
    background: options.Background = None,
    language_model: options.LanguageModel = None,
    pair: options.Pair = None,
    map: options.Map = False,
    where: options.Where = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Report the balance of lists that were made elsewhere."""
    check_free(out, overwrite)
    result = optseg.check_lists(
        items, by=commas(by), match=commas(match), id=id, language=language,
        norms=norms, vectors=vectors, background=background,
        language_model=language_model, pair=pair, where=where, sheet=sheet,
    )  # fmt: skip
    result.save(out, overwrite=overwrite, map=map)
    options.show_saved(result, out)
