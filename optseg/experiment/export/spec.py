"""The options of `optseg study export`."""

from typing import Literal

from optseg.core.spec import OVERWRITE, PathOption, setting
from optseg.experiment.shared_options import StudySpec


class ExportSpec(StudySpec):
    """Write a study for a JATOS server, or a timed study as a PsychoPy Builder experiment.

    Each participant gets the trials and the keys of the study's design. PsychoPy is needed to run
    a Builder experiment, but not to write it.

    Returns
    -------
    Path
        For JATOS, the file to import. For Builder, the folder. It has experiment.psyexp, each
        participant's trials in `conditions`, the texts in `pages`, and any `pictures`.

    Examples
    --------
    >>> words = ["table", "chair", "river", "stone"]
    >>> study = optseg.new_study("study", items=words, task="recognition")
    >>> study = optseg.set_study(study, participants=2)
    >>> folder = optseg.export_study(study, to="builder", out="builder")
    >>> sorted(file.name for file in (folder / "conditions").iterdir())
    ['participant_1.xlsx', 'participant_2.xlsx']
    >>> optseg.export_study(study, to="jatos", out="study.jzip").name
    'study.jzip'
    """

    to: Literal["builder", "jatos"] = setting(
        ..., "The program: builder is PsychoPy's Builder, and jatos is a JATOS server."
    )
    out: PathOption = setting(..., "The folder to write for Builder, or the .jzip file for JATOS.")
    overwrite: bool = OVERWRITE
