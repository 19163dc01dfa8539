"""What study.toml may hold. Its names and defaults are the study format."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

FORMAT = 1
MOST_PARTICIPANTS = 5000
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Link = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]
ENDINGS = ("completion", "declined", "ineligible")  # each has a code and a link under [online]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class AnyTask(Part):
    """Its fields are its own settings, at the top level of study.toml. Each needs a default."""

    kind: ClassVar[str]  # the package that has its studies
    # Tasks with a place are written into every new study.toml of their kind, in that order, so
    # that its author can switch between them. Any other is written only into its own studies.
    place: ClassVar[int | None] = None
    answer_columns: ClassVar[tuple[str, ...]]


class Question(Part):
    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]\w*$")]
    text: Text
    options: list[Text] = Field([], max_length=7)


class Requirement(Part):
    """Asked before anything is stored. Any other answer ends the run."""

    text: Text
    options: list[Text] = Field(min_length=2, max_length=7)
    accepted: list[Text] = Field(min_length=1)


class OnlineTexts(Part):
    """What a browser shows. The window shows only `slow_screen`.

    One that is left out comes from worked/texts.
    """

    keyboard: Text | None = None
    slow_screen: Text | None = None
    old_browser: Text | None = None
    full_screen: Text | None = None
    paused: Text | None = None
    welcome_back: Text | None = None
    go_on: Text | None = None
    read_again: Text | None = None
    waiting: Text | None = None
    sending: Text | None = None
    code: Text | None = None
    finish: Text | None = None
    full: Text | None = None
    busy: Text | None = None
    closed: Text | None = None
    unavailable: Text | None = None
    taken: Text | None = None
    finished: Text | None = None
    withdrawn: Text | None = None
    same_person: Text | None = None
    that_is_me: Text | None = None
    someone_else: Text | None = None
    leaving: Text | None = None
    no_id: Text | None = None
    other_tab: Text | None = None
    problem: Text | None = None


class Texts(Part):
    consent: Text
    agree: Text
    decline: Text
    declined: Text
    skip: Text
    next: Text
    practice: Text
    start: Text
    pause: Text
    thanks: Text
    consent_items: list[Text] = []  # each must be agreed to
    ineligible: Text | None = None
    debriefing: Text | None = None
    online: OnlineTexts = OnlineTexts()


class Window(Part):
    fullscreen: bool = True
    screen: int = Field(default=1, ge=1)
    font: Text = "Arial"
    blank_ms: int = Field(default=400, ge=0, le=10_000)


class Online(Part):
    id: Annotated[str, StringConstraints(pattern=r"^[\w.-]{1,60}$")] | None = None  # in the link
    completion_code: Text | None = None
    completion_link: Link | None = None
    declined_code: Text | None = None
    declined_link: Link | None = None
    ineligible_code: Text | None = None
    ineligible_link: Link | None = None
    away_minutes: float = Field(default=15, gt=0)

    def way_out(self, ending: str) -> dict[str, str]:
        """Return the `code` and the `link` of one of the ENDINGS. Either may be empty."""
        return {part: getattr(self, f"{ending}_{part}") or "" for part in ("code", "link")}


class Scoring(Part):
    failed_checks_allowed: int = Field(default=0, ge=0)
    min_rt: float | None = Field(default=None, ge=0)
    max_rt_sd: float | None = Field(default=None, gt=0)
    count_unfinished: bool = True


class Settings(Part):
    """What all studies have. Each kind of study adds its own, and so do its tasks."""

    format: int
    task: str
    seed: int = Field(ge=0)
    participants: int = Field(ge=1, le=MOST_PARTICIPANTS)
    items: Text
    sheet: Text | None = None
    id: Text | None = None
    pictures: Text | None = None
    # Whether a and A can be two levels, and NA can be one. Studies from 0.3.0 lack this setting,
    # and their designs rest on reading their items without it.
    exact_levels: bool = False
    break_every: int = Field(0, ge=0)
    practice_trials: int = Field(0, ge=0, le=100)
    window: Window = Window()
    online: Online = Online()
    scoring: Scoring = Scoring()
    machines: dict[str, Text] = {}
    eligibility: list[Requirement] = []
    questions: list[Question] = []
    texts: Texts
