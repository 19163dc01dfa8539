"""The command, and the Python, that would make a folder again."""

import os
from pathlib import Path
from typing import Any

from optseg.app import project
from optseg.cli.flags import TerminalStyle, quoted_for_shell
from optseg.core.arguments import join_commas
from optseg.core.numbers import cell_text
from optseg.core.spec import Option
from optseg.core.step import Step, steps
from optseg.files.recipe import Recipe, find_recipe


def code_to_repeat(folder: str) -> tuple[str, str] | None:
    """Return a terminal command and a Python script that each make a folder's result again.

    Both are to be run in the project's folder, and save the result under a free name. Return None
    if the folder has no recipe.
    """
    recipe = find_recipe(project.path_of(folder))
    if recipe is None:
        return None
    step = steps()[recipe.step]
    out = project.free_name(f"{Path(folder).name or 'result'}-again")
    values = recipe_values(folder, recipe)
    if step.name == "new_study":
        values["folder"] = out
    elif step.name == "simulate_study":
        values["overwrite"] = True
    if values.keys() <= {option.field for option in step.options}:
        command, python = _code_with_options(step, values, out)
    else:  # only a recipe can say what the version before it was
        command, python = _code_with_recipe(step, f"{folder}/recipe.toml", out)
    imports = "from pathlib import Path\n\nimport optseg" if "[Path(" in python else "import optseg"
    return command, f"{imports}\n\n{python}"


def recipe_values(folder: str, recipe: Recipe) -> dict[str, Any]:
    """Return the options in a folder's recipe that differ from their defaults, by spec field.

    The recipe's paths start at its folder. Here they start at the project.
    """

    def path_from_project(name: str) -> str:
        """Return a file's path from the project. What is no file is a model's name, and stays."""
        if not (project.root() / folder / name).exists():
            return name
        return Path(os.path.normpath(Path(folder, name))).as_posix()

    files: dict[str, Any] = {}
    for name, paths in recipe.files.items():
        if isinstance(paths, list):
            files[name] = [path_from_project(path) for path in paths]
        else:
            files[name] = path_from_project(paths)
    recorded = recipe.settings | files
    values = {
        option.field: recorded[option.name]
        for option in steps()[recipe.step].spec.options()
        if recorded.get(option.name, option.default) != option.default
    }
    if len(set(values.get("sizes", []))) == 1:
        values["size"] = values.pop("sizes")[0]
    if "pictures" in files:
        values["pictures"] = files["pictures"]
    return values


def _code_with_options(step: Step, values: dict[str, Any], out: str) -> tuple[str, str]:
    """Return a command and a Python call that spell out these options, and save to `out`."""
    flags = TerminalStyle([step])
    words = ["optseg", step.command]
    python_lines = []
    for option in step.options:
        if option.field not in values:
            continue
        arguments = _terminal_arguments(option, values[option.field])
        if option.is_argument:
            words += [quoted_for_shell(argument) for argument in arguments]
        else:
            words += [flags.option(option.field, argument) for argument in arguments]
        python_lines.append(f"    {option.field}={_python_literal(option, arguments)},\n")
    python = f"optseg.{step.name}(\n{''.join(python_lines)})"
    if step.is_saved:
        words.append(flags.option("out", out))
        python += f".save({out!r})"
    return " ".join(words), python


def _code_with_recipe(step: Step, recipe_path: str, out: str) -> tuple[str, str]:
    """Return a command and a Python call that repeat a recipe file, and save to `out`."""
    flags = TerminalStyle([step])
    if step.is_saved:
        destination = flags.option("out", out)
        python = f"optseg.repeat({recipe_path!r}).save({out!r})"
    else:
        destination = quoted_for_shell(out)
        python = f"optseg.repeat({recipe_path!r}, folder={out!r})"
    return f"optseg {step.command} {flags.option('recipe', recipe_path)} {destination}", python


def _terminal_arguments(option: Option, value: Any) -> list[Any]:
    """Return an option's value as a user would type it, once for each time that its flag is given.

    For example, the weights {"letters": 1, "zipf": 2} become ["letters,zipf:2"].
    """
    if option.field == "match" and isinstance(value, dict):
        value = [
            name if weight == 1 else f"{name}:{cell_text(weight)}" for name, weight in value.items()
        ]
    elif option.field == "by":  # the step splits it, so quotation marks would join its columns
        return [value[0] if len(value) == 1 else join_commas(value)]
    elif isinstance(value, dict):
        value = [f"{key}={entry}" for key, entry in value.items()]
    if not isinstance(value, list):
        return [value]
    return value if option.input_type.multiple == "repeats" else [join_commas(value)]


def _python_literal(option: Option, arguments: list[Any]) -> str:
    """Write an option's terminal arguments as the Python source of its value."""
    if option.input_type.multiple != "repeats":
        return repr(arguments[0])
    if option.input_type.in_terminal is not Path:
        return repr(arguments)
    # A list of texts could be taken for the items themselves.
    paths = [f"Path({name!r})" for name in arguments]
    return f"[{', '.join(paths)}]"
