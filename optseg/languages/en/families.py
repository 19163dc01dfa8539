"""The word that heads each word's family: "happy" for "unhappiness". The rules are model-written.

A word has one parent at most, which must be a word that people know. So families cannot chain.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from optseg.languages.en.inflection import base_of, spellings
from optseg.languages.en.labels import bases_in, labelled
from optseg.languages.en.published import common_words, known_words, parts_of_speech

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
_PREFIXES = {
    "nva": "un dis mis non anti counter",
    "v": "re de over under out pre fore",
    "a": "in im il ir",
    "na": "en em super semi",
}
_LATIN = {"con", "pro", "per", "par", "sub", "mini"}  # prefixes that are also words
_PARTS = {"n": "noun", "v": "verb", "a": "adjective"}


@cache
def _suffixes() -> dict[str, tuple[list[str], str]]:
    rules = (rule.replace(":", ">").split(">") for rule in _SUFFIXES.split())
    return {suffix: (instead.split(","), parts) for suffix, instead, parts in rules}


def head_of(word: str) -> str:
    if not (parent_of(word) or word in parts_of_speech()):
        return re.sub("(?<=...)(?:ing|ed|(?<!s)s)$", "", word)  # a made-up word may have forms too
    line = [word]
    while (parent := parent_of(line[-1])) and parent not in line:
        line.append(parent)
    # Two words may each be the other's parent, as "critic" and "criticism" could.
    return min(line[line.index(parent) :]) if parent else line[-1]


@cache
def parent_of(word: str) -> str | None:
    if word in labelled("underived"):
        return None
    if parent := bases_in("derived").get(word) or base_of(word):
        return parent
    for found, parts in chain(_less_a_suffix(word), _less_a_prefix(word), _first_parts(word)):
        if found != word and _is(found, parts):
            return found
    return None


def _less_a_suffix(word: str) -> Iterator[tuple[str, str]]:
    for length in range(1, min(8, len(word) - 2)):
        stem, suffix = word[:-length], word[-length:]
        instead, parts = _suffixes().get(suffix, ([], ""))
        for ending in instead:
            if ending != "-":
                yield stem + ending, parts
            elif suffix[0] in "aeiouy":
                yield from ((base, parts) for base in spellings(stem))
            else:
                yield (stem[:-1] + "y" if stem.endswith("i") else stem), parts


def _less_a_prefix(word: str) -> Iterator[tuple[str, str]]:
    for parts, prefixes in _PREFIXES.items():
        for prefix in prefixes.split():
            if word.startswith(prefix):
                yield word.removeprefix(prefix), parts


def _first_parts(word: str) -> Iterator[tuple[str, str]]:
    """A compound joins one family alone, or it would tie two together."""
    for at in range(len(word) - 3, 2, -1) if len(word) > 6 else ():
        first, last = word[:at], word[at:]
        if {first, last} <= common_words() and first not in _LATIN and _is(last, "nv"):
            yield first, "nva"


def _is(word: str, parts: str) -> bool:
    if len(word) < 3 or word not in known_words():
        return False
    return any(_PARTS[part] in parts_of_speech().get(word, ())[:2] for part in parts)
