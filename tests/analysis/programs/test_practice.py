"""The words that mark practice."""

import pytest

from optseg.analysis.responses.practice import is_practice_name, is_word_for_practice


@pytest.mark.parametrize(
    "name",
    "PracList warm_up_2 example_trial_loop demoTrials training oefenblok voorbeelden Übung "
    "Beispiele exemple entraînement ejemplos práctica esempi allenamento treino".split(),
)
def test_words_for_practice(name):
    assert is_practice_name(name)


@pytest.mark.parametrize(
    "name", "demographics exemplar practiced no_practice post_training pre-training trained".split()
)
def test_words_that_only_look_like_them(name):
    assert not is_practice_name(name)


def test_training_may_be_a_tested_condition():
    assert is_word_for_practice("Practice") and not is_word_for_practice("training")
