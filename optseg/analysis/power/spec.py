"""The options of `optseg power`."""

from typing import Annotated, Any, Literal

from pydantic import model_validator

from optseg.core.arguments import read_number
from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.core.spec import (
    ENCODING,
    SEED,
    SHEET,
    Encoding,
    InputType,
    NamedNumbers,
    NamedTexts,
    Names,
    OneTable,
    PathOption,
    Responses,
    Seed,
    Spec,
    Texts,
    Values,
    read_with,
    setting,
)

SharesOption = Annotated[
    str | dict[str, float] | None, InputType("str | Mapping[str, float]", str, "NAME|TERM=X,..")
]


def _parse_effect(value: Any, option_name: str) -> float | str:
    """Return an effect as a number, or unchanged if it names a level, as in "prime=related:-15"."""
    if isinstance(value, str) and "=" in value:
        return value
    return read_number(value, option_name)


Effect = Annotated[
    float | str | None, read_with(_parse_effect), InputType("float | str", str, "X|COLUMN=LEVEL:MS")
]
_SIZES_METAVAR = "N,N|N..N"


def _sd_setting(help_text: str) -> Any:
    """Declare an optional SD, which must be finite and not negative."""
    return setting(None, help_text, ge=0, allow_inf_nan=False)


class PowerSpec(Spec):
    """Simulate how many people and items a study needs.

    Participants and items are both random, as in Westfall, Kenny & Judd (2014).

    Returns
    -------
    Power
        Its `table` has the `power` and the `false_positive_rate` for each number of `participants`
        and `items`, kind of `lists` and `analysis`. Its `headline` has the rows to plan with.

    Examples
    --------
    >>> power = optseg.simulate_power(design="crossed", d=0.5, participants=20, n_items=16, seed=1)
    >>> round(float(power.headline["power"].iloc[0]), 1)
    0.6
    """

    lists: OneTable = setting(
        None,
        'Your own items: a folder of lists, a table with a "list" column, or a timed study. In the '
        "terminal, a rating study's folder gives the reliability to expect instead.",
        argument=True,
    )
    design: Names = setting(
        [],
        "Who sees which items: crossed, counterbalanced, items-within, participants-within or "
        "both-within. For a mixed 2 x 2, name two. Default: that of your pilot, or "
        "items-within for lists with a contrast.",
        "NAME",
        examples="crossed counterbalanced items-within participants-within both-within".split(),
    )
    test: str | None = setting(
        None, "The effect to test in a 2 x 2: first, second, interaction, or a factor's name."
    )
    d: float | None = setting(
        None, "The size of the effect, in standard deviations (SDs).", allow_inf_nan=False
    )
    effect: Effect = setting(
        None,
        "The size of the effect in the response's units, such as ms, or in log-odds for accuracy. "
        "Give SDs or pilot data with it. For a timed study, write it as in "
        "prime_type=transposed:-15.",
    )
    participants: Values = setting(
        [],
        "The total numbers of participants to try. Default: 10..100:10, in steps of 10.",
        _SIZES_METAVAR,
    )
    n_items: Values = setting(
        [],
        "The total numbers of items to try. Default: as many as your lists have.",
        _SIZES_METAVAR,
    )
    slopes: NamedNumbers = setting(
        {}, "What one unit of each feature of your items adds to the response."
    )
    shares: SharesOption = setting(
        None,
        "How the variance is divided, for an effect in SDs: westfall, reaction-times, or six "
        "shares of your own. Default: westfall.",
    )
    noise_sd: float | None = _sd_setting("The SD of the noise from trial to trial.")
    item_sd: float | None = _sd_setting(
        "The SD of items' means, beyond what their features explain."
    )
    participant_sd: float | None = _sd_setting("The SD of participants' means.")
    participant_item_sd: float | None = _sd_setting(
        "The SD of the participant-by-item interaction."
    )
    item_slope_sd: float | None = _sd_setting("Half the SD of the effect from item to item.")
    participant_slope_sd: float | None = _sd_setting(
        "Half the SD of the effect from person to person."
    )
    pilot_data: Responses = setting(
        None, "A pilot to estimate the SDs from: its trials, or the folder of their analysis."
    )
    pilot_columns: NamedTexts = setting(
        {},
        "The pilot's columns for participant, item, condition, response and correct, if they have "
        "other names, such as response=key.rt. For a 2 x 2, write condition=A+B.",
        "ROLE=COLUMN,..",
    )
    outcome: Literal["continuous", "accuracy"] = setting("continuous", "The kind of response.")
    baseline: float | None = setting(
        None, "For accuracy: the typical proportion correct, such as 0.8.", gt=0, lt=1
    )
    lost: float | None = setting(
        None,
        "The share of trials that will be lost to errors and time-outs, such as 0.1. Default: 0, "
        "or that in your pilot's analysis.",
        ge=0,
        le=0.8,
    )
    target: float | None = setting(
        None, "Find the smallest sample that has this power, such as 0.8.", gt=0, lt=1
    )
    alpha: float = setting(0.05, "The significance level, two-sided.", gt=0, lt=0.5)
    runs: int | None = setting(
        None,
        "How many studies to simulate for each size. Default: 5000, or 2000 for accuracy.",
        ge=100,
        le=1_000_000,
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = SEED

    @property
    def is_accuracy(self) -> bool:
        """Return whether the response is right or wrong, and not continuous."""
        return self.outcome == "accuracy"

    @property
    def sds(self) -> dict[str, float]:
        """Return the SDs that the user gave, by their term, as in {"item_slope": 10}."""
        return {
            name.removesuffix("_sd"): value
            for name, value in self
            if name.endswith("_sd") and value is not None
        }

    @model_validator(mode="after")
    def _refuse_conflicting_options(self) -> "PowerSpec":
        """Refuse options that exclude each other, and one that lacks its partner."""
        d, effect, shares, noise = map(option, ("d", "effect", "shares", "noise_sd"))
        if self.pilot_data is not None and self.shares:
            raise OptsegError(f"{option('pilot_data')} replaces {shares}. Give only one of them.")
        if (self.d is None) == (self.effect is None):
            raise OptsegError(
                f"Give either {d} (standardised) or {effect} (in the response's units)."
            )
        lacks_baseline = self.is_accuracy and self.baseline is None and self.pilot_data is None
        has_stray_baseline = not self.is_accuracy and self.baseline is not None
        if lacks_baseline or has_stray_baseline:
            raise OptsegError(
                f"{option('outcome', 'accuracy')} and {option('baseline')} go together. The "
                "baseline is the proportion correct of a typical participant on a typical item, "
                "such as 0.8."
            )
        if self.is_accuracy and self.noise_sd is not None:
            raise OptsegError(f"Accuracy has no {noise}: its noise is the chance in each answer.")
        if self.d is None and self.shares:
            raise OptsegError(f"{shares} goes with {d}. With {effect}, give SDs such as {noise}.")
        return self


class ReliabilitySpec(Spec):
    """Simulate the reliability that a rating study can expect.

    That is the squared correlation of plain scores with true ones, on the study's own trials.

    Returns
    -------
    ExpectedReliability
        Its `table` has the `reliability` and the `responses_per_item` for each number of
        `participants`, `item_type` and `item_sd`.

    Examples
    --------
    >>> items = [f"name{n}" for n in range(24)]
    >>> study = optseg.new_study("study", items=items)
    >>> optseg.expected_reliability(study, [5, 10], seed=1).table["participants"].tolist()
    [5, 5, 5, 10, 10, 10]
    """

    # The terminal has one command for both steps, and so one argument.
    folder: PathOption = setting(..., "A rating study's folder.", name="lists", argument=True)
    participants: Values = setting(
        [],
        "The numbers of raters to try. Default: ten steps up to the study's own.",
        _SIZES_METAVAR,
    )
    seed: Seed = SEED
