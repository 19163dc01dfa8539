"""From the lines of Ibex results to a table with a row for each answer, or for each word."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from optseg.analysis.responses.programs.common.parsing import table_from_records
from optseg.analysis.responses.programs.ibex.answers import (
    BUTTON,
    FORM,
    KEY,
    Answer,
    Trial,
    read_trial,
)
from optseg.analysis.responses.programs.ibex.lines import Line
from optseg.core import numbers
from optseg.core.errors import listing, quoted
from optseg.core.option_names import option
from optseg.files.tables import Table, name_key
from optseg.files.tables.parsing.assemble import EmptyTableError
from optseg.files.tables.rows import clean_cell

IBEX = "Ibex"
PCIBEX = "PCIbex"
# A logged column with one of these names is called logged_NAME. One with any other name replaces
# the column of that name that optseg would make.
_RESERVED_COLUMNS = set(
    """participant trial label element word_position word rt rt_from_start response rating correct
    timed_out question_rt question_correct""".split()
)
_MAX_QUESTIONNAIRE_PAGES = 3
TrialsByPerson = dict[str, list[Trial]]
Record = dict[str, str]  # the cells of one row of the table, by column


def neutral_id(content: object) -> str:
    """Return an id such as p3fa85f64, from a hash of a person's results.

    It is the same in every download. `content` must hold no IP address.
    """
    return "p" + hashlib.sha256(repr(content).encode()).hexdigest()[:8]


def build_trials_table(file: Table, lines: Iterable[Line]) -> Table:
    """Return a table with a row for each answer in these lines, or for each word that was read.

    Answers to a questionnaire become columns. Columns that no row fills are left out.
    """
    notes: list[str] = []
    trials_by_person = _read_submissions(lines, notes)
    all_trials = [trial for trials in trials_by_person.values() for trial in trials]
    unknown = sorted({name for trial in all_trials for name in trial.unknown_controllers})
    if unknown:
        notes.append(f"optseg does not know the lines of {listing(unknown)}, and left them out.")
    questionnaires = _take_questionnaire_answers(trials_by_person, notes)
    _drop_continue_buttons(all_trials)
    has_groups = any(map(_latin_square_group, all_trials))
    records = []
    file_rows = []
    for person, trials in trials_by_person.items():
        for row, record in _person_records(person, trials, questionnaires[person], has_groups):
            records.append(record)
            file_rows.append(row)
    if unknown and not records:
        raise EmptyTableError(
            f"{file.name} has only the lines of {listing(unknown)}, whose columns optseg does not "
            "know. Make a table with a header of those lines."
        )
    people_with_answers = {record["participant"] for record in records}
    if without_answers := sorted(trials_by_person.keys() - people_with_answers):
        notes.append(
            f"These people sent results without any answer to a trial: {listing(without_answers)}."
        )
    notes += _timing_notes(all_trials)
    is_penn = any(trial.first_line.controller == "PennController" for trial in all_trials)
    table = table_from_records(file, PCIBEX if is_penn else IBEX, records, file_rows, notes)
    table.cells = table.cells.loc[:, (table.cells != "").any()]
    return table


def _person_records(
    person: str, trials: list[Trial], questionnaire: Record, has_groups: bool
) -> Iterator[tuple[int, Record]]:
    """Yield the file row and the whole record of each of one person's answers or words."""
    answered_trials = [trial for trial in trials if trial.answers or trial.words]
    for number, trial in enumerate(answered_trials, 1):
        design = {"participant": person, "trial": str(number)} | _design_cells(trial, has_groups)
        logged = _rename_script_columns(trial.logged)
        personal = {
            question: answer
            for question, answer in questionnaire.items()
            if question not in design and question not in logged
        }
        for row, measures in _measure_cells(trial):
            yield row, design | measures | logged | personal


def _read_submissions(lines: Iterable[Line], notes: list[str]) -> TrialsByPerson:
    """Return each person's trials, by a neutral id. One submission of results is one person.

    Add a note if several submissions came from one address.
    """
    submissions: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for line in lines:
        submissions[line.reception_time, line.ip_hash].append(line)
    trials_by_person = {}
    people_by_address = defaultdict(list)
    for (reception_time, ip_hash), submission in submissions.items():
        content = [(line.item_number, line.cells) for line in submission]
        person = neutral_id([reception_time, content])
        trials_by_person[person] = list(map(read_trial, _group_lines_by_trial(submission)))
        people_by_address[ip_hash].append(person)
    sharing_groups = [
        "/".join(people)
        for ip_hash, people in people_by_address.items()
        if ip_hash and len(people) > 1
    ]
    if sharing_groups:
        notes.append(
            "These results came from one address, and count as different people: "
            f"{listing(sharing_groups)}. If someone took part twice, use {option('leave_out')}."
        )
    return trials_by_person


