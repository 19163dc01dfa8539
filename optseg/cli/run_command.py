"""Running the step that a command stands for, saving its result and printing what it did."""

import gc
import sys
from pathlib import Path
from typing import Any

from optseg.cli.command_options import only_value, options_of, refuse_options, values_for_spec
from optseg.cli.flags import TerminalStyle
from optseg.cli.messages import closing_message
from optseg.cli.windows_paths import output_paths_as_meant, with_paths_as_meant
from optseg.core.option_names import using_option_style
from optseg.core.registry import terminal_function
from optseg.core.spec import Option
from optseg.core.step import Step
from optseg.files.folders import check_folder_free


def run_command(
    command_steps: list[Step],
    typed_values: dict[str, Any],
    out_paths: list[Path] | None,
    overwrite: bool,
    recipe_paths: list[Path] | None,
) -> None:
    """Run one of a command's steps, save its result if it has one, and print what it did.

    `typed_values` has the steps' options by name, as Typer parsed them. The other arguments are
    what was typed for --out, --overwrite and --recipe.
    """
    if sys.platform == "win32":
        out_paths = output_paths_as_meant(out_paths)
        recipe_paths = with_paths_as_meant(recipe_paths, takes_many=False)
    options = options_of(command_steps)
    values = values_for_spec(typed_values, options)
    out = only_value("--out", out_paths)
    recipe = only_value("--recipe", recipe_paths)
    step = _choose_step(command_steps, values)
    with using_option_style(TerminalStyle([*command_steps, step])):
        if step.is_saved:
            # Searching the libraries and word lists for garbage would take a tenth of a second.
            # The window and the servers keep a lower threshold, so that their pauses stay short.
            gc.set_threshold(1_000_000)
            check_folder_free(out, overwrite)
        if recipe is None:
            result = _run_step(step, values, options)
        else:
            result = terminal_function("repeat_recipe")(recipe, values, command_steps)
        if step.is_saved:
            _save_and_print(result, out, overwrite)
        else:
            print(closing_message(step.name, result, values))


def _choose_step(command_steps: list[Step], values: dict[str, Any]) -> Step:
    """Return the step that the given options ask for: the command's first, or else its last.

    `lists`, `nonwords` and `primes` replace items if they get --from or --replace. `power` gives
    the expected reliability if it gets a study and no effect.
    """
    if "from" in values or "replace" in values:
        return command_steps[-1]
    lists = values.get("lists")
    is_study = isinstance(lists, Path) and (lists.expanduser() / "study.toml").is_file()
    if is_study and "effect" not in values and "d" not in values:
        return command_steps[-1]
    return command_steps[0]


def _run_step(step: Step, values: dict[str, Any], command_options: dict[str, Option]) -> Any:
    """Run a step on the given values, and refuse options of the command's other step."""
    fields = {option.name: option.field for option in step.options}
    unused = [command_options[name] for name in values if name not in fields]
    purpose = step.summary[0].lower() + step.summary[1:-1]
    refuse_options(unused, f"This will {purpose}")
    return step.run(step.spec.from_values({fields[name]: value for name, value in values.items()}))


def _save_and_print(result: Any, out: Path, overwrite: bool) -> None:
    """Save a result in the folder `out`, and print its summary and where it is."""
    report = result.save(out, overwrite=overwrite) / "report.html"
    message = f"{result}\n\nSaved in {out}."
    if report.exists():
        message += f" Open {report} in a browser."
    print(message)
