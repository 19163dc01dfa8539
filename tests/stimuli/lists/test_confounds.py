"""What a contrast says of the features that it did not match, and of its own shortfalls."""

import html
import re

import numpy as np
import pandas as pd
import pytest

from optseg import check_lists, make_lists
from optseg.files import resources
from optseg.stimuli.lists.paper_text.methods import write_methods
from optseg.stimuli.lists.quality.balance import format_gap

QUICK = {"effort": 0.05, "seed": 1}


@pytest.mark.slow
def test_a_confound_is_one_number_everywhere_and_needs_no_download(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "download", lambda *_: pytest.fail("a download began"))
    contrast = "valence=negative:..3.5,positive:6.5.."
    lists = make_lists(size=40, contrast=contrast, match="frequency,letters", **QUICK)
    dominance, cell = lists.pool.values("dominance"), lists.comparison.cell
    gap = abs(dominance[cell == 0].mean() - dominance[cell == 1].mean()) / dominance.std()
    page = html.unescape((lists.save(tmp_path) / "report.html").read_text("utf-8"))
    lead, methods = page.split("<h2>Methods")
    for text in (repr(lists), lead):
        assert format_gap(gap) in text and 'match="frequency,letters,dominance,' in text
    assert format_gap(gap) in methods and "match=" not in methods
    checked = check_lists(tmp_path, by="condition", match="dominance")
    assert checked.balance["mean_gap"][0] == pytest.approx(gap, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("size", ["--size 30", ""])
def test_the_match_that_is_offered_runs_and_closes_the_gaps(run, size):
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=400), rng.normal(size=(2, 400))
    pool = pd.DataFrame({"item": [f"i{n}" for n in range(400)], "x": x, "y": noise[0]})
    pool.assign(**{"raw x": np.exp(x), "my rating": x + 2 * noise[1]}).to_csv("p.csv", index=False)
    pool[["item"]].assign(speed=x + rng.normal(0, 2, 400)).to_csv("n.csv", index=False)
    command = f"lists p.csv --norms n.csv --contrast x=..-0.2,0.2.. {size} --effort 0.1 --seed 1"
    _, printed = run(f"{command} --match y:2 --out a")
    offered = re.search(r"(?m)^--match .*", printed)[0]
    assert all(name in offered for name in ("y:2", "my rating", "speed")) and "raw" not in offered
    code, printed = run(f"{command} {offered} --out b")
    assert code == 0 and "also differ" not in printed and "Not matched" not in printed


@pytest.mark.slow
def test_other_scales_of_frequency_are_no_confounds():
    lists = make_lists(size=20, contrast="frequency=..3.3,4.3..", match="letters", **QUICK)
    assert set(lists.unmatched.rescalings) == {"contextual_diversity", "wordfreq"}
    assert "contextual_diversity" not in repr(lists)


def test_the_methods_paragraph_says_what_failed():
    rng = np.random.default_rng(1)
    a, sign = rng.normal(size=200), np.repeat([1, -1], 100)
    pool = pd.DataFrame({"item": [f"i{n}" for n in range(200)], "a": a, "b": sign * a})
    pool = pool.assign(c=rng.normal(2 * sign), kind=np.where(sign > 0, "up", "down"))
    lists = make_lists(pool, contrast="kind", match="a,b,c", **QUICK)
    methods = write_methods(lists.findings()).paragraph
    assert "that of a with b ranged from r = -1.00 to r = 1.00" in methods
    gap = format_gap(lists.balance["mean_gap"][2])
    assert f"The conditions were not matched on c: means differed by {gap} SD" in methods
    assert f"means differ by {gap} SD" in repr(lists)
