"""Pairs of words that are related in meaning, for spare trials."""

import pandas as pd

import optseg
from optseg.core.errors import OptsegError
from optseg.experiment.texts import WORKED
from optseg.experiment.timed.spare.vocabulary import Vocabulary
from optseg.features.measuring import result_folder_of
from optseg.files import manifest
from optseg.files.recipe import read_recipe
from optseg.stimuli.nonwords.letters import unpacked
from optseg.stimuli.primes.spec import PrimesSpec

Pairs = list[tuple[str, str]]  # each is the forms of a target and its prime


def pairs_from_source(source: object, targets: list[str], vocabulary: Vocabulary) -> Pairs:
    """Return related primes from the associations or vectors that the real ones came from.

    There are none if `source` is no result of `primes`, or if its files are gone.
    """
    spec = getattr(getattr(source, "reader", None), "spec", None)
    try:
        if (folder := result_folder_of(source)) and manifest.kind_of(folder) == "primes":
            spec = read_recipe(folder)[1]
        if not isinstance(spec, PrimesSpec) or "related" not in spec.kinds:
            return []
        made = optseg.make_primes(
            pd.DataFrame({"target": list(map(unpacked, targets)), "lexicality": "word"}),
            kinds="related,unrelated",
            associations=spec.associations,
            columns=spec.columns,
            vectors=spec.vectors,
            min_strength=spec.min_strength,
            language=vocabulary.source.name,
            lexicon=vocabulary.source.lexicon,
            cross_language=True,
            seed=vocabulary.seed,
        ).table
    except OptsegError:
        return []
    related = made[made["prime_type"] == "related"]
    strength = related["prime_strength" if "prime_strength" in related else "prime_cosine"]
    related = related[strength >= strength.median()]
    pairs = zip(related["target"], related["prime"], strict=True)
    return [(vocabulary.form(target), vocabulary.form(prime)) for target, prime in pairs]


def built_in_pairs(targets: Vocabulary, primes: Vocabulary, are_translations: bool) -> Pairs:
    """Return the model-written pairs of related_pairs.csv, if it has both languages."""
    table = pd.read_csv(WORKED / "related_pairs.csv", encoding="utf-8")
    codes = targets.language.code, primes.language.code
    if not set(codes) <= set(table):
        return []
    pairs = []
    for for_target, for_prime in zip(table[codes[0]], table[codes[1]], strict=True):
        prime = for_prime.split()[1 if are_translations else 0]
        pairs.append((targets.form(for_target.split()[1]), primes.form(prime)))
    return pairs
