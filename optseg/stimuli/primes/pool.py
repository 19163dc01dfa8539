"""What primes are drawn from, and which spellings are taken already."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from optseg.features.families import word_families
from optseg.features.items import Items
from optseg.features.measurement_options import MeasurementOptions
from optseg.languages.user_lexicon import UserLexiconLanguage
from optseg.stimuli.letters import WORD_PATTERN, packed_lower_case, unpack_letters, written_words
from optseg.stimuli.lists.candidates.inputs import Inputs
from optseg.stimuli.lists.candidates.narrowing import narrow_pool
from optseg.stimuli.lists.candidates.pool import open_pool
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.nonwords.screens.spelling_screen import SpellingScreen
from optseg.stimuli.primes.spec import PrimesSpec
from optseg.stimuli.primes.targets import Targets

# To go without a prime is worse than any pair, and to change a pair that was read is next.
_NO_PRIME_COST = 1e7
_KEPT_PAIR_COST = -1e3
# Word primes have at least the first of these Zipf values, or less for rare targets, down to the
# second.
_USUAL_MIN_ZIPF = 2.8
_LOWEST_MIN_ZIPF = 2.0

PrimesByKindAndTarget = dict[tuple[str, str], str]


class PrimeChoice(NamedTuple):
    """The primes of one kind, and why the other targets have none. Both go by the target's row."""

    primes: pd.Series
    failures: dict[int, str]


