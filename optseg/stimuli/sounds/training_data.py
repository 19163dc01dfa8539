"""What a network is trained on: pairs of sounds with a count or a score.

They come from tables or from word lists. A table of pairs has the columns `source`, `target` and
`value`.
"""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from optseg.core import numbers
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.core.progress import partial_progress, progress_bar
from optseg.files.tables import Reader, Table, TableLike, read_table
from optseg.phonology.ipa import GAP, normalise_sound
from optseg.phonology.networks import bundled_network
from optseg.stimuli.cognates.pairs import judge_translations
from optseg.stimuli.cognates.wordlist import COLUMN_NAMES, Wordlist, is_wordlist, read_wordlist
from optseg.stimuli.sounds.spec import TrainSpec

MAX_LANGUAGE_PAIRS = 500
_BOUNDARY_SYMBOLS = {"", "#", "+", "_"}


class TrainingData(NamedTuple):
    """The pairs of sounds that a network learns from."""

    kind: str  # of the network: "change" or "correspondence"
    pairs: pd.DataFrame  # The `value` is a count for change, and a score for correspondence.
    wordlist_counts: pd.DataFrame | None  # for counts.csv, if the data were word lists


def read_training_data(spec: TrainSpec, reader: Reader, notes: list[str]) -> TrainingData:
    """Read the spec's tables or word lists as pairs to train on, and add remarks to `notes`."""
    if not spec.data:
        raise OptsegError("Name a table of counts or scores, or a word list.")
    expected_columns = ["source", "target", "count", "score", *COLUMN_NAMES]
    sources = [
        source if is_wordlist(source) else reader.read(source, expected_columns)
        for source in spec.data
    ]
    if is_wordlist(sources[0]):
        return _from_wordlists(sources, spec, reader, notes)
    return _from_tables(sources, spec, notes)


def _from_wordlists(
    sources: list[TableLike], spec: TrainSpec, reader: Reader, notes: list[str]
) -> TrainingData:
    """Return training data from the sounds that are aligned in the word lists' cognates."""
    kind = spec.kind or "correspondence"
    if kind == "change" and not spec.languages:
        raise OptsegError(
            "A word list does not say which way sounds changed. Name the ancestor first, as in "
            f"{option('languages', 'Latin,French,Spanish')}."
        )
    wordlist = read_wordlist(reader, sources, spec.languages, notes)
    counts = _count_aligned_sounds(wordlist, kind == "change", notes)
    pairs = _training_values(_standardise_and_exclude(counts, spec.exclude), kind, are_scores=False)
    return TrainingData(kind, pairs, counts.rename(columns={"value": "count"}))


def _from_tables(sources: list[TableLike], spec: TrainSpec, notes: list[str]) -> TrainingData:
    """Return training data from tables of counts, or from tables of scores."""
    if spec.languages:
        raise OptsegError(
            f"{option('languages')} is for word lists, and this is a table of sounds."
        )
    readings = [_read_pairs(read_table(source), notes) for source in sources]
    tables, table_has_scores = zip(*readings, strict=True)
    pairs = _standardise_and_exclude(pd.concat(tables, ignore_index=True), spec.exclude)
    are_scores = any(table_has_scores)
    kind = spec.kind or ("correspondence" if are_scores else "change")
    if are_scores and (kind == "change" or not all(table_has_scores)):
        raise OptsegError("Scores train the correspondence network only, and without counts.")
    return TrainingData(kind, _training_values(pairs, kind, are_scores), None)


def _training_values(pairs: pd.DataFrame, kind: str, are_scores: bool) -> pd.DataFrame:
    """Return one row for each pair of different sounds, with the value that a network learns.

    For change, that is the summed count. For correspondence, it is the mean score, or else the
    PMI of the counts.
    """
    differing = pairs[pairs["source"] != pairs["target"]]
    if kind == "change":
        summed = differing.groupby(["source", "target"], as_index=False)["value"].sum()
        return summed[summed["value"] > 0]
    if are_scores or not pairs["value"].any():
        return _average_both_orders(differing)
    return pmi_of_counts(pairs)


