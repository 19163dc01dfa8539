"""Laying out and filling the slots: some for each of the user's words, or a number in all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError, listing
from optseg.core.progress import Progress
from optseg.files.tables.columns.levels import parse_limit
from optseg.stimuli.letters import WORD_PATTERN, unpack_letters
from optseg.stimuli.nonwords.generation.candidate_pool import CandidatePool
from optseg.stimuli.nonwords.generation.generators import BlendGenerator
from optseg.stimuli.nonwords.item import Item
from optseg.stimuli.nonwords.matching.search import choose_nonwords
from optseg.stimuli.nonwords.matching.search_state import Slot
from optseg.stimuli.nonwords.screens.near_duplicates import TOO_ALIKE_REASON, ItemsInUse
from optseg.stimuli.nonwords.spelling.letter_model import MAX_LETTERS
from optseg.stimuli.nonwords.spelling.segment_model import SegmentModel

# Each is a word's form, and that of a nonword that it had before a replacement, or else "".
EarlierPairs = Sequence[tuple[str, str]]
_WORDS_PER_BATCH = 1000  # that are drawn from the lexicon
_MAX_FRUITLESS_BATCHES = 3


def match_to_words(
    forms: list[str],
    cells: list[int],
    per_word: int,
    earlier_pairs: EarlierPairs,
    pool: CandidatePool,
    progress: Progress,
) -> tuple[list[list[Slot]], dict[int, str]]:
    """Return each word's filled slots, and by a word's position, why it got under `per_word`.

    `cells` has a number for each word's cell. A word's best nonword is first, except in a
    replacement, which keeps their order.
    """
    distinct_forms = list(dict.fromkeys(forms))
    words = dict(zip(distinct_forms, pool.measure_words(distinct_forms), strict=True))
    in_use = ItemsInUse()
    for word in words.values():
        if len(word.form) <= MAX_LETTERS + 2:  # No nonword is within two edits of a longer one.
            in_use.add(word)

    shortfall_reasons = {}
    earlier_by_word = _earlier_nonwords(forms, per_word, earlier_pairs)
    for position, earlier in enumerate(earlier_by_word):
        if reason := _why_unmatchable(forms[position], pool.models.segments):
            shortfall_reasons[position] = reason
            earlier[:] = [form for form in earlier if form and form not in pool.rejected_by_user]
        elif len(earlier) < per_word:
            shortfall_reasons[position] = "it had no more in the earlier folder"
    slots_by_word = [
        [Slot(words[form], cell) for _ in earlier]
        for form, cell, earlier in zip(forms, cells, earlier_by_word, strict=True)
    ]
    _keep_earlier_nonwords(list(chain(*slots_by_word)), list(chain(*earlier_by_word)), pool, in_use)

    # Every word gets its first nonword before any gets a second.
    in_turn = [slots[n] for n in range(per_word) for slots in slots_by_word if n < len(slots)]
    if in_turn:
        # A blend belongs to its own word, so blends cannot be dealt out anew.
        thorough = not isinstance(pool.generator, BlendGenerator)
        choose_nonwords(in_turn, pool, in_use, progress, thorough)

    filled_by_word = [[slot for slot in slots if slot.nonword] for slots in slots_by_word]
    for position, filled in enumerate(filled_by_word):
        if not earlier_pairs:
            filled.sort(key=lambda slot: slot.pair_cost)
        if len(filled) >= per_word:
            shortfall_reasons.pop(position, None)
        elif position not in shortfall_reasons:
            shortfall_reasons[position] = _why_no_candidate(words[forms[position]], pool)
    return filled_by_word, shortfall_reasons


def match_to_random_words(
    count: int, letters: str, earlier_pairs: EarlierPairs, pool: CandidatePool, progress: Progress
) -> list[Slot]:
    """Return up to `count` filled slots, for words drawn from the lexicon.

    `letters` limits their length, as "4..10" does. A small lexicon is drawn from again and again.
    """
    eligible_words = _words_of_length(pool.models.model_words, letters)
    in_use = ItemsInUse()
    slots = [Slot(word, 0) for word in pool.measure_words([word for word, _ in earlier_pairs])]
    _keep_earlier_nonwords(slots, [nonword for _, nonword in earlier_pairs], pool, in_use)
    slots = [slot for slot in slots if slot.nonword]
    if earlier_pairs:  # A replacement makes up for no earlier shortfall.
        count = len(earlier_pairs)
    n_fruitless_batches = 0
    while len(slots) < count and n_fruitless_batches < _MAX_FRUITLESS_BATCHES:
        # A few more than are needed are drawn, if some words have just gone without.
        n_spare = 10 if n_fruitless_batches else 0
        batch_size = min(_WORDS_PER_BATCH, count - len(slots) + n_spare)
        forms = pool.generator.rng.permutation(eligible_words)[:batch_size].tolist()
        batch = [Slot(word, 0) for word in pool.measure_words(forms)]
        choose_nonwords(batch, pool, in_use, lambda _: None, thorough=False)
        pool.candidates_by_length.clear()  # Those left fit worse, and would slow each later batch.
        filled = [slot for slot in batch if slot.nonword]
        slots += filled
        if len(filled) <= len(batch) // 20:
            n_fruitless_batches += 1
        progress(min(1, len(slots) / count))
    return slots[:count]


def _words_of_length(words: Sequence[str], letters: str) -> np.ndarray:
    """Return the words whose length is within a limit such as "4..10", and refuse to find none."""
    lengths = pd.Series(list(map(len, words)), dtype=float)
    is_within_limit = (
        parse_limit(f"letters={letters}", "letters", lengths).level_codes(lengths) >= 0
    )
    eligible = np.array(words)[is_within_limit & lengths.between(2, MAX_LETTERS).to_numpy()]
    if not len(eligible):
        raise OptsegError(f"The lexicon has no word of {letters} letters.")
    return eligible


def _earlier_nonwords(
    forms: list[str], per_word: int, earlier_pairs: EarlierPairs
) -> list[list[str]]:
    """Return a text for each slot of each word: its earlier nonword, or "" if the word is new.

    A word that had too few nonwords gets no more slots, since nobody asked for that change.
    """
    unclaimed = defaultdict(list)
    for word, nonword in earlier_pairs:
        unclaimed[word].append(nonword)
    nonwords_by_word = []
    for form in forms:  # A word may occur twice, and then each takes its share.
        earlier = unclaimed[form][:per_word]
        del unclaimed[form][:per_word]
        nonwords_by_word.append(list(filter(None, earlier)) if earlier else [""] * per_word)
    return nonwords_by_word


def _keep_earlier_nonwords(
    slots: Sequence[Slot], forms: Sequence[str], pool: CandidatePool, in_use: ItemsInUse
) -> None:
    """Give each slot its earlier nonword, unless that is "", was rejected or is one of the words.

    Someone has read these, so one that fails a screen stays too, and carries the reason.
    """
    dropped = {"", *pool.rejected_by_user, *(word.form for word in in_use.items)}
    kept = [(slot, form) for slot, form in zip(slots, forms, strict=True) if form not in dropped]
    nonwords = pool.measure_kept_nonwords([form for _, form in kept])
    for (slot, _), nonword in zip(kept, nonwords, strict=True):
        if in_use.has_near_duplicate(nonword) and not nonword.failed_screen:
            nonword.failed_screen = TOO_ALIKE_REASON
        slot.nonword = nonword
        slot.is_kept = True
        in_use.add(nonword)


def _why_unmatchable(form: str, segment_model: SegmentModel) -> str | None:
    """Return why no nonword can be modelled on a word, or None if one can."""
    if not WORD_PATTERN.fullmatch(unpack_letters(form)):
        return "it is not one word of letters"
    if not 2 <= len(form) <= MAX_LETTERS:
        return f"templates have 2 to {MAX_LETTERS} letters"
    if len(segment_model.segments(form)) == 1:
        return "it has no vowel"
    return None


def _why_no_candidate(word: Item, pool: CandidatePool) -> str:
    """Return a phrase with the two commonest reasons why a word's candidates were not used."""
    n_passed = len(pool.candidates_by_length[len(word.form)])
    counts = pool.rejection_counts[word.form] + Counter({TOO_ALIKE_REASON: n_passed})
    reasons = [reason for reason, _ in counts.most_common(2)]
    if not reasons:
        return "the lexicon has no more spellings of its shape"
    return f"other spellings of its shape: {listing(reasons, conjunction='or')}"
