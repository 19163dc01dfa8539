"""Replace some nonwords, and keep the rest, which someone has read already."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from optseg.core.arguments import PathLike, split_commas
from optseg.core.errors import OptsegError, check_seed, listing
from optseg.files.tables import Reader, Sheets, TableLike
from optseg.stimuli.nonwords.make import build, words_and_design
from optseg.stimuli.nonwords.result import Nonwords
from optseg.stimuli.nonwords.settings import read_request


def replace_nonwords(
    folder: PathLike,
    rejected: str | Sequence[str] | None = None,
    *,
    words: TableLike | None = None,
    sheet: Sheets = None,
    seed: int | None = None,
) -> Nonwords:
    """New nonwords for the `rejected` ones in `folder`, and for any new ones among `words`."""
    request, names = read_request(folder), [name.lower() for name in split_commas(rejected)]
    reader = Reader(sheet)
    earlier = reader.read(Path(folder) / "nonwords.csv")
    templates, nonwords = (earlier.text(earlier.column(c)).str.lower() for c in ("word", "nonword"))
    if not names and words is None:
        raise OptsegError("Name the nonwords to replace, as in --replace a,b, or give new words.")
    if absent := [name for name in names if name not in set(nonwords)]:
        hint = " To replace a word, refill its lists, and give those here beside --from."
        hint *= not set(absent).isdisjoint(templates)
        raise OptsegError(f"{folder} has no nonword {listing(absent, last='or')}.{hint}")
    changes: dict[str, object] = {
        "rejected": list(dict.fromkeys(request.settings.rejected + names))
    }
    changes |= {} if seed is None else {"seed": check_seed(seed)}
    if words is not None:
        if request.words is None:
            raise OptsegError(f"The nonwords in {folder} were made with --count, not for words.")
        table, design = words_and_design(words, reader, request.settings.id)
        request = replace(request, words=table)
        changes |= {"rotate": design.rotate} if design else {}
    settings, files = request.settings.model_copy(update=changes), request.files + reader.files()
    request = replace(request, settings=settings, files=files)
    made = build(
        request, [pair for pair in zip(templates, nonwords, strict=True) if pair[1] not in names]
    )
    now = made.table["nonword"]
    gone, new = nonwords[~nonwords.isin(now.str.lower())], now[~now.str.lower().isin(nonwords)]
    made.notes.append(f"Gone: {listing(gone, 30) or 'none'}. New: {listing(new, 30) or 'none'}.")
    return made
