"""The Procedure paragraph of a study, and the facts for its Participants paragraph.

Every row of a response file holds that person's answers to the study's questions, and names the
software that ran the trial. Each function here reads those files from the study's folder, unless
the caller has read them already and gives them as `tables`.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import pandas as pd

from optseg.experiment.participants.roster import JATOS
from optseg.experiment.rating.procedure import rating_procedure
from optseg.experiment.rating.study import RatingStudy
from optseg.experiment.storage.locks import ONLINE
from optseg.experiment.storage.responses import read_responses
from optseg.experiment.study import Study
from optseg.experiment.timed.procedure import timed_procedure
from optseg.experiment.timed.study import TimedStudy
from optseg.files.report.prose import render_text
from optseg.files.tables import Table
from optseg.files.tables.columns.labels import read_labels

MAX_AGE_YEARS = 120  # A larger answer is a slip, or a year of birth.
_ONE_NUMBER = re.compile(r"\s*(\d+(?:[.,]\d+)?)(?:\s*[^\W\d][^\d]*)?\s*")  # 25, or 25 years


@dataclass(frozen=True)
class Apparatus:
    """What the response files say of how the study was run."""

    optseg_versions: list[str]
    psychopy_versions: list[str]
    n_in_window: int  # participants
    n_in_browser: int
    n_on_jatos: int  # among those in a browser
    refresh_rates: list[int]  # in Hz, from the lowest
    mean_prime_ms: float | None  # as it was measured


@dataclass(frozen=True)
class NumberSummary:
    """A summary of the numbers that `n` people gave. With one person, `sd` is None."""

    n: int
    mean: float
    sd: float | None
    lowest: float
    highest: float


@dataclass(frozen=True)
class Demographics:
    """What some participants answered to the study's questions, by each question's name.

    A question that none of them answered is left out. Counts start with the commonest answer.
    """

    n: int = 0  # the participants who were found
    numbers: dict[str, NumberSummary] = field(default_factory=dict)  # of typed numbers
    choices: dict[str, dict[str, int]] = field(default_factory=dict)  # of questions with options
    typed: dict[str, dict[str, int]] = field(default_factory=dict)  # free text: it may be private
    unanswered: dict[str, int] = field(default_factory=dict)  # skipped, or not a usable number

    @property
    def age(self) -> NumberSummary | None:
        """Return the summary of the answers to the question "age", or None if there are none."""
        return self.numbers.get("age")

    def __bool__(self) -> bool:
        """Return whether anyone gave a usable answer to any question."""
        return bool(self.numbers or self.choices or self.typed)


def procedure_text(
    study: Study, rater_ids: Collection[str] | None = None, tables: Iterable[Table] | None = None
) -> str:
    """Return the study's Procedure paragraph for a paper.

    The software and screens are those of `rater_ids`, or else of everyone. Without responses, or
    with simulated ones, the paragraph does not say how the study was run.
    """
    columns = ["machine", "versions", "frame_rate", "trial_type", "prime_ms"]
    apparatus = _apparatus(_response_rows(study, columns, rater_ids, tables))
    if isinstance(study, TimedStudy):
        template = "experiment/timed/procedure.txt.j2"
        return render_text(template, apparatus=apparatus, facts=timed_procedure(study))[0]
    assert isinstance(study, RatingStudy)
    template = "experiment/rating/procedure.txt.j2"
    return render_text(template, apparatus=apparatus, facts=rating_procedure(study))[0]


def deadline_ms(study: Study) -> int | None:
    """Return the longest wait for an answer, or None if there is no limit."""
    if isinstance(study, TimedStudy):
        return study.task.timeout_ms or None
    return None


def participant_answers(study: Study, tables: Iterable[Table] | None = None) -> pd.DataFrame:
    """Return the answers to the study's questions: a row for each rater id, a column a question.

    A skipped question is an empty text. So is one whose column was deleted from the person's file.
    """
    names = [question.name for question in study.settings.questions]
    rows = _response_rows(study, names, None, tables).set_index("rater")
    answers = rows.mask(rows == "").groupby("rater", sort=False).first()
    return answers.astype(object).where(answers.notna(), "")


def demographics(
    study: Study, rater_ids: Collection[str], tables: Iterable[Table] | None = None
) -> Demographics:
    """Summarise what these people answered to the study's questions, such as their age."""
    answers = participant_answers(study, tables)
    answers = answers[answers.index.isin(list(rater_ids))]
    with_options = [question.name for question in study.settings.questions if question.options]
    return summarise_answers(answers, with_options)


