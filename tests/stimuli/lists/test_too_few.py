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
