"""Random orders that are the same on every machine."""

import random


def shuffled(things: list, rng: random.Random) -> list:
    # Only `random()` is promised to give the same numbers in every version of Python.
    return sorted(things, key=lambda _: rng.random())
