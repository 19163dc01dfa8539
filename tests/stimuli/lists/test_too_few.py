"""The advice for too few items fits what was asked."""

import pandas as pd
import pytest

from optseg import OptsegError, make_lists


@pytest.mark.parametrize(
    ("contrast", "advice"), [("kind", "add items"), ("x=..2,3..", "widen the range")]
)
def test_only_a_range_can_be_widened(contrast, advice):
    items = pd.DataFrame({"word": list("abcdef"), "kind": list("ppqqqq"), "x": range(1, 7)})
    with pytest.raises(OptsegError, match=f"(?i){advice}"):
        make_lists(items, size=3, contrast=contrast, match="letters", effort=0.01)


@pytest.mark.parametrize(
    ("levels", "size", "message"),
    [
        ("x=a:..1,b:3..", 2, "Only 1 item has x of 1 or less, and 2 are needed"),
        ("x=a:..2,b:3..", 3, "Only 2 items have x of 2 or less, and 3 are needed"),
        ("x=a:..0,b:3..", 1, "No items have x of 0 or less, and 1 is needed"),
    ],
)
def test_the_verbs_agree_with_the_counts(levels, size, message):
    items = pd.DataFrame({"word": list("abcdef"), "x": range(1, 7)})
    with pytest.raises(OptsegError, match=message):
        make_lists(items, size=size, contrast=levels, match="letters", effort=0.01)


def test_one_set_of_partners_is_needed():
    items = pd.DataFrame({"word": list("abcd"), "kind": list("ppqq"), "x": [1, 2, 8, 9]})
    with pytest.raises(OptsegError, match="No sets of partners .*, and 1 is needed"):
        make_lists(items, size=1, contrast="kind", yoke=True, tolerance="x=1", effort=0.01)
