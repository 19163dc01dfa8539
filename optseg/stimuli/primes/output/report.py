"""The page report.html for primes."""

import pandas as pd

from optseg.core.errors import counted
from optseg.features.sources import SOURCES
from optseg.files.report.decimals import number_text
from optseg.files.report.page import render_page
from optseg.files.report.sortable import sortable_table
from optseg.stimuli.primes.output.methods import methods_facts, methods_paragraph
from optseg.stimuli.primes.output.paper import means_by_kind, sources_used
from optseg.stimuli.primes.output.table import primes_by_target, spread_over_rows
from optseg.stimuli.primes.pool import PrimePool
from optseg.stimuli.primes.semantic_links import SemanticLinks
from optseg.stimuli.primes.targets import Targets

MAX_UNMARKED_GAP_SD = 0.25  # between two lists' means


def report_page(
    pool: PrimePool,
    links: SemanticLinks,
    table: pd.DataFrame,
    balance: pd.DataFrame,
    left_out: pd.DataFrame,
    notes: list[str],
    warnings: list[str],
) -> str:
    """Return the report's HTML, from primes.csv (`table`), balance.csv and left_out.csv."""
    facts = methods_facts(pool, links, table, balance, len(left_out))
    means = means_by_kind(table, pool.targets)
    by_target = _table_for_reading(table, pool.targets)
    latin_square = table.groupby(["group", "list"])["prime_type"].first().unstack(fill_value="")
    sizes = pd.crosstab(by_target["cell"], by_target["list"]).loc[by_target["cell"].unique()]
    return render_page(
        "stimuli/primes/output/report.html",
        size=counted(len(by_target), "target"),
        seed=facts.seed,
        warnings=warnings,
        notes=notes,
        lists=list(latin_square.columns),
        latin_square=latin_square.to_dict("index"),
        sizes=sizes.to_dict("index"),
        features=list(means.columns),
        means={name: list(map(_format_mean, row)) for name, row in means.iterrows()},
        format_mean=_format_mean,
        balance=balance.to_dict("records") if len(facts.kinds) > 1 else [],
        limit=MAX_UNMARKED_GAP_SD,
        methods=methods_paragraph(facts),
        has_associations=links.associations is not None,
        references=sorted(SOURCES[name].reference for name in sources_used(pool, links, table)),
        items=sortable_table(by_target.reset_index(), "primes.csv"),
        left_out=sortable_table(left_out, "left_out.csv") if len(left_out) else None,
    )


def _table_for_reading(table: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    """Return a row for each target: its primes, the related one's strength, its cell and list."""
    primes = primes_by_target(table).drop(columns="identity", errors="ignore")
    related = table[table["prime_type"] == "related"].set_index("target")
    strengths = related.filter(["prime_strength", "prime_cosine"]).dropna(axis=1, how="all")
    return primes.join(strengths).assign(
        cell=spread_over_rows(targets.cells, table, targets).groupby(table["target"]).first(),
        list=table.groupby("target")["list"].first(),
    )


def _format_mean(value: float) -> str:
    """Return a number as text with two decimals, or "" if it is missing."""
    return "" if pd.isna(value) else number_text(value, 2)
