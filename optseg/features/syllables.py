"""Syllables estimated from spelling, for Dutch and for items that no dictionary has."""

import re
import unicodedata

_DUTCH_NUCLEUS = re.compile(
    r"[aeiouë]?ij|eau|aai|ooi|oei|eeu|ieu(?!m)|aa|[eë]e|oo|uu|[iï]e|oe|eu|ui|[eë]i|ou|au"
    r"|(?<=[^aeiou])(?:ai|oi)|[aeo]y(?![aeiou])|ea(?=[dkms])|oa(?=[cdt])"
    r"|(?<![aeiou])y(?![aeiou])|[aeiouäëïöü]"
)
_ENGLISH_RUN = re.compile(r"[aeiouy]+")
_C = "[^aeiouy]"
# An e that is not spoken: make, makes, baked, lately, league.
_ENGLISH_SILENT = re.compile(
    rf"(?:[aeiouy]l|{_C}(?<!l)|[lr]l)e$|(?:[aeiouy]l|[^aeiouyszxcghl]|th|[lr]l)es$"
    rf"|(?:[aeiouy]l|[^aeiouytdl]|[lr]l)ed$|(?<=[aeiouyn])[gq]ue[sd]?$"
    rf"|[aeiouy]{_C}{{1,2}}(?<![^aeiouy][lr])e(?=ly$|ful|less|ments?$|ness|m[ae]n$)"
)
# A run of vowels that holds two syllables: radio, usual, being; and prism.
_ENGLISH_SPLIT = re.compile(
    r"[^cstgxln]i[ao]|[ln]ia|[ln]io(?!n)|[cst]iat|iu|[^qg]u[ao]|eo(?![pnu])|[aeiouy]ing"
    r"|[aeo]y[aeiou](?!d$|s$|$|ng)|[^aeiou]y[ao]|ie(?:r|st)s?$|iet|[^ct]ien[tc]|creat(?!u)|[st]h?ms?$"
)


def estimate_syllables(word: str, language: str) -> int:
    """0 for a word without a vowel."""
    letters = unicodedata.normalize("NFD", word.lower())
    if language == "nl":
        # A diaeresis starts a new syllable, and other accents do not.
        bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u0302]", "", letters))
        return len(_DUTCH_NUCLEUS.findall(bare.replace("qu", "kw")))
    total = 0
    for part in re.findall("[a-z]+", re.sub("[\u0300-\u036f'’]", "", letters)):
        if runs := len(_ENGLISH_RUN.findall(part)):
            more = len(_ENGLISH_SPLIT.findall(part)) - len(_ENGLISH_SILENT.findall(part))
            total += max(1, runs + more)
    return total
