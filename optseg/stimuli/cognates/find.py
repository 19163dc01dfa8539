"""The step `find_cognates`: cognates, false friends and correspondence rules in a word list."""

from pathlib import Path

import pandas as pd

from optseg.core.arguments import as_list
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import option
from optseg.core.progress import compile_notice, progress_bar
from optseg.files.tables import Reader
from optseg.languages import language_code_of, language_pack
from optseg.languages.spec import format_languages, parse_languages
from optseg.phonology.align import format_alignment
from optseg.phonology.ipa import join_sounds, with_diphthongs
from optseg.phonology.networks import choose_network
from optseg.stimuli.cognates.pairs import find_false_friends, judge_translations
from optseg.stimuli.cognates.predict import prediction_table, read_words_to_predict
from optseg.stimuli.cognates.result import Cognates
from optseg.stimuli.cognates.rules import rule_table
from optseg.stimuli.cognates.spec import CognatesSpec
from optseg.stimuli.cognates.stimulus_pairs import stimulus_pairs
from optseg.stimuli.cognates.wordlist import Wordlist, read_wordlist

_OVERLAPS = ["spelling_overlap", "sound_overlap"]
_PAIR_COLUMNS = ["concept", "word_a", "word_b", *_OVERLAPS, "alignment", "probability", "cognate"]
_FALSE_FRIEND_COLUMNS = ["word_a", "word_b", "concept_a", "concept_b", *_OVERLAPS]


def find_cognates(spec: CognatesSpec) -> Cognates:
    """Compare two languages' words for the same concepts. No label of cognacy is read."""
    network = choose_network("correspondence", as_list(spec.model), spec.model is not None)
    words_to_predict: list[str] = []
    prediction_files: list[Path] = []
    if spec.predict is not None:
        words_to_predict, prediction_files = read_words_to_predict(spec.predict)
    # The recipe holds the words to predict, so that it needs no file of them.
    reader = Reader(spec.with_changes(predict=words_to_predict))
    reader.other_input_files += prediction_files
    notes: list[str] = []
    wordlist = read_wordlist(reader, spec.wordlist, spec.languages, notes)
    reader.checked_input_files()
    if len(wordlist.languages) != 2:
        raise OptsegError(
            f"Name two languages with {option('languages')}. "
            f"Here are {listing(wordlist.languages, 40)}."
        )
    language_a, language_b = wordlist.languages
    column_languages = parse_languages({"word_a": language_a, "word_b": language_b})
    reader.spec = reader.spec.with_changes(language=format_languages(column_languages))

    with compile_notice():
        with progress_bar("Aligning") as progress:
            translations = judge_translations(wordlist, language_a, language_b, network, progress)
        look_alikes = find_false_friends(wordlist, language_a, language_b)
    shares_meaning = look_alikes["shares_meaning"].astype(bool)
    notes += _missing_spelling_notes(wordlist)
    notes += _shared_meaning_notes(look_alikes[shares_meaning])
    notes += _untranslated_word_notes(wordlist, translations)
    notes += _notes_on_controls(language_a, language_b)

    cognates = translations[translations["cognate"]]
    alignments = list(cognates["aligned_sounds"])
    translations = translations.assign(
        alignment=translations["aligned_sounds"].map(format_alignment)
    )
    pairs = _result_table(translations, _PAIR_COLUMNS)
    words_by_language = {name: list(wordlist.forms_of(name)["word"]) for name in wordlist.languages}
    return Cognates(
        languages=(language_a, language_b),
        pairs=pairs,
        items=stimulus_pairs(pairs, words_by_language),
        false_friends=_result_table(look_alikes[~shares_meaning], _FALSE_FRIEND_COLUMNS),
        rules=_rules_in_both_directions(cognates, language_a, language_b),
        predictions=prediction_table(alignments, words_to_predict) if words_to_predict else None,
        alignments=alignments,
        reader=reader,
        notes=notes,
    )


def _rules_in_both_directions(
    cognates: pd.DataFrame, language_a: str, language_b: str
) -> pd.DataFrame:
    """Return the table of rules from the first language to the second, and then of those back."""
    alignments = list(cognates["aligned_sounds"])
    spellings = list(zip(cognates["word_a"], cognates["word_b"], strict=True))
    reversed_alignments = [[(b, a) for a, b in alignment] for alignment in alignments]
    reversed_spellings = [(b, a) for a, b in spellings]
    tables = {
        (language_a, language_b): rule_table(alignments, spellings),
        (language_b, language_a): rule_table(reversed_alignments, reversed_spellings),
    }
    rules = pd.concat(tables, names=["from", "to"])
    return rules.reset_index(["from", "to"]).reset_index(drop=True)


def _result_table(pairs: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Return these columns of the pairs, after a unique id and before the words' IPA and lengths.

    The id is "word / word", with a number if that repeats. Neither a word nor a concept would do,
    given synonyms and homonyms.
    """
    names = [f"{a} / {b}" for a, b in zip(pairs["word_a"], pairs["word_b"], strict=True)]
    ids = pd.Series(names, pairs.index, object)
    n_earlier = ids.groupby(ids).cumcount()
    suffixes = n_earlier.map(lambda count: f" ({count + 1})").astype(object)
    ids = ids.where(n_earlier == 0, ids + suffixes)
    table = pd.concat([ids.rename("pair"), pairs[columns]], axis=1)
    for side in "ab":
        table[f"ipa_{side}"] = pairs[f"sounds_{side}"].map(join_sounds)
    for side in "ab":
        table[f"phonemes_{side}"] = pairs[f"sounds_{side}"].map(with_diphthongs).map(len)
    return table.round(4).reset_index(drop=True)


def _missing_spelling_notes(wordlist: Wordlist) -> list[str]:
    """Return a note that names the words without a spelling, if there are any."""
    words = wordlist.forms["word"][~wordlist.forms["has_spelling"]]
    if words.empty:
        return []
    return [
        f'No spelling was found under "orthography" for {counted(len(words), "word")}: '
        f"{listing(words, 5)}. They are shown in IPA, and compared only by their sounds."
    ]


def _shared_meaning_notes(pairs: pd.DataFrame) -> list[str]:
    """Return a note that these look-alikes seem to share a meaning, unless there are none."""
    if pairs.empty:
        return []
    names = listing(pairs["word_a"] + " / " + pairs["word_b"], 30)
    return [
        f"These look alike, but are no false friends, as they seem to share a meaning: {names}."
    ]


def _untranslated_word_notes(wordlist: Wordlist, translations: pd.DataFrame) -> list[str]:
    """Return a note for each language that has words whose concept the other language lacks."""
    notes = []
    for language in wordlist.languages:
        forms = wordlist.forms_of(language)
        words = forms["word"][~forms["concept"].isin(translations["concept"])]
        if len(words):
            notes.append(
                f"{counted(len(words), 'word')} of {language} had no translation, and so no pair: "
                f"{listing(words, 5)}."
            )
    return notes


def _notes_on_controls(language_a: str, language_b: str) -> list[str]:
    """Return a note if controls can be checked against the user's list alone, with the reason."""
    unknown_languages = [name for name in (language_a, language_b) if not language_code_of(name)]
    if unknown_languages:
        return [
            f"optseg knows no words of {listing(unknown_languages)} but those of your list. So a "
            "control may look like a translation that the list lacks."
        ]
    if set(language_pack(language_a).scripts).isdisjoint(language_pack(language_b).scripts):
        return [
            "The scripts differ, so words were compared by their sounds, and only within your "
            "list. A control may sound like a translation that the list lacks."
        ]
    return []
