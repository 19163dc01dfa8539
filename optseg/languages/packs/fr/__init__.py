"""French. The rules are model-written, and the lists in `words.toml` model-labelled."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import tomli

from optseg.languages.lemmatised import Entry, LemmatisedLanguage
from optseg.languages.offensive import read_offensive_words
from optseg.languages.table import fields_of
from optseg.languages.wordfreq_lists import wordfreq_zipf
from optseg.phonology.espeak import ESPEAK_TO_IPA_RULES, Rules

_WORD_LISTS = tomli.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_INVARIABLE_WORDS = frozenset(_WORD_LISTS["invariable"].split())
_ORDINARY_WORDS = frozenset(_WORD_LISTS["ordinary"].split())  # which the rules would leave out

_VOWEL_SOUND = "[ˈˌ]?[aeiouyøœɛɔɑ]"
_NOT_AFTER_CLUSTER = "(?<![pbtdkɡfv] [ʁl] )"
_ESPEAK_RULES: Rules = (
    # espeak reads loans as English. These are the French sounds that stand in for the English ones.
    ("[əo]ʊ", "o"),
    ("eɪ", "ɛ"),
    ("aɪ", "a j"),
    ("ɔɪ", "ɔ j"),
    ("aʊ", "a w"),
    ("ɪ", "i"),
    ("ʊ", "u"),
    ("[ʌɜ]", "œ"),
    ("ɒ", "ɔ"),
    ("[ɐæ]|ɑː", "a"),
    ("[ɹr]", "ʁ"),
    ("[θð]", "t"),
    ("əl", "œ l"),
    ("(?<=[ieu])ə", " ʁ"),
    ("([td])([ʃʒ])", r"\1 \2"),
    ("h ?|[ː-]", ""),
    # espeak leaves out the glides of huile and client, and has the ɲ of signe as two sounds.
    (f"{_NOT_AFTER_CLUSTER}ˌ?y (?={_VOWEL_SOUND})|(?<= )ˌ?y (?=[ˈˌ]?i)", "ɥ "),
    (f"(?<=[pbtdkɡfv] [ʁl] )(ˌ?i) (?={_VOWEL_SOUND})", r"\1 j "),
    ("n j(?! [ˈˌ]?(?:[eɛø]|ɔ̃))", "ɲ"),  # before these vowels it is as often the nj of dernier
    *ESPEAK_TO_IPA_RULES,
)

_VOWEL_LETTERS = "aàâeéèêëiîïoôuùûüyœæ"
_SYLLABLE_NUCLEUS = re.compile(
    # An i, u or ou before a vowel is a glide, unless it follows a cluster, as in crier and cruel.
    rf"(?:(?<![pbtdcgfv][rl])(?:ou|[iu])(?=[{_VOWEL_LETTERS}])(?!ï)|u(?=i)"
    rf"|(?<![{_VOWEL_LETTERS}])y(?=[{_VOWEL_LETTERS}]))?"
    rf"(?:e?au|œu|oeu|[aeo][iî]|[eo][uùû]|ee|oo|[aeou]y|[{_VOWEL_LETTERS}])"
)
_ENDINGS = """s x e es ent ez ons ais ait aient ant é ée és ées er era erai erait eront ions iez
    a as ât eur"""

# In each of these lists, "a>b" says that the ending a may be swapped for b.
_FEMININE_TO_MASCULINE = """
    ale>al elle>el ive>if euse>eux euse>eur trice>teur enne>en onne>on ère>er ée>é ie>i ue>u
    ante>ant ente>ent aise>ais oise>ois aine>ain ine>in ite>it eure>eur ise>is erte>ert einte>eint
"""
_ADVERB_TO_ADJECTIVE = "ement>e ément>é ément>e iment>i ument>u amment>ant emment>ent"
_PARTICIPLE_TO_INFINITIVE = "é>er ant>er issant>ir"
_VERB_FORM_TO_INFINITIVE = "e>er é>er ant>er issant>ir ant>re ant>ir i>ir u>re u>ir"
_DERIVED_TO_PARENT = """
    age>er eur>er ier>e ier> iste>e iste> isme>e isme> ette>e erie>e eux> el>e al>e
    esse>e té> ure>er oir>er ance>ant ence>ent tion>ter tif>tion teur>tion aire>e
    onner>on onnel>on onnier>on ique>ie iser>
