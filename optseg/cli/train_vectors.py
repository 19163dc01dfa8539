from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import option


def train_vectors(
    corpus: Annotated[Path, typer.Argument(help="A UTF-8 text file, or a folder of them.")],
    out: Annotated[Path, option("FILE", "The .bin file to write.")],
    ngrams: Annotated[
        str, option("RANGE", "Subword lengths: none, 2, 2-3 or 2-5 (default).")
    ] = "2-5",
    dimensions: Annotated[int, option("N", "Default: 300.")] = 300,
    epochs: Annotated[int, option("N", "Default: 5.")] = 5,
    min_count: Annotated[int, option("N", "Rarer words are skipped. Default: 5.")] = 5,
    overwrite: options.Overwrite = False,
) -> None:
    """Train fastText vectors on your own corpus."""
    optseg.train_vectors(
        corpus, out, ngrams=ngrams, dimensions=dimensions, epochs=epochs, min_count=min_count,
        overwrite=overwrite,
    )  # fmt: skip
    print(f"Saved {out}. Use it as --vectors {out}")
