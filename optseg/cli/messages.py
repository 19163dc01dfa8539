"""What the terminal prints after a step whose result it does not save as a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import optseg
from optseg.core.errors import counted
from optseg.core.registry import terminal_function

if TYPE_CHECKING:  # a mistyped option is refused before pandas is loaded
    from pandas import DataFrame

OptionValues = dict[str, Any]  # what the user typed, by the option's name in the terminal


def closing_message(step_name: str, result: Any, values: OptionValues) -> str:
    """Return the text that reports a step's result. By default, that is `str(result)`."""
    if step_name not in _MESSAGES:
        return str(result)
    return _MESSAGES[step_name](result, values)


def _after_annotate(table: "DataFrame", values: OptionValues) -> str:
    """Say where the annotated table was saved, or show it if it was not saved."""
    if "out" not in values:
        return f"{table.to_string(index=False, max_rows=40)}\n\nTo save it, add --out FILE."
    return f"Saved {counted(len(table), 'item')} in {values['out']}."


def _after_new_study(folder: Path, values: OptionValues) -> str:
    """Say what kind of study was made, and how to try it."""
    return terminal_function("describe_new_study")(folder)


def _after_set_study(folder: Path, values: OptionValues) -> str:
    """Return the status of the study that was changed."""
    return str(optseg.study_status(folder))


def _after_collect_study(outcomes: "DataFrame", values: OptionValues) -> str:
    """Count the raters that were collected by their outcome, and add the study's status."""
    counts = outcomes["outcome"].value_counts()
    lines = [
        f"Raters: {counts.get('new', 0)} new, {counts.get('longer', 0)} with more trials, "
        f"{counts.get('known', 0)} here already."
    ]
    if n_withdrawn := counts.get("withdrawn", 0):
        lines.append(f"Withdrawn, and so not collected: {n_withdrawn}.")
    return "\n".join([*lines, "", repr(optseg.study_status(values["folder"]))])


def _after_export_study(out: Path, values: OptionValues) -> str:
    """Say what to do with an export, which is a file for JATOS and a folder for Builder."""
    if out.is_file():
        return (
            f"Import {out} in JATOS, and give participants its General Multiple link.\n"
            f'Once it has results, export them: optseg study collect "{values["folder"]}" '
            "results.zip"
        )
    return (
        f"Open {out / 'experiment.psyexp'} in PsychoPy Builder.\n"
        f'Once it has data: optseg analyse "{out / "data"}" --out results'
    )


def _after_simulate_study(out: Path, values: OptionValues) -> str:
    """Say where the simulated responses are."""
    return f"Simulated responses, and what they were made from, are in {out}."


def _after_study_timing(table: "DataFrame", values: OptionValues) -> str:
    """Return the table of measured durations, and the verdict on them."""
    return f"{table.to_string(index=False)}\n\n{table.attrs['verdict']}"


def _after_sound_changes(table: "DataFrame", values: OptionValues) -> str:
    """List what the sound may become, each with its probability."""
    lines = [f"If {values['sound']} changes, it becomes:"]
    for change in table.itertuples():
        lines.append(f"{change.probability:6.1%}  {change.becomes:<5} {change.description}")
    return "\n".join(lines)


def _after_train_vectors(out: Path, values: OptionValues) -> str:
    """Say where the vectors were saved, and how to use them."""
    return f"Saved {out}. Use it as --vectors {out}"


_MESSAGES: dict[str, Callable[[Any, OptionValues], str]] = {
    "annotate": _after_annotate,
    "new_study": _after_new_study,
    "set_study": _after_set_study,
    "collect_study": _after_collect_study,
    "export_study": _after_export_study,
    "simulate_study": _after_simulate_study,
    "study_timing": _after_study_timing,
    "sound_changes": _after_sound_changes,
    "train_vectors": _after_train_vectors,
}
