from typing import Annotated

import typer

Language = Annotated[str, typer.Option(metavar="CODE", help="A language, such as en or nl.")]


def features(language: Language = "en") -> None:
    """List the built-in features and their sources."""
    from optseg.features.catalogue import features_of
    from optseg.features.sources import SOURCES
    from optseg.files.resources import present
    from optseg.languages import pack

    plain = {"sound_distance": "IPA, CMUdict or espeak"}
    rows = [("feature", "of a", "unit", "source", "coverage")]
    for feature in features_of(pack(language)).values():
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
