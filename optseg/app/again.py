"""The command, and the Python, that would make a folder again."""

import os
from pathlib import Path
from typing import Any

from optseg.app import project
from optseg.cli.commands import Flags, quoted_for_shell
from optseg.core.arguments import join_commas
from optseg.core.numbers import as_text
from optseg.core.spec import Option
from optseg.core.step import Step, steps
from optseg.files.recipe import Recipe, recipe_in


def values_of(folder: str, recipe: Recipe) -> dict[str, Any]:
    """By field, those that are not the default, with paths from the project."""

    def from_project(name: str) -> str:
        is_file = (project.root() / folder / name).exists()  # or it is the name of a model
        return Path(os.path.normpath(Path(folder, name))).as_posix() if is_file else name

    files = {
        name: list(map(from_project, own)) if isinstance(own, list) else from_project(own)
        for name, own in recipe.files.items()
    }
    given, options = recipe.settings | files, steps()[recipe.step].spec.options()
    values = {o.field: given[o.name] for o in options if given.get(o.name, o.default) != o.default}
    if len(set(values.get("sizes", []))) == 1:
        values["size"] = values.pop("sizes")[0]
    return values | ({"pictures": files["pictures"]} if "pictures" in files else {})


def _typed(option: Option, value: Any) -> list[Any]:
    if option.field == "match" and isinstance(value, dict):
        value = [
            name if weight == 1 else f"{name}:{as_text(weight)}" for name, weight in value.items()
        ]
    elif option.field == "by":  # the step splits it, so quotation marks would join its columns
        return [value[0] if len(value) == 1 else join_commas(value)]
    elif isinstance(value, dict):
        value = [f"{name}={own}" for name, own in value.items()]
    if not isinstance(value, list):
        return [value]
    return value if option.takes.many == "repeats" else [join_commas(value)]


def _in_python(option: Option, typed: list[Any]) -> str:
    if option.takes.many != "repeats":
        return repr(typed[0])
    if option.takes.typed is not Path:
        return repr(typed)
    # A list of texts could be taken for the items themselves.
    return f"[{', '.join(f'Path({name!r})' for name in typed)}]"


def _spelled_out(step: Step, values: dict[str, Any], out: str) -> tuple[str, str]:
    flags, words, lines = Flags([step]), ["optseg", step.command], []
    for option in (option for option in step.options if option.field in values):
        typed = _typed(option, values[option.field])
        words += [
            quoted_for_shell(own) if option.is_argument else flags.option(option.field, own)
            for own in typed
        ]
        lines.append(f"    {option.field}={_in_python(option, typed)},\n")
    call = f"optseg.{step.name}(\n{''.join(lines)})"
    if not step.is_saved:
        return " ".join(words), call
    return " ".join([*words, flags.option("out", out)]), f"{call}.save({out!r})"


def code_for(folder: str) -> tuple[str, str] | None:
    """To be run in the project's folder. Neither replaces anything."""
    if (recipe := recipe_in(project.path_of(folder))) is None:
        return None
    step, out = steps()[recipe.step], project.free_name(f"{Path(folder).name or 'result'}-again")
    values, flags = values_of(folder, recipe), Flags([step])
    values |= {"folder": out} if step.name == "new_study" else {}
    values |= {"overwrite": True} if step.name == "simulate_study" else {}
    if values.keys() <= {option.field for option in step.options}:
        command, python = _spelled_out(step, values, out)
    else:  # only a recipe can say what the version before it was
        path = f"{folder}/recipe.toml"
        where = flags.option("out", out) if step.is_saved else quoted_for_shell(out)
        command = f"optseg {step.command} {flags.option('recipe', path)} {where}"
        python = f"optseg.repeat({path!r}" + (
            f").save({out!r})" if step.is_saved else f", folder={out!r})"
        )
    imports = "from pathlib import Path\n\nimport optseg" if "[Path(" in python else "import optseg"
    return command, f"{imports}\n\n{python}"
