"""New spellings of a given length and ending, from the runs of letters in real words.

A spelling grows leftwards from its ending. Each letter depends on the three after it, and every run
of three letters occurs in the lexicon.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from optseg.stimuli.letters import ngrams
from optseg.stimuli.nonwords.spelling.segment_model import LARGE_LEXICON_WORDS

MAX_LETTERS = 24
# This is taken from the count of each run of four, and shared among the runs that no word has.
_DISCOUNT = 0.6


class LetterModel:
    """A Markov chain that spells from right to left, and can be held to a length.

    A state is the number of the trigram that a spelling starts with so far, and a step adds one
    letter before it. ^ and $ stand for a word's start and end.
    """

    def __init__(self, words: Sequence[str]) -> None:
        """Learn the states and the probabilities of the steps from these packed words."""
        text = "^" + "$^".join(words) + "$"
        self._fourgram_counts = Counter([text[i : i + 4] for i in range(len(text) - 3)])
        trigram_counts: Counter[str] = Counter()
        for fourgram, count in self._fourgram_counts.items():
            trigram_counts[fourgram[:3]] += count
        trigram_counts[text[-3:]] += 1
        min_count = 3 if len(words) > LARGE_LEXICON_WORDS else 1  # A rarer one is a loan or a slip.
        self._trigrams = [
            trigram
            for trigram, count in trigram_counts.items()
            if count >= min_count and "$^" not in trigram
        ]
        self._state_of = {trigram: state for state, trigram in enumerate(self._trigrams)}
        self._state_counts = np.array([trigram_counts[run] for run in self._trigrams], float)
        self._first_letter_codes = np.array([ord(run[0]) for run in self._trigrams], np.uint32)

        self._middle_letters: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._final_states: dict[str, list[int]] = defaultdict(list)  # by ending of 0 to 2 letters
        for state, trigram in enumerate(self._trigrams):
            self._middle_letters[trigram[0], trigram[2]].append(trigram[1])
            if trigram[2] == "$":
                for ending in ("", trigram[1], trigram[:2]):
                    self._final_states[ending].append(state)

        self._step_from, self._step_to, step_counts = self._list_steps().T
        self._step_probabilities = self._smooth(step_counts)
        # Entry n has each state's probability of reaching a word's start in exactly n steps.
        self._reaches_start = [(self._first_letter_codes == ord("^")).astype(float)]
        for _ in range(MAX_LETTERS):
            onward = self._reaches_start[-1][self._step_to]
            self._reaches_start.append(self._sum_by_state(self._step_probabilities * onward))
        self._sampling_tables: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def draw_spellings(
        self, requests: Sequence[tuple[str, int]], length: int, rng: np.random.Generator
    ) -> list[list[str]]:
        """Return, for each (ending, count), up to that many different spellings of this length."""
        states_by_request = [
            self._draw_first_states(ending, count, length, rng) for ending, count in requests
        ]
        endings = [
            ending if len(ending) > 2 else self._trigrams[state][:2]
            for (ending, _), states in zip(requests, states_by_request, strict=True)
            for state in states.tolist()
        ]
        states = np.concatenate(states_by_request)
        n_steps = length + 1 - np.array(list(map(len, endings)))
        head_codes = np.zeros((len(states), length), np.uint32)
        for steps_left in range(length - 1, 1, -1):  # The last step only reaches the start.
            growing = np.flatnonzero(n_steps >= steps_left)
            states[growing] = self._draw_next_states(states[growing], steps_left, rng)
            head_codes[growing, steps_left - 2] = self._first_letter_codes[states[growing]]
        # numpy reads each row of code points as a text, without its trailing zeros.
        heads = head_codes.view(f"U{length}").ravel().tolist()
        forms = list(map(str.__add__, heads, endings))
        bounds = np.cumsum([0, *map(len, states_by_request)])
        return [list(dict.fromkeys(forms[start:end])) for start, end in pairwise(bounds)]

    def letters_between(self, before: str, after: str) -> list[str]:
        """Return the letters that words have between these two, which may be ^ and $."""
        return self._middle_letters.get((before, after), [])

    def has_all_trigrams_of(self, form: str) -> bool:
        """Return whether real words have each of the form's runs of three letters."""
        return all(map(self._state_of.__contains__, ngrams(form, 3)))

    def oddness(self, form: str) -> float:
        """Return about how many of the form's runs of four letters no word has, or hardly any."""
        return sum(1 / (1 + self._fourgram_counts.get(run, 0)) ** 2 for run in ngrams(form, 4))

    def _list_steps(self) -> np.ndarray:
        """Return a row for each possible step: its state, the next state, and its count."""
        states_ending_in = defaultdict(list)
        for state, trigram in enumerate(self._trigrams):
            states_ending_in[trigram[1:]].append(state)
        steps = [
            (state, following, self._fourgram_counts.get(self._trigrams[following][0] + trigram, 0))
            for state, trigram in enumerate(self._trigrams)
            for following in states_ending_in[trigram[:2]]
        ]
        return np.array(steps, np.int64).reshape(-1, 3)

    def _smooth(self, step_counts: np.ndarray) -> np.ndarray:
        """Return each step's probability, from its discounted count and its next state's count."""
        next_counts = self._state_counts[self._step_to]
        trigram_shares = next_counts / self._sum_by_state(next_counts)[self._step_from]
        discounted = _DISCOUNT * np.maximum(self._sum_by_state(step_counts > 0), 1)
        weights = np.maximum(step_counts - _DISCOUNT, 0)
        weights += discounted[self._step_from] * trigram_shares
        return weights / self._sum_by_state(weights)[self._step_from]

    def _sum_by_state(self, step_values: np.ndarray) -> np.ndarray:
        """Return for each state the sum of these values over the steps that leave it."""
        return np.bincount(self._step_from, step_values, len(self._trigrams))

    def _draw_first_states(
        self, ending: str, count: int, length: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw `count` states from which a spelling with this ending and length can grow, or none.

        An ending of one letter or none stands for each ending of two that it fits.
        """
        if len(ending) <= 2:
            states = np.array(self._final_states.get(ending, []), int)
        elif ending[:3] in self._state_of:
            states = np.array([self._state_of[ending[:3]]], int)
        else:
            states = np.array([], int)
        n_steps = length + 1 - max(2, len(ending))
        cumulative = np.cumsum(self._state_counts[states] * self._reaches_start[n_steps][states])
        if not cumulative.any():
            return states[:0]
        return states[np.searchsorted(cumulative, (1 - rng.random(count)) * cumulative[-1])]

    def _draw_next_states(
        self, states: np.ndarray, steps_left: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw a step from each state, given that it must reach the start in `steps_left`."""
        if steps_left not in self._sampling_tables:
            reaches_start = self._reaches_start[steps_left]
            weights = self._step_probabilities * self._reaches_start[steps_left - 1][self._step_to]
            shares = weights / np.maximum(reaches_start, 1e-300)[self._step_from]
            # Each usable state's shares add up to 1. So in their running total, a state's steps lie
            # between a whole number and the next, and one search serves all states.
            self._sampling_tables[steps_left] = np.cumsum(shares), np.cumsum(reaches_start > 0) - 1
        running_total, state_offsets = self._sampling_tables[steps_left]
        draws = state_offsets[states] + rng.uniform(1e-6, 1 - 1e-6, len(states))
        return self._step_to[np.searchsorted(running_total, draws)]
