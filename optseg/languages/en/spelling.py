"""What English spelling tells of syllables and base forms. The rules are model-written."""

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
