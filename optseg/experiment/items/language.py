"""The language of a new study's items, which need not be that of its texts."""

from dataclasses import dataclass
from typing import Any

from optseg.core.errors import OptsegError, listing
from optseg.core.option_names import option
from optseg.experiment.spec import NewSpec
from optseg.features.measurement_options import result_folder_of, with_inherited_language
from optseg.files.recipe import find_recipe
from optseg.files.tables import name_key
from optseg.languages import identify, language_code_of, language_codes, language_pack
from optseg.languages.spec import parse_languages
from optseg.stimuli.lists.spec import ListsSpec

# English is ruled out if there are enough words to judge, and too small a share of them is English.
# A word counts as English if it has at least this Zipf frequency there.
_MIN_WORDS_TO_JUDGE = 4
_MIN_ENGLISH_SHARE = 0.5
_MIN_ENGLISH_ZIPF = 1.5


@dataclass(frozen=True)
class ItemLanguage:
    """What is known of the items' language, for choosing practice words and capitals."""

    name: str | None = None  # a code, or the name of a language that has no pack
    lexicon: Any = None  # the user's own, if the items were made with one
    other_languages: tuple[str, ...] = ()  # the codes of other languages that the participants know
    note: str = ""  # how it was decided, unless it was stated
    doubt: str = ""  # why no words may be chosen in it, as a message for the user

    @property
    def code(self) -> str | None:
        """Return the language's code, such as "nl", or None if it is unknown or has no pack."""
        return language_code_of(self.name or "")

    @property
    def is_known(self) -> bool:
        """Return whether there is a name or a lexicon for the language."""
        return self.name is not None or self.lexicon is not None


def stated_language(spec: NewSpec, item_column: str) -> ItemLanguage:
    """Return the language that is given for the items, or else the one their folder records.

    Nothing is guessed, so the result may be an unknown language.
    """
    # The spec of some lists serves to ask which language and lexicon the items' folder remembers.
    request = ListsSpec.from_values({"size": 1, "match": "letters", "language": spec.item_language})
    remembered = with_inherited_language(request, spec.items)
    # The key "" has the language of every column that is not named.
    languages = {name_key(key): name for key, name in parse_languages(remembered.language).items()}
    name = spec.item_language or languages.get(name_key(item_column), languages.get(""))
    is_from_builtin_pool = _are_lists_from_builtin_pool(spec.items)
    if name is None and is_from_builtin_pool and remembered.lexicon is None:
        name = "en"  # This is the default, which a recipe leaves out.
    all_names = [*languages.values(), spec.language or ""]
    other_codes = set(map(language_code_of, all_names)) - {name}
    return ItemLanguage(name, remembered.lexicon, tuple(sorted(filter(None, other_codes))))


def _are_lists_from_builtin_pool(items: Any) -> bool:
    """Return whether the items are saved lists that `make_lists` drew without a user's table."""
    folder = result_folder_of(items)
    recipe = find_recipe(folder) if folder else None
    return recipe is not None and recipe.step == "make_lists" and "items" not in recipe.files


def language_of_items(
    spec: NewSpec, stated: ItemLanguage, texts: list[str], are_words: bool
) -> ItemLanguage:
    """Return the items' stated language, or else the study's, or else a guess from their `texts`.

    A guess is English unless the texts clearly are not. If they do not fit the study's language,
    the result has a `doubt`. `are_words` says that none of the texts is a nonword.
    """
    if stated.is_known:
        return stated
    expected = language_pack(spec.language or "en")
    words = identify.sample_words(texts)
    if not words:
        return ItemLanguage(expected.code)
    is_other_script = identify.scripts_of(words)[0] not in expected.scripts
    code = identify.identify_language(words, expected, are_words or is_other_script)
    the_items = f"The items, such as {listing(words[:3])},"
    if code not in (None, expected.code):
        guessed_name = language_pack(code).name
        guess = f"{the_items} seem to be {guessed_name}"
        if spec.language is None:
            return ItemLanguage(code, note=f"{guess}. If not, give {option('item_language')}.")
        doubt = (
            f"{guess}, and {option('language')} says {expected.name}. For {guessed_name} items "
            f"with {expected.name} instructions, add {option('item_language', code)}. If they are "
            f"{expected.name}, add {option('item_language', expected.code)}."
        )
        return ItemLanguage(code, note=f"{guess}, and are shown with its capitals.", doubt=doubt)
    if is_other_script or (spec.language is None and are_words and _are_not_english(words)):
        doubt = (
            f"{the_items} do not seem to be {expected.name}. Give their language with "
            f"{option('item_language')}. If optseg does not have it, give your own spare items "
            f"with {option('practice')}."
        )
        return ItemLanguage(expected.code, doubt=doubt)
    if spec.language is not None:
        return ItemLanguage(expected.code)
    note = f"The items were taken to be English. If they are not, give {option('item_language')}."
    return ItemLanguage("en", note=note)


def _are_not_english(words: list[str]) -> bool:
    """Return whether there are enough words to judge, and most are rare or absent in English."""
    is_english = identify.zipf_values(words, language_pack("en")) >= _MIN_ENGLISH_ZIPF
    return len(words) >= _MIN_WORDS_TO_JUDGE and is_english.mean() < _MIN_ENGLISH_SHARE


def refuse_unknown_languages(spec: NewSpec) -> None:
    """Refuse a `language` or an `item_language` that optseg does not have."""
    for field in ("language", "item_language"):
        name = getattr(spec, field)
        if name is not None and language_code_of(name) is None:
            raise OptsegError(
                f'{option(field)} is "{name}", which optseg does not have. Choose from: '
                f"{', '.join(language_codes())}. For items in another language, leave it out and "
                f"give your own spare items with {option('practice')}."
            )
