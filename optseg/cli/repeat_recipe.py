"""The work of --recipe. It stands alone so that a mistyped option is refused without pandas."""

from pathlib import Path
from typing import Any

from optseg.cli.command_options import options_of, refuse_options
from optseg.core.errors import OptsegError
from optseg.core.step import Step, steps
from optseg.files.recipe import read_recipe
from optseg.files.result import repeat


def repeat_recipe(recipe: Path, values: dict[str, Any], command_steps: list[Step]) -> Any:
    """Run a recipe again. Refuse one of another command, and options that the recipe has too."""
    options = options_of(command_steps)
    recorded = [options[name] for name in values if options[name].is_recorded]
    refuse_options(recorded, "--recipe takes its settings from the recipe")
    stored, _ = read_recipe(recipe, **values)
    step = steps()[stored.step]
    if step not in command_steps:
        raise OptsegError(f"{recipe} is a recipe for `optseg {step.command}`.")
    return repeat(recipe, **values)
