"""Write a study for the program that was asked for."""

from pathlib import Path

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import command
from optseg.experiment.design import load_design
from optseg.experiment.export.builder import write_builder
from optseg.experiment.export.jatos import write_jatos
from optseg.experiment.participants import markers
from optseg.experiment.spec import ExportSpec
from optseg.experiment.study import load_study, tasks_of
from optseg.experiment.timed.study import TimedStudy
from optseg.files.folders import check_free, result_folder


def export(spec: ExportSpec) -> Path:
    study = load_study(spec.folder)
    if markers.is_closed(study.folder):
        raise OptsegError(f"{spec.folder} is closed, so it is not exported for new participants.")
    if spec.to == "jatos":
        return write_jatos(study, spec.out, spec.overwrite)
    if not isinstance(study, TimedStudy):
        raise OptsegError(
            f"{spec.folder} is a rating study ({study.settings.task}), and only the timed tasks "
            f"can be exported to Builder: {listing(tasks_of('timed'))}. Run it with "
            f"`{command('run_study')}`."
        )
    out = check_free(spec.out, spec.overwrite)
    design = load_design(study)[0]
    said = {"summary": f"A {study.settings.task} study for PsychoPy Builder."}
    with result_folder(out, spec.overwrite, spec.to, said=said) as new:
        write_builder(study, design, new)
    return out
