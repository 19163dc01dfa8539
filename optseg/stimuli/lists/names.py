"""The built-in pool of first names."""

from dataclasses import replace

from optseg.core.errors import OptsegError
from optseg.files.tables import Table, read_table
from optseg.languages.language import Language


def name_pool(own: Language) -> Table:
    """First names come as a table, because they have columns of their own."""
    if own.first_names is None:
        raise OptsegError(f"No first names are built in for {own.name}. Give a file of them.")
    names = own.first_names()
    table = read_table(names[[name not in own.offensive for name in names["name"]]])
    return replace(table, name=f"the first names of {own.names_source}")
