import random
import runpy
import shutil
from collections import Counter
from itertools import combinations, islice

import numpy as np
import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, new_study, study_status
from optseg.experiment.rating.ordering import item_sets

OPTIONS = ["option1", "option2", "option3", "option4"]


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "nl"])
def test_the_worked_study(root, tmp_path, language):
    new_study(tmp_path, language=language, seed=1)
    for name in ("study.toml", "items.csv", "run.py"):
        ours, published = tmp_path / name, root / "experiment" / language / name
        assert ours.read_text("utf-8") == published.read_text("utf-8")
    design = pd.read_csv(tmp_path / "design.csv", keep_default_na=False)
    kinds = design.groupby(["participant", "trial_type"]).size().unstack()
    assert kinds.shape == (100, 3) and (kinds == [3, 192, 5]).all().all()
    main = design[design["trial_type"] == "main"]
    assert main.groupby(["item_type", "attribute"]).ngroups == 12
    for _, trials in main.groupby(["item_type", "attribute"]):
        shown = trials.melt("participant", OPTIONS)
        by_person = pd.crosstab(shown["participant"], shown["value"]).to_numpy()
        assert by_person.shape == (100, 200) and by_person.max() == 1
        assert (
            set(by_person.sum(axis=0)) == {32}
            and np.ptp(by_person.cumsum(axis=0), axis=1).max() == 1
        )
        pairs = [p for row in trials[OPTIONS].to_numpy() for p in combinations(sorted(row), 2)]
        assert len(set(pairs)) == len(pairs)
        assert np.abs(pd.crosstab(shown["value"], shown["variable"]).to_numpy() - 8).max() <= 2
    orders = main.groupby("participant")["item_type"].agg(lambda types: tuple(types.unique()))
    assert sorted(orders.value_counts()) == [16, 16, 17, 17, 17, 17]
    assert main["attribute"].to_numpy().reshape(-1, 4).tolist()[0] != list(main["attribute"][4:8])
    assert all(len(set(four)) == 4 for four in main["attribute"].to_numpy().reshape(-1, 4))


@pytest.mark.parametrize("seed", range(60))
def test_any_number_of_items_stays_balanced_without_repeats(seed):
    rng = random.Random(seed)
    n, size = rng.randint(4, 45), rng.choice([1, 4, 4])
    per_person = rng.randint(1, n // size)
    stream, counts = item_sets(n, size, per_person, rng), Counter(dict.fromkeys(range(n), 0))
    for _ in range(25):
        seen = [item for members in islice(stream, per_person) for item in members]
        assert len(set(seen)) == len(seen) == size * per_person
        counts.update(seen)
        assert max(counts.values()) - min(counts.values()) <= 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"trials_per_attribute": 3}, "make only 2 trials"),
        ({"fullscreen": '"please"'}, '"window.fullscreen" is .please.'),
        ({"participants": 0}, '"participants" is 0'),
        ({"items": '"gone.csv"'}, "no file .*gone.csv"),
        ({"blocks_by": '"kind"'}, 'named "kind"'),
        ({"practice_items": '["a", "b", "c", "null"]'}, facts("practice_items", "null")),
        ({"name": '"bad"'}, '"bad" occurs twice'),
        ({"check": '"Choose the first."'}, "must hold {best} and {worst}"),
        ({"question": '"How {lable}?"'}, "only {label}"),
        ({"lab-1": '"1..7"', "lab-2": '"7..12"'}, facts("participant 7", "two machines")),
        ({"lab-1": '"1..13"'}, "past the 12 participants"),
        ({"lab-1": '"1-6"'}, 'like "1..50"'),
        ({"seed": "1\nsead = 2"}, facts('"sead"', "setting")),
        ({"font": "Arial"}, "not valid TOML.*line"),
        ({"format": 2}, "newer optseg"),
    ],
)
def test_the_study_file_is_checked_whole(small_study, values, message):
    with pytest.raises(OptsegError, match=message):
        study_status(small_study(**values))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_study_file_that_notepad_saved(small_study, encoding):
    folder = small_study(label='"naïve"')
    study_status(folder)
    seal, text = (folder / "design.json").read_text(), (folder / "study.toml").read_text("utf-8")
    (folder / "study.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    study_status(folder)
    assert (folder / "design.json").read_text() == seal


def test_a_stored_study_of_format_1_opens_whole(root, tmp_path):
    shutil.copytree(root / "tests/experiment/format_1", tmp_path / "study")
    status = study_status(tmp_path / "study")
    assert status.raters[["participant", "trials", "complete"]].to_numpy().tolist() == [
        [2, 7, False]
    ]


@pytest.mark.slow
def test_the_recipe_for_the_items(root):
    items = runpy.run_path(str(root / "stimuli/rating_items.py"))["items"]("nl")
    assert items["item"].str.lower().is_unique and set(items["item_type"].value_counts()) == {200}
