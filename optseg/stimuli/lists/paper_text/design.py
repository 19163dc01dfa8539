"""The facts for design.txt.j2: the candidates, conditions and constraints of the lists."""

from dataclasses import dataclass
from typing import NamedTuple

from optseg.features.sources import SOURCES
from optseg.files.tables.columns.levels import Factor, Level
from optseg.stimuli.lists.candidates.sound_alikes import sound_distance_limit
from optseg.stimuli.lists.paper_text.citations import Citations, FeatureMention
from optseg.stimuli.lists.paper_text.wording import Wording, is_unnamed_range
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.lists.spec import ListsSpec
from optseg.stimuli.prose_names import column_in_prose, is_yes_or_no, level_in_prose


@dataclass(frozen=True)
class Limit:
    """One requirement that the candidates had to meet."""

    feature: FeatureMention | None  # None if `allowed` says it all, as "no homograph" does
    allowed: list[str]  # ranges, such as "from 3 to 5", or categories
    is_numeric: bool = False
    is_yes_or_no: bool = False


@dataclass(frozen=True)
class BuiltInPool:
    """The built-in words that were the candidates."""

    description: str
    citations: list[str]
    default_limits: list[Limit]
    has_one_word_per_family: bool
    is_screened: bool  # for offensive or otherwise unsuitable words


class Contrast(NamedTuple):
    """A feature in which the conditions differ."""

    feature: FeatureMention
    levels: list[str]  # each with its definition, such as "low (up to 3.5)"
    is_yes_or_no: bool


class Span(NamedTuple):
    """The feature whose range the chosen items cover."""

    feature: FeatureMention
    lowest: float
    highest: float


class Separation(NamedTuple):
    """A rule that keeps items apart that share a column's value, or that sound alike."""

    across_lists: bool
    column: str
    sound_distance: float | None  # None for a rule on a column


@dataclass(frozen=True)
class DesignFacts:
    """How the lists were to be composed."""

    n_candidates: int
    uses_every_candidate: bool
    n_lists: int
    n_conditions: int  # 0 without a contrast
    built_in_pool: BuiltInPool | None
    names_source: str  # "" unless the candidates are the built-in first names
    limits: list[Limit]  # the user's
    has_exclusions: bool
    contrasts: list[Contrast]
    span: Span | None
    together: list[str]
    separations: list[Separation]
    has_fixed_items: bool
    is_yoked: bool
    tolerances: list[tuple[FeatureMention, float]]
    n_rejected: int
    n_approved: int
    n_kept: int | None  # of the earlier lists' items, after a rematch
    treatments: list[str]


def design_facts(findings: Findings, spec: ListsSpec, citations: Citations) -> DesignFacts:
    """Return a design's facts, and mention its features to `citations` in the text's order."""
    pool = findings.pool
    names_source = ""
    if spec.pool == "names" and pool.items.table is not None:
        names_source = pool.items.table.name
    n_kept = None
    if spec.rematch and findings.changes is not None:
        n_new = int(findings.changes["change"].isin(["replaced", "added"]).sum())
        n_kept = len(findings.items) - n_new
    return DesignFacts(
        n_candidates=len(pool.rows),
        uses_every_candidate=len(findings.items) == len(pool.rows),
        n_lists=spec.n_lists,
        n_conditions=len(pool.condition_names) if pool.factors else 0,
        built_in_pool=_built_in_pool(findings, citations) if pool.is_built_in else None,
        names_source=names_source,
        limits=[_user_limit(limit, citations) for limit in pool.limits],
        has_exclusions=bool(findings.inputs.exclude),
        contrasts=[_contrast(factor, citations) for factor in pool.factors],
        span=_span(findings, citations),
        together=[column_in_prose(name) for name in spec.together],
        separations=_separations(findings, spec, citations),
        has_fixed_items=bool(spec.fixed),
        is_yoked=spec.yoke,
        tolerances=[
            (citations.mention(pool.items.resolve(name)), tolerance)
            for name, tolerance in spec.tolerance.items()
        ],
        n_rejected=len(set(spec.rejected)),
        n_approved=len(pool.approved),
        n_kept=n_kept,
        treatments=[column_in_prose(name) for name in spec.rotate],
    )


