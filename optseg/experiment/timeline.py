"""A timeline: a list of screens in plain JSON, which any runner can play.

A box is [x, y, width, height], in screen heights from the centre, with y upwards. Everything fits
within a 5:4 screen, on a background of BACKGROUND_COLOUR. Keys are digits, lower-case letters,
enter, space, backspace, left and right.

A screen has
    name        such as choice, question, trial or timed
    blank_ms    the blank before it
    ignore_ms   presses this soon after it appears were meant for the screen before it
    font, elements (drawn in their order), response
    trial or question (optional)    the number or the name under which its answer is stored
    is_part (optional)              its answer is stored with the next trial's
    instead (optional)              {values, screens, why}: after such an answer, only these follow
    expected, feedback (optional)   the right value; and screens to follow, by whether the last such
                                    answer was right, wrong or late
    if_answered (optional)          it is not shown if that answer was late

A round of practice is no screen itself. It has `screens`, a `criterion` and `again`: those screens
come before each repeat, until that share of answers is as expected, or after the `most` rounds.
For someone who resumes, `rounds_done` counts the rounds that they finished earlier.

An element has a kind (text, rect, circle or picture) and a box. A picture names its item, whose
file the runner is given. An element may also have
    role        what it is to the participant: text, question, item or progress
    lit         {when, colour}: its colour while a slot holds a value (`when` is [slot, value]), or
                once every slot is filled (`when` is "complete")
    slides      it stands on the response's line at the value, and is hidden until there is one
    echoes      its text follows what has been typed

A response fills one or more slots with values. It ends at a press on its `confirm` target, or, if
it has none, when all are filled. A target is {value, box, keys}. Backspace takes the answer back.
    choice      `slots` has each slot's targets. No two slots hold the same value. A key fills the
                first empty slot, or else starts again.
    line        a whole number from `low` to `high` along `box`, clicked within `reach` or dragged.
                `keys` set it, and `steps` move it.
    text        up to `longest` typed characters; in the window, only digits if `digits` is set
Any of those may have a target `pass`, which ends it with that value alone.

A timed screen has a response of the kind `keys`, which maps each key to its value. It ends at the
first such key, or with no value after `timeout_ms` (0 is never). Before its own elements come its
`stages`, each {name, ms, elements}. Its elements go after `shown_ms`, unless that is 0. Its
`blank_ms` counts from the end of a timed screen before it. All of those are whole frames.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

Screen = dict[str, Any]
Element = dict[str, Any]
UNKNOWN = "unknown"  # the value of the target `pass`: the rater does not know the item
BACKGROUND_COLOUR = "#fafafa"
TEXT_COLOUR = "#1c1c1c"
FAINT_COLOUR = "#b4b4b4"
BUTTON_COLOUR = "#e4e4e4"
ACCENT_COLOUR = "#0072b2"


class Box(NamedTuple):
    """A rectangle by its centre and size, in screen heights from the screen's centre, y upwards."""

    x: float
    y: float
    width: float
    height: float

    def contains(self, x: float, y: float) -> bool:
        """Return whether a point is inside the box or on its edge."""
        return abs(x - self.x) <= self.width / 2 and abs(y - self.y) <= self.height / 2


def make_element(kind: str, box: Box, **properties: object) -> Element:
    """Return something to draw on a screen. `kind` is text, rect, circle or picture."""
    return {"kind": kind, "box": list(box), **properties}


def text_element(
    text: str, box: Box, size: float, colour: str = TEXT_COLOUR, **properties: object
) -> Element:
    """Return a text that a runner wraps, and makes smaller until it fits its box.

    `size` is the font's, in screen heights. Among the properties may be `bold` and `centred`.
    """
    return make_element("text", box, text=text, size=size, colour=colour, **properties)


def rect_element(box: Box, colour: str, edge: str | None = None, **properties: object) -> Element:
    """Return a filled rectangle. `edge` is the colour of its outline, or None for no outline."""
    return make_element("rect", box, colour=colour, edge=edge, **properties)


def circle_element(box: Box, colour: str, edge: str | None = None, **properties: object) -> Element:
    """Return a filled circle. `edge` is the colour of its outline, or None for no outline."""
    return make_element("circle", box, colour=colour, edge=edge, **properties)


def response_target(value: int | str, box: Box, *keys: str) -> dict[str, Any]:
    """Return one possible answer: a click in the box, or any of the keys, gives `value`."""
    return {"value": value, "box": list(box), "keys": list(keys)}


