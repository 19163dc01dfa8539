"""The built-in pool of first names."""

from dataclasses import replace

from optseg.core.errors import OptsegError
from optseg.files.tables import Table, read_table
from optseg.languages.language import Language


def first_names_table(language: Language) -> Table:
    """Return the language's built-in first names, without offensive ones. Refuse if it has none.

    They come as a table, like a user's items, because they have columns of their own.
    """
    if language.first_names is None:
        raise OptsegError(f"No first names are built in for {language.name}. Give a file of them.")
    names = language.first_names()
    is_harmless = [name not in language.offensive for name in names["name"]]
    table = read_table(names[is_harmless])
    return replace(table, name=f"the first names of {language.names_source}")
