"""What the lines of one Ibex trial say: the words that were read, and the answers given.

Ibex's own controllers log a reaction time. PennController's elements log events with a clock time
in ms, from which the reaction times are worked out.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from optseg.analysis.responses.programs.ibex.lines import (
    ANSWER,
    ANSWER_TIME,
    FIELD_NAME,
    IS_CORRECT,
    PENN_COLUMNS,
    QUESTION,
    WORD_NUMBER,
    Line,
)
from optseg.core import numbers

FORM = "Form"
BUTTON = "Button"
KEY = "Key"
# The parameters under which each of PennController's elements logs an answer.
_ANSWER_PARAMETERS = {
    "Scale": ("Choice",),
    KEY: ("PressedKey", "Key"),
    "Selector": ("Selection",),
    "DropDown": ("Selected",),
    "TextInput": ("Final",),
    BUTTON: ("Click",),
}
_MIN_SELF_PACED_PRESSES = 3
_SPACE_BAR_CODE = "32"
# The last two are those of widely copied controllers, such as DynamicQuestion and the slider Scale.
_ANSWER_COLUMNS = (ANSWER, "Chosen answer", "value")
_READING_TIME_COLUMNS = ("Reading time", "Reading time to first answer")


class Answer(NamedTuple):
    """One answer to a question, a form's field or an element of PennController."""

    row: int  # in the file
    element: str  # the name of the controller, field or element
    kind: str  # such as Question, Form, Scale or Key
    response: str  # empty if there was none in time
    rt: str = ""
    correct: str = ""
    question: str = ""
    rt_from_start: str = ""


class Word(NamedTuple):
    """One word of self-paced reading or of a maze."""

    row: int  # in the file
    element: str
    position: str  # in its sentence, from 1
    text: str
    rt: str
    correct: str = ""


@dataclass
class Trial:
    """All that one person did in one item of the script."""

    first_line: Line
    answers: list[Answer] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    sentence: str = ""
    logged: dict[str, str] = field(default_factory=dict)  # the columns that the script added
    unknown_controllers: set[str] = field(default_factory=set)  # whose lines were not understood


def read_trial(lines: list[Line]) -> Trial:
    """Return the words, answers and logged columns in the lines of one trial."""
    trial = Trial(lines[0])
    events = []
    for line in lines:
        if line.names[: len(PENN_COLUMNS)] != PENN_COLUMNS:
            fields = dict(zip(line.names, line.cells, strict=True))
            _add_controller_line(trial, line.row, line.controller, fields)
        elif line.cells[0].startswith("Controller-"):
            _add_controller_line(trial, line.row, line.cells[1], _embedded_controller_fields(line))
        else:
            events.append(line)
    if events:
        _add_penn_events(trial, events)
    trial.answers.sort()
    return trial


def _blank_if_null(cell: str) -> str:
    """Return a cell, or empty text if it is NULL or None."""
    return "" if cell in ("NULL", "None") else cell


def _add_controller_line(trial: Trial, row: int, element: str, fields: dict[str, str]) -> None:
    """Add the word, answer or sentence in a line of one of Ibex's own controllers to a trial.

    The controllers are told apart by their columns. Any other is recorded as unknown.
    """
    trial.sentence = fields.get("Sentence", trial.sentence)
    if WORD_NUMBER in fields:
        _add_word(trial, row, element, fields)
    elif answer_column := next((name for name in _ANSWER_COLUMNS if name in fields), None):
        answer = Answer(
            row,
            element,
            kind="Question",
            response=_blank_if_null(fields[answer_column]),
            rt=fields.get(ANSWER_TIME, ""),
            correct=_blank_if_null(fields.get(IS_CORRECT, "")),
            question=_blank_if_null(fields.get(QUESTION, "")),
        )
        trial.answers.append(answer)
    elif FIELD_NAME in fields:
        if fields[FIELD_NAME] != "_REACTION_TIME_":
            value = fields.get("Field value", "")
            trial.answers.append(Answer(row, fields[FIELD_NAME], FORM, value))
    elif "Sentence" not in fields:
        trial.unknown_controllers.add(element)


def _add_word(trial: Trial, row: int, element: str, fields: dict[str, str]) -> None:
    """Add a word of self-paced reading or of the Maze to a trial, unless it was never shown."""
    rt = _blank_if_null(fields.get("Reading time", fields.get("Reading time to first answer", "")))
    position = fields[WORD_NUMBER]
    correct = ""
    is_maze = "Alternative" in fields
    if is_maze:
        if not numbers.is_number(rt):
            return  # After an error, the Maze lists the words that it never showed.
        if position.isdecimal():
            position = str(int(position) + 1)  # The Maze counts from 0.
        correct = "1" if fields.get("Correct") == "yes" else "0"
    trial.words.append(Word(row, element, position, fields.get("Word", ""), rt, correct))


