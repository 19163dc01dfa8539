"""The words that usually head a column, which help to tell a header from a first item."""

import re

from optseg.files.tables.names import name_key

# These are the usual names of a column of items.
ITEM_HEADINGS = "word words item items woord stimulus sentence name id prime cue target".split()
# Each of these is a word of its language too, but at the top of a list it is mostly the heading.
WORD_HEADINGS = frozenset(
    """word words woord woorden wort wörter mot mots palabra palabras palavra palavras parola parole
    ord sana słowo slovo szó kelime слово λέξη كلمة מילה 単語 词 词语 詞 단어""".split()
)
_USUAL_HEADINGS = {
    *ITEM_HEADINGS,
    *WORD_HEADINGS,
    *"""stimuli stim sentences targets primes cues nonword nonwords pseudoword lemma text string
    picture image file filename pair concept ipa segments ortho orthography spelling participant
    subject rater trial condition category pos zin satz phrase frase""".split(),
}


def is_usual_heading(text: str) -> bool:
    """Return whether a text is a common column name, such as "word", "Item type" or "target_2"."""
    words = re.findall(r"[^\W\d_]+", name_key(text))
    return len(words) <= 2 and not _USUAL_HEADINGS.isdisjoint(words)
