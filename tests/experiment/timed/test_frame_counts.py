"""One rule turns milliseconds into frames, for the window, the browser and `analyse`."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from optseg import analyse
from optseg.analysis.effects.screening.presentation import MISTIMED_PRIME
from optseg.experiment.default_texts import read_default_texts, text_languages
from optseg.experiment.runners.frames import frames_for

# The player's unit tests read the same cases.
CASES = json.loads((Path(__file__).parents[1] / "online/player/frames.json").read_text("utf-8"))


def test_durations_get_the_shared_numbers_of_frames():
    assert [case | {"frames": frames_for(case["ms"], case["rate"])} for case in CASES] == CASES


def test_every_language_has_every_text_of_the_browser():
    names = set(read_default_texts("en")["online"])
    assert "slow_screen" in names
    for language in text_languages():
        assert set(read_default_texts(language)["online"]) == names


@pytest.fixture
def count_mistimed(timed_study, sit, presser):
    """Run a person whose primes of 50 ms are shown as `showing` says, by each trial's number."""

    def count_mistimed(rate, showing):
        class Screen(presser):
            frame_rate = rate

            def show(self, screen):
                answer = super().show(screen)
                if "expected" not in screen:
                    return answer
                frames, dropped = showing(self.asked)
                shown = answer.stage_ms | {"prime": 1000 * frames / rate}
                return replace(answer, stage_ms=shown, dropped_frames=dropped)

        folder = timed_study()
        sit(folder, 1, Screen())
        return (analyse(folder).exclusions["reason"] == MISTIMED_PRIME).sum()

    return count_mistimed


@pytest.mark.slow
@pytest.mark.parametrize("rate, frames", [(29.9, 2), (49.9, 3), (89.9, 5), (170.0, 9)])
def test_primes_that_follow_the_rule_are_kept(count_mistimed, rate, frames):
    assert count_mistimed(rate, lambda _: (frames, 0)) == 0


@pytest.mark.slow
@pytest.mark.parametrize("rate, frames", [(29.9, 1), (50.0, 2), (90.0, 4), (169.9, 8)])
def test_halves_that_an_earlier_release_rounded_down_are_kept(count_mistimed, rate, frames):
    assert count_mistimed(rate, lambda trial: (frames, trial % 2)) == 0


@pytest.mark.slow
@pytest.mark.parametrize("usual, disturbed", [(4, 5), (5, 4), (5, 6)])
def test_a_half_that_a_dropped_frame_changed_is_left_out(count_mistimed, usual, disturbed):
    assert count_mistimed(90.0, lambda trial: (disturbed, 1) if trial % 2 else (usual, 0)) > 5
