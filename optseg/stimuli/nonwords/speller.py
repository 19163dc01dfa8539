"""New spellings of a given length and ending, from the runs of letters in real words.

A spelling grows leftwards from its ending. Each letter depends on the three after it, and every run
of three letters occurs in the lexicon. All spellings here are packed: one character a letter.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from optseg.stimuli.nonwords.letters import grams

LONGEST = 24
# Taken from the count of each run of four, and shared among the runs that no word has.
_DISCOUNT = 0.6


class Speller:
    """A state is the three letters that a spelling starts with so far. A step adds one."""

    def __init__(self, words: Sequence[str]) -> None:
        text = "^" + "$^".join(words) + "$"
        self._fours = Counter([text[at : at + 4] for at in range(len(text) - 3)])
        threes: Counter[str] = Counter()
        for run, n in [*self._fours.items(), (text[-3:], 1)]:
            threes[run[:3]] += n
        least = 1 + 2 * (len(words) > 5000)  # what is rarer is a loan or a slip
        self._states = [run for run, n in threes.items() if n >= least and "$^" not in run]
        self._place = {run: at for at, run in enumerate(self._states)}
        self._counts = np.array([threes[run] for run in self._states], float)
        self._firsts = np.array([ord(run[0]) for run in self._states], np.uint32)
        self._between: dict[tuple[str, str], list[str]] = {}
        self._ending_in, before = defaultdict(list), defaultdict(list)
        for at, run in enumerate(self._states):
            before[run[1:]].append(at)
            self._between.setdefault((run[0], run[2]), []).append(run[1])
            if run[2] == "$":
                self._ending_in[""].append(at)
                self._ending_in[run[1]].append(at)
                self._ending_in[run[:2]].append(at)
        steps = [
            (at, to, self._fours.get(self._states[to][0] + run, 0))
            for at, run in enumerate(self._states)
            for to in before[run[:2]]
        ]
        self._from, self._to, seen = np.array(steps, np.int64).reshape(-1, 3).T
        general = self._counts[self._to] / self._by_state(self._counts[self._to])[self._from]
        spare = _DISCOUNT * np.maximum(self._by_state(seen > 0), 1)
        chances = np.maximum(seen - _DISCOUNT, 0) + spare[self._from] * general
        chances /= self._by_state(chances)[self._from]
        # The chance that a state reaches the word's start in exactly so many steps.
        self._reach = [(self._firsts == ord("^")).astype(float)]
        for _ in range(LONGEST):
            self._reach.append(self._by_state(chances * self._reach[-1][self._to]))
        self._chances, self._ladders = chances, dict[int, tuple[np.ndarray, np.ndarray]]()

    def _by_state(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._from, values, len(self._states))

    def _step(self, states: np.ndarray, left: int, rng: np.random.Generator) -> np.ndarray:
        if left not in self._ladders:
            weights = self._chances * self._reach[left - 1][self._to]
            shares = weights / np.maximum(self._reach[left], 1e-300)[self._from]
            self._ladders[left] = np.cumsum(shares), np.cumsum(self._reach[left] > 0) - 1
        ladder, rung = self._ladders[left]
        draws = rung[states] + rng.uniform(1e-6, 1 - 1e-6, len(states))
        return self._to[np.searchsorted(ladder, draws)]

    def _start(self, ending: str, count: int, size: int, rng: np.random.Generator) -> np.ndarray:
        """An ending of one letter or none stands for each ending of two that it fits."""
        if len(ending) > 2:
            known = np.array([self._place[ending[:3]]] if ending[:3] in self._place else [], int)
        else:
            known = np.array(self._ending_in.get(ending, []), int)
        steps = size + 1 - max(2, len(ending))
        weights = np.cumsum(self._counts[known] * self._reach[steps][known])
        if not weights.any():
            return known[:0]
        return known[np.searchsorted(weights, (1 - rng.random(count)) * weights[-1])]

    def spell(
        self, requests: Sequence[tuple[str, int]], size: int, rng: np.random.Generator
    ) -> list[list[str]]:
        """For each ending and count, up to that many spellings of `size` letters."""
        drawn = [self._start(ending, count, size, rng) for ending, count in requests]
        rows = [len(states) for states in drawn]
        ends = [
            ending if len(ending) > 2 else self._states[state][:2]
            for (ending, _), states in zip(requests, drawn, strict=True)
            for state in states.tolist()
        ]
        states, steps_left = np.concatenate(drawn), size + 1 - np.array(list(map(len, ends)))
        heads = np.zeros((len(states), size), np.uint32)
        for step in range(size - 1, 1, -1):  # the last step only reaches the start
            growing = np.flatnonzero(steps_left >= step)
            states[growing] = self._step(states[growing], step, rng)
            heads[growing, step - 2] = self._firsts[states[growing]]
        forms = list(map(str.__add__, heads.view(f"U{size}").ravel().tolist(), ends))
        edges = np.cumsum([0, *rows])
        return [list(dict.fromkeys(forms[a:b])) for a, b in pairwise(edges)]

    def letters_between(self, before: str, after: str) -> list[str]:
        return self._between.get((before, after), [])

    def knows(self, form: str) -> bool:
        """Whether words have each of its runs of three letters."""
        return all(map(self._place.__contains__, grams(form, 3)))

    def oddness(self, form: str) -> float:
        """Its runs of four letters that no word has, or hardly any."""
        return sum(1 / (1 + self._fours.get(run, 0)) ** 2 for run in grams(form, 4))