def _read_pairs(table: Table, notes: list[str]) -> tuple[pd.DataFrame, bool]:
    """Return a table's pairs of sounds, and whether their values are scores rather than counts.

    The table has a row for each pair, or is a matrix with a row for each source. Pairs with a
    boundary symbol are left out, with a remark in `notes`.
    """
    if len(table.columns) == 1:
        table = _split_score_lines(table)
    score_column = table.find_column("score") or table.find_column("pmi")
    if value_column := score_column or table.find_column("count"):
        pairs = _pairs_from_rows(table, value_column)
    else:
        pairs = _pairs_from_matrix(table)
    is_negative = pairs["value"] < 0
    if not score_column and is_negative.any():
        raise OptsegError(
            f"{table.name}, row {is_negative.idxmax()}: a count is below 0. For scores, give the "
            'columns "source", "target" and "score".'
        )
    boundaries = _BOUNDARY_SYMBOLS & {*pairs["source"], *pairs["target"]}
    if boundaries:
        symbols = listing(f'"{boundary}"' for boundary in sorted(boundaries))
        notes.append(f"The counts for {symbols} are left out, since those are borders, not sounds.")
    return _drop_pairs_with(pairs, list(boundaries)), bool(score_column)


def _pairs_from_rows(table: Table, value_column: str) -> pd.DataFrame:
    """Return the pairs of a table that has a row for each, and refuse a row without a value."""
    sound_columns = [table.find_column("source"), table.find_column("target")]
    if not all(sound_columns):
        sound_columns = [column for column in table.columns if column != value_column]
    if len(sound_columns) != 2:
        raise OptsegError(
            f'{table.name} needs the columns "source", "target" and "{value_column}".'
        )
    source, target = (table.text(str(column)) for column in sound_columns)
    values = _read_numbers(table, value_column)
    if values.isna().any():
        raise OptsegError(f'{table.name}, row {values.isna().idxmax()} has no "{value_column}".')
    return pd.DataFrame({"source": source, "target": target, "value": values})


def _pairs_from_matrix(table: Table) -> pd.DataFrame:
    """Return a pair for each cell of a sources x targets matrix that is neither empty nor 0."""
    source_column, *target_columns = table.columns
    counts = pd.DataFrame({name: _read_numbers(table, name) for name in target_columns}).to_numpy()
    rows, columns = np.nonzero(np.nan_to_num(counts))
    sources = table.text(source_column).to_numpy()
    # A column without a heading was named "column_N" when the table was read.
    targets = np.array(
        ["" if name.startswith("column_") else name for name in target_columns], object
    )
    return pd.DataFrame(
        {"source": sources[rows], "target": targets[columns], "value": counts[rows, columns]},
        table.cells.index[rows],
    )


def _split_score_lines(table: Table) -> Table:
    """Split a table's one column into score, source and target, as FPSC writes them with spaces."""
    rows = [line.split()[:3] for line in table.text(table.columns[0])]
    if any(len(row) < 3 or not numbers.is_number(row[0]) for row in rows):
        raise OptsegError(
            f"{table.name} is no matrix, and lacks the columns source, target and count."
        )
    cells = pd.DataFrame(rows, table.cells.index, ["score", "source", "target"], object)
    return replace(table, cells=cells)


def _read_numbers(table: Table, column: str) -> pd.Series:
    """Return a column's numbers, with NaN for an empty cell, and refuse any other text."""
    values = table.as_numbers(column)
    if np.isinf(values).any():
        row = np.isinf(values).idxmax()
        raise OptsegError(
            f'{table.name}, row {row}: "{column}" holds "{table.cells.at[row, column]}", which is '
            "not a number. Give a matrix of counts, or the columns source, target and count."
        )
    return values


def _standardise_and_exclude(pairs: pd.DataFrame, exclude: list[str]) -> pd.DataFrame:
    """Return the pairs in standard IPA, less those that hold an excluded symbol in any spelling.

    A symbol that is no IPA must be excluded, and an excluded one must occur.
    """
    standard = {}
    errors = {}
    for symbol in dict.fromkeys([*pairs["source"], *pairs["target"], *exclude]):
        try:
            standard[symbol] = normalise_sound(symbol)
        except OptsegError as error:
            standard[symbol] = symbol
            errors[symbol] = error
    if unreadable := [symbol for symbol in errors if symbol not in exclude]:
        remedy = option("exclude", ",".join(unreadable[:30]))
        raise OptsegError(f"{errors[unreadable[0]]} Mend such symbols, or add {remedy}")
    pairs = pairs.assign(source=pairs["source"].map(standard), target=pairs["target"].map(standard))
    excludable = {*pairs["source"], *pairs["target"], *_BOUNDARY_SYMBOLS}
    if absent := [symbol for symbol in exclude if standard[symbol] not in excludable]:
        raise OptsegError(
            f"{option('exclude')} names {listing(absent)}, which the data do not count."
        )
    return _drop_pairs_with(pairs, [standard[symbol] for symbol in exclude])


