"""A rough key of how a spelling sounds. A nonword with a real word's key is a likely
pseudohomophone, such as "brane". Each pack has its rules, which err toward finding too many."""

import re
from collections.abc import Sequence

from optseg.languages import pack


def sound_keys(words: Sequence[str], language: str) -> list[str]:
    text = "\n".join(words)
    for rule in pack(language).sound_rules.split():
        pattern, sound = rule.rsplit(">", 1)
        text = re.sub(pattern, sound, text, flags=re.MULTILINE)
    return text.split("\n") if words else []
