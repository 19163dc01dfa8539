"""The one exception that users see, its wording, and checks that every step needs."""

import secrets
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral, Real


class OptsegError(ValueError):
    """A request or file that optseg cannot use. The message says why, and what would work.

    Examples
    --------
    >>> try:
    ...     optseg.make_lists(size=10, n_lists=0)
    ... except optseg.OptsegError as error:
    ...     "n_lists" in str(error)
    True
    """


def listing(things: Iterable[object], max_named: int = 10, conjunction: str = "and") -> str:
    """Join things as a sentence would: "a, b and c", or "a, b and 7 more" if there are too many."""
    words = [str(thing) for thing in things]
    if len(words) > max_named:
        words[max_named:] = [f"{len(words) - max_named:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def quoted(text: object) -> str:
    """Return the text between straight double quotation marks."""
    return f'"{text}"'


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, which gains an s unless the count is 1: "2,000 words"."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {noun}s"


def only_counted(count: int, noun: str) -> str:
    """Return a count that falls short, with its noun: "only 2 words", or "no words" for 0."""
    if count == 0:
        return f"no {noun}s"
    return f"only {counted(count, noun)}"


def note_and_warning_lines(notes: Iterable[str], warnings: Iterable[str] = ()) -> list[str]:
    """Return the lines "Note: ..." and "Warning: ..." that end a result's summary."""
    return [f"Note: {text}" for text in notes] + [f"Warning: {text}" for text in warnings]


def unknown_name_error(noun: str, name: object, allowed: Iterable[str]) -> OptsegError:
    """Return the error for a name that does not exist, with the nearest one and all the choices.

    `noun` says what the name should stand for, such as "column".
    """
    choices = list(dict.fromkeys(allowed))
    by_lower_case = {choice.lower(): choice for choice in choices}
    message = f'There is no {noun} "{name}".'
    if nearest := get_close_matches(str(name).lower(), by_lower_case, n=1):
        message += f' Did you mean "{by_lower_case[nearest[0]]}"?'
    return OptsegError(f"{message} Choose from: {listing(choices, 40, 'or')}.")


def describe_os_error(error: OSError, default_name: str) -> str:
    """Return a message for the user about a file that could not be read or written.

    `default_name` stands for the file if the error does not name it.
    """
    message = f"{error.strerror or error}: {error.filename or default_name}."
    if isinstance(error, PermissionError):
        message += " If it is open in another program, close it."
    return message


def check_choice(noun: str, name: object, allowed: Sequence[str]) -> None:
    """Refuse a name that is not among those allowed. `noun` says what it should stand for."""
    if name not in allowed:
        raise unknown_name_error(noun, name, allowed)


def check_effort(effort: float) -> None:
    """Refuse an effort for a search that is not a number above 0 and at most 10,000."""
    if not (isinstance(effort, Real) and 0 < effort <= 10_000):
        raise OptsegError(f"The effort is {effort}. It must be above 0 and at most 10,000.")


def check_seed(seed: int | None) -> int:
    """Return the seed if it is valid. For None, draw one that is short enough for a paper."""
    if seed is None:
        return secrets.randbelow(1_000_000)
    if not (isinstance(seed, Integral) and 0 <= seed < 2**63):
        raise OptsegError(f"The seed is {seed}. It must be a whole number from 0 to 2**63 - 1.")
    return int(seed)