def _drop_pairs_with(pairs: pd.DataFrame, symbols: list[str]) -> pd.DataFrame:
    """Return the pairs that have none of these symbols as their source or target."""
    return pairs[~pairs["source"].isin(symbols) & ~pairs["target"].isin(symbols)]


def _count_aligned_sounds(
    wordlist: Wordlist, is_first_ancestor: bool, notes: list[str]
) -> pd.DataFrame:
    """Return how often two sounds are aligned in likely cognates, weighted by their probability.

    With `is_first_ancestor`, the first language is compared with each other one. Otherwise, every
    two languages are. `notes` gains a remark on the number of cognates.
    """
    ancestor, *descendants = wordlist.languages
    if is_first_ancestor:
        language_pairs = [(ancestor, descendant) for descendant in descendants]
    else:
        language_pairs = list(combinations(wordlist.languages, 2))
    n_pairs = len(language_pairs)
    if not 1 <= n_pairs <= MAX_LANGUAGE_PAIRS:
        raise OptsegError(
            f"That makes {n_pairs:,} pairs of languages, and 1 to {MAX_LANGUAGE_PAIRS} are "
            f"needed. Choose with {option('languages')}."
        )
    counts: Counter[tuple[str, str]] = Counter()
    n_cognates = 0
    with progress_bar("Aligning") as progress:
        for n_done, (language_a, language_b) in enumerate(language_pairs):
            pair_progress = partial_progress(progress, n_done / n_pairs, (n_done + 1) / n_pairs)
            translations = judge_translations(
                wordlist, language_a, language_b, bundled_network("correspondence"), pair_progress
            )
            for cognate in translations[translations["cognate"]].itertuples():
                n_cognates += 1
                for sound_pair in cognate.aligned_sounds:
                    counts[sound_pair] += cognate.probability
    direction = f", from {ancestor} to {listing(descendants)}" if is_first_ancestor else ""
    notes.append(
        f"The counts come from {counted(n_cognates, 'pair')} of likely cognates{direction}."
    )
    rows = [(*sound_pair, count) for sound_pair, count in counts.items()]
    return pd.DataFrame(rows, columns=["source", "target", "value"])


def _average_both_orders(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return one row for a : b and b : a, with their mean, so that they are held out together."""
    sorted_sounds = np.sort(pairs[["source", "target"]].to_numpy(object), axis=1)
    merged = pairs.assign(source=sorted_sounds[:, 0], target=sorted_sounds[:, 1])
    return merged.groupby(["source", "target"], as_index=False)["value"].mean()


def pmi_of_counts(counts: pd.DataFrame) -> pd.DataFrame:
    """Return the pointwise mutual information, in natural logs, of unordered pairs of sounds.

    It has the pairs of different sounds that were seen, or that chance would have shown.
    """
    matrix = counts.pivot_table("value", "source", "target", "sum")
    sounds = matrix.index.union(matrix.columns)
    joint = matrix.reindex(index=sounds, columns=sounds).fillna(0).to_numpy()
    joint = joint + joint.T
    joint[np.outer(sounds == GAP, sounds == GAP)] = 0
    expected = np.outer(joint.sum(axis=1), joint.sum(axis=0)) / joint.sum()
    one_sighting = min(1, np.quantile(joint[joint > 0], 0.1))  # The counts may be shares.
    is_informative = (joint >= one_sighting) | (expected >= one_sighting)
    rows, columns = np.nonzero(np.triu(is_informative, 1))
    pmi = np.log((joint + one_sighting / 2) / (expected + one_sighting / 2))
    return pd.DataFrame(
        {"source": sounds[rows], "target": sounds[columns], "value": pmi[rows, columns]}
    )
