from pathlib import Path
from typing import Annotated

import typer

Language = Annotated[
    str | None, typer.Option(metavar="LANGUAGE", help="A language, such as es or Spanish.")
]
Lexicon = Annotated[Path | None, typer.Option(metavar="FILE", help="Your own list of its words.")]


def features(language: Language = None, lexicon: Lexicon = None) -> None:
    """List the built-in features and their sources."""
    from optseg.features.catalogue import features_of
    from optseg.features.sources import SOURCES
    from optseg.files.resources import present
    from optseg.files.tables import read_table
    from optseg.languages import language_codes
    from optseg.languages.own import language_for

    own = language_for(language, None if lexicon is None else read_table(lexicon))
    plain = {"sound_distance": "IPA, CMUdict or espeak"}
    rows = [("feature", "of a", "unit", "source", "coverage")]
    for feature in features_of(own).values():
        titles = dict.fromkeys(SOURCES[name].title for name in feature.sources if name != "old20")
        if feature.download and not present(feature.download):
            coverage = "downloads on first use"
        elif feature.model:
            coverage = "needs the models extra"
        else:
            coverage = f"{len(feature.vocabulary()):,} words" if feature.vocabulary else "any item"
        source = (
            ", ".join(titles)
            or feature.model
            or plain.get(feature.name, "pixels" if feature.kind == "picture" else "spelling")
        )
        rows.append((feature.name, feature.kind, feature.unit, source, coverage))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print("\nletters and syllables work for sentences too. colour stands for its three parts.")
    for reason in dict.fromkeys(own.lacks.values()):
        lacking = [name for name, why in own.lacks.items() if why == reason]
        print(f"Not for {own.name}: {', '.join(lacking)}, as {reason}.")
    if not own.offensive.words:
        print(f"optseg has no screen for offensive words in {own.name}.")
    print(f"Languages: {', '.join(language_codes())}.")
