"""Find cognates, false friends and correspondence rules in a word list."""

import pandas as pd

from optseg.core.arguments import several
from optseg.core.errors import OptsegError, counted, listing
from optseg.core.progress import compile_notice, progress_bar
from optseg.core.spelling import option
from optseg.files.tables import Reader
from optseg.languages import code_of, pack
from optseg.languages.spec import by_column, spelled
from optseg.phonology.align import spelled_out
from optseg.phonology.ipa import with_diphthongs, written
from optseg.phonology.networks import network_for
from optseg.stimuli.cognates.pairs import false_friends, judged_pairs
from optseg.stimuli.cognates.predict import prediction_table, words_to_predict
from optseg.stimuli.cognates.result import Cognates
from optseg.stimuli.cognates.rules import rule_table
from optseg.stimuli.cognates.spec import CognatesSpec
from optseg.stimuli.cognates.stimuli import stimulus_pairs
from optseg.stimuli.cognates.wordlist import read_wordlist

_OVERLAPS = ["spelling_overlap", "sound_overlap"]


def find(spec: CognatesSpec) -> Cognates:
    """Compare two languages' words for the same concepts. No label of cognacy is read."""
    notes: list[str] = []
    network = network_for("correspondence", several(spec.model), spec.model is not None)
    asked, files = ([], []) if spec.predict is None else words_to_predict(spec.predict)
    reader = Reader(spec.but(predict=asked))  # so the recipe holds the words, and needs no file
    reader.also_read += files
    words = read_wordlist(reader, spec.wordlist, spec.languages, notes)
    reader.files()
    if len(words.languages) != 2:
        raise OptsegError(
            f"Name two languages with {option('languages')}. "
            f"Here are {listing(words.languages, 40)}."
        )
    a, b = words.languages
    if len(unspelled := words.forms["word"][~words.forms["spelling"]]):
        notes.append(
            f'No spelling was found under "orthography" for {counted(len(unspelled), "word")}: '
            f"{listing(unspelled, 5)}. They are shown in IPA, and compared only by their sounds."
        )
    reader.spec = reader.spec.but(language=spelled(by_column({"word_a": a, "word_b": b})))
    with compile_notice():
        with progress_bar("Aligning") as progress:
            pairs = judged_pairs(words, a, b, network, progress)
        friends = false_friends(words, a, b)
    if len(related := friends[friends["related"].astype(bool)]):
        shown = listing(related["word_a"] + " / " + related["word_b"], 30)
        notes.append(
            f"These look alike, but are no false friends, as they seem to share a meaning: {shown}."
        )
        friends = friends.drop(related.index)
    for language in (a, b):
        own = words.of(language)
        if len(alone := own["word"][~own["concept"].isin(pairs["concept"])]):
            notes.append(
                f"{counted(len(alone), 'word')} of {language} had no translation, and so no pair: "
                f"{listing(alone, 5)}."
            )
    cognates = pairs[pairs["cognate"]]
    alignments, spellings = (
        list(cognates["columns"]),
        list(zip(cognates["word_a"], cognates["word_b"], strict=True)),
    )
    backward = [[(y, x) for x, y in columns] for columns in alignments]
    rules = {
        (a, b): rule_table(alignments, spellings),
        (b, a): rule_table(backward, [(y, x) for x, y in spellings]),
    }
    rules = (
        pd.concat(rules, names=["from", "to"]).reset_index(["from", "to"]).reset_index(drop=True)
    )
    judged = [*_OVERLAPS, "alignment", "probability", "cognate"]
    pairs = pairs.assign(alignment=pairs["columns"].map(spelled_out))
    pairs = _as_pool(pairs, ["concept", "word_a", "word_b", *judged])
    items = stimulus_pairs(pairs, {name: list(words.of(name)["word"]) for name in (a, b)})
    if unknown := [name for name in (a, b) if not code_of(name)]:
        notes.append(
            f"optseg knows no words of {listing(unknown)} but those of your list. So a control may "
            "look like a translation that the list lacks."
        )
    elif not set(pack(a).scripts) & set(pack(b).scripts):
        notes.append(
            "The scripts differ, so words were compared by their sounds, and only within your "
            "list. A control may sound like a translation that the list lacks."
        )
    return Cognates(
        (a, b),
        pairs,
        items,
        _as_pool(friends, ["word_a", "word_b", "concept_a", "concept_b", *_OVERLAPS]),
        rules,
        prediction_table(alignments, asked) if asked else None,
        alignments,
        reader=reader,
        notes=notes,
    )


def _as_pool(pairs: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """With an id first. Neither a word nor a concept will do, given synonyms and homonyms."""
    name = pd.Series(
        [f"{a} / {b}" for a, b in zip(pairs["word_a"], pairs["word_b"], strict=True)],
        pairs.index,
        object,
    )
    copy = name.groupby(name).cumcount()
    name = name.where(copy == 0, name + copy.map(lambda n: f" ({n + 1})").astype(object))
    more = {f"ipa_{side}": pairs[f"sounds_{side}"].map(written) for side in "ab"}
    more |= {
        f"phonemes_{side}": pairs[f"sounds_{side}"].map(with_diphthongs).map(len) for side in "ab"
    }
    table = pd.concat([name.rename("pair"), pairs[columns]], axis=1).assign(**more)
    return table.round(4).reset_index(drop=True)
