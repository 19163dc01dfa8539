"""The options of `optseg study withdraw` and `optseg study close`."""

from optseg.core.spec import setting
from optseg.experiment.shared_options import StudySpec

YES = setting(False, "Go ahead without asking.")


class WithdrawSpec(StudySpec):
    """Delete one person's answers for good, and free their number.

    It first shows what it will delete, and asks. The study may be served meanwhile. A marker stays
    in the study's folder `withdrawn`, so that `collect_study` never brings the person back.

    Returns
    -------
    str
        What was deleted, and which results were made with those answers.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> optseg.withdraw_participant(study, participant=7, yes=True)  # doctest: +SKIP
    'Withdrew participant 7 (rater r1a2b3c4d). ...'
    """

    participant: int | None = setting(None, "The person's participant number.", ge=1)
    rater: str | None = setting(
        None, "Or their rater id, such as r1a2b3c4d, from the name of their file.", "R"
    )
    platform_id: str | None = setting(
        None, "Or the id in the link that they came with, such as their Prolific id.", "ID"
    )
    yes: bool = YES


class CloseSpec(StudySpec):
    """Take nobody new, and delete the link between people's ids and their answers.

    It first asks, since nobody can be withdrawn by their id afterwards. People who have begun can
    still finish, and online/ids.csv still says whom to pay.

    Returns
    -------
    str
        A sentence that says that the study is closed.

    Examples
    --------
    >>> study = optseg.new_study("study", items=["blick", "florp"], task="likert")
    >>> "is closed" in optseg.close_study(study, yes=True)
    True
    """

    yes: bool = YES
