import pandas as pd
import pytest
from wordfreq import zipf_frequency

from optseg import annotate

KNOWN = {
    "en": ["t-shirt", "ice cream", "T-Shirt", "don’t", "lantern.", "1984", "U.S.", "café", "null"],
    "nl": ["e-mail", "zee-egel", "'s ochtends", "auto's", "IJs", "Den Haag", "België"],
}


@pytest.mark.slow
@pytest.mark.parametrize("language", KNOWN)
def test_wordfreq_is_the_library_s_own_value(language):
    items = pd.DataFrame({"word": [*KNOWN[language], "blorptik", "ice blorptik", "?!"]})
    with pytest.warns(UserWarning, match="3 items have no wordfreq"):
        found = annotate(items, "wordfreq", language=language)["wordfreq"]
    expected = [zipf_frequency(item, language) for item in KNOWN[language]]
    assert all(expected) and found[:-3].tolist() == expected
    assert found[-3:].isna().all()