class Stopped(Exception):
    """Escape was pressed, or the window was closed."""


@dataclass(frozen=True)
class Answer:
    """What a participant did on one screen, and how the screen was in fact shown."""

    values: tuple[Any, ...]  # one for each slot
    rt: float  # seconds from the flip that showed the screen to the answer's confirmation
    rt_first: float  # seconds from that flip to the first choice
    stage_ms: dict[str, float] = field(default_factory=dict)  # each timed stage's true length
    dropped_frames: int = 0
    focus_lost: int = 0  # how often another window or tab took over, from the blank onwards
    away: float = 0  # for how many seconds those took over; the browser sends it under this name


class Runner(Protocol):
    """Something that shows screens to a participant, such as the PsychoPy window."""

    frame_rate: float  # in Hz
    is_synchronised: bool  # whether it follows the screen's own refresh
    versions: str  # of its software, for the response file

    def show(self, screen: Screen) -> Answer:
        """Show a screen until it ends, and return the answer. Raise `Stopped` at Escape."""


def trial_screens(timeline: list[Screen]) -> dict[int, list[Screen]]:
    """Return the screens whose answers are stored with each trial, by the trial's number.

    The trials of the practice are included.
    """
    screens_by_trial: dict[int, list[Screen]] = {}
    earlier_parts = []
    for screen in timeline:
        if "criterion" in screen:
            screens_by_trial |= trial_screens(screen["screens"])
        elif screen.get("is_part"):
            earlier_parts.append(screen)
        elif "trial" in screen:
            screens_by_trial[screen["trial"]] = [*earlier_parts, screen]
            earlier_parts = []
    return screens_by_trial


def target_duration_ms(screen: Screen) -> int:
    """Return how long a timed screen's own elements stay, or 0 if they stay until it ends.

    A screen without keys is there only to be seen, so its time-out is a duration in whole frames.
    """
    response = screen["response"]
    if screen["shown_ms"] or response["keys"]:
        return screen["shown_ms"]
    return response["timeout_ms"]


AnswerHandler = Callable[[Screen, Answer], None]


def play(timeline: list[Screen], runner: Runner, on_answer: AnswerHandler) -> bool:
    """Show a timeline's screens in order, with their feedback, and pass each answer to `on_answer`.

    Return False if an answer ended the timeline early, as declining consent does, and else True.
    No screen is shown until `on_answer` has returned.
    """
    verdict = "late"  # on the last screen that had a right answer: right, wrong or late
    for screen in timeline:
        if "criterion" in screen:
            _play_practice(screen, runner, on_answer)
            continue
        is_skipped = screen.get("if_answered") and verdict == "late"
        answer = Answer((None,), 0, 0) if is_skipped else runner.show(screen)
        on_answer(screen, answer)
        value = answer.values[0]
        if "expected" in screen:
            verdict = _verdict(value, screen["expected"])
        if feedback := screen.get("feedback"):
            play(feedback[verdict], runner, on_answer)
        early_ending = screen.get("instead")
        if early_ending and value in early_ending["values"]:
            play(early_ending["screens"], runner, on_answer)
            return False
    return True


def _verdict(value: object, expected: object) -> str:
    """Return "right" or "wrong" for an answer's value, or "late" if the value is None."""
    if value is None:
        return "late"
    return "right" if value == expected else "wrong"


def _play_practice(practice: Screen, runner: Runner, on_answer: AnswerHandler) -> None:
    """Repeat the practice until enough answers of a round are right, or no round is left.

    At the end, `on_answer` gets the number of rounds as the answer to the practice's `question`.
    """
    are_right: list[bool] = []

    def mark_answer(screen: Screen, answer: Answer) -> None:
        """Note whether a practice answer was right, and pass the answer on."""
        if "expected" in screen:
            are_right.append(answer.values[0] == screen["expected"])
        on_answer(screen, answer)

    max_rounds = practice["most"]
    n_rounds = min(practice.get("rounds_done", 0), max_rounds)
    while n_rounds < max_rounds:
        are_right.clear()
        opening = practice["again"] if n_rounds else []
        play(opening + practice["screens"], runner, mark_answer)
        n_rounds += 1
        if sum(are_right) >= practice["criterion"] * len(are_right):
            break
    on_answer(practice, Answer((n_rounds,), 0, 0))