def _group_lines_by_trial(lines: list[Line]) -> list[list[Line]]:
    """Divide one person's lines into trials.

    PennController sorts its lines by their time, so a trial may start before the last one ends.
    """
    trials: list[list[Line]] = []
    unfinished_trials: dict[str, list[Line]] = {}
    for line in lines:
        if line.item_number in unfinished_trials:
            trial = unfinished_trials[line.item_number]
        elif trials and trials[-1][0].item_number == line.item_number:
            trial = trials[-1]
        else:
            trial = []
            trials.append(trial)
        trial.append(line)
        parameter_and_value = line.cells[2:4]
        if parameter_and_value == ["_Trial_", "Start"]:
            unfinished_trials[line.item_number] = trial
        elif parameter_and_value == ["_Trial_", "End"]:
            unfinished_trials.pop(line.item_number, None)
    return trials


def _recurring_elements_and_labels(trials_by_person: TrialsByPerson) -> tuple[set[str], set[str]]:
    """Return the elements, and the trial labels, that recur too often for a questionnaire."""
    recurring_elements = set()
    recurring_labels = set()
    for trials in trials_by_person.values():
        answers = [answer for trial in trials for answer in trial.answers]
        form_fields = {answer.element for answer in answers if answer.kind == FORM}
        for element, count in Counter(answer.element for answer in answers).items():
            # Several forms may have a field of one name.
            max_count = _MAX_QUESTIONNAIRE_PAGES if element in form_fields else 1
            if count > max_count:
                recurring_elements.add(element)
        labels = Counter(trial.first_line.label for trial in trials if trial.answers or trial.words)
        recurring_labels |= {label for label, n in labels.items() if n > _MAX_QUESTIONNAIRE_PAGES}
    return recurring_elements, recurring_labels


def _take_questionnaire_answers(
    trials_by_person: TrialsByPerson, notes: list[str]
) -> dict[str, Record]:
    """Remove the answers that each person gave once, such as their age, from the trials.

    Return those answers by person and question, and add a note that names the questions.
    """
    recurring_elements, recurring_labels = _recurring_elements_and_labels(trials_by_person)

    def is_questionnaire_answer(trial: Trial, answer: Answer) -> bool:
        """Return whether an answer is about the person: it is given once, and outside the task."""
        if answer.element in recurring_elements or trial.words or _latin_square_group(trial):
            return False
        if answer.kind == FORM:
            return True
        return bool(recurring_labels) and trial.first_line.label not in recurring_labels

    questionnaires = {}
    for person, trials in trials_by_person.items():
        responses: Record = {}
        for trial in trials:
            task_answers = []
            for answer in trial.answers:
                if not is_questionnaire_answer(trial, answer):
                    task_answers.append(answer)
                    continue
                question = answer.element
                while question in responses:
                    question += "_again"
                responses[question] = answer.response
            trial.answers = task_answers
        questionnaires[person] = _rename_script_columns(responses)
    questions = dict.fromkeys(name for record in questionnaires.values() for name in record)
    if questions:
        notes.append(
            "Each person answered these once, so they are columns and no trials: "
            f"{listing(map(quoted, questions))}."
        )
    return questionnaires


def _is_button_or_space(answer: Answer) -> bool:
    """Return whether an answer is a click on a button, or a press of the space bar."""
    return answer.kind == BUTTON or (answer.kind == KEY and answer.response == "space")


def _drop_continue_buttons(trials: list[Trial]) -> None:
    """Remove the clicks and space bars of instructions, unless they are all that was answered.

    A label counts as instructions if it has no other answers, and nobody saw it often.
    """
    task_labels = {
        trial.first_line.label
        for trial in trials
        if trial.words
        or any(answer.response and not _is_button_or_space(answer) for answer in trial.answers)
    }
    if not task_labels:
        return
    counts = Counter((trial.first_line.reception_time, trial.first_line.label) for trial in trials)
    task_labels |= {label for (_, label), n in counts.items() if n > _MAX_QUESTIONNAIRE_PAGES}
    for trial in trials:
        if trial.first_line.label not in task_labels:
            trial.answers = [answer for answer in trial.answers if not _is_button_or_space(answer)]


