import random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from optseg.features import neighbourhood


@pytest.mark.parametrize("alphabet", ["ab", "abcdeéñ", "".join(map(chr, range(0x4E00, 0x4F00)))])
def test_the_compiled_search_equals_brute_force(alphabet, monkeypatch):
    monkeypatch.setattr(neighbourhood, "MIN_PAIRS_FOR_INDEX", 0)
    rng = random.Random(1)

    def spelled(letters, count):
        lengths = rng.choices([0, 1, 2, 3, 3, 4, 4, 5, 6, 9, 15, 64, 65, 400], k=count)
        return ["".join(rng.choices(letters, k=length)) for length in lengths]

    others = tuple(spelled(alphabet, 700))  # with repeats, as homophones are
    forms = [*others[:60], *spelled(alphabet + "?𝔞", 60)]
    own = np.array([*range(60), *[-1] * 60])
    for form, place, found in zip(
        forms, own, neighbourhood.measure_neighbourhoods(forms, own, others).T, strict=True
    ):
        rest = [other for at, other in enumerate(others) if at != place]
        edits = [Levenshtein.distance(form, other) for other in rest]
        one_apart = sum(n == 1 and len(w) == len(form) for n, w in zip(edits, rest, strict=True))
        assert found.tolist() == [sum(sorted(edits)[:20]) / 20, one_apart]
