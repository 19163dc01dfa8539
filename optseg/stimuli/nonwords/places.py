"""Which nonwords are wanted: some for each word, or a number of them for a language."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from optseg.core.errors import OptsegError
from optseg.core.progress import Progress
from optseg.core.spelling import option
from optseg.files.tables.levels import parse_limit
from optseg.languages import pack
from optseg.languages.language import Language, Lexicon
from optseg.stimuli.nonwords.candidates import Candidates
from optseg.stimuli.nonwords.chains import Chains
from optseg.stimuli.nonwords.choose import TOO_ALIKE, choose, why_empty
from optseg.stimuli.nonwords.familiar import COMMON, packed_lexicon
from optseg.stimuli.nonwords.letters import WORD, packed, unpacked
from optseg.stimuli.nonwords.proposals import Blends, NewSpellings, Respellings
from optseg.stimuli.nonwords.shortlists import Place
from optseg.stimuli.nonwords.sieve import Sieve
from optseg.stimuli.nonwords.sounds import Ear
from optseg.stimuli.nonwords.spec import NonwordsSpec
from optseg.stimuli.nonwords.speller import LONGEST
from optseg.stimuli.nonwords.twins import Twins

# All spellings here are packed: one character a letter.
Pairs = Sequence[tuple[str, str]]  # a word, and the nonword that it had before, if any
BATCH = 1000  # of nonwords without words


def candidates_for(
    spec: NonwordsSpec, language: Language, shown: list[str], rejected: set[str]
) -> Candidates:
    others = [pack(name) for name in spec.not_in]
    plain = _native_words(language)
    are_inflected = sum(unpacked(form) not in plain for form in shown) > len(shown) / 4
    native, chains = _to_imitate(language, are_inflected)
    lexicon, ear, rng = packed_lexicon(language), Ear(language), np.random.default_rng(spec.seed)
    if not spec.pseudohomophones:
        source = (Blends if spec.blend else NewSpellings)(native, lexicon, chains, rng)
    elif ear.speaker is None:
        raise OptsegError(
            f"{option('pseudohomophones')} needs espeak, which cannot read {language.name}."
        )
    else:
        source = Respellings(native, lexicon, chains, rng, ear)
    # A pseudohomophone is meant to recall a word, and few spellings can be one.
    sieve = Sieve([language, *others], shown, spec.allow_added_letter or spec.pseudohomophones)
    return Candidates(source, sieve, ear, rejected)


@lru_cache(4)
def _native_words(language: Language) -> dict[str, None]:
    return dict.fromkeys(language.native_words())


@lru_cache(4)
def _to_imitate(language: Language, are_inflected: bool) -> tuple[Lexicon, Chains]:
    """Plain words, and inflected ones too if the given words are."""
    words = _native_words(language) | dict.fromkeys(language.lexicon[: 2 * COMMON * are_inflected])
    # The joints of compounds would teach runs of letters that no single word has.
    parts = {word for word in language.lexicon[:COMMON] if len(word) > 2}
    compounds = {
        w for w in words for i in range(3, len(w) - 3) if w[:i] in parts and w[i:] in parts
    }
    native = tuple(packed(word) for word in words if len(word) > 2 and word not in compounds)
    return native, Chains(native, language)


def _unusable(form: str, chains: Chains) -> str | None:
    if not WORD.fullmatch(unpacked(form)):
        return "it is not one word of letters"
    if not 2 <= len(form) <= LONGEST:
        return f"templates have 2 to {LONGEST} letters"
    return None if len(chains.segments(form)) > 1 else "it has no vowel"


def _keep(
    places: Sequence[Place], nonwords: Sequence[str], stock: Candidates, twins: Twins
) -> None:
    """Give each place its earlier nonword, unless that was rejected or is one of the words.

    Someone has read these, so one that fails a screen stays too, and carries the reason.
    """
    gone = {"", *stock.rejected, *(word.form for word in twins.items)}
    staying = [pair for pair in zip(places, nonwords, strict=True) if pair[1] not in gone]
    items = stock.kept([nonword for _, nonword in staying])
    for (place, _), item in zip(staying, items, strict=True):
        if twins.has_one_of(item):
            item.doubt = item.doubt or TOO_ALIKE
        place.nonword, place.is_kept = item, True
        twins.add(item)


def _earlier_nonwords(forms: list[str], per_word: int, earlier: Pairs) -> list[list[str]]:
    """Return a text for each place of each word: its earlier nonword, or else an empty one.

    A word that had too few nonwords gets no more, since nobody asked for that change.
    """
    waiting = defaultdict(list)
    for word, nonword in earlier:
        waiting[word].append(nonword)
    found = []
    for form in forms:  # a word may occur twice
        had, waiting[form] = waiting[form][:per_word], waiting[form][per_word:]
        found.append(list(filter(None, had)) if had else [""] * per_word)
    return found


def for_words(
    forms: list[str],
    cells: list[int],
    per_word: int,
    earlier: Pairs,
    stock: Candidates,
    progress: Progress,
) -> tuple[list[list[Place]], dict[int, str]]:
    """Each word's filled places, the best first, and why any word has too few."""
    reasons = {
        i: why for i, form in enumerate(forms) if (why := _unusable(form, stock.source.chains))
    }
    distinct = list(dict.fromkeys(forms))
    words, twins = dict(zip(distinct, stock.words(distinct), strict=True)), Twins()
    for word in words.values():
        if len(word.form) <= LONGEST + 2:
            twins.add(word)
    before = _earlier_nonwords(forms, per_word, earlier)
    for i, nonwords in enumerate(before):
        if i in reasons:
            before[i] = [form for form in nonwords if form and form not in stock.rejected]
        elif len(nonwords) < per_word:
            reasons[i] = "it had no more in the earlier folder"
    places = [
        [Place(words[form], cell) for _ in nonwords]
        for form, cell, nonwords in zip(forms, cells, before, strict=True)
    ]
    _keep(list(chain(*places)), list(chain(*before)), stock, twins)
    # Every word gets its first nonword before any gets a second.
    if in_turn := [row[n] for n in range(per_word) for row in places if n < len(row)]:
        # A blend belongs to its own word, so blends cannot be dealt out anew.
        choose(in_turn, stock, twins, progress, at_length=not isinstance(stock.source, Blends))
    for i, own in enumerate(places):
        own[:] = [place for place in own if place.nonword]
        if not earlier:
            own.sort(key=lambda place: place.cost)
        if len(own) < per_word and i not in reasons:
            reasons[i] = why_empty(words[forms[i]], stock)
    return places, {i: why for i, why in reasons.items() if len(places[i]) < per_word}