def _embedded_controller_fields(line: Line) -> dict[str, str]:
    """Return the cells of an Ibex controller that ran within PennController, by their Ibex names.

    Its first two stand as the parameter and the value, and the others follow the logged ones.
    """
    controller, _, parameter, value, _ = line.cells[: len(PENN_COLUMNS)]
    cells = dict(zip(line.names, line.cells, strict=True))
    if not cells.keys().isdisjoint(_READING_TIME_COLUMNS):
        names = [*_READING_TIME_COLUMNS, "Sentence"]
        if "Word on" in cells:
            names += ["Alternative", "Correct"]
        fields = {name: cells[name] for name in names if name in cells}
        return fields | {WORD_NUMBER: parameter, "Word": value}
    if ANSWER_TIME in cells:
        fields = {name: cells.get(name, "") for name in (IS_CORRECT, ANSWER_TIME)}
        return fields | {QUESTION: parameter, ANSWER: value}
    if controller == f"Controller-{FORM}":
        return {FIELD_NAME: parameter, "Field value": value}
    return {"Sentence": parameter} if value == "NULL" else {}


def _add_penn_events(trial: Trial, events: list[Line]) -> None:
    """Add the logged columns, answers and self-paced words of PennController's events."""
    start = None
    onsets = []  # when something was printed or played
    answer_by_element: dict[tuple[str, str], Line] = {}
    for line in events:
        kind, name, parameter, value, _ = line.cells[: len(PENN_COLUMNS)]
        if parameter == "_Trial_":
            logged = list(zip(line.names, line.cells, strict=True))[len(PENN_COLUMNS) :]
            trial.logged = {column: cell for column, cell in logged if column != "Comments"}
            if value == "Start":
                start = _event_time(line)
        elif parameter in ("Print", "play"):
            if (time := _event_time(line)) is not None:
                onsets.append(time)
        elif parameter in _ANSWER_PARAMETERS.get(kind, ()):
            # A choice can be changed, but of several keys the one that was waited for counts.
            is_spare_key = kind == KEY and line.cells[-1] != "Wait success"
            if not (is_spare_key and (kind, name) in answer_by_element):
                answer_by_element[kind, name] = line
    answer_lines = list(answer_by_element.values())

    presses = _space_bar_presses(answer_lines)
    if len(presses) >= _MIN_SELF_PACED_PRESSES and not trial.words:
        trial.words = _self_paced_words(presses, start, onsets)
    without_presses = [line for line in answer_lines if line not in presses]
    choices = [line for line in without_presses if line.cells[0] != BUTTON]
    # Beside anything else, the space bar and a button only lead to the next screen.
    if not (choices or trial.words or trial.answers):
        choices = without_presses or presses
    trial.answers += [_answer_from_event(line, start, onsets) for line in choices]


def _space_bar_presses(answer_lines: list[Line]) -> list[Line]:
    """Return the lines among a trial's answers that are presses of the space bar.

    Some results have the key's code. Too few of those for a sentence stay timed answers.
    """
    keys = [(line, line.cells[3]) for line in answer_lines if line.cells[0] == KEY]
    coded_presses = [line for line, value in keys if value == _SPACE_BAR_CODE]
    if len(coded_presses) >= _MIN_SELF_PACED_PRESSES:
        return coded_presses
    return [line for line, value in keys if not value.strip()]


def _event_time(line: Line) -> float | None:
    """Return the clock time of a PennController event in ms, or None if it has no number."""
    try:
        return float(line.cells[PENN_COLUMNS.index("EventTime")])
    except ValueError:  # It is "Never" if nothing happened.
        return None


def _ms_since_latest(time: float | None, reference_times: list[float | None]) -> str:
    """Return the ms from the last reference time before `time` as text, or "" if there is none."""
    if time is None:
        return ""
    earlier_times = [other for other in reference_times if other is not None and other < time]
    return numbers.cell_text(time - max(earlier_times)) if earlier_times else ""


def _answer_from_event(line: Line, start: float | None, onsets: list[float]) -> Answer:
    """Return the answer in a PennController event, timed from the last onset or the trial's start.

    All buttons count as one element, whose response is the name of the button.
    """
    kind, element, _, value, event_time = line.cells[: len(PENN_COLUMNS)]
    if kind == BUTTON:
        value = element
        element = BUTTON
    if kind == "TextInput":
        response = value.strip()
    elif event_time == "Never" and kind != "DropDown":
        response = ""
    else:
        response = value.strip() or "space"
    time = _event_time(line)
    return Answer(
        line.row,
        element,
        kind,
        response,
        rt=_ms_since_latest(time, [start, *onsets]),
        rt_from_start=_ms_since_latest(time, [start]),
    )


def _self_paced_words(presses: list[Line], start: float | None, onsets: list[float]) -> list[Word]:
    """Return the words of self-paced reading that a script builds from a Key for each word.

    A word's text is the name of its Key, and its time runs from the last press or onset before it.
    """
    reference_times = [start, *onsets, *map(_event_time, presses)]
    return [
        Word(
            line.row,
            element=KEY,
            position=str(position),
            text=line.cells[1],
            rt=_ms_since_latest(_event_time(line), reference_times),
        )
        for position, line in enumerate(presses, 1)
    ]
