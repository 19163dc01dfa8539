"""What English spelling tells of syllables, sounds and base forms. The rules are model-written."""

import re
import unicodedata

_RUN = re.compile(r"[aeiouy]+")
_C = "[^aeiouy]"
# An e that is not spoken: make, makes, baked, lately, league.
_SILENT = re.compile(
    rf"(?:[aeiouy]l|{_C}(?<!l)|[lr]l)e$|(?:[aeiouy]l|[^aeiouyszxcghl]|th|[lr]l)es$"
    rf"|(?:[aeiouy]l|[^aeiouytdl]|[lr]l)ed$|(?<=[aeiouyn])[gq]ue[sd]?$"
    rf"|[aeiouy]{_C}{{1,2}}(?<![^aeiouy][lr])e(?=ly$|ful|less|ments?$|ness|m[ae]n$)"
)
# A run of vowels that holds two syllables: radio, usual, being; and prism.
_SPLIT = re.compile(
    r"[^cstgxln]i[ao]|[ln]ia|[ln]io(?!n)|[cst]iat|iu|[^qg]u[ao]|eo(?![pnu])|[aeiouy]ing"
    r"|[aeo]y[aeiou](?!d$|s$|$|ng)|[^aeiou]y[ao]|ie(?:r|st)s?$|iet|[^ct]ien[tc]|creat(?!u)|[st]h?ms?$"
)
# Capitals are long vowels and other sounds that have several spellings.
SOUND_RULES = r"""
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
INFLECTIONS = [
    (r"ie[sd]$", "y"),
    (r"(?<!s)s$", ""),
    (r"(?<=[sxzho])es$", ""),
    (r"(?<=[^e]e)d$", ""),
    (r"(?<=[^aeiou][aeiou][^aeiouwxy])ing$|(?<=^[aeiou][^aeiou])ing$", "e"),  # hoping, not hop
    (r"(?:ed|ing)$", ""),
    (r"ing$", "e"),
    (r"(.)\1(?:ed|ing)$", r"\1"),
]


def estimate_syllables(word: str) -> int:
    letters = unicodedata.normalize("NFD", word.lower())
    total = 0
    for part in re.findall("[a-z]+", re.sub("[\u0300-\u036f'’]", "", letters)):
        if runs := len(_RUN.findall(part)):
            more = len(_SPLIT.findall(part)) - len(_SILENT.findall(part))
            total += max(1, runs + more)
    return total
