"""The methods paragraph for associations, and the facts that it is written from."""

from dataclasses import dataclass

from optseg import __version__
from optseg.files.report.prose import render_text


@dataclass(frozen=True)
class MethodsFacts:
    """What was done to find the associations."""

    seed: int | None
    models: list[str]
    kinds: list[str]  # of item, which were analysed apart
    has_network: bool
    n_items_by_ipa_source: dict[str, int]  # the sources are "given", "dictionary" and "guessed"
    controls: list[str]
    fold_counts: list[int]  # several, if a sample had too few families for the usual number
    group_column: str | None  # None if the families were found from spelling and sounds
    n_items: int
    n_families: int
    n_permutations: int
    n_tests: int
    warnings: list[str]


def methods_paragraph(facts: MethodsFacts) -> str:
    """Return the paragraph for a paper's methods section."""
    template = "analysis/associations/methods.txt.j2"
    (paragraph,) = render_text(template, facts=facts, version=__version__)
    return paragraph
