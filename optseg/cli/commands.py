"""A command for each step, made from its spec."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import optseg
from optseg.cli.endings import ENDINGS
from optseg.cli.windows_paths import output_paths_as_meant, with_paths_as_meant
from optseg.core.errors import OptsegError, listing
from optseg.core.spec import Option
from optseg.core.spelling import Spelling, spelled_by
from optseg.core.step import Step, steps

_RECIPE = "Run a recipe.toml again, in place of other options."


def flag(option: Option) -> str:
    return "--" + option.name.replace("_", "-")


class Flags(Spelling):
    """The terminal's way to name options and steps. `own` are the steps of the command in use."""

    separator = " "

    def __init__(self, own: list[Step]) -> None:
        every = [option for step in [*steps().values(), *own] for option in step.options]
        self.options = {option.field: option for option in every}

    def option(self, name: str, value: object) -> str:
        known = self.options.get(name)
        spelled = f"--{name.replace('_', '-')}" if known is None else flag(known)
        if known is not None and known.is_argument:
            spelled = known.name.upper()
        if value is None or value is True:
            return spelled
        return f"{spelled}{'=' if str(value).startswith('-') else ' '}{quoted_for_shell(value)}"

    def command(self, step: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        spelling = Flags([own := steps()[step]])
        parts = [
            *map(quoted_for_shell, arguments),
            *(spelling.option(*pair) for pair in options.items()),
        ]
        return " ".join(["optseg", own.command, *parts])


def quoted_for_shell(value: object) -> str:
    text = str(value).replace('"', '\\"')
    return f'"{text}"' if set(text) & set(" \\&|<>();'*?") else text


def _parameter(name: str, kind: Any, declared: Any, default: Any = None) -> inspect.Parameter:
    annotation = Annotated[kind, declared]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _takes_one_value(option: Option) -> bool:
    """Return whether it takes one value. Typer would keep the last of several, in silence."""
    return not (option.takes.many or option.is_argument or option.takes.typed is bool)


def _only_value(name: str, values: list[Any]) -> Any:
    if len(set(values)) > 1:
        raise OptsegError(
            f"{name} takes one value, and it was given {listing(values)}. Nothing was done. Give "
            "one, or run the command once for each."
        )
    return values[0]


def _from_option(option: Option) -> inspect.Parameter:
    """None stands for an option that was not given. The spec has the defaults and the checks."""
    takes = option.takes
    typed = str if takes.typed in (int, float) else takes.typed  # the spec reads numbers
    is_list = takes.many or _takes_one_value(option)
    kind: Any = list[typed] if is_list else typed  # type: ignore[valid-type]
    help = option.help + " Repeatable." * (takes.many == "repeats" and not option.is_argument)
    if option.is_argument:
        declared = typer.Argument(metavar=option.name.upper(), help=help, show_default=False)
    else:
        shown = None if kind is bool else option.info.title or takes.shown
        declared = typer.Option(flag(option), metavar=shown, help=help, show_default=False)
    return _parameter(f"given_{option.name}", kind | None, declared)


def _chosen(own: list[Step], given: dict[str, Any]) -> Step:
    """`lists` and `nonwords` refill a folder with --from, and `power` may be of a rating study."""
    lists = given.get("lists")
    is_study = isinstance(lists, Path) and (lists.expanduser() / "study.toml").is_file()
    is_rated = is_study and given.keys().isdisjoint({"effect", "d"})
    return own[-1] if "from" in given or "replace" in given or is_rated else own[0]


def _refuse_others(given: dict[str, Any], options: dict[str, Option], why: str) -> None:
    """An option that would be ignored is refused instead."""
    if given:
        names = [
            o.name.upper() if o.is_argument else flag(o) for o in map(options.__getitem__, given)
        ]
        raise OptsegError(f"{why}. Leave out {listing(names)}.")


def _run(own: list[Step], given: dict[str, Any], recipe: Path | None) -> Any:
    step, options = _chosen(own, given), _options_of(own)
    if recipe is not None:
        from optseg.files.recipe import read_recipe

        recorded = {name: given[name] for name in given if options[name].is_recorded}
        _refuse_others(recorded, options, "--recipe takes its settings from the recipe")
        if (step := steps()[read_recipe(recipe, **given)[0].step]) not in own:
            raise OptsegError(f"{recipe} is a recipe for `optseg {step.command}`.")
        return optseg.repeat(recipe, **given)
    fields = {option.name: option.field for option in step.options}
    others = {name: value for name, value in given.items() if name not in fields}
    _refuse_others(others, options, f"This will {step.summary[0].lower()}{step.summary[1:-1]}")
    return step.run(step.spec.of({fields[name]: value for name, value in given.items()}))


def _options_of(own: list[Step]) -> dict[str, Option]:
    options: dict[str, Option] = {}
    for option in (option for step in own for option in step.options):
        options.setdefault(option.name, option)
    return options


def command_of(own: list[Step]) -> Callable[..., None]:
    """One command for these steps. The first is the usual one."""
    options, first = _options_of(own), own[0]

    def command(out: Any = None, overwrite: bool = False, recipe: Any = None, **typed: Any) -> None:
        given = {name.removeprefix("given_"): v for name, v in typed.items() if v not in (None, [])}
        if sys.platform == "win32":
            for name, value in given.items():
                if name == "out":
                    given[name] = output_paths_as_meant(value)
                else:
                    given[name] = with_paths_as_meant(value, bool(options[name].takes.many))
            out, recipe = output_paths_as_meant(out), with_paths_as_meant(recipe, False)
        given |= {n: ",".join(v) for n, v in given.items() if options[n].takes.many == "commas"}
        for name in given:
            if _takes_one_value(options[name]):
                given[name] = _only_value(flag(options[name]), given[name])
        out = _only_value("--out", out) if out else None
        recipe = _only_value("--recipe", recipe) if recipe else None
        with spelled_by(Flags([*own, _chosen(own, given)])):
            if not first.is_saved:
                return print(
                    ENDINGS.get(first.name, lambda own, _: own)(_run(own, given, recipe), given)
                )
            from optseg.files.folders import check_free

            check_free(out, overwrite)
            result = _run(own, given, recipe)
            report = result.save(out, overwrite=overwrite) / "report.html"
            print(f"{result}\n\nSaved in {out}.{f' Open {report} in a browser.' * report.exists()}")

    parameters = [_from_option(option) for option in options.values()]
    if first.has_recipe:
        parameters.append(
            _parameter("recipe", list[Path] | None, typer.Option(metavar="FILE", help=_RECIPE))
        )
    if first.is_saved:
        out = typer.Option(metavar="DIR", help="The folder to write.")
        again = typer.Option("--overwrite", help="Replace earlier output.")
        parameters.append(_parameter("out", list[Path], out, inspect.Parameter.empty))
        parameters.append(_parameter("overwrite", bool, again, False))
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = first.summary
    return command