"""
_PREFIX = re.compile("^(?:re|ré|dés?|in|im|mal|sur|anti)(?=.{5})")


@cache
def _corrected_zipf() -> pd.Series:
    """Return wordfreq's French Zipf values, with the counts of cœur and coeur added under cœur."""
    zipf = wordfreq_zipf("fr")
    with_ligature = [word for word in zipf.index.tolist() if "œ" in word]
    # Where the ligature is far rarer, as in mœlle, it is the mistake.
    correct = [w for w in with_ligature if zipf[w] > zipf.get(w.replace("œ", "oe"), 0) - 0.6]
    zipf_with_oe = zipf.reindex([word.replace("œ", "oe") for word in correct])
    total_counts = 10 ** zipf[correct] + np.nan_to_num(10 ** zipf_with_oe.to_numpy())
    zipf = zipf.where(~zipf.index.isin(correct), np.log10(total_counts).round(2))
    misspellings = [*zipf_with_oe.index, *(set(with_ligature) - set(correct))]
    return zipf.drop(misspellings, errors="ignore").sort_values(ascending=False, kind="stable")


@cache
def _zipf_by_word() -> dict[str, float]:
    """Return the corrected Zipf values as a dictionary, which is quicker for one word at a time."""
    zipf = _corrected_zipf()
    return dict(zip(zipf.index.tolist(), zipf.tolist(), strict=True))


def _zipf_of(word: str) -> float:
    """Return a French word's Zipf value, or 0 if wordfreq lacks it."""
    return _zipf_by_word().get(word, 0.0)


def _swap_endings(word: str, swaps: str) -> list[str]:
    """Return the word as each swap that fits would change it: "é>er" turns gravé into graver."""
    pairs = (swap.split(">") for swap in swaps.split())
    return [word.removesuffix(old) + new for old, new in pairs if word.endswith(old)]


