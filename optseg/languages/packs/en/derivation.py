"""The word that each word goes back to: "happy" for "unhappiness". The rules are model-written.

A word has one parent at most, which must be a word that people know. So families cannot chain.
Parts of speech are written as letters: n for noun, v for verb, and a for adjective.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from optseg.languages.packs.en.inflection import base_of, spellings_before_a_vowel
from optseg.languages.packs.en.labels import base_of_listed_form, listed_words
from optseg.languages.packs.en.published import common_words, parts_of_speech, well_known_words

Candidate = tuple[str, str]  # a possible parent, and the parts of speech that it may have

# A suffix, then what the parent has in its place: "-" is nothing, with the usual changes of
# spelling. After ":" are the parts of speech that the parent may have: noun, verb, adjective.
_SUFFIXES = """
    ness>-:a ly>-,le:an ally>-:a ment>-:v ful>-:nv less>-:nv hood>-:na ship>-:nv dom>-:na like>-:n
    some>-:nv ward>-:n er>-,y:nv ier>-:n eer>-:n or>-:v ee>-:v ess>-,er,or:n ress>er,or:n
    ist>-,y,ism:na ism>-,y,ize,ic:nva ize>-,y,is:na ify>-,y:na en>-:na ish>-:na y>-:n ery>-:nv
    ry>-:n ary>-:nv ory>-,ion:nv atory>-:v able>-,ate,y:nv ible>-:v bility>ble:a ity>-,ous:a
    ty>-:a ance>-,ant,ate:va ence>-,ent:va ancy>ant:na ency>ent:na cy>t,te:na ant>-,ate:v ent>-:v
    al>-,y,is,um:nv ial>-:n ual>-:n tial>ce:n ical>ic,y,ia,-:na ic>-,y,ia,ism:n
    tic>sis,sy,cy,m,sia:n atic>-,a:n ics>ic,y:na ian>-,y,ia,ics:na an>a,y:n ous>-,y,ity:nv
    ious>-,ion,y:nv uous>-:nv ive>-,ion:nv ative>-:v itive>-:v ure>-:v age>-:nv ion>-:va ation>-:v
    ication>y:v ition>-,ish:v ution>ve:v ption>be,-:v eption>eive:v uction>uce:v ssion>t,de,ed:v
    sion>de,d,t,se:v ulsion>el:v ator>-:v itor>-:v ate>-:na sis>ze,se:v ette>-:n sive>de,d,t:v
    ptive>be:v uctive>uce:v ular>le,ule:n ie>-:na ed>-:n ing>-:n nity>nal:a
"""
# By the parts of speech that the parent may have.
_PREFIXES = {
    "nva": "un dis mis non anti counter",
    "v": "re de over under out pre fore",
    "a": "in im il ir",
    "na": "en em super semi",
}
_PREFIXES_THAT_ARE_WORDS = {"con", "pro", "per", "par", "sub", "mini"}
_PART_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective"}


@cache
def _suffix_rules() -> dict[str, tuple[list[str], str]]:
    """Return, for each suffix, the parent's possible endings and its parts of speech."""
    rules = (rule.replace(":", ">").split(">") for rule in _SUFFIXES.split())
    return {suffix: (endings.split(","), parts) for suffix, endings, parts in rules}


def root_word(word: str) -> str:
    """Follow a lower-case word's parents to the last one, and return it: "teach" for "teachers".

    An unknown word without a parent only loses -ing, -ed or -s, since it may have forms too.
    """
    if not parent_of(word) and word not in parts_of_speech():
        return re.sub("(?<=...)(?:ing|ed|(?<!s)s)$", "", word)
    ancestry = [word]
    while parent := parent_of(ancestry[-1]):
        if parent in ancestry:
            # Two words may each be the other's parent, as "critic" and "criticism" could.
            return min(ancestry[ancestry.index(parent) :])
        ancestry.append(parent)
    return ancestry[-1]


@cache
def parent_of(word: str) -> str | None:
    """Return the word from which this one is inflected, derived or compounded, or else None."""
    if word in listed_words("underived"):
        return None
    if parent := base_of_listed_form("derived").get(word) or base_of(word):
        return parent
    candidates = chain(_without_a_suffix(word), _without_a_prefix(word), _compound_starts(word))
    for candidate, allowed_parts in candidates:
        if candidate != word and _is_known_as(candidate, allowed_parts):
            return candidate
    return None


def _without_a_suffix(word: str) -> Iterator[Candidate]:
    """Yield the possible parents that result from undoing a suffix, the shortest suffix first."""
    for length in range(1, min(8, len(word) - 2)):
        stem, suffix = word[:-length], word[-length:]
        parent_endings, allowed_parts = _suffix_rules().get(suffix, ([], ""))
        for ending in parent_endings:
            if ending != "-":
                yield stem + ending, allowed_parts
            elif suffix[0] in "aeiouy":
                yield from ((base, allowed_parts) for base in spellings_before_a_vowel(stem))
            elif stem.endswith("i"):
                yield stem[:-1] + "y", allowed_parts
            else:
                yield stem, allowed_parts


def _without_a_prefix(word: str) -> Iterator[Candidate]:
    """Yield the possible parents that result from removing one prefix."""
    for allowed_parts, prefixes in _PREFIXES.items():
        for prefix in prefixes.split():
            if word.startswith(prefix):
                yield word.removeprefix(prefix), allowed_parts


def _compound_starts(word: str) -> Iterator[Candidate]:
    """Yield the first word of each way to split a word into two common ones, the longest first.

    A compound joins the family of its first word alone, or it would tie two families together.
    """
    if len(word) < 7:
        return
    for boundary in range(len(word) - 3, 2, -1):
        first, last = word[:boundary], word[boundary:]
        are_both_words = {first, last} <= common_words() and first not in _PREFIXES_THAT_ARE_WORDS
        if are_both_words and _is_known_as(last, "nv"):
            yield first, "nva"


def _is_known_as(word: str, allowed_parts: str) -> bool:
    """Return whether a word is well known, and one of its two main parts of speech is allowed.

    `allowed_parts` has letters, such as "nv" for noun or verb. A word under three letters fails.
    """
    if len(word) < 3 or word not in well_known_words():
        return False
    main_parts = parts_of_speech().get(word, ())[:2]
    return any(_PART_OF_SPEECH[letter] in main_parts for letter in allowed_parts)
