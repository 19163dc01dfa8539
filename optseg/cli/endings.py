"""What the terminal prints after a step that returns something other than a Result."""

from collections.abc import Callable
from typing import Any

import optseg
from optseg.core.errors import counted

Given = dict[str, Any]


def _annotated(table: Any, given: Given) -> str:
    if "out" not in given:
        return f"{table.to_string(index=False, max_rows=40)}\n\nTo save it, add --out FILE."
    return f"Saved {counted(len(table), 'item')} in {given['out']}."


def _new_study(folder: Any, _: Given) -> str:
    from optseg.experiment.design import stored_design
    from optseg.experiment.study import load_study

    study = load_study(folder)
    trials = counted(len(stored_design(study, []).of(1)), "trial")
    return (
        f"Made a {study.settings.task} study, with {trials} for each of "
        f"{counted(study.settings.participants, 'participant')}.\n"
        f"Change it with `optseg study set`, or in {folder / 'study.toml'}.\n"
        f'Put in your own consent form. Then try it: optseg study run "{folder}" --pilot\n'
        f'Or in a browser: optseg study serve "{folder}" --pilot'
    )


def _collected(outcomes: Any, given: Given) -> str:
    new, longer, known = (
        (outcomes["outcome"] == name).sum() for name in ("new", "longer", "known")
    )
    lines = [f"Raters: {new} new, {longer} with more trials, {known} here already."]
    if withdrawn := (outcomes["outcome"] == "withdrawn").sum():
        lines.append(f"Withdrawn, and so not collected: {withdrawn}.")
    return "\n".join([*lines, "", repr(optseg.study_status(given["folder"]))])


def _exported(out: Any, given: Given) -> str:
    if out.is_file():
        return (
            f"Import {out} in JATOS, and give participants its General Multiple link.\n"
            f'Once it has results, export them: optseg study collect "{given["folder"]}" '
            "results.zip"
        )
    return (
        f"Open {out / 'experiment.psyexp'} in PsychoPy Builder.\n"
        f'Once it has data: optseg analyse "{out / "data"}" --out results'
    )


def _changes(table: Any, given: Given) -> str:
    lines = [f"{r.probability:6.1%}  {r.becomes:<5} {r.description}" for r in table.itertuples()]
    return "\n".join([f"If {given['sound']} changes, it becomes:", *lines])


ENDINGS: dict[str, Callable[[Any, Given], object]] = {
    "annotate": _annotated,
    "new_study": _new_study,
    "set_study": lambda folder, _: optseg.study_status(folder),
    "collect_study": _collected,
    "export_study": _exported,
    "simulate_study": lambda out, _: (
        f"Simulated responses, and what they were made from, are in {out}."
    ),
    "study_timing": lambda table, _: f"{table.to_string(index=False)}\n\n{table.attrs['verdict']}",
    "sound_changes": _changes,
    "train_vectors": lambda out, _: f"Saved {out}. Use it as --vectors {out}",
}
