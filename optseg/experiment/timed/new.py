"""The files of a new timed study."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import tomlkit

from optseg.core import numbers
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.experiment.items.language import ItemLanguage, language_of_items, stated_language
from optseg.experiment.items.spare import SPARE_FILE, read_users_spare_items
from optseg.experiment.shared_options import KEY_PATTERN
from optseg.experiment.spec import NewSpec
from optseg.experiment.timed.items import conditions_of, level_notes, read_items, shown_column
from optseg.experiment.timed.order import FILLERS, block_count
from optseg.experiment.timed.spare.real_trials import are_words
from optseg.experiment.timed.spare.trials import SpareTrials
from optseg.experiment.timed.task import TimedTask
from optseg.experiment.timed.uneven_rows import with_every_item_in_every_group
from optseg.features.items import Items
from optseg.features.pictures.copies import PICTURE_FILE_COLUMN
from optseg.files.tables import Reader, Table, name_key, write_table
from optseg.files.tables.names import label_key

PRACTICE_TRIALS, BLOCK, MASKED_FONT = 12, 100, "Courier New"


def _task_of(spec: NewSpec, kind: type[TimedTask], table: Table) -> TimedTask:
    columns = {name_key(name): name for name in table.columns}
    return kind(**kind.settled(spec.task_settings(kind), columns))


def table_to_keep(spec: NewSpec, kind: type[TimedTask], table: Table) -> Table:
    """Return the user's table, with a column `group` if its items need one."""
    task = _task_of(spec, kind, table)
    items = read_items(table, spec.id or shown_column(table), task.answer, task.conditions)
    return with_every_item_in_every_group(table, items, task.conditions)


def fills_of(
    spec: NewSpec,
    kind: type[TimedTask],
    table: Table,
    texts: dict[str, Any],
    reader: Reader,
    folder: Path,
    notes: list[str],
) -> dict[str, Any]:
    """For the template of study.toml. The spare items are written into `folder`."""
    id, settings = spec.id or shown_column(table), spec.task_settings(kind)
    task = _task_of(spec, kind, table)
    items = task.rotated(read_items(table, id, task.answer, task.conditions), spec.seed)
    task = _with_keys(task, answers := task.answers(items))
    if task.case == "lower" and "case" not in settings and not items["item"].str.islower().all():
        task = task.model_copy(update={"case": "upper"})  # a German noun is misspelt in lower case
    notes += _design_notes(task, items, table, id)
    notes += level_notes(table, task.answer, task.conditions)
    each = len(items) // (items["group"].nunique() if "group" in items else 1)
    size = BLOCK if spec.break_every is None else spec.break_every
    fillers = FILLERS * block_count(each, size) * min(len(answers), 2)
    is_text = Items.from_table(table, id).pictures is None
    # A picture's name is in no language, but its primes are.
    words = items["item"][are_words(items)] if is_text else items.get("prime", [])
    are_marked = is_text and "lexicality" in items
    stated = stated_language(spec, id)
    language = language_of_items(spec, stated, list(dict.fromkeys(words)), are_marked)
    reader.spec = reader.spec.with_changes(item_language=language.code)
    if language.note:
        notes.append(language.note)

    spare, given = None, read_users_spare_items(spec, reader, id, not is_text)
    if given is not None and (spec.practice is not None or task.answer is None):
        most = None if spec.practice is not None else PRACTICE_TRIALS + fillers + 2 * FILLERS
        spare = _in_turns(_given_spare(given, id, task, items, folder, most), task)
        if (PICTURE_FILE_COLUMN in spare) == is_text:
            raise OptsegError(
                f"The items and {option('practice')} must both be words, or both pictures."
            )
        real = set(map(label_key, items["item"]))
        if shared := [item for item in spare["item"] if label_key(item) in real]:
            raise OptsegError(
                f"{given.name} holds {listing(shared)}, which the study itself shows."
            )
        notes += _repeated_primes(spare, items)
        if spec.practice is None:
            notes.append(
                f"The spare items are some that your lists left over. They are in {SPARE_FILE}."
            )
        if "prime" in items and "prime" not in spare:
            with _choosing(spec, items, table, language, notes) as trials:
                spare["prime"] = trials.primes_for(spare, _practice_trials(spare))
            notes.append(f"optseg chose the primes of the spare items. Read them in {SPARE_FILE}.")
    elif is_text and task.spare_words(PRACTICE_TRIALS):
        with _choosing(spec, items, table, language, notes) as trials:
            spare = _in_turns(trials.draw_trials(_spare_counts(task, fillers)), task)
        notes.append(
            f"optseg chose {len(spare)} spare items for the practice and as fillers, in "
            f"{trials.targets.language.name}. Read them in {SPARE_FILE}, or give your own with "
            f"{option('practice')}."
        )
    if spare is None:
        notes.append(
            f"There is no practice, and blocks start without fillers. For those, make the study "
            f"with spare items in {option('practice')}."
        )
    else:
        write_table(spare, folder / SPARE_FILE)

    own = texts.get("tasks", {}).get(spec.task, kind.texts)
    is_visible = "prime" in items and not getattr(task, "mask_ms", 0)
    return {
        "task_settings": [
            (name, value, kind.model_fields[name].description)
            for name, value in task
            if value is not None
        ],
        "id": id,
        "spare": spare is not None and SPARE_FILE,
        "practice_trials": 0 if spare is None else _practice_trials(spare),
        "break_every": size,
        "font": MASKED_FONT if getattr(task, "mask_ms", 0) else "Arial",
        "language": language.code or reader.spec.language,
        "t": texts | texts["timed"],
        "instructions": own["instructions"] + f"\n{texts['timed']['two_strings']}\n" * is_visible,
        "labels": {answer: answer for answer in answers} | own.get("labels", {}),
        "more": own.get("more", {}),
        "key": lambda name: tomlkit.key(name).as_string(),
    }


