"""A step that needs torch and pretrained models, under Wine and on Linux."""

import pandas as pd
import pytest

from optseg import screen_puns
from optseg.models.pretrained import PUN_MODEL
from optseg.stimuli.puns.constants import SENSE_MODEL

SENTENCES = ["I used to be a banker, but I lost interest.", "The bus left the café at noon."]


@pytest.mark.wine
def test_puns_get_the_same_probabilities_and_senses(wine, hub, wordnet, data, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    for model in (PUN_MODEL, SENSE_MODEL):
        hub(model)
    pd.DataFrame({"sentence": SENTENCES}).to_csv(tmp_path / "phrases é.csv", index=False)
    screen_puns(tmp_path / "phrases é.csv").save(tmp_path / "linux")  # which fetches the models
    settings = {
        "HF_HUB_CACHE": f"Z:{HF_HUB_CACHE}",
        "HF_HUB_OFFLINE": "1",
        "NLTK_DATA": f"Z:{data.resolve() / 'nltk_data'}",
        "KMP_AFFINITY": "disabled",  # Wine lacks the call by which torch's threads find their cores
    }
    command = ["-m", "optseg", "puns", "phrases é.csv", "--out", "windows"]
    with wine.python(tmp_path, *command, **settings) as program:
        program.finish()
    on_windows, on_linux = (pd.read_csv(tmp_path / f"{f}/puns.csv") for f in ("windows", "linux"))
    assert on_linux["word"][0] == "interest"
    pd.testing.assert_frame_equal(on_windows, on_linux, atol=2e-4)
