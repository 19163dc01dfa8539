"""The language of a new study's items, which need not be that of its texts."""

from dataclasses import dataclass
from typing import Any

from optseg.core.errors import OptsegError, listing
from optseg.core.spelling import option
from optseg.experiment.spec import NewSpec
from optseg.features.measuring import result_folder_of, with_remembered
from optseg.files.recipe import recipe_in
from optseg.files.tables import name_key
from optseg.languages import code_of, identify, language_codes, pack
from optseg.languages.spec import by_column
from optseg.stimuli.lists.spec import ListsSpec

# Among this many words or more, English is ruled out if it has under this share of them.
_ENOUGH_WORDS, _LEAST_ENGLISH, _KNOWN_ZIPF = 4, 0.5, 1.5


@dataclass(frozen=True)
class ItemLanguage:
    name: str | None = None  # a code, or the name of a language that has no pack
    lexicon: Any = None  # the user's own, if the items were made with one
    also_known: tuple[str, ...] = ()  # the codes of other languages that the participants know
    note: str = ""  # how it was decided, unless it was stated
    doubt: str = ""  # why no words may be chosen in it

    @property
    def code(self) -> str | None:
        return code_of(self.name or "")

    @property
    def is_known(self) -> bool:
        return self.name is not None or self.lexicon is not None


def stated_language(spec: NewSpec, column: str) -> ItemLanguage:
    """Return the language that is given for the items, or else the one their folder records."""
    known = with_remembered(
        ListsSpec.of({"size": 1, "match": "letters", "language": spec.item_language}), spec.items
    )
    names = {name_key(key): name for key, name in by_column(known.language).items()}
    name = spec.item_language or names.get(name_key(column), names.get(""))
    recipe = (folder := result_folder_of(spec.items)) and recipe_in(folder)
    is_from_pool = recipe and recipe.step == "make_lists" and "items" not in recipe.files
    if name is None and is_from_pool and known.lexicon is None:
        name = "en"  # the default, which a recipe leaves out
    also_known = {code_of(other) for other in [*names.values(), spec.language or ""]} - {name}
    return ItemLanguage(name, known.lexicon, tuple(sorted(filter(None, also_known))))


def language_of_items(
    spec: NewSpec, stated: ItemLanguage, texts: list[str], are_words: bool
) -> ItemLanguage:
    """Return the stated language, or else the study's, or else a guess from the `texts`.

    A guess is English unless the texts clearly are not. `are_words` says that none is a nonword.
    """
    if stated.is_known:
        return stated
    expected, words = pack(spec.language or "en"), identify.sample_of(texts)
    if not words:
        return ItemLanguage(expected.code)
    is_other_script = identify.scripts_of(words)[0] not in expected.scripts
    code = identify.language_of(words, expected, are_words or is_other_script)
    items = f"The items, such as {listing(words[:3])},"
    if code not in (None, expected.code):
        seem = f"{items} seem to be {pack(code).name}"
        if spec.language is None:
            return ItemLanguage(code, note=f"{seem}. If not, give {option('item_language')}.")
        doubt = (
            f"{seem}, and {option('language')} says {expected.name}. For {pack(code).name} items "
            f"with {expected.name} instructions, add {option('item_language', code)}. If they are "
            f"{expected.name}, add {option('item_language', expected.code)}."
        )
        return ItemLanguage(code, note=f"{seem}, and are shown with its capitals.", doubt=doubt)
    if is_other_script or (spec.language is None and are_words and _are_not_english(words)):
        doubt = (
            f"{items} do not seem to be {expected.name}. Give their language with "
            f"{option('item_language')}. If optseg does not have it, give your own spare items "
            f"with {option('practice')}."
        )
        return ItemLanguage(expected.code, doubt=doubt)
    if spec.language is not None:
        return ItemLanguage(expected.code)
    note = f"The items were taken to be English. If they are not, give {option('item_language')}."
    return ItemLanguage("en", note=note)


def _are_not_english(words: list[str]) -> bool:
    is_english = identify.zipf_values(words, pack("en")) >= _KNOWN_ZIPF
    return len(words) >= _ENOUGH_WORDS and is_english.mean() < _LEAST_ENGLISH


def check_languages(spec: NewSpec) -> None:
    """Refuse a language that optseg does not have."""
    for field in ("language", "item_language"):
        if (name := getattr(spec, field)) is not None and code_of(name) is None:
            raise OptsegError(
                f'{option(field)} is "{name}", which optseg does not have. Choose from: '
                f"{', '.join(language_codes())}. For items in another language, leave it out and "
                f"give your own spare items with {option('practice')}."
            )
