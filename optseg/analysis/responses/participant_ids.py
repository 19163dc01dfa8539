"""Who gave each trial, and whether one id stands for one person.

`rows` is a mask of the trials that count. `trust_option` is the text of the option by which the
user can say that each id is one person, and the refusals quote it.
"""

import re

import pandas as pd

from optseg.analysis.responses.programs.common.cells import existing_columns
from optseg.analysis.responses.programs.common.participants import USUAL_ID_COLUMNS
from optseg.analysis.responses.sources import ResponseSource
from optseg.analysis.responses.trials import role_or_blank
from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.files.tables.table import MISSING_TEXTS

# Fewer ids with two ages than this number, or this share, are more likely typing errors.
MIN_AGEING_IDS = 3
MIN_AGEING_SHARE = 0.15
# With enough ids, a higher correlation between their two ages shows that they are the same people.
MIN_IDS_FOR_AGE_CORRELATION = 6
MIN_AGE_CORRELATION = 0.95
SESSION_COLUMNS = ["session", "wave", "visit", "day", "timepoint"]
_NUMBERED_FILE_NAME = r"(?i)^(?:subj(?:ect)?|sub|participant|pp)[\W_]?(\d+)\.[a-z.]+$"
_AGE_WORDS = "age|alter|leeftijd|âge|edad|età|idade"
_PERSON_COLUMN = re.compile(
    rf"(?i)(participant|subject)?[\W_]?({_AGE_WORDS}|sex|sexe|sexo|geschlecht|geslacht|handedness"
    r"|birth.*|native[\W_]?lang.*|l1)([\W_]?(answer|resp(onse)?|input|text|box|years))*"
)
_GROUP_COLUMN = re.compile(
    r"(?i)(participant|subject)?[\W_]?(group|groep|gruppe|groupe|grup+o|gender)"
    r"|exp(eriment)?|study|site|lab|cohort|diagnosis|population|(participant|subject)[\W_]?type"
)


def fill_ids_from_file_names(source: ResponseSource, trusts_ids: bool = False) -> bool:
    """Give each file without ids its name as the participant, and return whether there was any.

    If several files all have the same id, each counts as having none, unless `trusts_ids`. An id
    that stands on only some rows of a file is copied to the others.
    """
    trials = source.trials
    ids = _choose_informative_ids(source)
    ids_by_file = ids.where(ids != "").groupby(trials["file"])
    # Some programs write the id on one row only.
    ids = ids.mask(ids_by_file.transform("nunique") == 1, ids_by_file.transform("first"))
    lacks_id = ids_by_file.transform("count") == 0
    has_one_id_in_all_files = len(source.tables) > 1 and ids.nunique() == 1 and ids.iloc[0] != ""
    if has_one_id_in_all_files and "design" not in trials and not trusts_ids:
        lacks_id = pd.Series(True, trials.index)
        _drop_note_on_shared_ids(source)
        source.notes.append(f'All the files have the id "{ids.iloc[0]}", which tells nobody apart.')
    if lacks_id.any():
        n_files = trials["file"][lacks_id].nunique()
        source.notes.append(
            f"{n_files:,} of the files have no id of their own. Each is one person."
        )
    trials["participant"] = ids.mask(lacks_id, trials["file"])
    return bool(lacks_id.any())


def _drop_note_on_shared_ids(source: ResponseSource) -> None:
    """Remove the source's note that some participants are in several files."""
    source.notes[:] = [note for note in source.notes if "are in several files" not in note]


def _choose_informative_ids(source: ResponseSource) -> pd.Series:
    """Return each trial's id. If all files have the same one, switch to a usual column that varies.

    A program's own id may never have left its default. A switch is recorded in the source's roles
    and notes.
    """
    ids = role_or_blank(source.trials, "participant")
    if len(source.tables) == 1 or ids.nunique() > 1 or "design" in source.trials:
        return ids
    for column in existing_columns(source.tables[0], USUAL_ID_COLUMNS):
        candidate_ids = source.column(column)
        if candidate_ids.nunique() > 1 and (candidate_ids != "").all():
            source.roles["participant"] = [column]
            _drop_note_on_shared_ids(source)
            source.notes.append(f'All files have the same id, so "{column}" names the people.')
            return candidate_ids
    return ids


def refuse_id_in_several_numbered_files(
    source: ResponseSource, rows: pd.Series, trust_option: str
) -> None:
    """Refuse an id that is in two numbered files, such as subject-1.csv and subject-6.csv."""
    files = source.trials.loc[rows, ["participant", "file"]].drop_duplicates()
    file_numbers = files["file"].str.extract(_NUMBERED_FILE_NAME)[0].astype(float)
    n_numbers = file_numbers.groupby(files["participant"]).nunique()
    if n_numbers.max() > 1:
        shared_id = n_numbers.idxmax()
        names = listing(files["file"][files["participant"] == shared_id], 4)
        raise shared_id_error(source, f'The id "{shared_id}" is in {names}', "file", trust_option)


def person_level_columns(source: ResponseSource, with_groups: bool = True) -> list[str]:
    """Return the files' columns whose names say that they describe people, such as age or sex.

    With `with_groups`, columns such as group, site or experiment are included, and come first.
    """
    columns = dict.fromkeys(column for table in source.tables for column in table.columns)
    for export in source.exports:  # A program's own columns say nothing about its ids.
        for column in [export.section_column, *export.bookkeeping_columns]:
            columns.pop(column, None)
    group_columns = list(filter(_GROUP_COLUMN.fullmatch, columns)) if with_groups else []
    return [*group_columns, *filter(_PERSON_COLUMN.fullmatch, columns)]


