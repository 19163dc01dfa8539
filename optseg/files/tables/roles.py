"""Which of a table's columns holds what: the participant, the item, the response."""

from collections.abc import Callable, Collection, Mapping, Sequence

from optseg.core.errors import OptsegError, listing, unknown
from optseg.core.spelling import option
from optseg.files.tables.table import Table


def role_columns(
    table: Table,
    usual: Mapping[str, Sequence[str]],
    named: Mapping[str, str],
    field: str,
    *,
    needed: Collection[str] = (),
    unambiguous: Collection[str] = (),
    parse: Callable[[str, str], list[str]] | None = None,
) -> dict[str, list[str]]:
    """For each role, what the user `named` in the option `field`, or else its first `usual` name.

    A role without a column is left out, unless it is `needed`. An `unambiguous` role has none if
    several of its usual names are there. `parse` gets a role and what was named for it, where that
    may stand for several columns.
    """
    for role in named.keys() - usual.keys():
        raise unknown(f"role in {option(field)}", role, usual)
    found = {}
    for role, names in usual.items():
        if role in named:
            found[role] = parse(role, named[role]) if parse else [table.column(named[role])]
            continue
        is_unsure = role in unambiguous and sum(bool(table.find_first([n])) for n in names) > 1
        if not is_unsure and (column := table.find_first(names)):
            found[role] = [column]
        elif role in needed:
            raise OptsegError(
                f"Which column of {table.name} holds the {role}? Name it with "
                f"{option(field, f'{role}=COLUMN')}. There are: {listing(table.columns, 20)}."
            )
    return found
