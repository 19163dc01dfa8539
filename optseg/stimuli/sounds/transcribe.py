"""Reading the two texts of a comparison, each of which may be IPA or a spelling."""

import re
from typing import NamedTuple

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import option
from optseg.features.pronounce import pronounce
from optseg.features.sources import SOURCES
from optseg.features.transcriptions import is_marked_as_ipa
from optseg.files.tables import read_table
from optseg.languages import language_pack
from optseg.languages.language import Language
from optseg.languages.spec import parse_languages
from optseg.languages.user_lexicon import choose_language
from optseg.languages.word_lookup import strip_punctuation
from optseg.phonology.ipa import (
    GAP,
    Word,
    describe_sound,
    has_accents,
    join_sounds,
    normalise_sound,
    split_sounds,
)
from optseg.stimuli.sounds.spec import CompareSpec

NO_SOUND = (GAP, "∅")  # the ways to type the absence of a sound
_HOW_TO_GIVE_IPA = "To give IPA instead, put it between slashes, as in /naɪt/."
# This matches two or more Latin letters, unless they are all spaced out, as in "k a t".
_SPELLING = re.compile(r"(?=.*[A-Za-z].*[A-Za-z])(?!(\S )+\S$)[A-Za-z'’ -]+")
# Phoneticians type such syllables as ba or pata for IPA. A longer one that ends in e is English,
# as fone is.
_OPEN_SYLLABLES = re.compile(r"(?!.{2,}e$)[aeiou]?(([bdfghj-np-tvwxz]|ts|dz)[aeiou])+")

# For each spelling: its sounds, and whether they were guessed.
Pronunciations = dict[str, tuple[Word, bool]]


class Transcription(NamedTuple):
    """The sounds of some texts, and what the user must know of how they were read."""

    words: list[Word]  # one for each text, and empty for "no sound"
    notes: list[str]
    guessed_texts: list[str]  # the spellings that no dictionary had


def transcribe_in_language(texts: list[str], spec: CompareSpec) -> Transcription:
    """Read two texts as spellings of the spec's languages, unless they stand between slashes."""
    language_names = parse_languages(spec.language)
    if set(language_names) - {"", "a", "b"}:
        raise OptsegError(f"Give one language, or both as in {option('language', 'a=en,b=nl')}.")
    lexicon = None if spec.lexicon is None else read_table(spec.lexicon)
    default_language = choose_language(language_names.get(""), lexicon)
    words: list[Word] = []
    notes = []
    guessed_texts = []
    for side, text in zip("ab", texts, strict=True):
        if text in NO_SOUND:
            words.append(())
            continue
        if is_marked_as_ipa(text):
            words.append(split_sounds(text))
            continue
        language = (
            language_pack(language_names[side]) if side in language_names else default_language
        )
        ((word, is_guessed),) = pronounce([text], language)
        if not word:
            raise OptsegError(f'"{text}" cannot be read as {language.name}.')
        words.append(word)
        notes += _pronunciation_notes({text: (word, is_guessed)}, language)
        if is_guessed:
            guessed_texts.append(text)
    return Transcription(words, [*notes, _HOW_TO_GIVE_IPA], guessed_texts)


def transcribe_unlabelled(texts: list[str]) -> Transcription:
    """Read texts of no named language: as single sounds, else as English spelling, else as IPA.

    Most English spellings are valid IPA too, so where that is in doubt a note says which it was.
    """
    notes = []
    if any(map(has_accents, texts)):
        notes.append("Accents of tone or stress are ignored. Write tones as in ma³⁵.")
    single_sounds = list(map(_as_single_sound, texts))
    if all(single_sounds):
        words: list[Word] = [() if symbol == GAP else (symbol,) for symbol in single_sounds]
        return Transcription(words, notes, [])

    unmarked_texts = [text for text in texts if not is_marked_as_ipa(text)]
    if english := _english_pronunciations(unmarked_texts):
        words = [english[text][0] if text in english else split_sounds(text) for text in texts]
        notes += [*_pronunciation_notes(english, language_pack("en")), _HOW_TO_GIVE_IPA]
        guessed_texts = [text for text, (_, is_guessed) in english.items() if is_guessed]
        return Transcription(words, notes, guessed_texts)

    if any(text.isascii() and len(text) > 1 for text in unmarked_texts):
        notes.append(
            "Both are read as IPA. For English spelling, start a word with a capital, and put "
            "any IPA between slashes."
        )
    return Transcription([split_sounds(text) for text in texts], notes, [])


def _as_single_sound(text: str) -> str:
    """Return a text's standard IPA if it is one sound, and else "". Alone, ts is an affricate."""
    try:
        symbol = normalise_sound(text)
        return "" if describe_sound(symbol).endswith("cluster") else symbol
    except OptsegError:
        return ""


def _english_pronunciations(texts: list[str]) -> Pronunciations:
    """Return how the texts sound as English spellings, or nothing if IPA is more likely meant."""
    if not all(_SPELLING.fullmatch(strip_punctuation(text)) and ":" not in text for text in texts):
        return {}
    pronunciations = dict(zip(texts, pronounce(texts, language_pack("en")), strict=True))
    # CMUdict spells "ba" out, as an abbreviation.
    is_spelled_out = any(len(word) > len(text) + 1 for text, (word, _) in pronunciations.items())
    if is_spelled_out and all(len(text) <= 3 and text.islower() for text in texts):
        return {}
    is_any_guessed = any(is_guessed for _, is_guessed in pronunciations.values())
    if is_any_guessed and all(map(_OPEN_SYLLABLES.fullmatch, texts)):
        return {}
    return pronunciations


def _pronunciation_notes(pronunciations: Pronunciations, language: Language) -> list[str]:
    """Return a note on the spellings that a dictionary had, and one on those that were guessed."""
    from_dictionary = []
    from_espeak = []
    for text, (word, is_guessed) in pronunciations.items():
        reading = f"{quoted(text)} as /{join_sounds(word)}/"
        if is_guessed:
            from_espeak.append(reading)
        else:
            from_dictionary.append(reading)
    dictionary = SOURCES[language.dictionary.source].title if language.dictionary else ""
    notes = []
    if from_dictionary:
        subject = dictionary[:1].upper() + dictionary[1:]
        of_language = "" if language.code == "und" else f"the {language.name} "
        notes.append(f"{subject} reads {of_language}{listing(from_dictionary)}.")
    if from_espeak:
        subject = f"Sounds that {dictionary} lacks" if dictionary else "Sounds"
        notes.append(
            f"{subject} were guessed from {language.name} spelling, by espeak: "
            f"{listing(from_espeak)}. Check that this is what you mean."
        )
    return notes
