"""German spelling. The rules are model-written."""

import re
import unicodedata
from collections.abc import Container
from itertools import product

# Since 1996, ß stands only after a diphthong or a long vowel, and few stems have such a vowel.
_SHARP = re.compile(
    r"(?:ei|ie|[eä]u|strau|au(?=ssen(?!d(?:e|ung))|sser)"
    r"|stra|gr[oöuü]|f[uü](?!ssel)|sp[aä]|st[oö]|bl[oö]|sü|b[uü](?=ss(?:e[nt]?|te)$)"
    r"|bu(?=ssg)|mü(?=ssig)|mu(?=sse$)|kl[oö]|(?<!ge)flo(?=ss$)|flö|fr[aä]|gef[aä](?=ss(?!t))|gesä"
    r"|so(?=ssen?$)|^scho(?=ss$)|^ru(?=ss$)|(?:^|^s|bes|verg)a(?=ss(?:en)?$)|mä"
    r"|(?<!^)ma(?=ssen$)|(?:aus|an)ma|ma(?=ss(?!e|iv|ig|ag|ak|ier)|sses$|ssein))(?=ss)"
)
_NUCLEUS = re.compile(
    r"eau|ie(?!ll|nt(?:e|en|in|innen|ier\w+)?$)|(?<!^[bg])e[iu](?!m$)|[aä]u|ai|ou|oi(?!d|s)"
    r"|[ae]y|aa|(?<!^[bg])ee|oo|(?<=[st])io(?=n)|[aeiouäöüy]"
)


def modern(folded: str, known: Container[str]) -> str:
    """A word that has ss for every ß, as it is spelled today. The dictionary has old spellings too.

    >>> modern("strasse", {"Straße"}), modern("fluss", {"Fluß"}), modern("eissorte", {"Eissorte"})
    ('straße', 'fluss', 'eissorte')
    """
    if "ss" not in folded:
        return folded
    places = [match.end() for match in _SHARP.finditer(folded)]
    for sharp in product((True, False), repeat=len(places)):
        word = folded
        for at, is_sharp in reversed(list(zip(places, sharp, strict=True))):
            word = f"{word[:at]}ß{word[at + 2 :]}" if is_sharp else word
        if word in known or word.capitalize() in known:
            return word
    return folded


def syllables(word: str) -> int:
    """
    >>> [syllables(word) for word in ("Quelle", "Feuer", "Museum", "beenden")]
    [2, 2, 3, 3]
    """
    plain = unicodedata.normalize("NFC", word.lower()).replace("é", "e").replace("qu", "kw")
    return len(_NUCLEUS.findall(plain))
