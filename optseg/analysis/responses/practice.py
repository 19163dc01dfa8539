"""The words by which researchers mark practice trials, in any program."""

import re

import pandas as pd

# Each pattern has the words of English, Dutch, German, French, Spanish, Italian and Portuguese.
_PRACTICE = re.compile(
    r"(?i)(?<![a-z])(?:pract?(?![a-z])|practi[cs]e(?!d)|warm.?up|oefen|[üu]e?bung|pratique"
    r"|pr[aá]c?tica(?![a-z])|entra[iî]nement|probedurchg)"
)
_EXAMPLE = re.compile(
    r"(?i)(?<![a-z])(?:voorbeeld|beispiel"
    r"|(?:example|exemple|ejemplo|esempio?|exemplo|d[eé]mo)s?(?![a-z]))"
)
# In a study of learning, these may name a condition or the main task.
_TRAINING = re.compile(
    r"(?i)(?<![a-z])(?:training|tutorial|familiari[sz]ation|entrenamiento|allenamento|addestramento"
    r"|treino|treinamento)"
)
_NEGATED = re.compile(
    r"(?i)(?<![a-z])(?:(?:no|non|not|post|after|un|without)[ _-]?(?:prac|train|example)"
    r"|(?:pre|before)[ _-]?train)"
)
MAX_TRAINING_SHARE = 1 / 3  # Training with more of the trials is a part of the experiment.


def _has_word(pattern: re.Pattern[str], name: str) -> bool:
    """Return whether a name has one of a pattern's words, and no negation such as "no_practice".

    The words of a name such as myPracList are found too.
    """
    spaced_name = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return bool(pattern.search(spaced_name)) and not _NEGATED.search(spaced_name)


def is_practice_name(name: str) -> bool:
    """Return whether a name such as PracList, example_2 or training suggests practice."""
    return any(_has_word(pattern, name) for pattern in (_PRACTICE, _EXAMPLE, _TRAINING))


def is_word_for_practice(text: str) -> bool:
    """Return whether the whole text is a word that can only mean practice, as "training" is not."""
    return _PRACTICE.fullmatch(text) is not None


def practice_names(
    n_rows_by_name: pd.Series, n_rows: int, is_tested_factor: bool = False
) -> list[str]:
    """Return the names of blocks or loops, from the index of `n_rows_by_name`, that mean practice.

    Names such as "training" count only if they have at most a third of all `n_rows` rows, or are
    far shorter than another such block. If the names are the levels of a tested factor, only a
    plain word for practice counts.
    """
    if is_tested_factor:
        return [name for name in n_rows_by_name.index if is_word_for_practice(name)]
    names = [name for name in n_rows_by_name.index if is_practice_name(name)]
    training_names = [
        name for name in names if not (_has_word(_PRACTICE, name) or _has_word(_EXAMPLE, name))
    ]
    if n_rows_by_name[training_names].sum() > MAX_TRAINING_SHARE * n_rows:
        # A short loop beside these is still the practice for them.
        min_main_rows = n_rows_by_name[training_names].max() / 10
        return [
            name
            for name in names
            if name not in training_names or n_rows_by_name[name] < min_main_rows
        ]
    return names
