"""Choose each spare trial's item and prime, so that it is like the real trial that it copies."""

import re
from dataclasses import replace
from functools import cached_property

import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.experiment.items.language import ItemLanguage
from optseg.experiment.items.spare import excluded_words
from optseg.experiment.timed.items import RELATED
from optseg.experiment.timed.spare import related, respell, symbols
from optseg.experiment.timed.spare.real_trials import RealTrial, describe_trials, sample_evenly
from optseg.experiment.timed.spare.vocabulary import Vocabulary
from optseg.files.tables import Table
from optseg.languages import identify
from optseg.stimuli.form_overlap import look_alike
from optseg.stimuli.letters import unpack_letters

Pair = tuple[str, str]  # the forms of a target and its prime
# Related primes are sought for this many targets for each trial, since many words have none.
_CANDIDATE_TARGETS_PER_TRIAL = 12


class SpareTrials:
    """Makes practice trials and fillers. Each is modelled on a real trial, which is its model."""

    def __init__(
        self, items: pd.DataFrame, table: Table, language: ItemLanguage, source: object, seed: int
    ) -> None:
        """Describe the study's real trials, and find the language of their primes.

        The study's `items` were read from `table`, which came from the file or result `source`.
        """
        shown_texts = list(items.reindex(columns=["item", "prime", *RELATED]).stack().dropna())
        self.source = source
        self.has_primes = "prime" in items
        self.targets = Vocabulary(language, shown_texts, seed)
        self.primes = self.targets
        self.notes: list[str] = []
        if self.has_primes and language.lexicon is None:
            code = identify.identify_language(list(items["prime"].unique()), self.targets.language)
            if code not in (None, language.code):
                self.primes = Vocabulary(ItemLanguage(code), shown_texts, seed)
                name = self.primes.language.name
                self.notes.append(f"The primes seem to be {name}, so the spare primes are too.")
        for text in excluded_words(source):
            self._mark_taken(self.targets.form(text))
        self.real_trials = describe_trials(items, table, self.targets, self.primes)
        self._models: list[RealTrial] = []
        self._n_related_primes = 0

    def draw_trials(self, parts: list[dict[str, int]]) -> pd.DataFrame:
        """Return new trials, with the columns `item`, `expected` and perhaps `prime`.

        Each of the `parts`, such as the practice, says how many trials it needs of each answer.
        """
        self._models = self._sample_in_parts(parts)
        nonwords = [trial for trial in self._models if not trial.is_word]
        self._make_nonwords([trial.target for trial in nonwords if not trial.is_pseudohomophone])
        homophones = [trial.target for trial in nonwords if trial.is_pseudohomophone]
        self.targets.make_nonwords(homophones, pseudohomophones=True)
        rows = []
        for trial in self._models:
            targets = self.targets.forms_like(trial.target, trial.is_word, trial.is_pseudohomophone)
            target, prime = self._choose_pair(trial, targets, allows_other_target=True)
            item = self.targets.cased_like(trial.target, target)
            rows.append((item, self._prime_text(trial, prime), trial.answer))
        self._add_note_on_relatedness()
        spare = pd.DataFrame(rows, columns=["item", "prime", "expected"])
        return spare if self.has_primes else spare.drop(columns="prime")

    def primes_for(self, spare: pd.DataFrame, practice_trials: int) -> pd.Series:
        """Return a prime for each of the user's spare items. The first ones are the practice."""
        forms = spare["item"].map(self.targets.form)
        self._mark_taken(*forms)
        is_practice = pd.Series(range(len(spare)), spare.index) < practice_trials
        model_of_row: dict[int, RealTrial] = {}
        for (_, answer), rows in spare.groupby([is_practice, "expected"]):
            models = self._shuffle(self._sample_for_answer(answer, len(rows)))
            model_of_row.update(zip(rows.index, models, strict=True))
        self._models = list(model_of_row.values())
        self._make_nonwords([])
        primes = {}
        for row, trial in model_of_row.items():
            if trial.relation == "unrelated" and len(trial.prime) == len(trial.target):
                trial = replace(trial, prime=self._real_prime_of_length(trial, len(forms[row])))
            _, prime = self._choose_pair(trial, [forms[row]], allows_other_target=False)
            primes[row] = self._prime_text(trial, prime)
        self._add_note_on_relatedness()
        return pd.Series(primes)

    def _real_prime_of_length(self, trial: RealTrial, length: int) -> str:
        """Return the real prime nearest to `length`, of this trial's relation and lexicality."""
        primes = [
            other.prime
            for other in self.real_trials
            if other.relation == trial.relation and other.prime_is_word == trial.prime_is_word
        ]
        return min(primes, key=lambda prime: abs(len(prime) - length))

    def _sample_in_parts(self, parts: list[dict[str, int]]) -> list[RealTrial]:
        """Return the models for each part in turn, given each part's count of each answer.

        Each kind of trial has its share of all parts together.
        """
        unused_by_answer: dict[str, list[RealTrial]] = {}
        models = []
        for counts in parts:
            for answer, count in counts.items():
                if answer not in unused_by_answer:
                    total = sum(part.get(answer, 0) for part in parts)
                    unused_by_answer[answer] = self._sample_for_answer(answer, total)
                unused = unused_by_answer[answer]
                positions = [int((step + 0.499) / count * len(unused)) for step in range(count)]
                models += self._shuffle([unused.pop(position) for position in reversed(positions)])
        return models

    def _sample_for_answer(self, answer: str, count: int) -> list[RealTrial]:
        """Return an even sample of the real trials with this answer, sorted by their kind.

        An answer that no real trial has, as in recognition, is modelled on all of them.
        """
        trials = [trial for trial in self.real_trials if trial.answer == answer] or self.real_trials
        return [replace(trial, answer=answer) for trial in sample_evenly(trials, count)]

    def _shuffle(self, trials: list[RealTrial]) -> list[RealTrial]:
        """Return the trials in a random order, as a new list."""
        return [trials[position] for position in self.targets.rng.permutation(len(trials))]

    def _make_nonwords(self, targets: list[str]) -> None:
        """Make a stock of nonwords like these targets, and like the unrelated nonword primes."""
        primes = [
            trial.prime
            for trial in self._models
            if trial.relation == "unrelated" and not (trial.prime_is_word or _has_symbols(trial))
        ]
        if self.primes is self.targets:
            self.targets.make_nonwords(targets + primes)
        else:
            self.targets.make_nonwords(targets)
            self.primes.make_nonwords(primes)

    def _mark_taken(self, *forms: str) -> None:
        """Keep these forms from being offered again, as targets or as primes."""
        self.targets.taken.update(forms)
        self.primes.taken.update(forms)

    def _prime_text(self, trial: RealTrial, prime: str) -> str:
        """Return a new prime with its model's capitals. A neutral prime is copied as it is."""
        if trial.relation in ("none", "neutral"):
            return trial.prime
        return self.primes.cased_like(trial.prime, prime)

    def _choose_pair(self, trial: RealTrial, targets: list[str], allows_other_target: bool) -> Pair:
        """Return one of the `targets` with a prime that relates to it as in the model `trial`.

        If there is no such prime, an unrelated one is taken. Both are marked as taken. With
        `allows_other_target`, a pair that is related in meaning may bring a target of its own.
        """
        pair = None
        if targets and trial.relation in ("none", "neutral", "identity"):
            pair = targets[0], targets[0]
        elif trial.relation == "masked":
            pair = next(iter(self._masked_pairs(trial, targets)), None)
        elif trial.relation == "form":
            pair = self._affix_or_fragment_pair(trial, targets) or self._form_pair(trial, targets)
        elif trial.relation == "meaning":
            pair = self._meaning_pair(trial, None if allows_other_target else targets)
        if pair is None:
            pair = self._unrelated_pair(trial, targets)
        if pair is None:
            raise OptsegError("Too few words and nonwords are left in the language's pool.")
        self._mark_taken(*pair)
        return pair

    def _forms_of(self, trial: RealTrial) -> Pair:
        """Return the forms of a real trial's target and prime."""
        return self.targets.form(trial.target), self.primes.form(trial.prime)

    def _masked_pairs(self, trial: RealTrial, forms: list[str]) -> list[Pair]:
        """Return each form beside its spelling with the real prime's symbols, the best first."""
        masked = [other for other in self.real_trials if other.relation == "masked"]
        same_kind = [other for other in masked if other.kind == trial.kind]
        symbol_of_letter = symbols.symbols_by_letter(map(self._forms_of, same_kind or masked))
        real_prime = self.primes.form(trial.prime)
        pairs = [(form, symbols.with_symbols(real_prime, form, symbol_of_letter)) for form in forms]

        def sort_key(pair: Pair) -> tuple[int, ...]:
            """Return a key that puts unused primes first, and then those most like the real one."""
            _, prime = pair
            is_taken = prime in self.primes.taken  # few primes such as t#### can be made
            length_gap = abs(len(prime) - len(real_prime))
            symbol_gap = abs(symbols.count_symbols(prime) - symbols.count_symbols(real_prime))
            n_not_replaced = sum(letter in symbol_of_letter for letter in prime)
            return is_taken, length_gap, symbol_gap, n_not_replaced

        return sorted((pair for pair in pairs if symbols.is_masked(*pair)), key=sort_key)

    def _affix_or_fragment_pair(self, trial: RealTrial, targets: list[str]) -> Pair | None:
        """Return a target with a prime that extends or cuts it as in the model trial, if any fits.

        The prime is a word or a nonword as the model's is. If the real fragments of this kind are
        of both sorts, it may be either.
        """
        kind = (trial.kind, trial.relation, trial.is_word)
        lexicalities = {
            other.prime_is_word
            for other in self.real_trials
            if (other.kind, other.relation, other.is_word) == kind
        }
        # Fragments such as "tab" and "hou" are words only by chance, so theirs may be either.
        is_fragment = len(trial.prime) < len(trial.target)
        may_be_either = is_fragment and len(lexicalities) > 1
        for target in targets:
            prime = respell.cut_or_extend(self._forms_of(trial), target)
            if not prime or len(target) != len(targets[0]) or not self.primes.is_usable(prime):
                continue
            if trial.prime_is_word:
                has_same_lexicality = self.primes.is_familiar(unpack_letters(prime))
            else:
                has_same_lexicality = self.primes.is_new_nonword(prime)
            if has_same_lexicality or may_be_either:
                return target, prime
        return None

    def _form_pair(self, trial: RealTrial, targets: list[str]) -> Pair | None:
        """Return a target with a prime that shares letters with it as in the model, or None."""
        real_pair = self._forms_of(trial)
        if trial.prime_is_word:
            return respell.closest_word_pair(real_pair, targets, self.primes.free_words())
        for target in targets:
            if prime := respell.nonword_prime(real_pair, target, self.primes):
                return target, prime
        return None

    def _unrelated_pair(self, trial: RealTrial, targets: list[str]) -> Pair | None:
        """Return a target with a prime that does not look like it, or None if none is left.

        Like the model's prime, it is a word, a nonword, a string of consonants or has symbols.
        """
        if not targets:
            return None
        if _has_symbols(trial):
            for word, prime in self._masked_pairs(trial, self.primes.words_like(trial.prime)):
                if not look_alike([targets[0]], [word]).any():
                    self._mark_taken(word)
                    return targets[0], prime
        real_prime = self.primes.form(trial.prime)
        has_vowel = not set(real_prime).isdisjoint(self.primes.language.vowels)
        if not (trial.prime_is_word or has_vowel):
            consonants = respell.random_letter_string(real_prime, targets[0], self.primes)
            if consonants:
                return targets[0], consonants
        if not (trial.prime_is_word or self.primes.nonwords_like(trial.prime)):
            self.primes.make_nonwords([trial.prime])
        primes = self.primes.forms_like(trial.prime, trial.prime_is_word)
        if not primes:
            return None
        for target in targets:
            for prime, is_alike in zip(primes, look_alike([target], primes)[0], strict=True):
                if not is_alike:
                    return target, prime
        return None

    @cached_property
    def _pairs_from_source(self) -> related.Pairs:
        """Return new pairs that are related in meaning, from the same source as the real ones."""
        targets = []
        for trial in self._models:
            if trial.relation == "meaning":
                targets += self.targets.words_like(trial.target)[:_CANDIDATE_TARGETS_PER_TRIAL]
        return related.pairs_from_source(self.source, list(dict.fromkeys(targets)), self.targets)

    def _meaning_pair(self, trial: RealTrial, targets: list[str] | None) -> Pair | None:
        """Return the unused pair, related in meaning, that is nearest in length to the model's.

        Its target is one of `targets`, or any unused word if that is None. There may be no pair.
        """
        is_bilingual = self.primes is not self.targets
        are_translations = is_bilingual and not re.search("semant|asso", trial.label)
        built_in = related.built_in_pairs(self.targets, self.primes, are_translations)
        if targets:
            stocks = [[pair for pair in built_in if pair[0] in targets]]
        else:
            stocks = [
                [pair for pair in stock if pair[0] not in self.targets.taken]
                for stock in (self._pairs_from_source, built_in)
            ]
        for stock in stocks:
            usable = [
                (target, prime)
                for target, prime in stock
                if prime not in self.primes.taken and prime != target
            ]
            if usable:
                self._n_related_primes += 1
                return min(usable, key=lambda pair: _length_gap(trial, pair))
        return None

    def _may_have_related_primes(self) -> bool:
        """Return whether real primes may be related in meaning although no label says so.

        That is so if all primes seem unrelated, or if the word primes of several conditions do.
        """
        relations = {trial.relation for trial in self.real_trials} - {"neutral"}
        word_pairs = [trial for trial in self.real_trials if trial.is_word and trial.prime_is_word]
        unrelated_kinds = {trial.kind for trial in word_pairs if trial.relation == "unrelated"}
        if relations == {"unrelated"}:
            return True
        return "meaning" not in relations and len(unrelated_kinds) > 1

    def _add_note_on_relatedness(self) -> None:
        """Add a note if the spare trials have, or may have, too few primes related in meaning."""
        n_needed = sum(trial.relation == "meaning" for trial in self._models)
        advice = f"give spare items with their primes in {option('practice')}."
        if self._n_related_primes < n_needed:
            self.notes.append(
                f"Like your trials, {n_needed} spare trials should have a prime that is related in "
                f"meaning, and optseg found {self._n_related_primes}. To have them, {advice}"
            )
        elif not n_needed and self._may_have_related_primes():
            self.notes.append(
                "No spare prime is related to its item. If some of yours are related in meaning, "
                f'write "related" in their column "prime_type", or {advice}'
            )


def _has_symbols(trial: RealTrial) -> bool:
    """Return whether a trial's prime has digits or symbols in it."""
    return symbols.count_symbols(trial.prime) > 0


def _length_gap(trial: RealTrial, pair: Pair) -> int:
    """Return how far a pair's lengths are from a real trial's. The target's counts double."""
    target, prime = pair
    return 2 * abs(len(target) - len(trial.target)) + abs(len(prime) - len(trial.prime))