def for_any_words(
    count: int, letters: str, earlier: Pairs, stock: Candidates, progress: Progress
) -> tuple[list[Place], list[str]]:
    """The words are drawn from the lexicon, again and again if it is small."""
    native, twins = stock.source.native, Twins()
    lengths = pd.Series(list(map(len, native)), dtype=float)
    fits = parse_limit(f"letters={letters}", "letters", lengths).codes(lengths) >= 0
    fitting = np.array(native)[fits & lengths.between(2, LONGEST).to_numpy()]
    if not len(fitting):
        raise OptsegError(f"The lexicon has no word of {letters} letters.")
    places = [Place(word, 0) for word in stock.words([word for word, _ in earlier])]
    _keep(places, [nonword for _, nonword in earlier], stock, twins)
    places, idle = [place for place in places if place.nonword], 0
    asked, count = count, len(earlier) or count  # a replacement makes up for no earlier shortfall
    while len(places) < count and idle < 3:
        # A few more than are needed, if some words have just gone without.
        size = min(BATCH, count - len(places) + 10 * bool(idle))
        drawn = stock.source.rng.permutation(fitting)[:size].tolist()
        batch = [Place(word, 0) for word in stock.words(drawn)]
        choose(batch, stock, twins, lambda _: None, at_length=False)
        stock.shelves.clear()  # what is left over fits worse, and would slow each later batch
        new = [place for place in batch if place.nonword]
        places, idle = places + new, idle + (len(new) <= len(batch) // 20)
        progress(min(1, len(places) / count))
    notes = [
        f"The lexicon gives few more spellings of {letters} letters. "
        f"Allow more with {option('letters')}."
    ]
    return places[:count], notes if len(places[:count]) < asked else []
