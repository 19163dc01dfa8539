from pathlib import Path
from typing import Annotated

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.core.errors import counted
from optseg.files.folders import check_file_free, result_file


def annotate(
    items: options.Items,
    add: Annotated[list[str], option("A,B", "The features to add.")],
    out: Annotated[Path, option("FILE", "The .csv, .tsv or .xlsx file to write.")],
    id: options.Id = None,
    norms: options.Norms = None,
    language: options.Language = "en",
    background: options.Background = None,
    language_model: options.LanguageModel = None,
    pair: options.Pair = None,
    where: Annotated[
        list[str] | None, option("RULE", "Picks among the rows that --norms has for one word.")
    ] = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Add features to a table of items."""
    from optseg.files.tables import write_table
    from optseg.files.tables.read import file_of

    path = check_file_free(out, overwrite, map(file_of, [items, *(norms or [])]))
    table = optseg.annotate(
        items, commas(add), id=id, norms=norms, language=language, background=background,
        language_model=language_model, pair=pair, home=path.parent, where=where, sheet=sheet,
    )  # fmt: skip
    with result_file(path) as partial:
        write_table(table, partial)
    print(f"Saved {counted(len(table), 'item')} in {out}.")
