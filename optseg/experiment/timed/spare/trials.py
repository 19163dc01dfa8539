"""Choose each spare trial's item and prime, so that it is like the real trial that it copies."""

import re
from dataclasses import replace
from functools import cached_property

import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.experiment.item_language import ItemLanguage
from optseg.experiment.spare import ruled_out
from optseg.experiment.timed.items import RELATED
from optseg.experiment.timed.spare import related, respell, symbols
from optseg.experiment.timed.spare.real_trials import RealTrial, real_trials, sample
from optseg.experiment.timed.spare.vocabulary import Vocabulary
from optseg.files.tables import Table
from optseg.languages import identify
from optseg.stimuli.nonwords.letters import unpacked
from optseg.stimuli.primes.overlap import look_alike

Pair = tuple[str, str]  # the forms of a target and its prime
_TARGETS_EACH = 12  # for which related primes are sought, since many words have none


class SpareTrials:
    def __init__(
        self, items: pd.DataFrame, table: Table, language: ItemLanguage, source: object, seed: int
    ) -> None:
        """`items` were read from `table`, which came from `source`."""
        shown = list(items.reindex(columns=["item", "prime", *RELATED]).stack().dropna())
        self.source, self.has_primes = source, "prime" in items
        self.targets = self.primes = Vocabulary(language, shown, seed)
        self.notes: list[str] = []
        if self.has_primes and language.lexicon is None:
            code = identify.language_of(list(items["prime"].unique()), self.targets.language)
            if code not in (None, language.code):
                self.primes = Vocabulary(ItemLanguage(code), shown, seed)
                name = self.primes.language.name
                self.notes.append(f"The primes seem to be {name}, so the spare primes are too.")
        for text in ruled_out(source):
            self._take(self.targets.form(text))
        self.real = real_trials(items, table, self.targets, self.primes)
        self._copied: list[RealTrial] = []
        self._related_made = 0

    def drawn(self, parts: list[dict[str, int]]) -> pd.DataFrame:
        """Return new trials. Each part, such as the practice, has a count for each answer."""
        self._copied = self._sample_in_parts(parts)
        nonwords = [trial for trial in self._copied if not trial.is_word]
        self._make_nonwords([trial.target for trial in nonwords if not trial.is_pseudohomophone])
        homophones = [trial.target for trial in nonwords if trial.is_pseudohomophone]
        self.targets.make_nonwords(homophones, pseudohomophones=True)
        rows = []
        for trial in self._copied:
            targets = self.targets.like(trial.target, trial.is_word, trial.is_pseudohomophone)
            target, prime = self._pair(trial, targets, is_free=True)
            item = self.targets.cased_like(trial.target, target)
            rows.append((item, self._prime_text(trial, prime), trial.answer))
        self._note_relatedness()
        spare = pd.DataFrame(rows, columns=["item", "prime", "expected"])
        return spare if self.has_primes else spare.drop(columns="prime")

    def primes_for(self, spare: pd.DataFrame, practice_trials: int) -> pd.Series:
        """Return a prime for each of the user's own spare items."""
        forms = spare["item"].map(self.targets.form)
        self._take(*forms)
        is_practice = pd.Series(range(len(spare)), spare.index) < practice_trials
        copied: dict[int, RealTrial] = {}
        for (_, answer), rows in spare.groupby([is_practice, "expected"]):
            copied.update(zip(rows.index, self._sample(answer, len(rows)), strict=True))
        self._copied = list(copied.values())
        self._make_nonwords([])
        primes = {}
        for row, trial in copied.items():
            if trial.relation == "unrelated" and len(trial.prime) == len(trial.target):
                trial = replace(trial, prime=self._as_long(trial, forms[row]))
            primes[row] = self._prime_text(trial, self._pair(trial, [forms[row]], is_free=False)[1])
        self._note_relatedness()
        return pd.Series(primes)

    def _as_long(self, trial: RealTrial, form: str) -> str:
        """Return the real prime of the trial's kind that is nearest in length to `form`."""
        kind = (trial.relation, trial.prime_is_word)
        primes = [real.prime for real in self.real if (real.relation, real.prime_is_word) == kind]
        return min(primes, key=lambda prime: abs(len(prime) - len(form)))

    def _sample_in_parts(self, parts: list[dict[str, int]]) -> list[RealTrial]:
        """Return the trials of each part in turn. Each kind has its share of all parts together."""
        left: dict[str, list[RealTrial]] = {}
        copied = []
        for counts in parts:
            for answer, count in counts.items():
                if answer not in left:
                    total = sum(part.get(answer, 0) for part in parts)
                    left[answer] = self._in_order(answer, total)
                size = len(left[answer])
                places = [int((step + 0.499) / count * size) for step in range(count)]
                copied += self._shuffled([left[answer].pop(place) for place in reversed(places)])
        return copied

    def _sample(self, answer: str, count: int) -> list[RealTrial]:
        return self._shuffled(self._in_order(answer, count))

    def _in_order(self, answer: str, count: int) -> list[RealTrial]:
        """An answer that no real trial has, as in recognition, is copied from all of them."""
        trials = [trial for trial in self.real if trial.answer == answer] or self.real
        return [replace(trial, answer=answer) for trial in sample(trials, count)]

    def _shuffled(self, trials: list[RealTrial]) -> list[RealTrial]:
        return [trials[at] for at in self.targets.rng.permutation(len(trials))]

    def _make_nonwords(self, targets: list[str]) -> None:
        primed = [trial for trial in self._copied if trial.relation == "unrelated"]
        primes = [
            trial.prime for trial in primed if not (trial.prime_is_word or _has_symbols(trial))
        ]
        if self.primes is self.targets:
            self.targets.make_nonwords(targets + primes)
        else:
            self.targets.make_nonwords(targets)
            self.primes.make_nonwords(primes)

    def _take(self, *forms: str) -> None:
        self.targets.taken.update(forms)
        self.primes.taken.update(forms)

    def _prime_text(self, trial: RealTrial, prime: str) -> str:
        if trial.relation in ("none", "neutral"):
            return trial.prime
        return self.primes.cased_like(trial.prime, prime)

    def _pair(self, trial: RealTrial, targets: list[str], is_free: bool) -> Pair:
        """Return one of the `targets`, and its prime. If `is_free`, another target will do."""
        pair = None
        if targets and trial.relation in ("none", "neutral", "identity"):
            pair = targets[0], targets[0]
        elif trial.relation == "masked":
            pair = self._masked_pair(trial, targets)
        elif trial.relation == "form":
            pair = self._affix_or_fragment_pair(trial, targets) or self._form_pair(trial, targets)
        elif trial.relation == "meaning":
            pair = self._meaning_pair(trial, None if is_free else targets)
        if (pair := pair or self._unrelated_pair(trial, targets)) is None:
            raise OptsegError("Too few words and nonwords are left in the language's pool.")
        self._take(*pair)
        return pair

    def _forms(self, trial: RealTrial) -> Pair:
        return self.targets.form(trial.target), self.primes.form(trial.prime)

    def _with_symbols(self, trial: RealTrial, forms: list[str]) -> list[Pair]:
        """Return each form beside its spelling with the real prime's symbols, the likest first."""
        masked = [real for real in self.real if real.relation == "masked"]
        alike = [real for real in masked if real.kind == trial.kind]
        codes = symbols.letter_codes(map(self._forms, alike or masked))
        real_prime = self.primes.form(trial.prime)
        pairs = [(form, symbols.with_symbols(real_prime, form, codes)) for form in forms]

        def gaps(pair: Pair) -> tuple[int, ...]:
            prime = pair[1]
            count_gap = abs(symbols.symbols_in(prime) - symbols.symbols_in(real_prime))
            uncoded = sum(letter in codes for letter in prime)
            is_taken = prime in self.primes.taken  # few primes such as t#### can be made
            return is_taken, abs(len(prime) - len(real_prime)), count_gap, uncoded

        return sorted((pair for pair in pairs if symbols.is_masked(*pair)), key=gaps)

    def _masked_pair(self, trial: RealTrial, targets: list[str]) -> Pair | None:
        return next(iter(self._with_symbols(trial, targets)), None)

    def _affix_or_fragment_pair(self, trial: RealTrial, targets: list[str]) -> Pair | None:
        # Fragments such as "tab" and "hou" are words only by chance, so theirs may be either.
        kind = (trial.kind, trial.relation, trial.is_word)
        alike = [real for real in self.real if (real.kind, real.relation, real.is_word) == kind]
        is_fragment = len(trial.prime) < len(trial.target)
        may_be_either = is_fragment and len({real.prime_is_word for real in alike}) > 1
        for target in targets:
            prime = respell.cut_or_extended(self._forms(trial), target)
            if not prime or len(target) != len(targets[0]) or not self.primes.is_usable(prime):
                continue
            if trial.prime_is_word:
                is_alike = self.primes.is_familiar(unpacked(prime))
            else:
                is_alike = self.primes.is_new_nonword(prime)
            if is_alike or may_be_either:
                return target, prime
        return None

    def _form_pair(self, trial: RealTrial, targets: list[str]) -> Pair | None:
        real = self._forms(trial)
        if trial.prime_is_word:
            return respell.word_prime(real, targets, self.primes.free_words())
        for target in targets:
            if prime := respell.nonword_prime(real, target, self.primes):
                return target, prime
        return None

    def _unrelated_pair(self, trial: RealTrial, targets: list[str]) -> Pair | None:
        real_prime = self.primes.form(trial.prime)
        if targets and _has_symbols(trial):
            words = self.primes.words_like(trial.prime)
            for word, prime in self._with_symbols(trial, words):
                if not look_alike([targets[0]], [word]).any():
                    self._take(word)
                    return targets[0], prime
        has_vowel = not set(real_prime).isdisjoint(self.primes.language.vowels)
        are_consonants = bool(targets) and not (trial.prime_is_word or has_vowel)
        if are_consonants and (made := respell.letter_string(real_prime, targets[0], self.primes)):
            return targets[0], made
        if not (trial.prime_is_word or self.primes.nonwords_like(trial.prime)):
            self.primes.make_nonwords([trial.prime])
        primes = self.primes.like(trial.prime, trial.prime_is_word)
        for target in targets if primes else ():
            for prime, is_alike in zip(primes, look_alike([target], primes)[0], strict=True):
                if not is_alike:
                    return target, prime
        return None

    @cached_property
    def _pairs_from_source(self) -> related.Pairs:
        copied = [trial for trial in self._copied if trial.relation == "meaning"]
        alike = (self.targets.words_like(trial.target)[:_TARGETS_EACH] for trial in copied)
        targets = list(dict.fromkeys(form for forms in alike for form in forms))
        return related.pairs_from_source(self.source, targets, self.targets)

    def _meaning_pair(self, trial: RealTrial, targets: list[str] | None) -> Pair | None:
        """Return the related pair that is nearest in length, for one of any given `targets`."""
        are_translations = self.primes is not self.targets and not re.search(
            "semant|asso", trial.label
        )
        built_in = related.built_in_pairs(self.targets, self.primes, are_translations)
        for pairs in ([] if targets else self._pairs_from_source, built_in):
            free = [
                (target, prime)
                for target, prime in pairs
                if (target in targets if targets else target not in self.targets.taken)
                and prime not in self.primes.taken
                and prime != target
            ]
            if free:
                self._related_made += 1
                return min(free, key=lambda pair: _length_gap(trial, pair))
        return None

    def _may_have_related_primes(self) -> bool:
        """Return whether all primes seem unrelated, or the word primes of several kinds do."""
        relations = {trial.relation for trial in self.real} - {"neutral"}
        pairs = [trial for trial in self.real if trial.is_word and trial.prime_is_word]
        kinds = {trial.kind for trial in pairs if trial.relation == "unrelated"}
        return relations == {"unrelated"} or ("meaning" not in relations and len(kinds) > 1)

    def _note_relatedness(self) -> None:
        wanted = sum(trial.relation == "meaning" for trial in self._copied)
        advice = f"give spare items with their primes in {option('practice')}."
        if self._related_made < wanted:
            self.notes.append(
                f"Like your trials, {wanted} spare trials should have a prime that is related in "
                f"meaning, and optseg found {self._related_made}. To have them, {advice}"
            )
        elif not wanted and self._may_have_related_primes():
            self.notes.append(
                "No spare prime is related to its item. If some of yours are related in meaning, "
                f'write "related" in their column "prime_type", or {advice}'
            )


def _has_symbols(trial: RealTrial) -> bool:
    return symbols.symbols_in(trial.prime) > 0


def _length_gap(trial: RealTrial, pair: Pair) -> int:
    return 2 * abs(len(pair[0]) - len(trial.target)) + abs(len(pair[1]) - len(trial.prime))
