from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.files.folders import check_free


def cognates(
    wordlist: Annotated[list[Path], typer.Argument(help="Tables of words, or a CLDF folder.")],
    out: options.Out,
    languages: Annotated[list[str] | None, option("A,B", "The two to compare.")] = None,
    predict: Annotated[
        list[str] | None, option("FILE|IPA,..", "Words of the first, to predict in the second.")
    ] = None,
    model: Annotated[Path | None, option("DIR", "Your own correspondence network.")] = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find cognates, false friends and sound rules."""
    check_free(out, overwrite)
    result = optseg.find_cognates(wordlist, commas(languages), model=model, sheet=sheet)
    predictions = result.predict(commas(predict)) if predict else None
    result.save(out, overwrite=overwrite, predictions=predictions)
    shown = "" if predictions is None else f"\n\n{predictions.to_string(index=False)}"
    options.show_saved(f"{result}{shown}", out)
