"""Check, before anyone is run, that this computer's fonts can draw all of a study's texts."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

import regex

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.spelling import command
from optseg.experiment.runners.typefaces import (
    Family,
    draws,
    family_for,
    find_family,
    has_character,
    installed,
    pieces,
    tidied,
)
from optseg.experiment.study import Study

_MOST_NAMED = 5


def check_texts(study: Study) -> list[str]:
    """Notes on each font that stands in for the study's. Raises if some text cannot be drawn."""
    asked = study.settings.window.font
    first = family_for(asked)
    # By the font that draws them, or None: the words of each text that are not in the first font.
    others: dict[Family | None, dict[str, str]] = {}
    characters: set[str] = set()
    for name, text in study.texts():
        for line in tidied(text).split("\n"):
            characters.update(line)
            if draws(first.regular, line):
                continue
            for word, family in pieces(line, first):
                if family is not first:
                    words = others.setdefault(family, {})
                    words[name] = words.get(name, "") + word

    if undrawn := others.pop(None, None):
        raise OptsegError(_refusal(undrawn, first, characters))
    notes = [] if find_family(asked) else [_stand_in(asked, first)]
    for family in filter(None, others):
        texts = others[family]
        notes.append(
            f'The font "{first.name}" lacks {_lacking("".join(texts.values()), first)}, so words '
            f'that need those are drawn in "{family.name}". They are in {listing(texts, 3)}.'
        )
    if others and (whole := font_with(characters)):
        notes.append(f"One installed font has all of the study's characters. {_to_choose(whole)}")
    return notes


def _lacking(words: str, family: Family) -> str:
    """By number and name, since the terminal's font may well lack them too."""
    lacking = [c for c in dict.fromkeys(words) if not has_character(family.regular, c)]

    def named(character: str) -> str:
        shown = f"{character} " * (unicodedata.category(character)[0] in "LNPS")
        return f"{shown}U+{ord(character):04X} ({unicodedata.name(character, 'no name').lower()})"

    return listing(map(named, lacking), 3)


def font_with(characters: Iterable[str]) -> Family | None:
    rarest_first = "".join(sorted(set(characters), reverse=True))
    return next((family for family in installed() if draws(family.regular, rarest_first)), None)


def _to_choose(family: Family) -> str:
    return f"To use it, run: {command('set_study', 'FOLDER', font=family.name)}"


def _stand_in(asked: str, first: Family) -> str:
    near = get_close_matches(asked, [family.name for family in installed()], n=1, cutoff=0.8)
    hint = f' Did you mean "{near[0]}"?' if near else ""
    return f'The font "{asked}" is not on this computer, so "{first.name}" stands in for it.{hint}'


def _refusal(undrawn: dict[str, str], first: Family, characters: set[str]) -> str:
    lines = [f'The font "{first.name}" cannot draw {counted(len(undrawn), "text")} of this study:']
    for name, words in list(undrawn.items())[:_MOST_NAMED]:
        lines.append(f"  {name} holds {_lacking(words, first)}")
    if len(undrawn) > _MOST_NAMED:
        lines.append(f"  and {len(undrawn) - _MOST_NAMED:,} more")
    lacking = "".join(undrawn.values())
    if able := font_with(characters) or font_with(lacking):
        lines.append(f'The installed font "{able.name}" has these characters. {_to_choose(able)}')
    elif regex.search(r"\p{Cc}", lacking):
        lines.append(
            "No font draws U+0000 to U+001F or U+007F to U+009F. These are control codes, often "
            "left by a file that was saved in the wrong encoding. Type those texts again."
        )
    else:
        lines.append(
            "No installed font has all of these characters. Install one that has (the free Noto "
            "fonts cover nearly every script), or change the texts."
        )
    return "\n".join(lines)
