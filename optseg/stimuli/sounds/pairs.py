"""What to train on: pairs of sounds with a count or a score, from a table or from word lists."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.progress import part, progress_bar
from optseg.core.spelling import option
from optseg.files.tables import Table
from optseg.phonology.ipa import GAP, sound
from optseg.phonology.networks import shipped
from optseg.stimuli.cognates.pairs import judged_pairs
from optseg.stimuli.cognates.wordlist import Wordlist

MOST_LANGUAGE_PAIRS = 500
_BORDERS = {"", "#", "+", "_"}


def from_table(table: Table, notes: list[str]) -> tuple[pd.DataFrame, bool]:
    """`source`, `target` and `value`; and whether the values are scores, not counts.

    The table is a matrix with a row for each source, or has a row for each pair.
    """
    if len(table.columns) == 1:
        table = _as_scores(table)
    score = table.find("score") or table.find("pmi")
    if value := score or table.find("count"):
        ends = [table.find("source"), table.find("target")]
        ends = ends if all(ends) else [column for column in table.columns if column != value]
        if len(ends) != 2:
            raise OptsegError(f'{table.name} needs the columns "source", "target" and "{value}".')
        source, target = (table.text(str(end)) for end in ends)
        pairs = pd.DataFrame({"source": source, "target": target, "value": _numbers(table, value)})
    else:
        first, *others = table.columns
        values = pd.DataFrame({column: _numbers(table, column) for column in others}).to_numpy()
        rows, columns = np.nonzero(np.nan_to_num(values))
        targets = np.array(["" if name.startswith("column_") else name for name in others], object)
        pairs = pd.DataFrame(
            {"source": table.text(first).to_numpy()[rows], "target": targets[columns]},
            table.cells.index[rows],
        ).assign(value=values[rows, columns])
    if pairs["value"].isna().any():
        raise OptsegError(f'{table.name}, row {pairs["value"].isna().idxmax()} has no "{value}".')
    if not score and (negative := pairs["value"] < 0).any():
        raise OptsegError(
            f"{table.name}, row {negative.idxmax()}: a count is below 0. For scores, give the "
            'columns "source", "target" and "score".'
        )
    if borders := _BORDERS & {*pairs["source"], *pairs["target"]}:
        shown = listing(f'"{border}"' for border in sorted(borders))
        notes.append(f"The counts for {shown} are left out, since those are borders, not sounds.")
    return pairs[~pairs["source"].isin(borders) & ~pairs["target"].isin(borders)], bool(score)


def _as_scores(table: Table) -> Table:
    """FPSC writes a score and two sounds on each line, between spaces."""
    rows = [line.split()[:3] for line in table.text(table.columns[0])]
    if any(len(row) < 3 or not numbers.is_number(row[0]) for row in rows):
        raise OptsegError(
            f"{table.name} is no matrix, and lacks the columns source, target and count."
        )
    return replace(
        table, cells=pd.DataFrame(rows, table.cells.index, ["score", "source", "target"], object)
    )


def _numbers(table: Table, column: str) -> pd.Series:
    values = table.reading(column)
    if np.isinf(values).any():
        row = np.isinf(values).idxmax()
        raise OptsegError(
            f'{table.name}, row {row}: "{column}" holds "{table.cells.at[row, column]}", which is '
            "not a number. Give a matrix of counts, or the columns source, target and count."
        )
    return values


def without(pairs: pd.DataFrame, exclude: list[str]) -> pd.DataFrame:
    """In standard spelling, less the pairs that hold an excluded symbol in any spelling."""
    spelled, faults = {}, {}
    for symbol in dict.fromkeys([*pairs["source"], *pairs["target"], *exclude]):
        try:
            spelled[symbol] = sound(symbol)
        except OptsegError as error:
            spelled[symbol], faults[symbol] = symbol, error
    if unread := [symbol for symbol in faults if symbol not in exclude]:
        remedy = option("exclude", ",".join(unread[:30]))
        raise OptsegError(f"{faults[unread[0]]} Mend such symbols, or add {remedy}")
    pairs = pairs.assign(source=pairs["source"].map(spelled), target=pairs["target"].map(spelled))
    used = {*pairs["source"], *pairs["target"]}
    if absent := [symbol for symbol in exclude if spelled[symbol] not in used | _BORDERS]:
        raise OptsegError(
            f"{option('exclude')} names {listing(absent)}, which the data do not count."
        )
    banned = [spelled[symbol] for symbol in exclude]
    return pairs[~pairs["source"].isin(banned) & ~pairs["target"].isin(banned)]


def from_wordlist(words: Wordlist, directed: bool, notes: list[str]) -> pd.DataFrame:
    """The aligned sounds of likely cognates, each counting as its pair's probability."""
    first, *others = languages = words.languages
    couples = [(first, other) for other in others] if directed else list(combinations(languages, 2))
    if not 1 <= len(couples) <= MOST_LANGUAGE_PAIRS:
        raise OptsegError(
            f"That makes {len(couples):,} pairs of languages, and 1 to {MOST_LANGUAGE_PAIRS} are "
            f"needed. Choose with {option('languages')}."
        )
    counts: Counter[tuple[str, str]] = Counter()
    cognates = 0
    with progress_bar("Aligning") as progress:
        for done, couple in enumerate(couples):
            stretch = part(progress, done / len(couples), (done + 1) / len(couples))
            pairs = judged_pairs(words, couple[0], couple[1], shipped("correspondence"), stretch)
            for row in pairs[pairs["cognate"]].itertuples():
                cognates += 1
                for column in row.columns:
                    counts[column] += row.probability
    direction = f", from {first} to {listing(others)}" * directed
    notes.append(f"The counts come from {counted(cognates, 'pair')} of likely cognates{direction}.")
    rows = [(*column, count) for column, count in counts.items()]
    return pd.DataFrame(rows, columns=["source", "target", "value"])


def unordered(pairs: pd.DataFrame) -> pd.DataFrame:
    """Both orders of a pair as one row, so that they are held out together."""
    ends = np.sort(pairs[["source", "target"]].to_numpy(object), axis=1)
    merged = pairs.assign(source=ends[:, 0], target=ends[:, 1])
    return merged.groupby(["source", "target"], as_index=False)["value"].mean()


def pmi_of(counts: pd.DataFrame) -> pd.DataFrame:
    """Natural-log PMI, for the pairs that were seen or that chance would have shown."""
    table = counts.pivot_table("value", "source", "target", "sum")
    sounds = table.index.union(table.columns)
    joint = table.reindex(index=sounds, columns=sounds).fillna(0).to_numpy()
    joint = joint + joint.T
    joint[np.outer(sounds == GAP, sounds == GAP)] = 0
    expected = np.outer(joint.sum(axis=1), joint.sum(axis=0)) / joint.sum()
    one = min(1, np.quantile(joint[joint > 0], 0.1))  # the counts may be shares
    rows, columns = np.nonzero(np.triu((joint >= one) | (expected >= one), 1))
    values = np.log((joint + one / 2) / (expected + one / 2))[rows, columns]
    return pd.DataFrame({"source": sounds[rows], "target": sounds[columns], "value": values})
