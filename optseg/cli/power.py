from pathlib import Path
from typing import Annotated

import typer

import optseg
from optseg.cli import options
from optseg.cli.options import option
from optseg.files.folders import check_free

Number = float | None
Text = str | None
DESIGNS = "crossed, counterbalanced, items-within, participants-within or both-within."


def power(
    context: typer.Context,
    out: options.Out,
    lists: Annotated[
        Path | None, typer.Argument(help="A folder of lists, or a rating study.")
    ] = None,
    design: Annotated[str, option("NAME", f"{DESIGNS} Two, with a comma, for a mixed 2 x 2.")] = "",
    test: Annotated[Text, option("NAME", "In a 2 x 2: first, second or interaction.")] = None,
    d: Annotated[Number, option("X", "The standardised effect.", "--d")] = None,
    shares: Annotated[
        Text,
        option(
            "NAME|TERM=X,..",
            "Variance shares for --d: westfall (default), reaction-times, or six of your own.",
        ),
    ] = None,
    effect: Annotated[
        Number, option("X", "In raw units, or log-odds for accuracy. Needs SDs.")
    ] = None,
    noise_sd: Annotated[Number, option("X", "Between trials.")] = None,
    participant_sd: Annotated[Number, option("X", "Of participants' intercepts.")] = None,
    item_sd: Annotated[Number, option("X", "Of items' intercepts, beyond --slopes.")] = None,
    participant_slope_sd: Annotated[
        Number, option("X", "Of half of participants' effects.")
    ] = None,
    item_slope_sd: Annotated[Number, option("X", "Of half of items' effects.")] = None,
    participant_item_sd: Annotated[Number, option("X", "Of participant-by-item effects.")] = None,
    slopes: Annotated[Text, option("A=X,B=X", "What a unit of each feature adds.")] = None,
    pilot_data: Annotated[Path | None, option("FILE", "Trials to estimate the SDs from.")] = None,
    pilot_columns: Annotated[Text, option("ROLE=COLUMN,..", "Such as response=key.rt.")] = None,
    outcome: Annotated[str, option("NAME", "continuous (default) or accuracy.")] = "continuous",
    baseline: Annotated[
        Number, option("X", "For accuracy: the typical proportion correct.")
    ] = None,
    participants: Annotated[Text, option("N,N|N..N", "In total. Default: 10..100:10.")] = None,
    n_items: Annotated[Text, option("N,N|N..N", "In total. Default: those of the lists.")] = None,
    target: Annotated[Number, option("X", "Find the smallest sample with this power.")] = None,
    alpha: Annotated[float, option("X", "Two-sided. Default: 0.05.")] = 0.05,
    runs: Annotated[int | None, option("N", "Default: 5000, or 2000 for accuracy.")] = None,
    seed: options.Seed = None,
    sheet: options.Sheet = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Simulate how many people and items a study needs.

    \b
    optseg power --design counterbalanced --d 0.5 --participants 10..60 --n-items 20,40 --out p
    """
    check_free(out, overwrite)
    if lists is not None and (lists.expanduser() / "study.toml").is_file():
        why = "For a rating study, this shows the reliability to expect"
        options.refuse_others(context, why, {"lists", "participants", "seed"})
        expected = optseg.expected_reliability(lists, participants, seed=seed)
        expected.save(out, overwrite=overwrite)
        return options.show_saved(expected, out)
    result = optseg.simulate_power(
        lists, design=design, test=test, d=d, shares=shares, effect=effect, noise_sd=noise_sd,
        participant_sd=participant_sd, item_sd=item_sd, participant_slope_sd=participant_slope_sd,
        item_slope_sd=item_slope_sd, participant_item_sd=participant_item_sd, slopes=slopes,
        pilot_data=pilot_data, pilot_columns=pilot_columns, outcome=outcome, baseline=baseline,
        participants=participants, n_items=n_items, target=target, alpha=alpha, runs=runs,
        seed=seed, sheet=sheet,
    )  # fmt: skip
    result.save(out, overwrite=overwrite)
    options.show_saved(result, out)
