"""How the terminal writes options and steps in its help and its messages."""

from optseg.core.option_names import OptionStyle
from optseg.core.spec import Option
from optseg.core.step import Step, steps

_SPECIAL_IN_SHELLS = set(" \\&|<>();'*?")


def flag(option: Option) -> str:
    """Return the option's flag, such as --n-lists."""
    return _flag_named(option.name)


def flag_or_argument(option: Option) -> str:
    """Return the option's flag, or its name in capitals if it is given without a flag."""
    if option.is_argument:
        return option.name.upper()
    return flag(option)


def quoted_for_shell(value: object) -> str:
    """Return a value as it must be typed, in double quotes if a shell would split or change it."""
    text = str(value).replace('"', '\\"')
    if set(text) & _SPECIAL_IN_SHELLS:
        return f'"{text}"'
    return text


class TerminalStyle(OptionStyle):
    """The terminal's way to write options and steps."""

    separator = " "

    def __init__(self, preferred_steps: list[Step]) -> None:
        """Look options up in all steps. Where they disagree, the last of `preferred_steps` wins."""
        all_steps = [*steps().values(), *preferred_steps]
        self.options = {option.field: option for step in all_steps for option in step.options}

    def option(self, name: str, value: object) -> str:
        """Return the flag of the field `name`, with its value unless that is None or True."""
        if name in self.options:
            written = flag_or_argument(self.options[name])
        else:
            written = _flag_named(name)
        if value is None or value is True:
            return written
        # After a space, a value such as -30 would be taken for another flag.
        joiner = "=" if str(value).startswith("-") else " "
        return f"{written}{joiner}{quoted_for_shell(value)}"

    def command(self, step: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        """Return the command line that runs a step with these arguments and options."""
        named_step = steps()[step]
        style = TerminalStyle([named_step])
        words = ["optseg", named_step.command]
        words += [quoted_for_shell(argument) for argument in arguments]
        words += [style.option(name, value) for name, value in options.items()]
        return " ".join(words)


def _flag_named(name: str) -> str:
    """Return a name such as n_lists as the flag --n-lists."""
    return "--" + name.replace("_", "-")