class PrimePool:
    """The targets, the words that could be their primes, and the spellings that are taken."""

    def __init__(
        self,
        spec: PrimesSpec,
        targets: Targets,
        screen: SpellingScreen,
        earlier_primes: PrimesByKindAndTarget,
    ) -> None:
        """Start with the targets taken, and any primes from before a replacement that stay."""
        self.spec = spec
        self.targets = targets
        self.screen = screen
        self.earlier_primes = earlier_primes
        self.language = targets.items.language
        # The user rejects a prime everywhere as "prime", or for one target as "prime:target".
        rejections = {
            tuple(packed_lower_case(text, self.language).split(":")) for text in spec.rejected
        }
        self._rejected_primes = {parts[0] for parts in rejections if len(parts) == 1}
        self._rejected_pairs = {parts for parts in rejections if len(parts) == 2}
        target_forms = set(targets.forms)
        # The primes are added to this as they are chosen.
        self.taken = target_forms | self._rejected_primes
        self._kept_primes = {
            (kind, target): prime
            for (kind, target), prime in earlier_primes.items()
            if target in target_forms
            and prime not in self.taken
            and not self.is_rejected(prime, target)
        }
        # A control is another target's related prime, which is free once that target has gone.
        self.taken.update(
            prime for (kind, _), prime in self._kept_primes.items() if kind != "control"
        )

    def kept_primes(self, kind: str, targets: pd.Series) -> pd.Series:
        """Return these targets' earlier primes of a kind, unless they are rejected or targets now.

        Someone has read them, so they stay whatever the screens say.
        """
        primes = [self._kept_primes.get((kind, target)) for target in targets]
        return pd.Series(primes, targets.index, object).dropna()

    def is_rejected(self, prime: str, target: str) -> bool:
        """Return whether the user has rejected a prime, either altogether or for this target."""
        return prime in self._rejected_primes or (prime, target) in self._rejected_pairs

    def rng_for(self, purpose: str) -> np.random.Generator:
        """Return a new generator from the seed and a text, which gives the same draws each time.

        With one for each purpose, a change to one prime leaves the others alone.
        """
        return np.random.default_rng([self.spec.seed, crc32(unpack_letters(purpose).encode())])

    def why_unusable_for(self, form: str, target: str) -> str | None:
        """Return why a made-up spelling cannot be this target's prime, or None if it can."""
        if reason := self.why_unusable_as_nonword(form):
            return reason
        if self.is_rejected(form, target):
            return "was rejected"
        return "is another target or prime" if form in self.taken else None

    def why_unusable_as_nonword(self, form: str) -> str | None:
        """Return why a made-up spelling cannot be a nonword prime at all, or None if it can."""
        if self.screen.is_word(form):
            return "is a word or a name"
        if self.screen.is_web_spelling(form):  # such as "freind", which readers have often seen
            return "occurs on the web"
        return "may offend" if self.screen.is_offensive(form) else None

    def as_written(self, forms: Sequence[str]) -> list[str]:
        """Return forms as ordinary text, with a capital where the language gives one."""
        return written_words(forms, self.language)

    def differ_in_capital(self, forms: Sequence[str], primes: Sequence[str]) -> np.ndarray:
        """Return for each form and each prime whether the language capitalises only one of them."""
        rows = [word[0].isupper() for word in self.as_written(forms)]
        columns = [word[0].isupper() for word in self.as_written(primes)]
        return np.not_equal.outer(rows, columns)

    def as_items(self, forms: Sequence[str]) -> Items:
        """Return forms as items whose built-in features are on one scale for primes and targets."""
        texts = pd.Series(self.as_written(forms), dtype=object)
        return Items("prime", texts, MeasurementOptions(self.language), is_language_checked=True)

    @property
    def has_frequencies(self) -> bool:
        """Return whether the language or the user's lexicon has word frequencies."""
        return "frequency" in self.targets.items.catalogue

    def log_frequency(self, forms: Sequence[str]) -> np.ndarray:
        """Return each form's log10 frequency. One that has none is as rare as the rarest prime."""
        values = self._log_frequency_or_nan(forms)
        return np.where(np.isnan(values), self.words["frequency"].min(), values)

    def _log_frequency_or_nan(self, forms: Sequence[str]) -> np.ndarray:
        """Return each form's log10 frequency or NaN, or all zeros if there are no frequencies."""
        if not (self.has_frequencies and len(forms)):
            return np.zeros(len(forms))
        values = self.as_items(forms).values("frequency").to_numpy(float)
        return np.log10(np.maximum(values, 0.01)) if self._are_frequencies_counts else values

    @cached_property
    def _are_frequencies_counts(self) -> bool:
        """Return whether a user's lexicon holds counts, where built-in ones have logarithms."""
        if not isinstance(self.language, UserLexiconLanguage):
            return False
        return self.as_items(self.language.lexicon).values("frequency").max() > 9

    @cached_property
    def words(self) -> pd.DataFrame:
        """Return the words that can be primes, with their `text`, `form` and log `frequency`.

        They are the pool of `optseg lists`, less the targets' families.
        """
        limits = []
        if not isinstance(self.language, UserLexiconLanguage):
            # The pool reaches as far down in frequency as the targets do.
            target_zipf = self._log_frequency_or_nan(list(self.targets.forms[self.targets.is_word]))
            min_zipf = np.nanmin([*(target_zipf - 0.2), _USUAL_MIN_ZIPF])
            limits = [f"frequency={max(_LOWEST_MIN_ZIPF, min_zipf):.2f}..9"]
        # This spec only opens the pool. No lists are chosen.
        spec = ListsSpec.from_values({"where": limits, "match": "letters", "size": 1})
        inputs = Inputs(measuring=MeasurementOptions(self.language))
        word_pool = open_pool(spec, inputs)
        narrow_pool(word_pool, spec, inputs)
        texts = list(filter(WORD_PATTERN.fullmatch, word_pool.ids))
        forms = [packed_lower_case(text, self.language) for text in texts]
        words = pd.DataFrame({"text": texts, "form": forms}).drop_duplicates("form")
        words = words[~self.share_family_with_a_target(list(words["form"]))]
        return words.assign(frequency=self._log_frequency_or_nan(list(words["form"]))).dropna()

    def free_words(self) -> pd.DataFrame:
        """Return the rows of `words` that are not yet a target or a prime, and not rejected."""
        return self.words[~self.words["form"].isin(self.taken)]

    def share_family_with_a_target(self, forms: list[str]) -> np.ndarray:
        """Return whether each word is of any target's family, and so would prime it from afar."""
        target_words = list(self.targets.forms[self.targets.is_word])
        families = word_families(list(map(unpack_letters, forms + target_words)), self.language)
        return np.isin(families[: len(forms)], families[len(forms) :])

    def assign_primes(
        self, kind: str, targets: pd.Series, primes: Sequence[str], costs: np.ndarray
    ) -> pd.Series:
        """Give as many targets as possible a prime of their own, at the least cost, and take those.

        It returns the primes by their targets' rows. Kept pairs are preferred, and rejected ones
        ruled out. `costs` are targets x primes, and infinite for a pair that is not allowed. They
        are overwritten, since a copy could take a gigabyte.
        """
        costs = np.asarray(costs, float)
        row_of = {form: row for row, form in enumerate(targets)}
        column_of = {form: column for column, form in enumerate(primes)}
        for target, row in row_of.items():
            kept_prime = self._kept_primes.get((kind, target))
            if kept_prime in column_of:
                costs[row, column_of[kept_prime]] = _KEPT_PAIR_COST
        for prime, target in self._rejected_pairs:
            if prime in column_of and target in row_of:
                costs[row_of[target], column_of[prime]] = np.inf
        rows, columns = linear_sum_assignment(np.minimum(costs, _NO_PRIME_COST, out=costs))
        is_allowed = costs[rows, columns] < _NO_PRIME_COST
        chosen = [primes[column] for column in columns[is_allowed]]
        self.taken.update(chosen)
        return pd.Series(chosen, targets.index[rows[is_allowed]], object)
