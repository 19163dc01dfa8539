"""German spelling. The rules are model-written."""

import re
import unicodedata
from collections.abc import Container
from itertools import compress, product

# Since 1996, ß stands only after a diphthong or a long vowel, and few stems have such a vowel.
_BEFORE_ESZETT = re.compile(
    r"(?:ei|ie|[eä]u|strau|au(?=ssen(?!d(?:e|ung))|sser)"
    r"|stra|gr[oöuü]|f[uü](?!ssel)|sp[aä]|st[oö]|bl[oö]|sü|b[uü](?=ss(?:e[nt]?|te)$)"
    r"|bu(?=ssg)|mü(?=ssig)|mu(?=sse$)|kl[oö]|(?<!ge)flo(?=ss$)|flö|fr[aä]|gef[aä](?=ss(?!t))|gesä"
    r"|so(?=ssen?$)|^scho(?=ss$)|^ru(?=ss$)|(?:^|^s|bes|verg)a(?=ss(?:en)?$)|mä"
    r"|(?<!^)ma(?=ssen$)|(?:aus|an)ma|ma(?=ss(?!e|iv|ig|ag|ak|ier)|sses$|ssein))(?=ss)"
)
_SYLLABLE_NUCLEUS = re.compile(
    r"eau|ie(?!ll|nt(?:e|en|in|innen|ier\w+)?$|(?<=\w{2}[^h]ie)n$)|ei|eu(?!m$)|[aä]u|ai|ou|oi(?![ds])"
    r"|[ae]y|aa|(?<!^[bg])ee(?!n$)|ee(?=re|t)|oo|(?<=[stxzl])io|[aeiouäöüy]"
)
_PREFIX = re.compile(
    "un(?!ter)|ab|an|auf|aus|be|durch|ein|ent|er|ge|hin|miss|mit|nach|über|um|unter|ver|vor|weg|"
    "wieder|zer|zurück|zu"
)
_SUFFIX = re.compile(
    "(?:ung|heit|keit|schaft|nis|tum|chen|ling|erei|(?<=er)in|lich|isch|ig|bar|sam|haft|los|voll"
    "|ieren|ierung|ation|ismus|ist|ität|ik|ie|er|en|(?<=e[lr])n|e)$"
)


def restore_eszett(token: str, dictionary: Container[str]) -> str:
    """Return a lower-case token that has ss for every ß as it is spelled today.

    ß is restored only where today's rules allow it, since the dictionary has old spellings too.

    >>> restore_eszett("strasse", {"Straße"}), restore_eszett("fluss", {"Fluß"})
    ('straße', 'fluss')
    >>> restore_eszett("eissorte", {"Eissorte"})
    'eissorte'
    """
    if "ss" not in token:
        return token
    positions = [match.end() for match in _BEFORE_ESZETT.finditer(token)]
    for choices in product((True, False), repeat=len(positions)):
        word = token
        # Going backwards keeps the earlier positions valid.
        for position in reversed(list(compress(positions, choices))):
            word = f"{word[:position]}ß{word[position + 2 :]}"
        if word in dictionary or word.capitalize() in dictionary:
            return word
    return token


def estimate_syllables(word: str) -> int:
    """Estimate a German word's number of syllables from its spelling.

    >>> [estimate_syllables(word) for word in ("Quelle", "Feuer", "Museum", "beenden")]
    [2, 2, 3, 3]
    """
    plain = unicodedata.normalize("NFC", word.lower()).replace("é", "e").replace("qu", "kw")
    return len(_SYLLABLE_NUCLEUS.findall(plain))


def strip_affixes(word: str, common_words: Container[str]) -> str:
    """Return the root of a lower-case word, without its prefixes, suffixes and umlauts.

    Prefixes go only if one of `common_words` is left, and a suffix only if a vowel is left.

    >>> [strip_affixes(word, {"kämpfen"}) for word in ("kämpferin", "bekämpfen", "becher")]
    ['kampf', 'kampf', 'bech']
    """
    root = remainder = word
    while prefix := _PREFIX.match(remainder):
        remainder = remainder[prefix.end() :]
        if len(remainder) > 3 and remainder in common_words:
            root = remainder
    while suffix := _SUFFIX.search(root, 3):
        shorter = root[: suffix.start()]
        if not re.search("[aeiouäöüy]", shorter):
            break
        root = shorter
    return root.translate(str.maketrans("äöü", "aou"))