def _latin_square_group(trial: Trial) -> str:
    """Return a trial's Latin-square group, or empty text if it has none."""
    return "" if trial.first_line.group in ("NULL", "NA") else trial.first_line.group


def _design_cells(trial: Trial, has_groups: bool) -> Record:
    """Return a trial's label, condition and sentence, and its item or else its order_number.

    It gets an item if the script has Latin-square groups.
    """
    line = trial.first_line
    design = {"label": line.label, "condition": line.label, "sentence": trial.sentence}
    if has_groups:  # The versions of an item share a group, and fillers have none.
        return design | {"item": _latin_square_group(trial) or f"{line.label}_{line.item_number}"}
    return design | {"order_number": line.item_number}


def _rename_script_columns(cells: Record) -> Record:
    """Return a script's own cells under names that optseg's can be told from: RT becomes logged_rt.

    Item, condition, sentence and question get that spelling, and so replace optseg's. NULL and
    undefined become empty.
    """
    renamed = {}
    for name, cell in cells.items():
        key = name_key(name)
        if key in _RESERVED_COLUMNS:
            name = f"logged_{key}"
        elif key in ("item", "condition", "sentence", "question"):
            name = key
        renamed[name] = "" if cell in ("NULL", "undefined") else clean_cell(cell)
    return renamed


def _measure_cells(trial: Trial) -> list[tuple[int, Record]]:
    """Return the file row and the measured cells of each word of a trial, or else of each answer.

    In a trial with words, the answers to its questions stand beside every word.
    """
    if not trial.words:
        counts = Counter(answer.element for answer in trial.answers)
        return [
            (answer.row, _answer_cells(answer, number if counts[answer.element] > 1 else None))
            for number, answer in enumerate(trial.answers, 1)
        ]
    question_cells: Record = {}
    for number, answer in enumerate(trial.answers, 1):
        suffix = f"_{number}" if number > 1 else ""
        question_cells |= {
            f"question{suffix}": answer.question,
            f"response{suffix}": answer.response,
            f"question_correct{suffix}": answer.correct,
            f"question_rt{suffix}": answer.rt if answer.response else "",
        }
    rows = []
    for word in trial.words:
        word_cells = {
            "element": word.element,
            "word_position": word.position,
            "word": word.text,
            "rt": word.rt,
            "correct": word.correct,
        }
        rows.append((word.row, word_cells | question_cells))
    return rows


def _answer_cells(answer: Answer, element_suffix: int | None) -> Record:
    """Return the cells of one answer's row. A suffix numbers an element that a trial repeats."""
    is_scale = answer.kind in ("Scale", "Question") and not answer.correct
    may_be_left_empty = answer.kind in (FORM, "TextInput")
    element = answer.element if element_suffix is None else f"{answer.element}_{element_suffix}"
    return {
        "element": element,
        "question": answer.question,
        "response": answer.response,
        "rating": answer.response if is_scale and numbers.is_number(answer.response) else "",
        "correct": answer.correct,
        "rt": answer.rt,
        "rt_from_start": answer.rt_from_start,
        "timed_out": "" if answer.response or may_be_left_empty else "1",
    }


def _timing_notes(trials: list[Trial]) -> list[str]:
    """Return notes on how these trials' times and word positions were worked out."""
    notes = []
    first_words = [trial.words[0] for trial in trials if trial.words]
    if any(answer.rt_from_start for trial in trials for answer in trial.answers):
        notes.append(
            'PCIbex logs clock times. An answer\'s "rt" runs from the last logged Print or play '
            'before it, or else from the start of its trial. "rt_from_start" always runs from that.'
        )
    if any(word.element == KEY for word in first_words):
        notes.append(
            "Presses of the space bar in a row were read as self-paced reading. Each has a "
            '"word_position", and its "rt" runs from the press before it.'
        )
    if any(word.correct for word in first_words):
        notes.append('The Maze counts words from 0, but "word_position" counts them from 1.')
    return notes