def summarise_answers(answers: pd.DataFrame, with_options: Collection[str]) -> Demographics:
    """Summarise a table of texts that has a row for each person and a column for each question.

    The answers to the questions `with_options` are counted. Any other question is summarised as
    numbers if it is "age" or if most of its answers are numbers, and is else counted as free text.
    """
    numbers = {}
    choices = {}
    typed = {}
    unanswered = {}
    for question in answers:
        texts = answers[question][answers[question] != ""]
        values = _typed_numbers(texts, question)
        looks_numeric = question == "age" or len(values) > len(texts) / 2
        is_numeric = looks_numeric and question not in with_options
        usable = values if is_numeric else texts
        if usable.empty:
            continue
        unanswered[question] = len(answers) - len(usable)
        if is_numeric:
            numbers[question] = _summarise_numbers(values)
        elif question in with_options:
            choices[question] = texts.value_counts().to_dict()
        else:
            spellings = read_labels(texts, keep_case=False).values.fillna(texts)
            typed[question] = spellings.value_counts().to_dict()
    return Demographics(len(answers), numbers, choices, typed, unanswered)


def _typed_numbers(answers: pd.Series, question: str) -> pd.Series:
    """Return the number in each answer that holds exactly one, such as "25 years".

    For the question "age", impossible ages are left out.
    """
    matches = filter(None, map(_ONE_NUMBER.fullmatch, answers))
    values = pd.Series([float(match[1].replace(",", ".")) for match in matches], dtype=float)
    if question == "age":
        return values[(values > 0) & (values <= MAX_AGE_YEARS)]
    return values


def _summarise_numbers(values: pd.Series) -> NumberSummary:
    """Return the count, mean, SD and range of one or more numbers."""
    return NumberSummary(
        n=len(values),
        mean=float(values.mean()),
        sd=float(values.std()) if len(values) > 1 else None,
        lowest=float(values.min()),
        highest=float(values.max()),
    )


def _response_rows(
    study: Study,
    columns: list[str],
    rater_ids: Collection[str] | None,
    tables: Iterable[Table] | None,
) -> pd.DataFrame:
    """Return the trials of `rater_ids`, or of everyone, with `rater` and these columns as text.

    A column that a file lacks is empty. Without `tables`, the study's files are read.
    """
    if tables is None:
        tables = _read_response_tables(study, rater_ids)
    names = ["rater", *columns]
    frames = [table.texts().reindex(columns=names, fill_value="") for table in tables]
    if not frames:
        return pd.DataFrame(columns=names, dtype=object)
    rows = pd.concat(frames, ignore_index=True)
    if rater_ids is None:
        return rows
    return rows[rows["rater"].isin(list(rater_ids))]


def _read_response_tables(study: Study, rater_ids: Collection[str] | None) -> list[Table]:
    """Read the real responses, and those of pilot runs if some of `rater_ids` are not there."""
    raters = read_responses(study.folder / "data").raters
    if rater_ids is not None and set(rater_ids) - {rater.id for rater in raters}:
        raters += read_responses(study.folder / "pilot", "pilot").raters
    return [rater.as_table() for rater in raters]


def _apparatus(rows: pd.DataFrame) -> Apparatus:
    """Return the software and the screens that ran these trials, leaving out simulated ones."""
    rows = rows[rows["machine"] != "simulated"]
    people = rows.drop_duplicates("rater")
    in_browser = people["machine"].isin([ONLINE, JATOS])
    in_window = ~in_browser & people["versions"].str.contains("PsychoPy")
    versions = " ".join(rows["versions"].unique())
    rates = pd.to_numeric(rows["frame_rate"], errors="coerce").dropna()
    is_main = rows["trial_type"] == "main"
    prime_ms = pd.to_numeric(rows["prime_ms"][is_main], errors="coerce").dropna()
    return Apparatus(
        optseg_versions=sorted(set(re.findall(r"optseg (\S+)", versions))),
        psychopy_versions=sorted(set(re.findall(r"PsychoPy (\S+)", versions))),
        n_in_window=int(in_window.sum()),
        n_in_browser=int(in_browser.sum()),
        n_on_jatos=int((people["machine"] == JATOS).sum()),
        refresh_rates=sorted({round(rate) for rate in rates.unique() if rate > 0}),
        mean_prime_ms=float(prime_ms.mean()) if len(prime_ms) else None,
    )
