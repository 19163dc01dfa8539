"""The targets: their spellings, which of them are words, and their place in the design."""

from dataclasses import dataclass

import pandas as pd

from optseg.core.errors import OptsegError, listing, quoted
from optseg.core.option_names import command, option
from optseg.features.items import Items, word_column_of_pairs
from optseg.features.measurement_options import MeasurementOptions, refuse_other_language
from optseg.files.tables import Reader, Table, name_key
from optseg.languages.language import Language
from optseg.languages.spec import parse_languages
from optseg.languages.user_lexicon import choose_language
from optseg.stimuli.letters import WORD_PATTERN, packed_lower_case, unpack_letters
from optseg.stimuli.levels import item_levels
from optseg.stimuli.lists.roles import ColumnRoles, column_roles, lexicality_of
from optseg.stimuli.nonwords.screens.spelling_screen import SpellingScreen
from optseg.stimuli.primes.spec import MAX_TARGETS, PrimesSpec


@dataclass
class Targets:
    """The words and nonwords to be primed. Each Series is indexed by the user's table's rows."""

    items: Items
    table: Table
    forms: pd.Series  # in lower case, and packed
    is_word: pd.Series
    conditions: pd.Series  # empty text if there are none
    matched_features: list[str]  # that the lists are to be matched on
    notes: list[str]

    @property
    def lexicality(self) -> pd.Series:
        """Return "word" or "nonword" for each target."""
        return self.is_word.map({True: "word", False: "nonword"})

    @property
    def cells(self) -> pd.Series:
        """Return each target's cell, as "words, low". In each, the lists are matched and even."""
        return (self.lexicality + "s, " + self.conditions).str.removesuffix(", ")

    def template_rows(self) -> pd.Series:
        """Return for each target the row of the word that it was made from, or else its own row."""
        rows = self.forms.index.to_series()
        column = self.table.find_column("template")
        if column is None:
            return rows
        row_of_text = dict(zip(self.items.ids, rows, strict=True))
        return self.table.text(column).map(row_of_text).fillna(rows).astype(rows.dtype)


def read_target_items(spec: PrimesSpec, reader: Reader) -> Items:
    """Read the spec's targets in their language, and refuse too many, or any that are not text."""
    table = reader.read(spec.targets, [spec.id])
    if len(table.cells) > MAX_TARGETS:
        raise OptsegError(
            f"{table.name} has {len(table.cells):,} targets, and primes can be made for at most "
            f"{MAX_TARGETS:,}. Choose fewer with `{command('make_lists')}`, or split the table."
        )
    lexicon = None if spec.lexicon is None else reader.read(spec.lexicon)
    column_languages = parse_languages(spec.language)
    measuring = MeasurementOptions(
        choose_language(column_languages.pop("", None), lexicon), column_languages
    )
    for name in column_languages:
        table.require_column(name)  # This refuses a column that is not there.
    id_column = spec.id or table.find_column("target") or word_column_of_pairs(table)
    items = Items.from_table(table, id_column, measuring)
    if items.kind != "word" or not any(map(str.isalpha, "".join(items.ids))):
        raise OptsegError(
            f'Primes are made for words and nonwords, and "{items.id}" of {table.name} holds '
            f'"{items.ids.iloc[0]}". Name the targets\' column with {option("id")}.'
        )
    return items


def classify_targets(items: Items, spec: PrimesSpec, screen: SpellingScreen) -> Targets:
    """Return the items with their lexicality and conditions. Refuse repeated or foreign ones."""
    table = items.table
    assert table is not None
    forms = items.ids.map(lambda text: packed_lower_case(text, items.language))
    notes = list(table.notes)
    _refuse_repeats(items, table, forms)
    is_word = _stated_lexicality(table, items.id)
    if not spec.cross_language:
        words = items.ids if is_word is None else items.ids[is_word]
        refuse_other_language(list(words), items.language, items.id)
    items.is_language_checked = True
    if is_word is None:
        is_word = _guess_lexicality(forms, items.language, screen)
        nonwords = items.ids[~is_word]
        if len(nonwords):
            notes.append(
                f"Targets that the lexicon lacks are taken for nonwords: {listing(nonwords, 20)}. "
                'To decide yourself, add a column "lexicality".'
            )
    elif not is_word.any() and table.find_column("word"):
        notes.append(
            f"Only the nonwords of {table.name} are targets. To have their words too, make the "
            f"nonwords for a folder from `{command('make_lists')}`."
        )
    roles = column_roles(table, spec.targets)
    conditions = pd.Series("", forms.index, object)
    for column in roles.contrasts.values():
        levels = item_levels(table, column)
        conditions += ", " + levels.values.fillna("no level")
        notes += levels.notes
    names = spec.match or _default_matched_features(roles, items, table)
    matched = list(dict.fromkeys(feature for name in names for feature in items.expand(name)))
    return Targets(items, table, forms, is_word, conditions.str.removeprefix(", "), matched, notes)


def _default_matched_features(roles: ColumnRoles, items: Items, table: Table) -> list[str]:
    """Return what the targets were matched on, or else letters and frequency, and any contrasts."""
    # A contrast's own values must not differ between lists either.
    names = [*roles.matched, *(name for name in roles.contrasts if name in table.columns)]
    names = [name for name in names if name not in roles.contrasts.values()]
    if not roles.matched:
        names += [name for name in ("letters", "frequency") if name in items.catalogue]
    return names


def _refuse_repeats(items: Items, table: Table, forms: pd.Series) -> None:
    """Refuse a table in which a target occurs twice, in any case."""
    repeated = forms[forms.duplicated(keep=False)]
    descriptions = [
        f'"{items.ids[rows[0]]}" (rows {listing(rows)})'
        for rows in repeated.groupby(repeated, sort=False).groups.values()
    ]
    if descriptions:
        raise OptsegError(
            f'A participant sees each target once, but "{items.id}" of {table.name} repeats '
            f"{listing(descriptions, 5)}. Delete the copies, or name another column with "
            f"{option('id')}."
        )


def _guess_lexicality(forms: pd.Series, language: Language, screen: SpellingScreen) -> pd.Series:
    """Return whether each target is a word: all are if all are attested, else the lexicon decides.

    The web has nearly any spelling, so among nonwords, a word must be in the lexicon too. A phrase
    counts as a word.
    """
    texts = forms.map(unpack_letters)
    is_phrase = texts.map(WORD_PATTERN.fullmatch).isna()
    is_attested = is_phrase | forms.map(screen.is_word) | forms.map(screen.is_web_spelling)
    if is_attested.all():
        return is_attested
    return is_phrase | texts.map(set(language.lexicon).__contains__)


def _stated_lexicality(table: Table, id_column: str) -> pd.Series | None:
    """Return whether each target is a word, or None if the table does not say.

    It says so in a column "lexicality", or by naming the targets' column "nonword".
    """
    column = table.find_column("lexicality")
    if column is None:
        return pd.Series(False, table.cells.index) if name_key(id_column) == "nonword" else None
    texts = table.text(column)
    lexicality = texts.map(lexicality_of)
    unreadable = texts[lexicality == ""]
    if len(unreadable):
        raise OptsegError(
            f'{table.name}, row {unreadable.index[0]}: "{column}" holds '
            f'{quoted(unreadable.iloc[0])}. Write "word" or "nonword".'
        )
    return lexicality == "word"
