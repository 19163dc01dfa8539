"""The table for a paper, with the items' means and SDs."""

import pandas as pd

from optseg.features.descriptions import journal_measure
from optseg.features.sources import SOURCES
from optseg.files.report.apa_table import ApaTable, Measure, means_table
from optseg.stimuli.lists.paper_text.wording import Wording
from optseg.stimuli.lists.quality.findings import Findings
from optseg.stimuli.prose_names import capitalise_first, column_in_prose, level_in_prose


def properties_table(findings: Findings) -> ApaTable:
    """Return the features' means and SDs by condition, or by list if there are no conditions."""
    wording = Wording(findings.pool, findings.comparison)
    groups, grouped_by = _groups(findings, wording)
    title = f"Properties of the {findings.pool.noun.capitalize()}s by {grouped_by}"
    n_lists = len(findings.comparison.names) // len(groups.categories)
    note = f"The {n_lists} lists are pooled." if n_lists > 1 else ""
    table = means_table(title, pd.Series(groups), _measures(findings, wording), note)
    _cite_further_sources(table, findings)
    return table


def _groups(findings: Findings, wording: Wording) -> tuple[pd.Categorical, str]:
    """Return each chosen item's group in the table, and what the title calls the grouping."""
    pool = findings.pool
    comparison = findings.comparison
    codes = comparison.cell
    if pool.factors:
        codes = comparison.condition
        names = wording.condition_names
        grouped_by = "Condition"
    elif [column.lower() for column in pool.list_columns] in ([], ["list"]):
        names = [f"List {name}" if name.isdecimal() else name for name in comparison.names]
        grouped_by = "List"
    else:
        first_column = column_in_prose(pool.list_columns[0])
        names = [level_in_prose(name, first_column) for name in comparison.names]
        grouped_by = " and ".join(column.replace("_", " ").title() for column in pool.list_columns)
    return pd.Categorical.from_codes(codes[comparison.is_chosen], names), grouped_by


def _measures(findings: Findings, wording: Wording) -> list[Measure]:
    """Return the table's features: the contrasts, the rest of the design's, and any confounds."""
    comparison = findings.comparison
    names = [*comparison.levels, *comparison.values]
    columns = {name: comparison.values[name] for name in names}
    confounds = findings.confounds
    if confounds:
        columns |= {name: confounds.comparison.values[name] for name in confounds.features}
    measures = []
    for name, values in columns.items():
        column = findings.describe_column(name)
        row = journal_measure(findings.pool.items, name, values[comparison.is_chosen], column)
        if "_" in row.label:
            row = row._replace(label=capitalise_first(wording.feature_name(name)))
        if confounds and name == confounds.features[0]:
            row = row._replace(heading="Not matched")
        measures.append(row)
    return measures


def _cite_further_sources(table: ApaTable, findings: Findings) -> None:
    """Add to the table's note and references the sources that were used but have no row in it.

    Those are the vectors, and the norms that only limited the pool.
    """
    pool = findings.pool
    used = set(pool.sources)
    if pool.vectors and pool.vectors.name == "glove":
        used.add("glove")
    uncited = [
        source
        for name, source in SOURCES.items()
        if name in used and source.reference not in table.references
    ]
    if uncited:
        verb = "select" if findings.spec else "measure"
        cited = "; ".join(source.citation for source in uncited)
        table.note = f"{table.note} Further sources served to {verb} the items ({cited}).".strip()
        table.references = sorted([*table.references, *(source.reference for source in uncited)])