def refuse_ids_of_several_people(
    source: ResponseSource,
    rows: pd.Series,
    columns: list[str],
    factors: list[str],
    trust_option: str,
) -> None:
    """Refuse an id that has two values in a column that describes people, such as two ages.

    Ages that change as in a longitudinal study pass. The refusal may suggest one of the `factors`
    to tell the people apart.
    """
    trials = source.trials[rows]
    evidence_by_column = {}
    for column in columns:
        values = source.column(column)[rows]
        is_age = re.match(f"(?i){_AGE_WORDS}", column)
        if is_age and is_longitudinal_ageing(values, trials["participant"]):
            continue
        if evidence := _describe_change_within_id(trials, values):
            evidence_by_column[column] = evidence
    if evidence_by_column:
        first_column = next(iter(evidence_by_column))
        suggestion = _column_to_separate_people(source, rows, first_column, factors)
        raise shared_id_error(
            source, listing(evidence_by_column.values(), 3), suggestion, trust_option
        )


def is_longitudinal_ageing(ages: pd.Series, people: pd.Series) -> bool:
    """Return whether the ids' first and last ages differ as they do in a longitudinal study.

    Enough ages must change, all in one direction: by a year at most, or all by about as much.
    """
    numeric_ages = pd.to_numeric(ages, errors="coerce")
    ends = numeric_ages.groupby(people).agg(["first", "last"]).dropna()
    changes = ends["last"] - ends["first"]
    is_too_rare = (changes != 0).sum() < max(MIN_AGEING_IDS, MIN_AGEING_SHARE * len(ends))
    goes_both_ways = changes.min() < 0 < changes.max()
    if is_too_rare or goes_both_ways:
        return False
    if changes.abs().max() <= 1 and (changes == 0).any():  # Some have had a birthday.
        return True
    is_varied = len(ends) >= MIN_IDS_FOR_AGE_CORRELATION and ends.nunique().min() >= 3
    return bool(is_varied and ends["first"].corr(ends["last"]) > MIN_AGE_CORRELATION)


def _column_to_separate_people(
    source: ResponseSource, rows: pd.Series, changing_column: str, factors: list[str]
) -> str:
    """Return the column to suggest for telling apart the people who share an id.

    That is the column whose value changes within the id. But two people may have the same age or
    sex, so for those a factor, or the file, is preferred if it explains every change.
    """
    if not _PERSON_COLUMN.fullmatch(changing_column):
        return changing_column
    people = source.trials["participant"][rows]
    values = source.column(changing_column)[rows]
    candidates = {name: source.column(name) for name in factors} | {"file": source.trials["file"]}
    for name, candidate in candidates.items():
        if values.groupby([people, candidate[rows]]).nunique().max() == 1:
            return name
    return changing_column


def _describe_change_within_id(trials: pd.DataFrame, values: pd.Series) -> str:
    """Return a clause about an id whose value changes between its trials, or "" if none does.

    An example is: "age" is "21" and "34" for the id "7". A property of the items gives "".
    """
    values = values[~values.isin(MISSING_TEXTS)]
    keys = values.str.casefold()
    people = trials["participant"][values.index]
    n_distinct = keys.groupby(people).nunique()
    if not n_distinct.max() > 1:
        return ""
    # A property of the items stays with its item, or changes back and forth in a person's trials.
    stays_with_item = "item" in trials and keys.groupby(trials["item"]).nunique().max() == 1
    n_stretches = (keys != keys.groupby(people).shift()).groupby(people).sum()
    if stays_with_item or (n_stretches > n_distinct).mean() > 0.5:
        return ""
    shared_id = n_distinct.idxmax()
    examples = listing(map(quoted, values[people == shared_id].unique()), 4)
    return f'"{values.name}" is {examples} for the id "{shared_id}"'


def version_columns_with_repeated_items(source: ResponseSource, rows: pd.Series) -> list[str]:
    """Return the columns "list" and "version" in which ids mostly have each item under two values.

    Only trials of the same session are compared. One person gets one list, so such a column
    suggests that several people share an id.
    """
    trials = source.trials[rows]
    if "item" not in trials:
        return []
    sessions = [source.column(name)[rows] for name in SESSION_COLUMNS if source.has_column(name)]
    keys = [trials["participant"], trials["item"], *sessions]
    columns = []
    for column in existing_columns(source.tables[0], ["list", "version"]):
        is_in_several_lists = source.column(column)[rows].groupby(keys).nunique() > 1
        if is_in_several_lists.mean() > 0.5:
            columns.append(column)
    return columns


def shared_id_error(
    source: ResponseSource, evidence: str, separating_column: str, trust_option: str
) -> OptsegError:
    """Return the error that one id seems to stand for several people, which opens with `evidence`.

    It suggests adding `separating_column` to the id, or else giving `trust_option`.
    """
    combined_id = f"participant={participant_column(source)}:{separating_column}"
    return OptsegError(
        f"{evidence}, so one id seems to stand for several people. To tell them apart, add "
        f"{option('columns', combined_id)}. If each id is one person, add {trust_option}."
    )


def participant_column(source: ResponseSource) -> str:
    """Return the name of the column that holds the participants' ids, or "file" if none does."""
    return source.roles.get("participant", ["file"])[0]
