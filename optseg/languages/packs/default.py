"""The pack of a language that has no module here."""

from optseg.languages.language import Language
from optseg.languages.lemmatised import LemmatisedLanguage
from optseg.languages.table import fields_of


def default_pack(code: str) -> Language:
    """Make a pack from the language's row in `table.py` alone, with simplemma if it has it."""
    fields = fields_of(code)
    if fields["simplemma_code"]:
        return LemmatisedLanguage(**fields)
    return Language(**fields)
