"""JSON records, as jsPsych and JATOS save them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from optseg.core.errors import OptsegError
from optseg.files.tables.rows import EXACT_FLOAT_LIMIT, Row, check_shape, clean_cell, nonempty_rows

_START_OF_RECORD = re.compile(r'[\s\[]*\{\s*"[^"\n]*"\s*:')
_GAP_BETWEEN_VALUES = re.compile(r"[\s,]*")
_KEYS_OF_NESTED_RECORDS = ("trials", "data", "results")


def is_json(text: str, extension: str) -> bool:
    """Return whether a file holds JSON records, going by its extension or by how it starts."""
    if extension in (".json", ".jsonl", ".ndjson"):
        return True
    return _START_OF_RECORD.match(text) is not None or text.strip() == "["


def json_rows(name: str, text: str) -> list[Row]:
    """Return JSON records as rows. Row 0 has all their keys, and row n has the n-th record."""
    values = _top_level_values(name, _without_empty_runs(text))
    records = [record for value in values for record in _flat_records(name, value)]
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_shape(name, len(records) + 1, len(keys))
    body = (
        (number, [_json_cell(record.get(key)) for key in keys])
        for number, record in enumerate(records, 1)
    )
    return [(0, list(map(clean_cell, keys))), *nonempty_rows(body)]


def _without_empty_runs(text: str) -> str:
    """Blank the lone "[" that an abandoned run leaves in a JATOS file with a line for each run."""
    lines = text.split("\n")
    outer_characters = {
        line[:1] + line[-1:] for line in map(str.strip, lines) if line not in ("", "[")
    }
    if not outer_characters <= {"{}", "[]"}:
        return text  # One value runs over several lines, so a lone "[" may be a part of it.
    return "\n".join("" if line.strip() == "[" else line for line in lines)


def _top_level_values(name: str, text: str) -> Iterator[Any]:
    """Yield each JSON value in a text, which may hold one, or one for each participant or trial."""
    decoder = json.JSONDecoder()
    position = 0
    while True:
        gap = _GAP_BETWEEN_VALUES.match(text, position)
        if gap is None or gap.end() >= len(text):
            return
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            raise OptsegError(f"{name} is not whole JSON: {error}.") from error
        yield value


def _flat_records(name: str, value: Any) -> Iterator[dict[str, Any]]:
    """Yield the records in a JSON value, however deep in lists they lie.

    A record with a list of records under "trials", "data" or "results" stands for those, and each
    of them gets its other fields too.
    """
    if isinstance(value, list):
        for element in value:
            yield from _flat_records(name, element)
        return
    if not isinstance(value, dict):
        raise OptsegError(f'{name} should hold a list of records, as in [{{"item": "cat"}}].')
    for nested_key in _KEYS_OF_NESTED_RECORDS:
        if _is_list_of_records(value.get(nested_key)):
            shared_fields = {key: field for key, field in value.items() if key != nested_key}
            for record in _flat_records(name, value[nested_key]):
                yield shared_fields | record
            return
    yield value


def _is_list_of_records(value: Any) -> bool:
    """Return whether a JSON value is a list whose first element is an object."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _json_cell(value: Any) -> str | float:
    """Return a JSON value as a cell: a text, a float, "" for null, and otherwise its JSON."""
    if isinstance(value, str):
        return clean_cell(value)
    if type(value) in (int, float) and abs(value) < EXACT_FLOAT_LIMIT:
        return float(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