def _built_in_pool(findings: Findings, citations: Citations) -> BuiltInPool:
    """Return the facts of the built-in pool: its sources, its default limits and its screens."""
    pool = findings.pool
    language = pool.items.language
    default_limits = [
        _default_limit(requirement.removesuffix(" (default)"), findings, citations)
        for requirement, _ in pool.steps
        if requirement.endswith(" (default)")
    ]
    stems = pool.values("stem")
    # Words that the user kept may be relatives, and some languages have no rules for families.
    has_one_word_per_family = stems[findings.comparison.is_chosen].is_unique and not stems.is_unique
    return BuiltInPool(
        description=pool.description,
        citations=[SOURCES[name].citation for name in language.pool_sources],
        default_limits=default_limits,
        has_one_word_per_family=has_one_word_per_family,
        is_screened=bool(language.offensive.words or getattr(language, "not_stimuli", "")),
    )


def _default_limit(requirement: str, findings: Findings, citations: Citations) -> Limit:
    """Read a step of the built-in pool, such as "lg10wf from 1.5 to 5.5" or "pos noun or verb"."""
    feature, _, allowed = requirement.partition(" ")
    if feature not in findings.pool.items.catalogue:
        return Limit(None, [requirement])
    is_numeric = allowed.startswith(("from ", "of "))
    return Limit(citations.mention_built_in(feature), [allowed], is_numeric)


def _user_limit(limit: Factor, citations: Citations) -> Limit:
    """Return the facts of one rule of the option `where`."""
    feature = citations.mention(limit.feature)
    if limit.is_numeric:
        return Limit(feature, [str(level) for level in limit.levels], is_numeric=True)
    categories = [category for level in limit.levels for category in level.categories]
    allowed = [level_in_prose(category, feature.name) for category in categories]
    return Limit(feature, allowed, is_yes_or_no=all(map(is_yes_or_no, categories)))


def _contrast(factor: Factor, citations: Citations) -> Contrast:
    """Return the facts of one contrast: its feature, and the definition of each level."""
    return Contrast(
        feature=citations.mention(factor.feature),
        levels=[_define_level(factor, level, citations.wording) for level in factor.levels],
        is_yes_or_no=all(is_yes_or_no(level.name) for level in factor.levels),
    )


def _define_level(factor: Factor, level: Level, wording: Wording) -> str:
    """Return a level's name with its values in brackets, or just one where both say the same."""
    values = str(level).removeprefix("of ")
    if is_unnamed_range(factor, level):
        return values
    name = wording.level_name(factor, level)
    if level.name == values:
        return name
    if len(level.categories) > 1 and "+" in level.name:
        return f"“{values}”"
    return f"{name} ({values})"


def _span(findings: Findings, citations: Citations) -> Span | None:
    """Return the spanned feature with the range of the chosen items, or None without a span."""
    feature = findings.pool.span
    if not feature:
        return None
    chosen_values = findings.comparison.values[feature][findings.comparison.is_chosen]
    return Span(citations.mention(feature), chosen_values.min(), chosen_values.max())


def _separations(findings: Findings, spec: ListsSpec, citations: Citations) -> list[Separation]:
    """Return the rules of `apart` and then of `one_per`, and record any source of sounds."""
    separations = []
    for across_lists, rules in ((False, spec.apart), (True, spec.one_per)):
        for rule in rules:
            sound_distance = sound_distance_limit(findings.pool, rule)
            if sound_distance is not None:
                citations.record_pronunciation_source()
            separations.append(Separation(across_lists, column_in_prose(rule), sound_distance))
    return separations
