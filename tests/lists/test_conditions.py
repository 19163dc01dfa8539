"""The conditions files, loaded by the real PsychoPy."""

import pandas as pd
import pytest

from optseg import make_lists
from optseg.lists.conditions import safe_headers

TRAPS = [
    "null", "None", "NA", "nan", "infinity", "TRUE", "007", "1e3", "1,5", "1_000", "-ing", "=1+1",
    "#N/A", "[1, 2]", "(maybe)", "[open('ran', 'w')]", "a\\nb", "it's \"so\"", "café", "猫",
]  # fmt: skip


@pytest.fixture(scope="module")
def load():
    utils = pytest.importorskip("psychopy.data.utils", reason="needs the lab extra")
    return lambda path: utils.importConditions(str(path))


def test_every_text_arrives_unchanged_and_nothing_runs(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame({"my item": TRAPS, "2nd rating (z)": range(20), "note": TRAPS[::-1]})
    lists = make_lists(table, match=["2nd rating (z)"], seed=1)
    lists.save("out")
    for number, part in lists.items.groupby("list"):
        rows = load(f"out/conditions/list_{number}.xlsx")
        assert [row["my_item"] for row in rows] == list(part["my item"])
        assert [str(row["note"]) for row in rows] == list(part["note"])
        assert [row["item_2nd_rating_z"] for row in rows] == list(part["2nd rating (z)"])
    assert not (tmp_path / "ran").exists()
    assert all(f'"{text}"' in lists.notes[0] for text in ("nan", "007", "[1, 2]", "(maybe)"))


def test_rotation_is_a_latin_square(load, simulated, tmp_path):
    lists = make_lists(simulated, n_lists=6, match="rating", rotate="a,b,c", effort=0.01)
    lists.save(tmp_path)
    groups = [pd.DataFrame(load(tmp_path / f"conditions/group_{n}.xlsx")) for n in (1, 2, 3)]
    for group in groups:
        assert list(group["treatment"]) == ["a"] * 40 + ["b"] * 40 + ["c"] * 40
        assert (group.groupby("list_number")["treatment"].nunique() == 1).all()
    seen = pd.crosstab(*(pd.concat(groups, ignore_index=True)[c] for c in ("item", "treatment")))
    assert seen.shape == (120, 3) and (seen == 1).all().all()


def test_no_header_replaces_a_name_that_builder_uses(load):
    from psychopy.experiment.exports import NameSpace

    taken = sorted({*NameSpace.numpy, *NameSpace.builder, *NameSpace.psychopy, "list", "type"})
    headers = safe_headers(taken)
    assert not set(headers) & set(taken) and len(set(headers)) == len(taken)


def test_headers_stay_distinct():
    assert safe_headers(["a b", "a_b", "猫", "é", "word"]) == ["a_b_", "a_b", "column", "e", "word"]
