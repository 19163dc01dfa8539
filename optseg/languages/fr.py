"""French. The rules are model-written, and the lists in `words_fr.toml` model-labelled."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import tomli

from optseg.languages.lemmatised import Lemmatised
from optseg.languages.norms import wordfreq_zipf
from optseg.languages.offensive import offensive_in
from optseg.languages.table import fields_of
from optseg.phonology.espeak import AS_IPA, Rules

_LABELS = tomli.loads(Path(__file__).with_name("words_fr.toml").read_text("utf-8"))
_WORDS = {label: frozenset(words.split()) for label, words in _LABELS.items()}

_VOWEL = "[ˈˌ]?[aeiouyøœɛɔɑ]"
_NO_CLUSTER = "(?<![pbtdkɡfv] [ʁl] )"
_ESPEAK: Rules = (
    # It reads loans as English. These are the French sounds that stand in for the English ones.
    *(("[əo]ʊ", "o"), ("eɪ", "ɛ"), ("aɪ", "a j"), ("ɔɪ", "ɔ j"), ("aʊ", "a w"), ("ɪ", "i")),
    *(("ʊ", "u"), ("[ʌɜ]", "œ"), ("ɒ", "ɔ"), ("[ɐæ]|ɑː", "a"), ("[ɹr]", "ʁ"), ("[θð]", "t")),
    *(("əl", "œ l"), ("(?<=[ieu])ə", " ʁ"), ("([td])([ʃʒ])", r"\1 \2"), ("h ?|[ː-]", "")),
    # It leaves out the glides of huile and client, and has the ɲ of signe as two sounds.
    (f"{_NO_CLUSTER}ˌ?y (?={_VOWEL})|(?<= )ˌ?y (?=[ˈˌ]?i)", "ɥ "),
    (f"(?<=[pbtdkɡfv] [ʁl] )(ˌ?i) (?={_VOWEL})", r"\1 j "),
    ("n j(?! [ˈˌ]?(?:[eɛø]|ɔ̃))", "ɲ"),  # before these vowels it is as often the nj of dernier
    *AS_IPA,
)

_V = "aàâeéèêëiîïoôuùûüyœæ"
_NUCLEUS = re.compile(
    # An i, u or ou before a vowel is a glide, unless it follows a cluster, as in crier and cruel.
    rf"(?:(?<![pbtdcgfv][rl])(?:ou|[iu])(?=[{_V}])(?!ï)|u(?=i)|(?<![{_V}])y(?=[{_V}]))?"
    rf"(?:e?au|œu|oeu|[aeo][iî]|[eo][uùû]|ee|oo|[aeou]y|[{_V}])"
)
_ENDINGS = """s x e es ent ez ons ais ait aient ant é ée és ées er era erai erait eront ions iez
    a as ât eur"""
# A feminine's ending, and the masculine's.
_FEMININES = """
    ale>al elle>el ive>if euse>eux euse>eur trice>teur enne>en onne>on ère>er ée>é ie>i ue>u
    ante>ant ente>ent aise>ais oise>ois aine>ain ine>in ite>it eure>eur ise>is erte>ert einte>eint
