"""Ask before something that cannot be undone."""

from optseg.core.errors import OptsegError
from optseg.core.option_names import option


def confirm(consequences: str, question: str) -> None:
    """Ask a question in the terminal or notebook, and raise an error unless the answer is yes."""
    try:
        answer = input(f"{consequences}\n\n{question} [y/N] ")
    except (EOFError, OSError) as error:
        raise OptsegError(
            "Nothing was changed, because there is nobody to ask. To go ahead without being "
            f"asked, add {option('yes', True)}."
        ) from error
    if answer.strip().lower() not in ("y", "yes"):
        raise OptsegError("Nothing was changed, because you did not answer yes.")
