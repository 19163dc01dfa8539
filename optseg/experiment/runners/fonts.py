"""Checking, before anyone is run, that this computer's fonts can draw all of a study's texts."""

import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

import regex

from optseg.core.errors import OptsegError, counted, listing
from optseg.core.option_names import command
from optseg.experiment.runners.typefaces import (
    Family,
    can_draw,
    family_or_substitute,
    find_family,
    has_character,
    installed_families,
    normalise_text,
    split_by_font,
)
from optseg.experiment.study import Study

_MAX_TEXTS_NAMED = 5


def check_fonts(study: Study) -> list[str]:
    """Refuse a study with text that no installed font can draw. Return notes on substitutes."""
    font_name = study.settings.window.font
    main_family = family_or_substitute(font_name)
    # The words that the main font lacks: by the font that draws them, or None, and then by text.
    fallback_words: dict[Family | None, dict[str, str]] = {}
    characters: set[str] = set()
    for description, text in study.texts():
        for line in normalise_text(text).split("\n"):
            characters.update(line)
            if can_draw(main_family.regular, line):
                continue
            for word, family in split_by_font(line, main_family):
                if family is not main_family:
                    words = fallback_words.setdefault(family, {})
                    words[description] = words.get(description, "") + word

    if undrawable := fallback_words.pop(None, None):
        raise OptsegError(_undrawable_message(undrawable, main_family, characters))
    notes = [] if find_family(font_name) else [_missing_font_note(font_name, main_family)]
    for family in filter(None, fallback_words):
        words = fallback_words[family]
        missing = _name_missing_characters("".join(words.values()), main_family)
        notes.append(
            f'The font "{main_family.name}" lacks {missing}, so words that need those are drawn '
            f'in "{family.name}". They are in {listing(words, 3)}.'
        )
    if fallback_words and (complete_family := find_family_with(characters)):
        notes.append(
            "One installed font has all of the study's characters. "
            + _how_to_choose(complete_family)
        )
    return notes


def _name_missing_characters(text: str, family: Family) -> str:
    """Return a short list, for a message, of the characters in a text that a font lacks.

    Each has its number and its name, since the terminal's font may well lack it too.
    """
    names = []
    for character in dict.fromkeys(text):
        if not has_character(family.regular, character):
            name = f"U+{ord(character):04X} ({unicodedata.name(character, 'no name').lower()})"
            is_visible = unicodedata.category(character)[0] in "LNPS"
            names.append(f"{character} {name}" if is_visible else name)
    return listing(names, 3)


def find_family_with(characters: Iterable[str]) -> Family | None:
    """Return the most preferred installed font that has all of these characters, or None."""
    rarest_first = "".join(sorted(set(characters), reverse=True))
    families = installed_families()
    return next((family for family in families if can_draw(family.regular, rarest_first)), None)


def _how_to_choose(family: Family) -> str:
    """Return a sentence with the command that makes this the study's font."""
    return f"To use it, run: {command('set_study', 'FOLDER', font=family.name)}"


def _missing_font_note(name: str, substitute: Family) -> str:
    """Return a note that a font is not installed, with its substitute and any similar name."""
    note = f'The font "{name}" is not on this computer, so "{substitute.name}" stands in for it.'
    installed_names = [family.name for family in installed_families()]
    if similar := get_close_matches(name, installed_names, n=1, cutoff=0.8):
        note += f' Did you mean "{similar[0]}"?'
    return note


def _undrawable_message(words: dict[str, str], main_family: Family, characters: set[str]) -> str:
    """Return the error message for texts that cannot be drawn, with what the user can do.

    `words` has what cannot be drawn, by the description of its text. `characters` are the study's.
    """
    n_texts = counted(len(words), "text")
    lines = [f'The font "{main_family.name}" cannot draw {n_texts} of this study:']
    for description, text in list(words.items())[:_MAX_TEXTS_NAMED]:
        lines.append(f"  {description} holds {_name_missing_characters(text, main_family)}")
    if len(words) > _MAX_TEXTS_NAMED:
        lines.append(f"  and {len(words) - _MAX_TEXTS_NAMED:,} more")
    undrawable = "".join(words.values())
    if family := find_family_with(characters) or find_family_with(undrawable):
        lines.append(
            f'The installed font "{family.name}" has these characters. {_how_to_choose(family)}'
        )
    elif regex.search(r"\p{Cc}", undrawable):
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
