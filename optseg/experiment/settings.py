"""What study.toml may hold. Its names and defaults are the study format."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

FORMAT = 1  # the version of study.toml
MAX_PARTICIPANTS = 5000
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Link = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]
# The ways in which a session can end. Each has a code and a link under [online].
ENDINGS = ("completion", "declined", "ineligible")


class SettingsSection(BaseModel):
    """The base of every table in study.toml. It is read-only, and refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class BaseTask(SettingsSection):
    """The base of all tasks, rating or timed.

    A task's fields are its settings, at the top level of study.toml. Each needs a default.
    """

    kind: ClassVar[str]  # "rating" or "timed": the package that has its studies
    # Tasks with a position are written into every new study.toml of their kind, in that order, so
    # that its author can switch between them. Any other is written only into its own studies.
    template_position: ClassVar[int | None] = None
    answer_columns: ClassVar[tuple[str, ...]]  # the columns of a response file that hold an answer


class Question(SettingsSection):
    """A question about the participant, such as their age. Without options, they type."""

    name: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]\w*$")]
    text: Text
    options: list[Text] = Field([], max_length=7)


class Requirement(SettingsSection):
    """A question about eligibility, which is asked before anything is stored.

    An answer that is not among the `accepted` ends the run.
    """

    text: Text
    options: list[Text] = Field(min_length=2, max_length=7)
    accepted: list[Text] = Field(min_length=1)


class OnlineTexts(SettingsSection):
    """The texts that a browser shows. The window shows only `slow_screen`.

    A text that is left out comes from worked/texts.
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


class Texts(SettingsSection):
    """The table [texts]: the pages and button labels that every study has."""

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


class Window(SettingsSection):
    """The table [window]: the screen, the font, and the blank before each untimed screen."""

    fullscreen: bool = True
    screen: int = Field(default=1, ge=1)
    font: Text = "Arial"
    blank_ms: int = Field(default=400, ge=0, le=10_000)


class Online(SettingsSection):
    """The table [online]: how people arrive from a recruiting platform, and return to it."""

    # The name of the part of the link that holds a person's id, such as PROLIFIC_PID.
    id: Annotated[str, StringConstraints(pattern=r"^[\w.-]{1,60}$")] | None = None
    completion_code: Text | None = None
    completion_link: Link | None = None
    declined_code: Text | None = None
    declined_link: Link | None = None
    ineligible_code: Text | None = None
    ineligible_link: Link | None = None
    away_minutes: float = Field(default=15, gt=0)

    def code_and_link(self, ending: str) -> dict[str, str]:
        """Return the `code` and the `link` of one of the ENDINGS. Either may be empty."""
        return {part: getattr(self, f"{ending}_{part}") or "" for part in ("code", "link")}


class Scoring(SettingsSection):
    """The table [scoring]: the rules for leaving out raters and trials."""

    failed_checks_allowed: int = Field(default=0, ge=0)
    min_rt: float | None = Field(default=None, ge=0)
    max_rt_sd: float | None = Field(default=None, gt=0)
    count_unfinished: bool = True


class Settings(SettingsSection):
    """The settings that all studies have. Each kind of study adds more, and so do its tasks."""

    format: int
    task: str
    seed: int = Field(ge=0)
    participants: int = Field(ge=1, le=MAX_PARTICIPANTS)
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
