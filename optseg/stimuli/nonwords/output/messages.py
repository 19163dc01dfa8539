"""The notes and warnings on a set of nonwords. Primes share some of them."""

from collections import defaultdict

import pandas as pd

from optseg.core.arguments import join_commas
from optseg.core.errors import listing
from optseg.core.option_names import option
from optseg.languages.language import Language
from optseg.stimuli.letters import packed_lower_case
from optseg.stimuli.nonwords.balance import ENDING_FEATURE_PREFIX, MAX_GAP_SD, is_gap_too_large
from optseg.stimuli.nonwords.screens.familiar_words import built_in_language
from optseg.stimuli.nonwords.screens.pronouncer import Pronouncer
from optseg.stimuli.nonwords.screens.spelling_screen import SpellingScreen

GENERATOR_CHANGED = "the way in which optseg makes nonwords has changed"
_MAX_GAPS_NAMED = 8
_MAX_SHORTFALLS_NAMED = 10
_MAX_NONWORDS_NAMED = 30


def web_spelling_notes(
    nonwords: pd.Series, screen: SpellingScreen, language: Language
) -> list[str]:
    """Return a note that names the nonwords that occur on the web, if there are any."""
    on_web = [
        nonword
        for nonword in nonwords
        if screen.is_web_spelling(packed_lower_case(nonword, language))
    ]
    if not on_web:
        return []
    return [
        f"To match the words, {len(on_web):,} had to be spellings that are in none of "
        "optseg's dictionaries, but occur on the web, as surnames or slips, less than once in "
        f"ten million words: {listing(on_web, _MAX_NONWORDS_NAMED)}."
    ]


def missing_screen_notes(pronouncer: Pronouncer) -> list[str]:
    """Return a note on each screen that could not be applied in the pronouncer's language."""
    language = pronouncer.language
    notes = []
    if built_in_language(language) is None:
        notes.append("Only the words of your lexicon are known to be real, so others may be here.")
    if pronouncer.voice_language is None:
        notes.append(f"espeak cannot read {language.name}, so some may sound like real words.")
    return notes + missing_offensive_list_notes(language)


def missing_offensive_list_notes(language: Language) -> list[str]:
    """Return a note if optseg has no list of offensive words in the language."""
    if language.offensive.words or language.offensive.published:
        return []
    return [f"optseg has no list of offensive words in {language.name}."]


def replacement_notes(earlier_pairs: list[tuple[str, str]], table: pd.DataFrame) -> list[str]:
    """Return a note on which nonwords were replaced, are gone or are new, if any existed before.

    `earlier_pairs` are (word, nonword), with "" for a word that had none.
    """
    earlier_pairs = [(word, nonword) for word, nonword in earlier_pairs if nonword]
    if not earlier_pairs:
        return []
    earlier_nonwords = {nonword for _, nonword in earlier_pairs}
    present_nonwords = set(table["nonword"])
    present_pairs = zip(table["word"], table["nonword"], strict=True)
    new_pairs = [(word, text) for word, text in present_pairs if text not in earlier_nonwords]
    replaced = []
    gone = []
    for word, nonword in earlier_pairs:
        if nonword in present_nonwords:
            continue
        successor = next((text for new_word, text in new_pairs if new_word == word), None)
        if successor is None:
            gone.append(nonword)
        else:
            new_pairs.remove((word, successor))
            replaced.append(f"{nonword} by {successor}")
    changes = {"Replaced": replaced, "Gone": gone, "New": [nonword for _, nonword in new_pairs]}
    sentences = [
        f"{label}: {listing(texts, _MAX_NONWORDS_NAMED)}."
        for label, texts in changes.items()
        if texts
    ]
    return [" ".join(sentences) or "No nonword has changed."]


def shortfall_warnings(n_made: int, n_requested: int, shortfall: pd.DataFrame) -> list[str]:
    """Return a warning with the first words that got too few nonwords, if any are missing."""
    if n_made == n_requested:
        return []
    lines = [f"{n_requested - n_made:,} of the {n_requested:,} could not be made."]
    for row in shortfall[:_MAX_SHORTFALLS_NAMED].itertuples():
        lines.append(f'  "{row.word}" got {row.made}: {row.reason}')
    if len(shortfall) > _MAX_SHORTFALLS_NAMED:
        lines.append("  shortfall.csv has the rest.")
    return ["\n".join(lines)]


def mismatch_warnings(balance: pd.DataFrame, allows_added_letter: bool) -> list[str]:
    """Return a warning with the largest gaps between words and nonwords, if any is too large."""
    large_gaps = balance[is_gap_too_large(balance)].sort_values("gap", ascending=False)
    if large_gaps.empty:
        return []
    lines = [
        f"No closer nonwords were found, and these differ from their words by over {MAX_GAP_SD} SD:"
    ]
    for row in large_gaps[:_MAX_GAPS_NAMED].itertuples():
        style = ".0%" if row.feature.startswith(ENDING_FEATURE_PREFIX) else ".2f"
        cell = "" if row.cell == "all" else f" ({row.cell})"
        lines.append(
            f"  {row.feature}{cell}: {row.nonword_mean:{style}} against the words' "
            f"{row.word_mean:{style}}, a gap of {row.gap:.2f} SD"
        )
    if len(large_gaps) > _MAX_GAPS_NAMED:
        lines.append("  balance.csv has the rest.")
    if not allows_added_letter and _would_added_letters_help(large_gaps):
        lines.append(
            "Most spellings with many neighbours are a common word with one letter added, such "
            "as blick. To allow those, make the nonwords anew with "
            f"{option('allow_added_letter', True)}."
        )
    return ["\n".join(lines)]


def _would_added_letters_help(large_gaps: pd.DataFrame) -> bool:
    """Return whether words with a letter added, as nonwords, could close one of these gaps."""
    old20 = large_gaps[large_gaps["feature"] == "old20"]
    # With an OLD20 under 2, some of the closest words are a single letter away.
    is_too_far = (old20["word_mean"] < 2) & (old20["nonword_mean"] > old20["word_mean"])
    return bool(is_too_far.any())


def failed_screen_warnings(failed_screens: dict[str, str], plural: str) -> list[str]:
    """Return a warning on the items that a replacement kept although they fail a screen, if any.

    `failed_screens` has each item's reason, and `plural` is "nonwords" or "primes".
    """
    if not failed_screens:
        return []
    texts_by_reason = defaultdict(list)
    for text, reason in failed_screens.items():
        texts_by_reason[reason].append(text)
    lines = [
        f"Some {plural} of the earlier folder would not be chosen as new ones. They stay, because "
        "you did not name them:",
        *(f"  {', '.join(texts)}: {reason}." for reason, texts in texts_by_reason.items()),
        f"To replace them too, use {option('rejected', join_commas(list(failed_screens)))}.",
    ]
    return ["\n".join(lines)]
