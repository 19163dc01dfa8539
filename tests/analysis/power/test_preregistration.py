"""The paragraph for a preregistration reads as a journal would print it."""

from optseg import simulate_power
from optseg.analysis.power.preregistration import preregistration_paragraph


def paragraph(**options):
    usual = {"design": "counterbalanced", "n_items": 20, "runs": 1000, "seed": 1}
    return preregistration_paragraph(simulate_power(**usual | options).facts)


def test_a_standardised_effect():
    text = paragraph(d=0.8, participants="10..40", target=0.8)
    assert text.count("Westfall") == 1 and "a difference between conditions of d = 0.8 and" in text
    assert "at an alpha of .05" in text and "reached a power of .80 was" in text
    assert "95% CI [." in text and "analysis mixed" not in text


def test_a_target_out_of_reach_ends_without_advice():
    text = paragraph(d=0.1, participants=20, target=0.8)
    assert "no number of participants reached a power of .80" in text and "Use more" not in text


def test_large_numbers_have_no_exponent():
    text = paragraph(
        effect=20000, noise_sd=15000, item_slope_sd=1000, participant_slope_sd=1000, participants=20
    )
    assert "of 20000 (in the units of the response)" in text and "15000 for trial noise" in text
