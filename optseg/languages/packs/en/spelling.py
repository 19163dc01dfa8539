"""What English spelling tells of syllables and base forms. The rules are model-written."""

import re
import unicodedata

_VOWEL_RUN = re.compile(r"[aeiouy]+")
_CONSONANT = "[^aeiouy]"
# An e that is not spoken: make, makes, baked, lately, league.
_SILENT_E = re.compile(
    rf"(?:[aeiouy]l|{_CONSONANT}(?<!l)|[lr]l)e$|(?:[aeiouy]l|[^aeiouyszxcghl]|th|[lr]l)es$"
    rf"|(?:[aeiouy]l|[^aeiouytdl]|[lr]l)ed$|(?<=[aeiouyn])[gq]ue[sd]?$"
    rf"|[aeiouy]{_CONSONANT}{{1,2}}(?<![^aeiouy][lr])e(?=ly$|ful|less|ments?$|ness|m[ae]n$)"
)
# A run of vowels that holds two syllables: radio, usual, being; and prism.
_EXTRA_SYLLABLE = re.compile(
    r"[^cstgxln]i[ao]|[ln]ia|[ln]io(?!n)|[cst]iat|iu|[^qg]u[ao]|eo(?![pnu])|[aeiouy]ing"
    r"|[aeo]y[aeiou](?!d$|s$|$|ng)|[^aeiou]y[ao]|ie(?:r|st)s?$|iet|[^ct]ien[tc]|creat(?!u)|[st]h?ms?$"
)
# Each pattern is a regular ending, beside what the base form has in its place. Earlier ones win.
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
    """Estimate an English word's number of syllables from its spelling. It is 0 without a vowel."""
    decomposed = unicodedata.normalize("NFD", word.lower())
    without_accents = re.sub("[\u0300-\u036f'’]", "", decomposed)
    total = 0
    for part in re.findall("[a-z]+", without_accents):
        n_vowel_runs = len(_VOWEL_RUN.findall(part))
        if n_vowel_runs:
            n_extra = len(_EXTRA_SYLLABLE.findall(part))
            n_silent = len(_SILENT_E.findall(part))
            total += max(1, n_vowel_runs + n_extra - n_silent)
    return total
