"""`optseg study export`: write a study for JATOS or for PsychoPy's Builder."""

from pathlib import Path

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import command
from optseg.experiment.design import load_design
from optseg.experiment.export.builder import write_builder
from optseg.experiment.export.jatos import write_jatos
from optseg.experiment.export.spec import ExportSpec
from optseg.experiment.storage import markers
from optseg.experiment.study import load_study
from optseg.experiment.task_classes import tasks_of_kind
from optseg.experiment.timed.study import TimedStudy
from optseg.files.folders import check_folder_free, result_folder


def write_export(spec: ExportSpec) -> Path:
    """Write a study as a JATOS archive or as a Builder folder, and return the path.

    A closed study is refused, and so is a rating study for Builder.
    """
    study = load_study(spec.folder)
    if markers.is_closed(study.folder):
        raise OptsegError(f"{spec.folder} is closed, so it is not exported for new participants.")
    if spec.to == "jatos":
        return write_jatos(study, spec.out, spec.overwrite)
    if not isinstance(study, TimedStudy):
        raise OptsegError(
            f"{spec.folder} is a rating study ({study.settings.task}), and only the timed tasks "
            f"can be exported to Builder: {listing(tasks_of_kind('timed'))}. Run it with "
            f"`{command('run_study')}`."
        )
    out = check_folder_free(spec.out, spec.overwrite)
    design, _ = load_design(study)
    manifest_fields = {"summary": f"A {study.settings.task} study for PsychoPy Builder."}
    with result_folder(out, spec.overwrite, spec.to, details=manifest_fields) as new_folder:
        write_builder(study, design, new_folder)
    return out
