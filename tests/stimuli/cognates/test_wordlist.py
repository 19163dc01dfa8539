"""Reading a word list."""

import pandas as pd
import pytest
from messages import facts

from optseg import OptsegError, find_cognates


def test_each_missing_column_is_named_once_with_its_alternative():
    names = '"language", "concept" and "ipa" (or "segments")'
    with pytest.raises(OptsegError, match=facts("columns", names, "rating")):
        find_cognates(pd.DataFrame({"word": ["cat", "dog"], "rating": [1, 2]}))
