"""Pairs of words that are related in meaning, for spare trials."""

import pandas as pd

import optseg
from optseg.core.errors import OptsegError
from optseg.experiment.default_texts import TEMPLATE_FOLDER
from optseg.experiment.timed.spare.vocabulary import Vocabulary
from optseg.features.measurement_options import result_folder_of
from optseg.files import manifest
from optseg.files.recipe import read_recipe
from optseg.stimuli.letters import unpack_letters
from optseg.stimuli.primes.spec import PrimesSpec

Pairs = list[tuple[str, str]]  # each is the forms of a target and its prime


def pairs_from_source(source: object, targets: list[str], vocabulary: Vocabulary) -> Pairs:
    """Return targets with related primes, from the associations or vectors behind the real ones.

    Only the stronger half of the pairs is kept. There are none if `source`, where the study's items
    came from, is no result of `primes`, or if its files are gone.
    """
    spec = getattr(getattr(source, "reader", None), "spec", None)
    try:
        folder = result_folder_of(source)
        if folder and manifest.folder_kind(folder) == "primes":
            spec = read_recipe(folder)[1]
        if not isinstance(spec, PrimesSpec) or "related" not in spec.kinds:
            return []
        primes = optseg.make_primes(
            pd.DataFrame({"target": list(map(unpack_letters, targets)), "lexicality": "word"}),
            kinds="related,unrelated",
            associations=spec.associations,
            columns=spec.columns,
            vectors=spec.vectors,
            min_strength=spec.min_strength,
            language=vocabulary.item_language.name,
            lexicon=vocabulary.item_language.lexicon,
            cross_language=True,
            seed=vocabulary.seed,
        ).table
    except OptsegError:
        return []
    related = primes[primes["prime_type"] == "related"]
    strength = related["prime_strength" if "prime_strength" in related else "prime_cosine"]
    related = related[strength >= strength.median()]
    pairs = zip(related["target"], related["prime"], strict=True)
    return [(vocabulary.form(target), vocabulary.form(prime)) for target, prime in pairs]


def built_in_pairs(targets: Vocabulary, primes: Vocabulary, are_translations: bool) -> Pairs:
    """Return the model-written targets and primes of related_pairs.csv, if it has both languages.

    A prime is an associate of its target, or else its translation if `are_translations`.
    """
    table = pd.read_csv(TEMPLATE_FOLDER / "related_pairs.csv", encoding="utf-8")
    target_code = targets.language.code
    prime_code = primes.language.code
    if target_code not in table or prime_code not in table:
        return []
    pairs = []
    # Each cell holds two words: an associate, and then the target.
    for target_cell, prime_cell in zip(table[target_code], table[prime_code], strict=True):
        target = target_cell.split()[1]
        prime = prime_cell.split()[1 if are_translations else 0]
        pairs.append((targets.form(target), primes.form(prime)))
    return pairs