@contextmanager
def _choosing(
    spec: NewSpec, items: pd.DataFrame, table: Table, language: ItemLanguage, notes: list[str]
) -> Iterator[SpareTrials]:
    """Yield what chooses spare items and primes, and say what to do if it cannot."""
    if language.doubt:
        raise OptsegError(language.doubt)
    try:
        trials = SpareTrials(items, table, language, spec.items, spec.seed)
        yield trials
    except OptsegError as error:
        raise OptsegError(
            f"optseg could not choose practice items: {error} Give your own with "
            f'{option("practice")}. If the study has primes, that table needs a column "prime".'
        ) from error
    notes += trials.notes


def _spare_counts(task: TimedTask, fillers: int) -> list[dict[str, int]]:
    """Return how many items of each answer the practice needs, and how many the fillers need."""
    practice, total = (task.spare_words(PRACTICE_TRIALS + more) for more in (0, fillers))
    return [practice, {answer: total[answer] - count for answer, count in practice.items()}]


def _practice_trials(spare: pd.DataFrame) -> int:
    return min(PRACTICE_TRIALS, len(spare) * 3 // 4)


def _in_turns(spare: pd.DataFrame, task: TimedTask) -> pd.DataFrame:
    """Let the answers take turns, so that the practice has as many of each."""
    if task.answer is None:
        return spare.drop(columns="expected", errors="ignore")
    return spare.iloc[spare.groupby("expected").cumcount().argsort(kind="stable")].copy()


def _repeated_primes(spare: pd.DataFrame, items: pd.DataFrame) -> list[str]:
    """Return a note on the user's spare items and primes that the real trials show too."""
    if "prime" not in items:
        return []
    real = set(map(label_key, [*items["item"], *items["prime"]]))
    texts = dict.fromkeys([*spare["item"], *spare.get("prime", [])])
    repeated = [text for text in texts if len(set(text)) > 1 and label_key(text) in real]
    if not repeated:
        return []
    return [f"{option('practice')} repeats items or primes of the study: {listing(repeated)}."]


def _with_keys(task: TimedTask, answers: list[str]) -> TimedTask:
    """An answer such as 3 or left is its own key, for everyone."""
    named = [answer.lower() for answer in answers]
    if all(re.fullmatch(KEY_PATTERN, name) for name in named) and set(task.keys or named) == set(
        named
    ):
        return task.model_copy(update={"keys": named, "rotate_keys": False})
    return task.model_copy(update={"keys": list(task.keys_for(answers, 0))})


def _design_notes(task: TimedTask, items: pd.DataFrame, table: Table, id: str) -> list[str]:
    """How the table was understood, so that a slip shows before anyone is run."""
    first, names = items.iloc[0], conditions_of(items, task.conditions)
    prime = f' after the prime "{first["prime"]}"' if "prime" in items else ""
    answer = f', and its right answer is "{first["expected"]}"' * bool(task.answer)
    notes = [f'The items are in "{id}". One trial shows "{first["item"]}"{prime}{answer}.']
    known = {*map(name_key, [*items, id, task.answer or "", "list"])}
    others = [
        name
        for name in table.columns
        if name_key(name) not in {*known, "prime_lexicality"}  # which `primes` adds
        and 1 < table.text(name).nunique() <= min(6, len(items) / 4)
        and not table.text(name).map(numbers.is_number).any()
        and not _repeats_a_condition(table, name, names)
    ]
    said = (
        f"The conditions are in {listing(map(quoted, names))}."
        if names
        else "There are no conditions."
    )
    likely = listing(map(quoted, others), conjunction="or")
    hint = f" If {likely} holds one, name it with {option('conditions')}."
    notes.append(said + hint * bool(others))
    share = items["expected"].value_counts(normalize=True).max()
    if share > (task.max_run - 1) / task.max_run:
        notes.append(
            f"{share:.0%} of the trials have one answer. With at most {task.max_run} in a row, "
            f"people can foresee the other. Give {option('max_run', 3 * task.max_run)}, or "
            "balance the items."
        )
    if "prime" in items and not items["item"].str.upper().ne(items["item"].str.lower()).any():
        notes.append(
            "This script has no capitals, so an identity prime looks just like its target."
        )
    lexicality = table.find_column("prime_lexicality")
    if lexicality and "prime" in items and task.answer and not getattr(task, "mask_ms", 0):
        answers = items["expected"][table.text(lexicality) == "nonword"]
        if set(answers) == {"nonword"}:
            notes.append(
                "Participants can read these primes, and only nonwords come after a nonword prime. "
                "So such a prime gives the answer away. With related primes, make the primes with "
                f"{option('kinds', 'related,control')}."
            )
    return notes


def _repeats_a_condition(table: Table, name: str, conditions: list[str]) -> bool:
    """Return whether the column, where it is filled in, says what a condition's column says."""
    texts = table.text(name).str.lower()
    columns = filter(None, map(table.find_column, conditions))
    return any(((texts == "") | (texts == table.text(c).str.lower())).all() for c in columns)


def _given_spare(
    table: Table, id: str, task: TimedTask, items: pd.DataFrame, folder: Path, most: int | None
) -> pd.DataFrame:
    spare = read_items(table, id := table.find_column(id) or shown_column(table), task.answer)
    if task.answer is not None:
        known = {label_key(answer): answer for answer in task.answers(items)}
        is_known = spare["expected"].map(label_key).isin(known)
        # As the task reads its own items, which may know other spellings of an answer.
        spare = (
            spare.assign(expected=spare["expected"].map(label_key).map(known))
            if is_known.all()
            else task.rotated(spare, 0)
        )
    spare = spare.drop_duplicates("item")
    spare = spare if most is None else spare.sample(min(most, len(spare)), random_state=0)
    spare = spare[[name for name in ("item", "prime", "expected") if name in spare]]
    if (pictures := Items.from_table(table, id).pictures) is not None:
        pictures.refuse_faults()
        spare[PICTURE_FILE_COLUMN] = (
            "spare/" + pictures.copy(spare.index, folder / "spare")
        ).to_numpy()
    return spare