class French(LemmatisedLanguage):
    """French, with the two spellings of œ joined, and simplemma's base forms corrected."""

    def zipf(self) -> pd.Series:
        """Return every word's Zipf value, with the spellings with œ and oe counted as one."""
        return _corrected_zipf()

    def wordfreq_values(self, items: Sequence[str]) -> np.ndarray:
        """Return each item's Zipf value, whether it is spelled with œ or oe, or NaN if unknown."""
        keys = pd.Index([self.lower(item).replace("oe", "œ") for item in items], dtype=object)
        values = _corrected_zipf().reindex(keys).to_numpy()
        return np.where(np.isnan(values), super().wordfreq_values(items), values)

    def notes_on(self, feature: str) -> list[str]:
        """Return a note on œ and on hyphens for the features of frequency, and none for others."""
        if feature not in ("frequency", "wordfreq"):
            return []
        return [
            "French frequency adds up the spellings with œ and oe. wordfreq splits words at "
            "hyphens and apostrophes, so its value for a word like porte-clés is too high."
        ]

    def possible_spellings(self, token: str) -> list[str]:
        """Return a token's usual spellings, and then the one with oe in place of œ."""
        # simplemma has some words with œ under oe alone.
        return [*super().possible_spellings(token), token.replace("œ", "oe")]

    def entry(self, token: str) -> Entry | None:
        """Return a token with its likeliest base form, or None if it is unknown."""
        if token in _INVARIABLE_WORDS or token in _ORDINARY_WORDS or self._is_adverb(token):
            return Entry(token, token)
        entry = super().entry(token)
        if entry is None or self.is_name(entry):
            return entry
        base = entry.base.replace("oe", "œ") if "œ" in token else entry.base
        if base == token:
            base = self._likelier_base(token) or token
        return Entry(token, base)

    def _is_adverb(self, word: str) -> bool:
        """Return whether simplemma lacks a word in -ment, but has the adjective that it is from.

        simplemma has hardly any word that never changes its form.
        """
        if word in self.base_of_form:
            return False
        adjectives = _swap_endings(word, _ADVERB_TO_ADJECTIVE)
        return any(adjective in self.base_of_form for adjective in adjectives)

    def _looks_like_participle(self, word: str) -> bool:
        """Return whether readers could as well take a word, such as gravé, for a participle."""
        return any(
            verb in self.base_of_form and _zipf_of(verb) > _zipf_of(word) - 0.7
            for verb in _swap_endings(word, _PARTICIPLE_TO_INFINITIVE)
        )

    def _likelier_base(self, headword: str) -> str | None:
        """Return the verb or masculine to which most uses of a headword belong, or else None."""
        zipf = _zipf_of(headword)
        plural_zipf = _zipf_of(headword + "s")
        feminine_zipf = _zipf_of(headword + "e")
        for verb in _swap_endings(headword, _VERB_FORM_TO_INFINITIVE):
            if self.base_of_form.get(verb) != verb or _zipf_of(verb) <= zipf - 0.4:
                continue
            if headword.endswith("e"):
                # Donne and joue are rare as nouns, which shows in their plurals.
                if plural_zipf < zipf - 0.8:
                    return verb
            elif feminine_zipf < zipf + 0.1:
                is_adjective = headword.endswith("t") and feminine_zipf >= zipf - 0.8
                return None if is_adjective else verb
        for masculine in _swap_endings(headword, _FEMININE_TO_MASCULINE):
            is_word = len(masculine) > 3 and masculine in self.base_of_form
            if is_word and _zipf_of(masculine) > zipf - 0.3:
                return masculine
        return None

    def content_words(self) -> pd.DataFrame:
        """Return the rows for nouns, verbs and adjectives, less any that look like participles."""
        # Mass nouns have no other form, so function words are listed and not told by that.
        table = self.vocabulary
        bases = table.index[table.index == table["base"]].tolist()
        adverbs_and_participles = [
            base for base in bases if self._is_adverb(base) or self._looks_like_participle(base)
        ]
        excluded = [*self.not_stimuli.split(), *_INVARIABLE_WORDS, *adverbs_and_participles]
        is_foreign = table["foreign"] & ~table.index.isin(_ORDINARY_WORDS)
        is_excluded = table["name"] | is_foreign | table.index.isin(excluded)
        return table[~is_excluded & ~table["base"].isin(table.index[is_excluded])]

    def estimate_syllables(self, word: str) -> int:
        """Estimate a French word's number of syllables from its spelling.

        A final e is mute, and one within a word is counted, as in Lexique.
        """
        word = re.sub(f"(?<=[qg])u(?=[{_VOWEL_LETTERS}])|(?<=g)e(?=[aâo])", "", word.lower())
        word = re.sub("(?<=[éiu])e(?=ment|r[aio])|(?<=ai)ent$", "", word)
        n_without_final_e = len(_SYLLABLE_NUCLEUS.findall(re.sub("es?$", "", word)))
        return n_without_final_e or len(_SYLLABLE_NUCLEUS.findall(word))

    def parent_of(self, word: str) -> str:
        """Return the common word from which an affix derives this one, or else the word itself.

        Snowball takes off no prefix, and misses the suffixes of fermier and lavage.
        """
        for parent in [*_swap_endings(word, _DERIVED_TO_PARENT), _PREFIX.sub("", word)]:
            is_common = parent != word and len(parent) > 3 and _zipf_of(parent) >= 3
            if is_common and self.base_of_form.get(parent) == parent:
                return parent
        return word

    def possible_bases(self, stem: str, ending: str) -> Iterable[str]:
        """Return the infinitives, and the word in -e, that could have this stem."""
        return [stem + "er", stem + "e", stem + "ir", stem + "re"]


PACK = French(
    **fields_of("fr"),
    offensive=read_offensive_words("fr"),
    not_stimuli=_WORD_LISTS["not_stimuli"],
    homographs=_WORD_LISTS["homographs"],
    espeak_rules=_ESPEAK_RULES,
    mergers=[("œ\u0303", "ɛ\u0303")],
    prefixes="re ré dé dés in im pré".split(),
    endings=_ENDINGS.split(),
)
