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


def root(word: str, known: Container[str]) -> str:
    """A word in lower case without its affixes and umlauts. A prefix goes only if a word is left.

    >>> [root(word, {"kämpfen"}) for word in ("kämpferin", "bekämpfen", "becher")]
    ['kampf', 'kampf', 'bech']
    """
    start = word
    while found := _PREFIX.match(start):
        start = start[found.end() :]
        if len(start) > 3 and start in known:
            word = start
    while (found := _SUFFIX.search(word, 3)) and re.search("[aeiouäöüy]", word[: found.start()]):
        word = word[: found.start()]
    return word.translate(str.maketrans("äöü", "aou"))
