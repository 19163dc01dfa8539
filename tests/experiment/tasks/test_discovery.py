"""A new task is one file. These tests put one among the tasks for a while."""

import subprocess
import sys

import pandas as pd
import pytest

from optseg import OptsegError, expected_reliability, new_study, score, simulate_study
from optseg.experiment import tasks
from optseg.experiment.storage.responses import read_raters
from optseg.experiment.task_names import task_names

YES_NO = """
from pydantic import Field

from optseg.experiment.screens import Prompt, button_elements, scale_screen
from optseg.experiment.rating.task import Task
from optseg.experiment.timeline import Box, Screen, response_target

PARTS = ("instructions", "question", "low", "high", "check")


class YesNo(Task):
    yes_key: str = Field("j", pattern="^[a-z]$")

    texts = dict(zip(PARTS, ["Say yes or no.", "Is it {label}?", "no", "yes", "Say {word}."]))
    check_fields = ("word",)

    @property
    def scale(self) -> tuple[int, int]:
        return 0, 1

    def screens(self, prompt: Prompt) -> list[Screen]:
        elements, targets = [], []
        for value, key in enumerate(["f", self.yes_key]):
            box = Box(0.4 * value - 0.2, -0.1, 0.2, 0.1)
            elements += button_elements(key, box, lit_when=[0, value])
            targets.append(response_target(value, box, key))
        return [scale_screen(prompt, elements, 0.2, {"kind": "choice", "slots": [targets]})]

    def check_field_values(self, prompt: Prompt, asked: tuple[int, ...]) -> list[str]:
        return [prompt.high if asked[0] else prompt.low]


TASK = YesNo
"""


@pytest.fixture
def yes_no(tmp_path, monkeypatch):
    (folder := tmp_path / "more tasks").mkdir()
    (folder / "yes_no.py").write_text(YES_NO, "utf-8")
    monkeypatch.setattr(tasks, "__path__", [*tasks.__path__, str(folder)])
    yield "yes-no"
    sys.modules.pop(f"{tasks.__name__}.yes_no", None)
    vars(tasks).pop("yes_no", None)


@pytest.mark.slow
def test_a_new_task_is_simulated_and_scored(yes_no, small_study):
    folder = small_study(yes_no, participants=40, trials_per_attribute=8)
    simulated = simulate_study(folder, seed=1)
    truth = pd.read_csv(simulated / "true_scores.csv", keep_default_na=False)
    both = score(simulated).table.merge(truth, on=["item", "attribute"])
    assert len(both) > 40 and both["score"].between(0, 1).all()
    assert both["score"].corr(both["true_score"]) > 0.9
    assert expected_reliability(folder, 40, seed=1).table["reliability"].max() > 0.8


def test_a_new_task_is_run_with_its_own_setting_and_texts(yes_no, small_study, sit, person, edit):
    folder = small_study(yes_no, language="nl", yes_key='"y"', failed_checks_allowed=9)
    assert "is complete" in sit(folder, 1, who := person(values=(1,)))
    rows = read_raters(folder / "data")[0].rows
    assert list(rows["rating"]) == ["1"] * 11 and set(rows["task"]) == {yes_no}
    outcomes = {"Say yes.": "1", "Say no.": "0"}  # it has no Dutch texts yet
    assert list(rows["passed"]) == [outcomes.get(prompt.question, "") for prompt in who.prompts]
    assert who.prompts[0].screen["response"]["slots"][0][1]["keys"] == ["y"]
    with pytest.raises(OptsegError, match="have changed since"):
        sit(edit(folder, yes_key='"k"'), 2)
    with pytest.raises(OptsegError, match='"yes_key" is .12.'):
        sit(edit(folder, yes_key='"12"'), 2)


@pytest.mark.slow
def test_a_new_task_leaves_other_studies_alone(yes_no, root, tmp_path):
    assert yes_no in task_names()
    ours = new_study(tmp_path / "study", seed=1) / "study.toml"
    assert ours.read_text("utf-8") == (root / "experiment/en/study.toml").read_text("utf-8")


def test_the_names_come_without_loading_anything_heavy():
    code = (
        "import sys; from optseg.experiment.task_names import task_names\n"
        "assert 'best-worst' in task_names()\n"
        "assert not {'numpy', 'pandas', 'pydantic'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
