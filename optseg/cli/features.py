"""The work of `optseg features`."""

from pathlib import Path

from optseg.features.catalogue import Feature, feature_catalogue
from optseg.features.sources import SOURCES
from optseg.files.resources import downloaded_file
from optseg.files.tables import read_table
from optseg.languages import language_codes
from optseg.languages.user_lexicon import choose_language


def print_features(language_name: str | None, lexicon: Path | None) -> None:
    """Print a table of the features that a language has, and say which it lacks and why."""
    language = choose_language(language_name, None if lexicon is None else read_table(lexicon))
    rows = [("feature", "of a", "unit", "source", "coverage")]
    for feature in feature_catalogue(language).values():
        rows.append(
            (feature.name, feature.kind, feature.unit, _source(feature), _coverage(feature))
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print("\nletters and syllables work for sentences too. colour stands for its three parts.")

    lacking_by_reason: dict[str, list[str]] = {}
    for name, reason in language.lacks.items():
        lacking_by_reason.setdefault(reason, []).append(name)
    for reason, names in lacking_by_reason.items():
        print(f"Not for {language.name}: {', '.join(names)}, as {reason}.")
    if not language.offensive.words:
        print(f"optseg has no screen for offensive words in {language.name}.")
    print(f"Languages: {', '.join(language_codes())}.")


def _source(feature: Feature) -> str:
    """Return the norms or model that a feature comes from, or else what it is computed from."""
    titles = dict.fromkeys(SOURCES[name].title for name in feature.sources if name != "old20")
    if titles:
        return ", ".join(titles)
    if feature.model:
        return feature.model
    if feature.name == "sound_distance":
        return "IPA, CMUdict or espeak"
    return "pixels" if feature.kind == "picture" else "spelling"


def _coverage(feature: Feature) -> str:
    """Return how many words a feature has values for, or what it needs before it can be used."""
    if feature.download and not downloaded_file(feature.download):
        return "downloads on first use"
    if feature.model:
        return "needs the models extra"
    if feature.vocabulary:
        return f"{len(feature.vocabulary()):,} words"
    return "any item"
