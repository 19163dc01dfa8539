"""The warning about nonwords or primes that a replacement keeps, although they fail a screen."""

from collections import defaultdict

from optseg.core.arguments import join_commas
from optseg.core.spelling import option


def doubts_warning(doubts: dict[str, str], plural: str) -> list[str]:
    """Return one warning that names every item in `doubts` beside its reason, or else none."""
    if not doubts:
        return []
    by_reason = defaultdict(list)
    for text, reason in doubts.items():
        by_reason[reason].append(text)
    lines = [
        f"Some {plural} of the earlier folder would not be chosen as new ones. They stay, because "
        "you did not name them:",
        *(f"  {', '.join(texts)}: {reason}." for reason, texts in by_reason.items()),
        f"To replace them too, use {option('rejected', join_commas(list(doubts)))}.",
    ]
    return ["\n".join(lines)]
