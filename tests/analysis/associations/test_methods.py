"""The paragraph for a paper."""

import pytest

from optseg.analysis.associations.methods import MethodsFacts, methods_paragraph

METHOD = "by Westfall and Young's step-down method"


@pytest.mark.parametrize(
    ("n_tests", "correction"),
    [
        (1, ""),
        (2, f", and were corrected over both tests {METHOD}"),
        (3, f", and were corrected over all 3 tests {METHOD}"),
    ],
)
def test_the_correction_is_worded_for_the_number_of_tests(n_tests, correction):
    facts = MethodsFacts(
        seed=1,
        models=["letters"],
        kinds=["nonword"],
        has_network=False,
        n_items_by_ipa_source={"given": 40},
        controls=[],
        fold_counts=[10],
        group_column=None,
        n_items=40,
        n_families=30,
        n_permutations=999,
        n_tests=n_tests,
        warnings=[],
    )
    assert f"as the statistic{correction}. The 95% intervals" in methods_paragraph(facts)
