"""Everything that decides the lists: the options, and the files that they name."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError, check_choice, check_effort, check_seed
from optseg.engine.objectives import OBJECTIVES
from optseg.features.catalogue import Measuring
from optseg.files.settings import explain
from optseg.files.tables import Table
from optseg.languages import language_codes

METHODS = ("optimise", "random", "greedy")
MOST_LISTS = 1000


class Settings(BaseModel):
    """A recipe's [settings]. Its names and defaults are part of the recipe format."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int
    lists: int = Field(ge=1, le=MOST_LISTS)
    sizes: list[int] = []  # one for each list; empty assigns every item
    match: dict[str, float] = {}
    id: str | None = None
    language: str = "en"
    pool: str = "words"
    where: list[str] = []
    rejected: list[str] = []
    contrast: list[str] = []
    span: str | None = None
    yoke: bool = False
    tolerance: dict[str, float] = {}
    together: list[str] = []
    apart: list[str] = []
    one_per: list[str] = []
    fixed: str | None = None
    rotate: list[str] = []
    method: str = "optimise"
    objective: str = "distribution"
    effort: float = 1.0
    background: str | None = None
    language_model: str | None = None
    pair: list[str] = []
    # Up to 0.2.0, a range with an open end lifted the built-in pool's limit at that end too.
    open_ends_unlimited: bool = False

    @property
    def names(self) -> list[str | None]:
        """Of all the columns and features that are asked for."""
        ruled = [rule.partition("=")[0] for rule in self.where + self.contrast]
        grouped = [*self.together, *self.apart, *self.one_per, self.fixed]
        return [self.id, *self.match, *ruled, self.span, *self.tolerance, *grouped, *self.pair]

    @property
    def measuring(self) -> Measuring:
        return Measuring(self.language, self.background, self.language_model, tuple(self.pair))


@dataclass(frozen=True)
class Inputs:
    items: Table | None = None
    norms: list[Table] = field(default_factory=list)
    exclude: list[Table] = field(default_factory=list)
    previous: Table | None = None  # earlier lists, whose items stay unless rejected
    vectors: PathLike | None = None
    files: list[Path] = field(default_factory=list)  # all that was read


def settings_of(**values: Any) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        raise OptsegError(explain(error)) from error


def check(settings: Settings, inputs: Inputs) -> None:
    """Refuse what is wrong whatever the pool holds."""
    s = settings
    check_choice("method", s.method, METHODS)
    check_choice("objective", s.objective, OBJECTIVES)
    check_choice("language", s.language, language_codes())
    check_choice("pool", s.pool, ("words", "names"))
    check_effort(s.effort)
    check_seed(s.seed)
    for name, weight in s.match.items():
        if not 0.001 <= weight <= 1000:
            raise OptsegError(f'The weight of "{name}" is {weight:g}. Use one from 0.001 to 1000.')
    refusals = [
        (s.pool != "words" and inputs.items, "Give a file of items or --pool, not both."),
        (
            not (s.match or s.contrast or s.span or inputs.vectors or s.method == "random"),
            "Name the features to match, such as --match frequency,phonemes. "
            "`optseg features` lists those that are built in.",
        ),
        (
            s.sizes and len(s.sizes) != s.lists,
            f"--sizes gives {len(s.sizes)} sizes, but --lists is {s.lists}. Leave --lists out.",
        ),
        (any(size < 1 for size in s.sizes), "Each list needs a size of 1 or more."),
        (
            not s.sizes and inputs.items is None,
            "Say how many words each list needs, such as --size 100.",
        ),
        (s.id and inputs.items is None, "--id names a column of your own file, and none is given."),
        (not s.sizes and s.span, "--span chooses among the items, so it needs --size."),
        (not s.sizes and s.one_per, "--one-per chooses among the items, so it needs --size."),
        (
            s.yoke and not s.contrast,
            "--yoke pairs items across conditions, so it needs --contrast.",
        ),
        (s.tolerance and not s.yoke, "--tolerance limits how partners differ, so it needs --yoke."),
        (not all(limit >= 0 for limit in s.tolerance.values()), "A tolerance cannot be negative."),
        (
            s.rotate and not 2 <= len(set(s.rotate)) == len(s.rotate),
            "--rotate needs two or more different treatments, such as --rotate image,no_image.",
        ),
        (
            s.rotate and s.lists % len(s.rotate),
            f"--rotate has {len(s.rotate)} treatments, so the number of lists must be a multiple "
            f"of {len(s.rotate)}, and it is {s.lists}.",
        ),
        (
            s.method != "optimise" and s.objective != "distribution",
            f"--method {s.method} has no objective. Leave out --method or --objective.",
        ),
        (
            s.span and (s.method != "optimise" or s.objective in ("diversity", "dispersion")),
            "--span needs the default method, and the objective distribution, kplus or variance.",
        ),
        (
            s.method == "greedy" and (s.contrast or s.together or s.apart),
            "--method greedy cannot do --contrast, --together or --apart. The default method can.",
        ),
    ]
    for wrong, message in refusals:
        if wrong:
            raise OptsegError(message)
