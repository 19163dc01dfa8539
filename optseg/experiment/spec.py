"""The options of the `optseg study` commands. participants/ and export/ have their own specs."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PlainValidator

from optseg.core.arguments import as_list
from optseg.core.spec import (
    ENCODING,
    ID,
    OVERWRITE,
    SEED,
    SHEET,
    CopiedTable,
    Encoding,
    InputType,
    Names,
    OptionalPathOption,
    PathOption,
    Seed,
    Spec,
    Texts,
    setting,
)
from optseg.experiment.shared_options import StudySpec, TaskOptions
from optseg.experiment.task_names import task_names
from optseg.languages.spec import OneLanguage


def _task_name_type() -> Any:
    """Return the type of an option that names a task. A task added after this import counts too."""

    def refuse_unknown_task(name: Any) -> str:
        """Return the name if a task has it, and else raise a ValueError for the spec to word."""
        if name not in task_names():
            raise ValueError(name)
        return name

    return Annotated[Literal[tuple(task_names())], PlainValidator(refuse_unknown_task)]


TaskName: Any = _task_name_type()
_Paths = Annotated[
    list[PathOption],
    BeforeValidator(as_list),
    InputType("PathLike | Sequence[PathLike]", Path, "DIR", "repeats", "path"),
]
# The run checks this number, in the same way as one that is typed into the window.
Participant = Annotated[Any, InputType("int | str", str, "N")]


class _NewOptions(Spec):
    """The options of `NewSpec` that come first. A class lists its last base's fields first."""

    folder: PathOption = setting(..., "A new or empty folder.", argument=True, recorded=False)
    language: OneLanguage = setting(
        None,
        "The study's language, such as es or Spanish. It is that of the texts, and of the items "
        "unless their folder records another. Default: that of the items' folder, or English.",
    )
    item_language: OneLanguage = setting(
        None, "The items' language, if it is not that of the texts. The practice is in it too."
    )
    items: CopiedTable = setting(
        None,
        "What is shown: a table, a folder of pictures, or an earlier result. Default for ratings: "
        "the 600 names and nonwords of the example study.",
    )
    id: str | None = ID
    task: TaskName = setting("best-worst", "What participants do.")
    practice: CopiedTable = setting(
        None,
        "Spare items for the practice and as fillers, with the same columns as the items. Default: "
        "those that your lists left over, or else optseg's own.",
    )
    sheet: Texts = SHEET
    encoding: Encoding = ENCODING
    seed: Seed = SEED


class NewSpec(TaskOptions, _NewOptions):
    """Write a study, ready to edit.

    No study is ever overwritten.

    Returns
    -------
    Path
        The folder. It has the settings in study.toml, the items, every participant's trials in
        design.csv, run.py for PsychoPy's Coder, and recipe.toml.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert", seed=1)
    >>> (study / "study.toml").is_file()
    True
    """


class _SetOptions(StudySpec):
    """The options of `SetSpec` that come first. A class lists its last base's fields first."""

    participants: int | None = setting(None, "How many participants you plan to test.", ge=1)
    machines: Names = setting(
        [],
        "The computers that run the study. Each gets an equal share of the participant numbers, "
        "or those that you give it, as in lab=1..50,online=51..80.",
    )
    attributes: Names = setting(
        [], "The qualities to judge, as adjectives, such as warm,strong. The question names each."
    )
    trials: int | None = setting(None, "The trials for each attribute, in each block.", ge=1)
    consent: OptionalPathOption = setting(None, "Your consent form, as plain text.", "FILE")
    font: str | None = setting(None, "The font of the window's texts.")
    consent_item: Texts = setting(
        [],
        "A statement that each participant must agree to. These replace any earlier ones.",
        "TEXT",
    )
    eligibility: Texts = setting(
        [],
        "A question that a participant must answer with yes. These replace any earlier ones.",
        "TEXT",
    )
    debriefing: OptionalPathOption = setting(
        None, "A page for after the last trial, as plain text.", "FILE"
    )
    dont_know: bool = setting(False, "Give raters a button for a word that they do not know.")
    text: Texts = setting(
        [], "A text that participants see, by its name, as in likert.low=never.", "NAME=TEXT"
    )
    link_id: str | None = setting(
        None, "Online: the part of the link that must hold a person's id, such as PROLIFIC_PID."
    )
    completion_code: str | None = setting(
        None, "Online: the code for someone who finishes.", "TEXT"
    )
    completion_link: str | None = setting(
        None, "Online: where someone who finishes is sent. {id} stands for their id.", "URL"
    )
    declined_code: str | None = setting(
        None, "Online: the code for someone who does not consent.", "TEXT"
    )
    declined_link: str | None = setting(
        None, "Online: where someone who does not consent is sent.", "URL"
    )
    ineligible_code: str | None = setting(
        None, "Online: the code for someone who is not eligible.", "TEXT"
    )
    ineligible_link: str | None = setting(
        None, "Online: where someone who is not eligible is sent.", "URL"
    )
    away_minutes: float | None = setting(
        None,
        "Online: how long someone may give no answer before their number is free again. "
        "Default: 15.",
        gt=0,
        le=1_000_000,
    )