"""


@cache
def _zipf() -> pd.Series:
    """wordfreq counts cœur and coeur apart. Here the right spelling has both counts."""
    zipf = wordfreq_zipf("fr")
    ligatures = [word for word in zipf.index.tolist() if "œ" in word]
    # Where the ligature is far rarer, as in mœlle, it is the mistake.
    right = [w for w in ligatures if zipf[w] > zipf.get(w.replace("œ", "oe"), 0) - 0.6]
    typed = zipf.reindex([word.replace("œ", "oe") for word in right])
    both = np.log10(10 ** zipf[right] + np.nan_to_num(10 ** typed.to_numpy())).round(2)
    zipf = zipf.where(~zipf.index.isin(right), both)
    zipf = zipf.drop([*typed.index, *set(ligatures) - set(right)], errors="ignore")
    return zipf.sort_values(ascending=False, kind="stable")


@cache
def _zipf_of() -> dict[str, float]:
    """For one word at a time, which a Series is slow at."""
    return dict(zip(_zipf().index.tolist(), _zipf().tolist(), strict=True))


def _swapped(word: str, swaps: str) -> list[str]:
    pairs = (swap.split(">") for swap in swaps.split())
    return [word.removesuffix(old) + new for old, new in pairs if word.endswith(old)]


class French(Lemmatised):
    def zipf(self) -> pd.Series:
        return _zipf()

    def wordfreq(self, items: Sequence[str]) -> np.ndarray:
        joined = pd.Index([self.lower(item).replace("oe", "œ") for item in items], dtype=object)
        values = _zipf().reindex(joined).to_numpy()
        return np.where(np.isnan(values), super().wordfreq(items), values)

    def notes_on(self, feature: str) -> list[str]:
        note = (
            "French frequency adds up the spellings with œ and oe. wordfreq splits words at "
            "hyphens and apostrophes, so its value for a word like porte-clés is too high."
        )
        return [note] * (feature in ("frequency", "wordfreq"))

    def spellings(self, token: str) -> list[str]:
        # simplemma has some words with œ under oe alone.
        return [*super().spellings(token), token.replace("œ", "oe")]

    def entry(self, token: str) -> tuple[str, str] | None:
        if token in _WORDS["invariable"] or token in _WORDS["ordinary"] or self._is_adverb(token):
            return token, token
        found = super().entry(token)
        if found is None or self.is_name(*found):
            return found
        base = found[1].replace("oe", "œ") if "œ" in token else found[1]
        return token, (self._form_of(token) or base) if base == token else base

    def _is_adverb(self, word: str) -> bool:
        """simplemma has hardly any word that never changes its form."""
        adjectives = _swapped(word, "ement>e ément>é ément>e iment>i ument>u amment>ant emment>ent")
        return word not in self.forms and any(own in self.forms for own in adjectives)

    def _is_verbal(self, word: str) -> bool:
        """Whether readers could as well take it for a participle, as they could gravé."""
        zipf = _zipf_of()
        verbs = (verb for verb in _swapped(word, "é>er ant>er issant>ir") if verb in self.forms)
        return any(zipf.get(verb, 0) > zipf.get(word, 0) - 0.7 for verb in verbs)

    def _form_of(self, word: str) -> str | None:
        """The word that most uses of this spelling belong to, though it is a headword itself."""

        def zipf(other: str) -> float:
            return _zipf_of().get(other, 0.0)

        own, plural = zipf(word), zipf(word + "s")
        for verb in _swapped(word, "e>er é>er ant>er issant>ir ant>re ant>ir i>ir u>re u>ir"):
            if self.forms.get(verb) != verb:
                continue
            # Donne and joue are rare as nouns, which shows in their plurals.
            if word.endswith("e") and zipf(verb) > own - 0.4 and plural < own - 0.8:
                return verb
            if not word.endswith("e") and zipf(verb) > own - 0.4 and zipf(word + "e") < own + 0.1:
                return verb if word[-1] != "t" or zipf(word + "e") < own - 0.8 else None
        masculines = (m for m in _swapped(word, _FEMININES) if len(m) > 3 and m in self.forms)
        return next((m for m in masculines if zipf(m) > own - 0.3), None)

    def plain_words(self) -> pd.DataFrame:
        # Mass nouns have no other form, so function words are listed and not told by that.
        table = self.vocabulary
        is_out = table["name"] | table["foreign"] & ~table.index.isin(_WORDS["ordinary"])
        is_out |= table.index.isin([*self.not_stimuli.split(), *_WORDS["invariable"]])
        bases = table.index[table.index == table["base"]].tolist()
        is_out |= table.index.isin([w for w in bases if self._is_adverb(w) or self._is_verbal(w)])
        return table[~is_out & ~table["base"].isin(table.index[is_out])]

    def estimate_syllables(self, word: str) -> int:
        """A final e is mute, and one within a word is counted, as in Lexique."""
        word = re.sub(f"(?<=[qg])u(?=[{_V}])|(?<=g)e(?=[aâo])", "", word.lower())
        word = re.sub("(?<=[éiu])e(?=ment|r[aio])|(?<=ai)ent$", "", word)
        return len(_NUCLEUS.findall(re.sub("es?$", "", word)) or _NUCLEUS.findall(word))

    def parent_of(self, word: str) -> str:
        """Snowball takes off no prefix, and misses the suffixes of fermier and lavage."""
        swaps = "age>er eur>er ier>e ier> iste>e iste> isme>e isme> ette>e erie>e eux> el>e al>e"
        swaps += " esse>e té> ure>er oir>er ance>ant ence>ent tion>ter tif>tion teur>tion aire>e"
        parents = _swapped(word, swaps + " onner>on onnel>on onnier>on ique>ie iser>")
        parents.append(re.sub("^(?:re|ré|dés?|in|im|mal|sur|anti)(?=.{5})", "", word))
        known = (p for p in parents if p != word and len(p) > 3 and _zipf_of().get(p, 0) >= 3)
        return next((p for p in known if self.forms.get(p) == p), word)

    def respelled(self, stem: str, ending: str) -> Iterable[str]:
        return [stem + "er", stem + "e", stem + "ir", stem + "re"]


PACK = French(
    **fields_of("fr"),
    offensive=offensive_in("fr"),
    not_stimuli=_LABELS["not_stimuli"],
    homographs=_LABELS["homographs"],
    espeak_rules=_ESPEAK,
    mergers=[("œ\u0303", "ɛ\u0303")],
    prefixes="re ré dé dés in im pré".split(),
    endings=_ENDINGS.split(),
)
