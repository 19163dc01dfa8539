"""What the terminal prints after `optseg study new`. No other message needs to open a study."""

from pathlib import Path

from optseg.core.errors import counted
from optseg.experiment.design import read_or_make_design
from optseg.experiment.study import load_study


def describe_new_study(folder: Path) -> str:
    """Return a text with a new study's task and size, and the commands that try it."""
    study = load_study(folder)
    n_trials = len(read_or_make_design(study, []).rows_of(1))
    return (
        f"Made a {study.settings.task} study, with {counted(n_trials, 'trial')} for each of "
        f"{counted(study.settings.participants, 'participant')}.\n"
        f"Change it with `optseg study set`, or in {folder / 'study.toml'}.\n"
        f'Put in your own consent form. Then try it: optseg study run "{folder}" --pilot\n'
        f'Or in a browser: optseg study serve "{folder}" --pilot'
    )
