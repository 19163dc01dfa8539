import numpy as np
import pytest

import optseg
from optseg import analyse


@pytest.mark.slow
def test_each_row_is_the_fit_that_it_names(trials):
    trials.loc[:2, "rt"] = [50, 70_000, 3000]
    trials.loc[trials["participant"] == "p05", "correct"] = [0, 1] * 24
    found = analyse(trials, factors="frequency")
    rows = found.robustness.query("outcome == 'rt'").set_index("choice")
    every = trials.assign(frequency_code=(trials["frequency"] == "low") - 0.5).query("correct == 1")
    kept = every.query("participant != 'p05' and 100 < rt < 60000")
    z = kept.groupby("participant")["rt"].transform(lambda rt: (rt - rt.mean()) / rt.std())
    tables = {"no exclusions": every, "trimming at 2.5 SD": kept[z.abs() <= 2.5]}
    assert len(rows) == 6 and rows["counted"].tolist() == [True] * 5 + [False]
    for choice, row in rows.iterrows():
        table = tables.get(choice, kept)
        expected = optseg.fit_mixed(table, row["formula"]).effects.iloc[1]
        assert row["trials"] == len(table)
        for name in ("estimate", "se", "p"):
            assert row[name] == pytest.approx(expected[name], rel=0.01)
    assert rows["formula"].str.partition(" ~")[0].tolist()[3:5] == ["rt", "I(-1000/rt)"]
    accuracy = found.robustness.query("outcome == 'accuracy'")
    assert accuracy["trials"].tolist() == [718, 768, 718]


@pytest.mark.slow
def test_the_text_says_when_a_conclusion_depends_on_a_choice(sample):
    whole = sample("slow-tail-trimmed.csv")
    assert "held in every check" in whole.paper["Results"][0]
    trimmed = sample("slow-tail-trimmed.csv", max_rt=500)
    assert trimmed.effects["p"][0] > 0.05
    assert "it was significant without exclusions" in trimmed.paper["Results"][0]
    assert "another conclusion with no exclusions" in repr(trimmed)


def test_intercepts_only_do_not_count_against_a_conclusion(trials):
    people = trials["participant"].str[1:].astype(int)
    slopes = np.tile([0.3, -0.3], 8)[people] - 0.02
    trials["rt"] *= np.exp(slopes * ((trials["frequency"] == "low") - 0.5))
    found = analyse(trials, factors="frequency", columns="correct=none")
    assert found.robustness["same_conclusion"].tolist() == [True] * 5 + [False]
    assert "held in every check" in found.paper["Results"][0]
