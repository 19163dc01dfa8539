from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import commas, option
from optseg.files.folders import check_free

app = typer.Typer(
    help="How alike sounds are, and how they change.", no_args_is_help=True, rich_markup_mode=None
)
Text = Annotated[str, typer.Argument(help="A sound or word in IPA, or an English word or nonword.")]
_MODEL = "A network from `optseg sounds train`."


@app.command()
def compare(
    a: Text, b: Text, model: Annotated[list[Path] | None, option("DIR", _MODEL)] = None
) -> None:
    """Compare two sounds or two words."""
    print(optseg.compare_sounds(a, b, model=model))


@app.command()
def changes(
    sound: Annotated[str, typer.Argument(help="One sound in IPA.")],
    top: Annotated[int, option("N", "How many to show. Default: 10.")] = 10,
    model: Annotated[Path | None, option("DIR", _MODEL)] = None,
) -> None:
    """Show what a sound is likely to become."""
    table = optseg.sound_changes(sound, top=top, model=model)
    print(f"If {sound} changes, it becomes:")
    for row in table.itertuples():
        print(f"{row.probability:6.1%}  {row.becomes:<5} {row.description}")


@app.command()
def train(
    data: Annotated[list[Path], typer.Argument(help="Counts, scores, word lists or CLDF folders.")],
    out: options.Out,
    kind: Annotated[
        str | None, option("NAME", "change (default for counts) or correspondence.")
    ] = None,
    exclude: Annotated[list[str] | None, option("A,B", "Symbols to leave out.")] = None,
    languages: Annotated[
        list[str] | None, option("A,B,C", "Of a word list; for change, the ancestor first.")
    ] = None,
    width: Annotated[int, option("N", "Units in a layer. Default: 128.")] = 128,
    depth: Annotated[int, option("N", "Hidden layers. Default: 2.")] = 2,
    activation: Annotated[str, option("NAME", "relu (default), tanh or logistic.")] = "relu",
    l2: Annotated[
        float | None, option("X", "Regularisation. Default: 0.3, and 0.03 for change.")
    ] = None,
    epochs: Annotated[int, option("N", "At most. Default: 60.")] = 60,
    patience: Annotated[
        int, option("N", "Stop after N epochs without a gain; 0 never. Default: 10.")
    ] = 10,
    seed: options.Seed = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a network on your own data."""
    check_free(out, overwrite)
    result = optseg.train_sounds(
        data, kind=kind, exclude=commas(exclude), languages=commas(languages), width=width,
        depth=depth, activation=activation, l2=l2, epochs=epochs, patience=patience, seed=seed,
        sheet=sheet,
    )  # fmt: skip
    result.save(out, overwrite=overwrite)
    options.show_saved(result, out)
