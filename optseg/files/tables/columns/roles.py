"""Which of a table's columns holds what: the participant, the item, the response."""

from collections.abc import Callable, Collection, Mapping, Sequence

from optseg.core.errors import OptsegError, listing, unknown_name_error
from optseg.core.option_names import option
from optseg.files.tables.table import Table


def role_columns(
    table: Table,
    usual_names: Mapping[str, Sequence[str]],
    user_names: Mapping[str, str],
    option_field: str,
    *,
    needed: Collection[str] = (),
    parse: Callable[[str, str], list[str]] | None = None,
) -> dict[str, list[str]]:
    """Return the columns that have each role, such as {"participant": ["subject"]}.

    A role's column is the one that the user named for it in the option `option_field`, or else the
    first of its `usual_names` that the table has. A role without a column is left out, or refused
    if it is `needed`. Give `parse` if what the user named may stand for several columns: it gets
    the role and that text, and returns the columns.
    """
    for role in user_names:
        if role not in usual_names:
            raise unknown_name_error(f"role in {option(option_field)}", role, usual_names)
    columns_by_role = {}
    for role, names in usual_names.items():
        if role in user_names:
            name = user_names[role]
            columns_by_role[role] = parse(role, name) if parse else [table.require_column(name)]
        elif column := table.find_first_column(names):
            columns_by_role[role] = [column]
        elif role in needed:
            raise OptsegError(
                f"Which column of {table.name} holds the {role}? Name it with "
                f"{option(option_field, f'{role}=COLUMN')}. There are: "
                f"{listing(table.columns, 20)}."
            )
    return columns_by_role
