from optseg.experiment.runners.controls import Press, Selection
from optseg.experiment.screens import Prompt
from optseg.experiment.study import load_study
from optseg.experiment.tasks.best_worst import choice_box


def test_best_and_worst_must_differ(small_study):
    study = load_study(small_study())
    (screen,) = study.task.screens(Prompt(study.settings, "", "", tuple("abcd"), "", "", 0))
    selection = Selection.for_screen(screen)
    for column in (0, 1):
        selection.apply(Press("click", 0, "", *choice_box(column, 2)[:2]))
    assert selection.values == [None, 2] and not selection.confirm(Press("key", 0, "enter"))
    for key in "11":
        selection.apply(Press("key", 0, key))
    assert selection.values == [0, None]
