"""Random orders that are the same on every machine."""

import random


def shuffled(things: list, rng: random.Random) -> list:
    """Return a shuffled copy of a list. A seed gives the same order in every version of Python."""
    # Only `random()` is promised to give the same numbers in every version, and `shuffle` is not.
    return sorted(things, key=lambda _: rng.random())
