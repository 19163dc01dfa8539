from optseg.cli import options


def features(language: options.Language = "en") -> None:
    """List the built-in features, with their units, sources and coverage."""
    from optseg.features.catalogue import features_of
    from optseg.features.sources import SOURCES
    from optseg.resources import location

    rows = [("feature", "unit", "source", "coverage")]
    for feature in features_of(language).values():
        titles = dict.fromkeys(SOURCES[name].title for name in feature.sources if name != "old20")
        if feature.download and not location(feature.download).exists():
            coverage = "downloads on first use"
        else:
            coverage = f"{len(feature.vocabulary()):,} words" if feature.vocabulary else "any item"
        rows.append((feature.name, feature.unit, ", ".join(titles) or "spelling", coverage))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