class SetSpec(TaskOptions, _SetOptions):
    """Change a study's commonest settings.

    What you leave out stays as it is, and an empty value takes a setting away.
    A change that is refused changes nothing. Every change is refused while a server or a window
    has the study.

    Returns
    -------
    Path
        The study's folder.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> study = optseg.set_study(study, participants=4, machines=["lab-1", "lab-2"])
    >>> optseg.study_status(study).next
    {'lab-1': [1, 2], 'lab-2': [3, 4]}
    """


class TimingSpec(Spec):
    """Test whether this computer shows short durations as it should.

    It shows trials in a window for about a minute. Press no key meanwhile.

    Returns
    -------
    DataFrame
        A row for each `stage`: the `asked_ms`, its `frames`, the `mean_ms`, `sd_ms`, `least_ms` and
        `most_ms` that were shown, and the share that was `wrong` by a frame or more. Its `attrs`
        have the `frame_rate` and a `verdict`.

    Examples
    --------
    >>> import pandas as pd
    >>> items = pd.DataFrame({"item": ["table", "florp"], "lexicality": ["word", "nonword"]})
    >>> study = optseg.new_study("study", items=items, task="lexical-decision")
    >>> optseg.study_timing(study).attrs["frame_rate"]  # doctest: +SKIP
    60.0
    """

    folder: OptionalPathOption = setting(
        None,
        "A timed study, whose durations and screen to test. Default: usual ones.",
        argument=True,
    )
    trials: int = setting(40, "How many trials to show.", ge=5, le=10_000)


class RunSpec(StudySpec):
    """Run or resume one participant in a PsychoPy window. Escape stops.

    Returns
    -------
    str
        A sentence about how it went. The answers are in the study's folder `data`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> optseg.run_study(study, 7)  # doctest: +SKIP
    'Participant 7 is complete, and saved in study/data/participant-007_r1a2b3c4d.csv.'
    """

    participant: Participant = setting(None, "The participant's number. Default: the window asks.")
    pilot: bool = setting(False, "Try a short version. Its answers are kept apart from the data.")
    machine: str | None = setting(
        None, "Which of the study's machines this is. Default: the computer's own name."
    )
    replacement: bool = setting(False, "Give a finished participant's trials to a new person.")


class ServeSpec(StudySpec):
    """Run a study in participants' browsers, until you press Ctrl+C.

    Returns
    -------
    str
        A sentence about how far the study has come. The answers are in its folder `data`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> optseg.serve_study(study, port=8000)  # doctest: +SKIP
    'Complete: 12 of 100. The answers are in study/data.'
    """

    port: int = setting(8000, "The port to listen on.", ge=1, le=65535)
    host: str = setting(
        "127.0.0.1",
        "The address to listen on. The default lets in this computer alone, and 0.0.0.0 lets in "
        "its network.",
        "ADDRESS",
    )
    pilot: bool = setting(False, "Try a short version. Its answers are kept apart from the data.")


class StatusSpec(StudySpec):
    """Show who is complete, how often the items were rated, and whom to run next.

    It also checks the study file and the responses, makes the design if there is none, and
    restores any response file that differs from its journal.

    Returns
    -------
    Status
        Its `raters` has each person's `participant`, `rater`, `trials`, `complete`,
        `checks_failed`, `machine` and `file`. Its `coverage` has the `least` and `most` responses
        to an item, by `item_type` and `attribute`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> status = optseg.study_status(study)
    >>> len(status.raters), status.planned
    (0, 100)
    """


class CollectSpec(StudySpec):
    """Bring in the responses from other machines, or from JATOS.

    The longest copy of each person's file is kept. The copies are only read, and nothing is
    written unless all of them are copies of this study. Anyone who was withdrawn in a copy is
    withdrawn here too.

    Returns
    -------
    DataFrame
        One row for each file found: `participant`, `rater`, `trials` and `outcome`. The outcome is
        new, longer, known, conflict if two copies disagree, or withdrawn.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> copy = optseg.repeat(study, folder="lab-1")
    >>> list(optseg.collect_study(study, [copy]).columns)
    ['participant', 'rater', 'trials', 'outcome']
    """

    copies: _Paths = setting(
        ...,
        "The study's copies from the other machines, or results that JATOS exported.",
        argument=True,
    )
    restore: bool = setting(
        False,
        "Also bring back people whose files were here, and were deleted. Nobody who was withdrawn "
        "comes back.",
    )


class SimulateSpec(StudySpec):
    """Write made-up responses in the real format, to try an analysis.

    Each item has a normal true score on each attribute. The study's task turns those, a rater's
    bias and noise into answers. In a timed task, people have skewed times and make errors, and
    the folder has true_effects.csv in place of true_scores.csv.

    Returns
    -------
    Path
        The study's folder `simulated`. It has a file for each participant, recipe.toml, and
        true_scores.csv with `item`, `item_type`, `attribute` and `true_score`.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> simulated = optseg.simulate_study(study, 3, seed=1)
    >>> len(list(simulated.glob("participant*.csv")))
    3
    """

    participants: int | None = setting(
        None, "How many participants to make up. Default: all that are planned.", ge=1
    )
    effect: Texts = setting(
        [],
        "In a timed task: the ms that a condition adds, as in frequency=low:40. A slower condition "
        "also gets more errors, so in recognition it is remembered less well.",
        "COLUMN=LEVEL:MS",
    )
    seed: Seed = SEED
    overwrite: bool = OVERWRITE
