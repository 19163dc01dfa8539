"""A rough key of how a spelling sounds. A nonword with a real word's key is a likely
pseudohomophone, such as "brane". The rules are model-written, and err toward finding too many."""

import re
from collections.abc import Sequence

# In order. Capitals are long vowels and other sounds that have several spellings.
_ENGLISH = r"""
    ^kn>n ^wr>r ^wh>w ^ps>s ph>f mb$>m t?ch>C sh>S th>T dge>J (?<=[aeiounr])ge$>Je j>J
    c(?=[eiy])>s ck?>k qu>kw x>ks z>s
    ear(?=[^aeiouy\n])>R eig(?=n$)|eigh|a[iy]|a(?=[^aeiouy\n]e[sd]?$)>A
    igh|[iy](?=[^aeiouy\n]e[sd]?$)>I
    (?<=^.)(?:y|ie|ye)$>I (?<=^..)(?:y|ie|ye)$>I e[ea]|ie|ey$|y$|e(?=[^aeiouy\n]e$)>E
    oa|oe$|ow$|o$|o(?=[^aeiouy\n]e[sd]?$)>O oo|ew|ue$|ui|u(?=[^aeiouy\n]e[sd]?$)>U
    (?<=w)or(?=[dklmsT])>R o[uw]>W o[iy]>Y a[uw]>Q [eiu]r(?![aeiouy])>R (?<=[^aeiouy\n])[aeio]l$>le
    y>i (?<=[^aeiou\n])e(?=[sd]?$)> (?<=[aeiouA-Z][^aeiou\n])[aeio](?=[nr][sd]?$)>@
    (?<=[aeiouA-Z][^aeiou\n]{2})[aeio](?=[nr][sd]?$)>@ @r>R (.)\1>\1
"""
_DUTCH = r"""
    eau>O ij>ei au>ou ouw>ou sch$>s ch>g c(?=[eiy])>s ck?>k qu>kw x>ks ph>f th>t z>s v>f y>i
    dt$>t d(?=s?$)>t b(?=s?$)>p
    aa|(?<![aeiou])a(?=[^aeiou\n][aeiou]|$)>A oo|(?<![aeiou])o(?=[^aeiou\n][aeiouA]|$)>O
    uu|(?<![aeiou])u(?=[^aeiou\n][aeiouAO]|$)>U ee|(?<![aeiou])e(?=[^aeiou\n][aeiouAOU])>E
    ie|(?<![aeiou])i(?=[^aeiou\n][aeiouAOUE]|$)>I (.)\1>\1
"""


def sound_keys(words: Sequence[str], language: str) -> list[str]:
    text = "\n".join(words)
    for rule in (_DUTCH if language == "nl" else _ENGLISH).split():
        pattern, sound = rule.rsplit(">", 1)
        text = re.sub(pattern, sound, text, flags=re.MULTILINE)
    return text.split("\n") if words else []
