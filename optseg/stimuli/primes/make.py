"""The step `make_primes`: choose each target's primes, split the targets, and rotate the lists."""

import pandas as pd

from optseg.core.errors import OptsegError, check_choice
from optseg.core.option_names import option
from optseg.features.measurement_options import with_inherited_language
from optseg.files.tables import Reader, Table
from optseg.languages.language import Language
from optseg.models.vectors import load_vectors
from optseg.stimuli.association_norms import read_associations
from optseg.stimuli.letters import packed_lower_case
from optseg.stimuli.lists.export.conditions_files import psychopy_notes
from optseg.stimuli.nonwords.screens.spelling_screen import SpellingScreen
from optseg.stimuli.primes.kinds.choose import choose_primes
from optseg.stimuli.primes.kinds.related import choose_controls, reuse_vacated_primes
from optseg.stimuli.primes.listed_cues import find_changed_cues, with_cues_in_use
from optseg.stimuli.primes.output.messages import left_out_reasons_text, prime_notes
from optseg.stimuli.primes.output.replacement_notes import replacement_notes, screen_kept_primes
from optseg.stimuli.primes.output.table import latin_square_table
from optseg.stimuli.primes.pool import PrimePool, PrimesByKindAndTarget
from optseg.stimuli.primes.result import Primes
from optseg.stimuli.primes.semantic_links import SemanticLinks
from optseg.stimuli.primes.spec import KINDS, PrimesSpec
from optseg.stimuli.primes.split_lists import assign_lists, list_balance_table
from optseg.stimuli.primes.targets import Targets, classify_targets, read_target_items


def make_primes(spec: PrimesSpec) -> Primes:
    """Return the spec's targets with each kind of prime, rotated over groups of participants."""
    spec = with_inherited_language(spec.with_changes(kinds=_resolve_kinds(spec)), spec.targets)
    return build_primes(spec, Reader(spec))


def _resolve_kinds(spec: PrimesSpec) -> list[str]:
    """Return the kinds of prime with any defaults, and refuse those that clash with the options."""
    has_meanings = spec.associations is not None or spec.vectors is not None
    kinds = [kind.lower() for kind in spec.kinds]
    if not kinds:
        kinds = ["related"] if has_meanings else ["identity", "unrelated"]
    for kind in kinds:
        check_choice("kind of prime", kind, KINDS)
        if kinds.count(kind) > 1:
            raise OptsegError(f"{option('kinds')} names {kind} twice.")
    if "related" in kinds and not has_meanings:
        raise OptsegError(
            f"Related primes need {option('associations', 'FILE')} or {option('vectors', 'glove')}."
        )
    if "related" not in kinds and ("control" in kinds or spec.min_strength is not None):
        subject = "A control" if "control" in kinds else option("min_strength")
        raise OptsegError(f"{subject} goes with related primes. Add related to {option('kinds')}.")
    if has_meanings and "related" not in kinds and "unrelated" not in kinds:
        raise OptsegError(
            f"{option('associations')} and {option('vectors')} serve related and unrelated primes, "
            f"and {option('kinds')} names neither."
        )
    if spec.columns and spec.associations is None:
        raise OptsegError(f"{option('columns')} goes with {option('associations')}.")
    # Without a baseline, related primes would show nothing.
    if "related" in kinds and "control" not in kinds and "unrelated" not in kinds:
        kinds.append("control")
    return kinds


def build_primes(spec: PrimesSpec, reader: Reader) -> Primes:
    """Read the inputs of a complete spec and make its primes, keeping any of `spec.previous`."""
    items = read_target_items(spec, reader)
    language = items.language
    associations = None
    association_notes: list[str] = []
    if spec.associations is not None:
        norms = reader.read(spec.associations, spec.columns.values())
        associations, association_notes = read_associations(norms, spec.columns, language)
    previous = None if spec.previous is None else reader.read(spec.previous)
    reader.checked_input_files()
    screen = SpellingScreen([language], [])
    targets = classify_targets(items, spec, screen)
    pool = PrimePool(spec, targets, screen, _earlier_primes(previous, language))
    vectors = None if spec.vectors is None else load_vectors(spec.vectors)
    links = SemanticLinks(pool, associations, vectors)

    primes, left_out = choose_primes(pool, links)
    if primes.empty:
        raise OptsegError(f"No target has every kind of prime.\n{left_out_reasons_text(left_out)}")
    changed_cues = pd.DataFrame()
    if "related" in primes:
        changed_cues = find_changed_cues(pool, links, primes["related"])
    features = _features_to_match(targets, links, primes, changed_cues)
    lists, list_notes = assign_lists(pool, features, previous)
    if "control" in spec.kinds:
        primes["related"] = reuse_vacated_primes(pool, links, primes["related"], lists)
        primes["control"] = choose_controls(pool, links, primes["related"], lists)
    table = latin_square_table(pool, links, primes[spec.kinds], lists, changed_cues)

    notes = [*targets.notes, *association_notes, *list_notes]
    notes += prime_notes(pool, table) + psychopy_notes(table)
    failed_screens = {}
    if previous is not None:
        notes += replacement_notes(pool, previous, table)
        failed_screens = screen_kept_primes(pool, links, table)
    return Primes(
        table=table,
        left_out=left_out,
        balance=list_balance_table(features, targets.cells[primes.index], lists),
        pool=pool,
        links=links,
        failed_screens=failed_screens,
        changed_cues=changed_cues,
        reader=reader,
        notes=notes,
    )


def _earlier_primes(previous: Table | None, language: Language) -> PrimesByKindAndTarget:
    """Return each prime's form from before a replacement, by its kind and its target's form."""
    if previous is None:
        return {}
    rows = zip(*map(previous.text, ("prime_type", "target", "prime")), strict=True)
    return {
        (kind, packed_lower_case(target, language)): packed_lower_case(prime, language)
        for kind, target, prime in rows
    }


def _features_to_match(
    targets: Targets, links: SemanticLinks, primes: pd.DataFrame, changed_cues: pd.DataFrame
) -> pd.DataFrame:
    """Return what the lists are matched on, for each target that has a row in `primes`.

    That is the targets' matched features, and how strongly any related prime is linked to each.
    """
    rows = primes.index
    values = {name: targets.items.values(name, rows) for name in targets.matched_features}
    features = pd.DataFrame(values).reindex(rows)
    if "related" not in primes:
        return features
    features = with_cues_in_use(features, changed_cues)
    related = primes["related"][targets.is_word[rows]]
    measures = links.measure_pairs(list(targets.forms[related.index]), list(related))
    name = "strength" if "strength" in measures else "cosine"
    features[f"prime_{name}"] = pd.Series(measures[name], related.index)
    return features
