from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import option

app = typer.Typer(
    help="Make and run a rating experiment.", no_args_is_help=True, rich_markup_mode=None
)
Folder = Annotated[Path, typer.Argument(help="The study's folder.")]


@app.command()
def new(
    folder: Folder,
    language: Annotated[str, option("en|nl", "Of the texts and the items. Default: en.")] = "en",
    items: Annotated[Path | None, option("FILE", "Your own items, or a folder of them.")] = None,
    id: options.Id = None,
    task: Annotated[str, option("NAME", "best-worst (default), slider or likert.")] = "best-worst",
    sheet: options.Sheet = None,
    seed: options.Seed = None,
) -> None:
    """Write the worked study, ready to edit."""
    optseg.new_study(
        folder, language=language, items=items, id=id, task=task, sheet=sheet, seed=seed
    )
    print(f"Change it with `optseg study set`, or in {folder / 'study.toml'}.")
    print(f'Put in your own consent form. Then try it: optseg study run "{folder}" --pilot')


@app.command("set")
def change(
    folder: Folder,
    participants: Annotated[int | None, option("N", "How many are planned.")] = None,
    machines: Annotated[str | None, option("A,B", "Share their numbers out over these.")] = None,
    attributes: Annotated[str | None, option("A,B", "The qualities to judge.")] = None,
    trials: Annotated[int | None, option("N", "For each attribute, in each block.")] = None,
    consent: Annotated[Path | None, option("FILE", "Your consent form, as plain text.")] = None,
    font: Annotated[str | None, option("NAME", "The font of the window's texts.")] = None,
) -> None:
    """Change the commonest settings."""
    optseg.set_study(
        folder, participants=participants, machines=machines, attributes=attributes, trials=trials,
        consent=consent, font=font,
    )  # fmt: skip
    print(optseg.study_status(folder))


@app.command()
def run(
    folder: Folder,
    participant: Annotated[str | None, option("N", "Default: the window asks.")] = None,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="A short run in a window, saved apart.")
    ] = False,
    machine: Annotated[
        str | None, option("NAME", "As in study.toml. Default: its own name.")
    ] = None,
    replacement: Annotated[
        bool, typer.Option("--replacement", help="A new person for a number that is finished.")
    ] = False,
) -> None:
    """Run or resume one participant. Escape stops."""
    print(
        optseg.run_study(folder, participant, pilot=pilot, machine=machine, replacement=replacement)
    )


@app.command()
def status(folder: Folder) -> None:
    """Show who is complete, the items' coverage, and what to run next."""
    print(optseg.study_status(folder))


@app.command()
def collect(
    folder: Folder,
    copies: Annotated[list[Path], typer.Argument(help="The study's copies on other machines.")],
) -> None:
    """Bring in the responses of other machines."""
    outcomes = optseg.collect_study(folder, copies)
    new, longer, known = (
        (outcomes["outcome"] == name).sum() for name in ("new", "longer", "known")
    )
    print(f"Raters: {new} new, {longer} with more trials, {known} here already.")
    for number in outcomes["participant"][outcomes["outcome"] == "conflict"]:
        print(f"Warning: two copies of participant {number} disagree. The longer one counts, or")
        print(f"else the one that was here. The other is kept in {folder / 'conflicts'}.")
    print(f"\n{optseg.study_status(folder)}")


@app.command()
def simulate(
    folder: Folder,
    participants: Annotated[int | None, option("N", "Default: all that are planned.")] = None,
    seed: options.Seed = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write made-up responses in the real format."""
    out = optseg.simulate_study(folder, participants, seed=seed, overwrite=overwrite)
    print(f"Simulated responses, and the true scores behind them, are in {out}.")
