import re

import pandas as pd
import pytest

from optseg import new_study

ITEMS = [
    "Annemarije",
    "Zoe\u0308",
    "null",
    "007",
    "=1+1",
    "*star*",
    "Wilhelmina-Françoise van 't Hoff",
    "Ĳsbrand",
]
ITEMS += [f"name{number}" for number in range(8)]


@pytest.fixture
def edit():
    def edit(folder, **values):
        text = (folder / "study.toml").read_text("utf-8")
        for name, value in values.items():
            text, found = re.subn(rf"(?m)^(?:# )?{name} = .*$", f"{name} = {value}", text, count=1)
            assert found, name
        (folder / "study.toml").write_text(text, "utf-8")
        return folder

    return edit


@pytest.fixture
def small_study(tmp_path, edit):
    """Two blocks of 4 attributes x 1 trial and a check, after 1 practice trial: 11 trials."""

    def small_study(task="best-worst", folder="study", language="en", **values):
        items = pd.DataFrame({"item": ITEMS, "item_type": ["odd"] * 8 + ["plain"] * 8})
        new_study(tmp_path / folder, items=items, task=task, language=language, seed=1)
        usual = {"participants": 12, "trials_per_attribute": 1, "practice_trials": 1, "blank_ms": 0}
        return edit(tmp_path / folder, **usual | values)

    return small_study
