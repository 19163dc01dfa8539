from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.files.folders import check_free


def score(
    responses: Annotated[Path, typer.Argument(help="A study, or a folder or file of responses.")],
    out: options.Out,
    method: Annotated[str, option("NAME", "model (default), counts or means.")] = "model",
    columns: Annotated[
        list[str] | None, option("ROLE=COLUMN,..", "Such as rating=slider.response.")
    ] = None,
    where: Annotated[
        list[str] | None, option("COLUMN=VALUE", "Score only the rows that fit. Repeatable.")
    ] = None,
    wide: Annotated[
        list[str] | None, option("FIRST..LAST", "The columns to score, if each item has its own.")
    ] = None,
    scale: Annotated[
        str | None, option("1..7|A,B,C", "The scale's ends, or its labels from low to high.")
    ] = None,
    missing: Annotated[
        list[str] | None, option("A,B", "Codes or labels that mean no answer, such as 8,-99.")
    ] = None,
    sheet: options.Sheet = None,
    min_rt: Annotated[
        float | None, option("X", "Drop trials this fast or faster, in rt's units.")
    ] = None,
    max_rt_sd: Annotated[
        float | None, option("X", "Drop log times this many SDs too slow.")
    ] = None,
    complete_only: Annotated[
        bool, typer.Option("--complete-only", help="Drop unfinished raters.")
    ] = False,
    keep_malformed: Annotated[
        bool, typer.Option("--keep-malformed", help="Count trials that repeat an item or a choice.")
    ] = False,
    keep_flagged: Annotated[
        bool, typer.Option("--keep-flagged", help="Count raters who agree with no one too.")
    ] = False,
    leave_out: Annotated[list[str] | None, option("ID,ID", "Raters who should not count.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Turn responses into a score for each item and attribute."""
    check_free(out, overwrite)
    result = optseg.score(
        responses, method=method, columns=commas(columns), min_rt=min_rt, max_rt_sd=max_rt_sd,
        complete_only=complete_only, keep_malformed=keep_malformed, where=where, wide=wide,
        scale=scale, missing=commas(missing), sheet=sheet, keep_flagged=keep_flagged,
        leave_out=commas(leave_out),
    )  # fmt: skip
    result.save(out, overwrite=overwrite)
    options.show_saved(result, out)
