from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.core.errors import OptsegError
from optseg.files.folders import check_free


def nonwords(
    context: typer.Context,
    out: options.Out,
    words: Annotated[
        Path | None, typer.Argument(help="Words to match, or a folder of lists.")
    ] = None,
    per_word: Annotated[int, option("N", "Nonwords for each word. Default: 1.")] = 1,
    count: Annotated[int | None, option("N", "Without words: how many to make.")] = None,
    letters: Annotated[
        str | None, option("N..N", "Their length, with --count. Default: 4..10.")
    ] = None,
    language: Annotated[str | None, option("en|nl", "Default: that of the lists, or en.")] = None,
    lexicon: Annotated[Path | None, option("FILE", "Learn spellings from these words.")] = None,
    not_in: Annotated[
        list[str] | None, option("en|nl", "Also avoid this language's words.")
    ] = None,
    blend: Annotated[
        bool, typer.Option("--blend", help="Blend two words, as brand names do.")
    ] = False,
    id: options.Id = None,
    seed: options.Seed = None,
    earlier: Annotated[
        Path | None, option("DIR", "Nonwords to keep, apart from --replace.", "--from")
    ] = None,
    replace: Annotated[list[str] | None, option("ITEM,ITEM", "The nonwords to replace.")] = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Make pronounceable nonwords, matched to real words."""
    check_free(out, overwrite)
    if earlier is not None:
        allowed = {"earlier", "replace", "words", "sheet", "seed"}
        options.refuse_others(context, "--from takes its settings from that folder", allowed)
        result = optseg.replace_nonwords(
            earlier, commas(replace), words=words, sheet=sheet, seed=seed
        )
    elif replace:
        raise OptsegError("--replace needs --from DIR, the folder with the nonwords.")
    else:
        result = optseg.make_nonwords(
            words, per_word=per_word, count=count, letters=letters, language=language,
            lexicon=lexicon, not_in=commas(not_in), blend=blend, id=id, sheet=sheet, seed=seed,
        )  # fmt: skip
    result.save(out, overwrite=overwrite)
    both = " With their words, they are in items.csv and conditions." * (result.items is not None)
    print(f"{result}\n\nSaved in {out / 'nonwords.csv'}.{both}")
