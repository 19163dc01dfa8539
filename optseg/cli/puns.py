from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.files.folders import check_free


def puns(
    sentences: Annotated[Path, typer.Argument(help="A text file or table of English sentences.")],
    out: options.Out,
    id: options.Id = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Screen sentences for double meanings."""
    check_free(out, overwrite)
    result = optseg.screen_puns(sentences, id=id, sheet=sheet)
    result.save(out, overwrite=overwrite)
    options.show_saved(result, out)
