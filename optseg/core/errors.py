"""The one exception that users see, its wording, and checks that every step needs."""

import secrets
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from importlib.util import find_spec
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


def listing(things: Iterable[object], most: int = 10, last: str = "and") -> str:
    """Join things as a sentence would: "a, b and c", or "a, b and 7 more"."""
    words = [str(thing) for thing in things]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(text: object) -> str:
    return f'"{text}"'


def counted(count: int, noun: str) -> str:
    """ "1 word", "2,000 words"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def remarks(notes: Iterable[str], warnings: Iterable[str] = ()) -> list[str]:
    """The lines that end a result's summary."""
    return [f"Note: {text}" for text in notes] + [f"Warning: {text}" for text in warnings]


def unknown(kind: str, given: object, allowed: Iterable[str]) -> OptsegError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(dict.fromkeys(allowed))
    lowered = {name.lower(): name for name in names}
    near = get_close_matches(str(given).lower(), lowered, n=1)
    hint = f' Did you mean "{lowered[near[0]]}"?' if near else ""
    return OptsegError(
        f'There is no {kind} "{given}".{hint} Choose from: {listing(names, 40, "or")}.'
    )


def file_fault(error: OSError, unnamed: str) -> str:
    """`unnamed` stands for a file that the error does not name."""
    hint = " If it is open in another program, close it." * isinstance(error, PermissionError)
    return f"{error.strerror or error}: {error.filename or unnamed}.{hint}"


def require(module: str, purpose: str, extra: str) -> None:
    if find_spec(module) is None:
        from optseg.core.extras import command_to_add  # it would slow down every start

        raise OptsegError(
            f"{purpose} needs {module}. Close optseg, and run: {command_to_add(extra)}"
        )


def check_choice(kind: str, given: object, allowed: Sequence[str]) -> None:
    if given not in allowed:
        raise unknown(kind, given, allowed)


def check_effort(effort: float) -> None:
    if not (isinstance(effort, Real) and 0 < effort <= 10_000):
        raise OptsegError(f"The effort is {effort}. It must be above 0 and at most 10,000.")


def check_seed(seed: int | None) -> int:
    """The seed, or a fresh one that is short enough to quote in a paper."""
    if seed is None:
        return secrets.randbelow(1_000_000)
    if not (isinstance(seed, Integral) and 0 <= seed < 2**63):
        raise OptsegError(f"The seed is {seed}. It must be a whole number from 0 to 2**63 - 1.")
    return int(seed)
