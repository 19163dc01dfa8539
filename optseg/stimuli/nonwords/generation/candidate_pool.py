"""Candidates that have passed the screens of spelling, with their features.

Words of one length share their candidates, so each is measured only once. Pronouncing is slower
than measuring, and waits until a candidate is about to be chosen.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from optseg.core.errors import OptsegError
from optseg.core.option_names import option
from optseg.features.neighbourhood import measure_neighbourhoods
from optseg.features.orthography import bigram_frequency
from optseg.languages import language_pack
from optseg.languages.language import Language
from optseg.stimuli.letters import packed_lower_case
from optseg.stimuli.nonwords.generation.generators import (
    BlendGenerator,
    PseudohomophoneGenerator,
    Quotas,
    SpellingGenerator,
    spelling_models,
)
from optseg.stimuli.nonwords.item import NOT_YET_PRONOUNCED, REJECTED_BY_SOUND, Item
from optseg.stimuli.nonwords.screens.pronouncer import Pronouncer
from optseg.stimuli.nonwords.screens.spelling_screen import SpellingScreen
from optseg.stimuli.nonwords.spec import NonwordsSpec

_LAST_RESORT_ODDNESS = 1.5  # With this added, such a spelling is used only where it helps.
_NO_HOMOPHONE_REASON = "sounded like no real word"


class CandidatePool:
    """The candidate nonwords so far, with the means to draw, screen and measure more."""

    def __init__(self, spec: NonwordsSpec, language: Language, presented_forms: list[str]) -> None:
        """Start an empty pool of the spec's kind of nonword, for an experiment with these words."""
        avoided_languages = [language_pack(name) for name in spec.not_in]
        self.models = spelling_models(language, presented_forms)
        self.pronouncer = Pronouncer(language)
        self.generator = self._create_generator(spec)
        # A pseudohomophone is meant to recall a word, and few spellings can be one.
        allow_added_letter = spec.allow_added_letter or spec.pseudohomophones
        self.screen = SpellingScreen(
            [language, *avoided_languages], presented_forms, allow_added_letter
        )
        self.rejected_by_user = {packed_lower_case(text, language) for text in spec.rejected}
        self.candidates_by_length: dict[int, list[Item]] = defaultdict(list)
        # For each word's form, this counts why the spellings proposed for it were ruled out.
        self.rejection_counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._last_resorts: list[str] = []  # These passed, but are held back.
        self._rejection_reasons: dict[str, str | None] = {}  # of each form that was screened

    def _create_generator(self, spec: NonwordsSpec) -> SpellingGenerator:
        """Return the seeded generator of blends, pseudohomophones or else new spellings."""
        rng = np.random.default_rng(spec.seed)
        if spec.pseudohomophones:
            if self.pronouncer.voice_language is None:
                raise OptsegError(
                    f"{option('pseudohomophones')} needs espeak, which cannot read "
                    f"{self.pronouncer.language.name}."
                )
            return PseudohomophoneGenerator(self.models, rng, self.pronouncer)
        if spec.blend:
            return BlendGenerator(self.models, rng)
        return SpellingGenerator(self.models, rng)

    def measure_words(self, forms: Sequence[str]) -> list[Item]:
        """Return real words as items, with their features, sounds and syllables."""
        words = self._measure(forms)
        pronunciations = self.pronouncer.pronounce_words(forms)
        for word, sounds, syllables in zip(words, *pronunciations, strict=True):
            word.sounds = self.pronouncer.merge_similar_sounds(sounds)
            word.syllables = syllables
        return words

    def measure_kept_nonwords(self, forms: Sequence[str]) -> list[Item]:
        """Return items for nonwords that someone has read and kept, with any screen each fails."""
        items = self._measure(forms)
        for item, sounds, syllables in zip(items, *self.pronouncer.pronounce(forms), strict=True):
            item.sounds = self.pronouncer.merge_similar_sounds(sounds)
            item.syllables = syllables
            item.failed_screen = self.screen.rejection_reason(item.form)
            if item.failed_screen:
                continue
            if not isinstance(self.generator, PseudohomophoneGenerator):
                item.failed_screen = self._reason_to_reject_sounds(item, sounds, syllables)
            # A kept pseudohomophone may be of a word that the generator does not offer.
            elif not self.pronouncer.sounds_like_a_word(sounds):
                item.failed_screen = _NO_HOMOPHONE_REASON
        return items

    def draw_candidates(self, quotas: Quotas, round_number: int) -> None:
        """Add up to each word's quota of new candidates that pass the screens of spelling."""
        proposals = self.generator.propose(quotas, round_number)
        forms = [
            form
            for word, quota in quotas.items()
            for form in self._screen_proposals(word, proposals[word], quota, round_number)
        ]
        items = self._measure(forms)
        if isinstance(self.generator, PseudohomophoneGenerator):
            self._screen_sounds(items)  # Most of these do not sound as they were meant to.
        for item in items:
            self.candidates_by_length[len(item.form)].append(item)

    def admit_last_resorts(self) -> bool:
        """Add the held-back spellings to the candidates, and return whether there were any.

        They may be needed, because most spellings with many neighbours occur somewhere online.
        """
        items = self._measure(self._last_resorts)
        self._last_resorts = []
        for item in items:
            item.oddness += _LAST_RESORT_ODDNESS
            self.candidates_by_length[len(item.form)].append(item)
        return bool(items)

    def sounds_fit(self, item: Item, word: Item, max_syllable_difference: int) -> bool:
        """Return whether a candidate passes the screens of sound, and has about a word's syllables.

        It is pronounced first, if it has not been yet.
        """
        if item.syllables == NOT_YET_PRONOUNCED:
            (reason,) = self._screen_sounds([item])
            if reason:
                self.rejection_counts[word.form][reason] += 1
        if item.syllables == REJECTED_BY_SOUND:
            return False
        return abs(item.syllables - word.syllables) <= max_syllable_difference

    def pronounce_candidates(self, items: Sequence[Item]) -> None:
        """Set the sounds and syllables of candidates that lack them, or mark them as rejected."""
        self._screen_sounds([item for item in items if item.syllables == NOT_YET_PRONOUNCED])

    def _screen_sounds(self, items: Sequence[Item]) -> list[str | None]:
        """Set each candidate's sounds and syllables, and return why each is rejected, or None."""
        reasons = []
        pronunciations = self.pronouncer.pronounce([item.form for item in items])
        for item, sounds, syllables in zip(items, *pronunciations, strict=True):
            reason = self._reason_to_reject_sounds(item, sounds, syllables)
            item.sounds = self.pronouncer.merge_similar_sounds(sounds)
            item.syllables = REJECTED_BY_SOUND if reason else syllables
            reasons.append(reason)
        return reasons

    def _reason_to_reject_sounds(self, item: Item, sounds: str, syllables: int) -> str | None:
        """Return why a candidate that espeak reads so cannot be used, or None if it can."""
        if isinstance(self.generator, PseudohomophoneGenerator):
            is_as_intended = self.generator.intended_sounds.get(item.form) == sounds
            return None if is_as_intended else _NO_HOMOPHONE_REASON
        # What espeak cannot pronounce, it spells out, which adds syllables.
        is_spelled_out = syllables > item.skeleton.count("V")
        if self.pronouncer.counts_syllables and (not sounds or is_spelled_out):
            return "could not be pronounced"
        return "sounded like real words" if self.pronouncer.sounds_like_a_word(sounds) else None

    def _screen_proposals(
        self, word: Item, forms: list[str], quota: int, round_number: int
    ) -> list[str]:
        """Return the first `quota` forms that are new and pass the screens of spelling.

        In the first two rounds they must have as many runs of vowels as the word, and later they
        may have one more or less. Last resorts are held back, and rejections are counted.
        """
        segment_model = self.models.segments
        rejection_counts = self.rejection_counts[word.form]
        n_segments = len(segment_model.segments(word.form))
        max_segment_difference = 2 if round_number > 1 else 0
        passed: list[str] = []
        for form in forms:
            if len(passed) == quota:
                break
            if form not in self._rejection_reasons:
                if abs(len(segment_model.segments(form)) - n_segments) > max_segment_difference:
                    continue  # It may suit another word, or a later round.
                self._rejection_reasons[form] = None
                if not segment_model.has_usual_transitions(form):
                    continue
                if form in self.rejected_by_user:
                    self._rejection_reasons[form] = "rejected earlier"
                elif reason := self.screen.rejection_reason(form):
                    self._rejection_reasons[form] = reason
                elif self.screen.is_last_resort(form):
                    self._last_resorts.append(form)
                else:
                    passed.append(form)
            if reason := self._rejection_reasons[form]:
                rejection_counts[reason] += 1
        return passed

    @cached_property
    def _lexicon_positions(self) -> dict[str, int]:
        """Return each word's position in the packed lexicon."""
        return {form: position for position, form in enumerate(self.models.lexicon)}

    def _measure(self, forms: Sequence[str]) -> list[Item]:
        """Return the forms as items with the features of their spelling, but without sounds."""
        models = self.models
        # A word is not its own neighbour, so the search must know where the lexicon has it.
        positions = np.array([self._lexicon_positions.get(form, -1) for form in forms], np.int64)
        old20, neighbours = measure_neighbourhoods(forms, positions, models.lexicon)
        features = np.column_stack([neighbours, old20, bigram_frequency(forms, models.lexicon)])
        return [
            Item(
                form=form,
                features=tuple(row),
                skeleton=models.segments.skeleton(form),
                oddness=models.letters.oddness(form) + models.segments.oddness(form),
                looks_inflected=models.endings.looks_inflected(form),
            )
            for form, row in zip(forms, features.tolist(), strict=True)
        ]
