"""What primes are drawn from, and which spellings are taken already.

All forms in this package are in lower case, and packed: one character a letter.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from optseg.features.items import Items
from optseg.features.measuring import Measuring
from optseg.features.stems import stems
from optseg.languages.language import Language
from optseg.languages.own import Own
from optseg.stimuli.lists.inputs import Inputs
from optseg.stimuli.lists.narrow import narrow
from optseg.stimuli.lists.pool import open_pool
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.nonwords.letters import WORD, unpacked
from optseg.stimuli.nonwords.sieve import Sieve
from optseg.stimuli.nonwords.tables import as_written
from optseg.stimuli.primes.cues import form_of
from optseg.stimuli.primes.spec import PrimesSpec
from optseg.stimuli.primes.targets import Targets

# Costs of a pair. To go without is worse than any pair, and to change one that was read is next.
_WITHOUT, _KEPT = 1e7, -1e3
_USUAL_ZIPF, _LOWEST_ZIPF = 2.8, 2.0


@dataclass
class Stock:
    spec: PrimesSpec
    targets: Targets
    sieve: Sieve
    previous: dict[tuple[str, str], str]  # each kind and target's prime, before a replacement
    taken: set[str] = field(init=False)  # the targets, and the primes so far
    _kept: dict[tuple[str, str], str] = field(init=False)  # those of `previous` that can stay

    def __post_init__(self) -> None:
        forms = set(self.targets.forms)
        self.taken = forms | {own[0] for own in self._rejected if len(own) == 1}
        self._kept = {
            (kind, target): prime
            for (kind, target), prime in self.previous.items()
            if target in forms and prime not in self.taken and not self.is_rejected(prime, target)
        }
        # A control is another target's related prime, which is free once that target has gone.
        self.taken.update(prime for (kind, _), prime in self._kept.items() if kind != "control")

    def kept(self, kind: str, targets: pd.Series) -> pd.Series:
        """Return the earlier primes of these targets that are neither rejected nor targets now.

        Someone has read them, so they stay whatever the screens say.
        """
        primes = [self._kept.get((kind, target)) for target in targets]
        return pd.Series(primes, targets.index, object).dropna()

    def is_rejected(self, prime: str, target: str) -> bool:
        return (prime,) in self._rejected or (prime, target) in self._rejected

    @cached_property
    def _rejected(self) -> set[tuple[str, ...]]:
        return {tuple(form_of(own, self.language).split(":")) for own in self.spec.rejected}

    @cached_property
    def language(self) -> Language:
        return self.targets.items.language

    def rng(self, purpose: str) -> np.random.Generator:
        """One for each purpose, so that a change to one prime leaves the others alone."""
        return np.random.default_rng([self.spec.seed, crc32(unpacked(purpose).encode())])

    def fault(self, form: str, target: str) -> str | None:
        """Why a made-up spelling cannot be a prime."""
        if fault := self.spelling_fault(form):
            return fault
        if self.is_rejected(form, target):
            return "was rejected"
        return "is another target or prime" if form in self.taken else None

    def spelling_fault(self, form: str) -> str | None:
        """Return why a made-up spelling cannot be a prime of any target."""
        if self.sieve.is_word(form):
            return "is a word or a name"
        if self.sieve.is_stray(form):  # such as "freind", which readers have often seen
            return "occurs on the web"
        return "may offend" if self.sieve.is_offensive(form) else None

    def as_written(self, forms: Sequence[str]) -> list[str]:
        """With a capital where the language gives one."""
        return as_written(forms, self.language)

    def as_items(self, forms: Sequence[str]) -> Items:
        """For built-in features, on one scale for primes and targets."""
        texts = pd.Series(self.as_written(forms), dtype=object)
        return Items("prime", texts, Measuring(self.language), is_checked=True)

    @property
    def has_frequencies(self) -> bool:
        return "frequency" in self.targets.items.catalogue

    def log_frequency(self, forms: Sequence[str]) -> np.ndarray:
        """A word that has none counts as rare as the rarest prime."""
        values = self._frequency(forms)
        return np.where(np.isnan(values), self.words["frequency"].min(), values)

    def _frequency(self, forms: Sequence[str]) -> np.ndarray:
        if not (self.has_frequencies and len(forms)):
            return np.zeros(len(forms))
        values = self.as_items(forms).values("frequency").to_numpy(float)
        return np.log10(np.maximum(values, 0.01)) if self._are_counts else values

    @cached_property
    def _are_counts(self) -> bool:
        """A user's lexicon may hold counts, where the packs have logarithms."""
        own = self.language
        return isinstance(own, Own) and self.as_items(own.lexicon).values("frequency").max() > 9

    @cached_property
    def words(self) -> pd.DataFrame:
        """The pool of `optseg lists`, less the targets' families: `form`, `text`, `frequency`."""
        where = []
        if not isinstance(self.language, Own):  # it reaches as far as the targets do
            known = self._frequency(list(self.targets.forms[self.targets.is_word]))
            lowest = np.nanmin([*(known - 0.2), _USUAL_ZIPF])
            where = [f"frequency={max(_LOWEST_ZIPF, lowest):.2f}..9"]
        spec = ListsSpec.of({"where": where, "match": "letters", "size": 1})  # nothing is chosen
        inputs = Inputs(measuring=Measuring(self.language))
        narrow(pool := open_pool(spec, inputs), spec, inputs)
        texts = list(filter(WORD.fullmatch, pool.ids))
        words = pd.DataFrame({"text": texts, "form": [form_of(t, self.language) for t in texts]})
        words = words.drop_duplicates("form")
        words = words[~self.are_relatives(list(words["form"]))]
        return words.assign(frequency=self._frequency(list(words["form"]))).dropna()

    def free_words(self) -> pd.DataFrame:
        return self.words[~self.words["form"].isin(self.taken)]

    def are_relatives(self, forms: list[str]) -> np.ndarray:
        """Whether each is of the family of any target, which it would prime from afar."""
        words = list(self.targets.forms[self.targets.is_word])
        families = stems(list(map(unpacked, forms + words)), self.language)
        return np.isin(families[: len(forms)], families[len(forms) :])

    def pair(
        self, kind: str, targets: pd.Series, primes: Sequence[str], costs: np.ndarray
    ) -> pd.Series:
        """The cheapest way to give as many targets as possible a prime of their own.

        `costs` are targets x primes, and infinite for a pair that is not allowed. They are
        overwritten, since a copy could take a gigabyte.
        """
        costs = np.asarray(costs, float)
        rows, columns = ({form: at for at, form in enumerate(own)} for own in (targets, primes))
        for target, row in rows.items():
            if (earlier := self._kept.get((kind, target))) in columns:
                costs[row, columns[earlier]] = _KEPT
        for prime, target in (own for own in self._rejected if len(own) == 2):
            if prime in columns and target in rows:
                costs[rows[target], columns[prime]] = np.inf
        at, chosen = linear_sum_assignment(np.minimum(costs, _WITHOUT, out=costs))
        allowed = costs[at, chosen] < _WITHOUT
        found = pd.Series([primes[own] for own in chosen[allowed]], dtype=object)
        self.taken.update(found)
        return found.set_axis(targets.index[at[allowed]])
