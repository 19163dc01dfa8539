from typing import Annotated

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.output import check_free


def check(
    items: options.Items,
    out: options.Out,
    by: Annotated[list[str] | None, option("COLUMN", "Marks the lists. Default: list.")] = None,
    match: options.Match = None,
    vectors: options.Vectors = None,
    id: options.Id = None,
    norms: options.Norms = None,
    language: options.Language = "en",
    map: options.Map = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Report the balance of lists that were made elsewhere."""
    check_free(out, overwrite)
    result = optseg.check_lists(
        items, by=commas(by) or "list", match=commas(match), id=id, language=language,
        norms=norms, vectors=vectors,
    )  # fmt: skip
    result.save(out, overwrite=overwrite, map=map)
    options.show_saved(result, out)
