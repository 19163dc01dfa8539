"""The computed features against the English Lexicon Project's columns.

python benchmarks/features.py
"""

import warnings

from common import need, show

import optseg
from optseg.files.tables import read_table

COLUMNS = {
    "letters": "Length",
    "phonemes": "NPhon",
    "syllables": "NSyll",
    "neighbours": "Ortho_N",
    "old20": "OLD",
    "pld20": "PLD",
    "bigram_frequency": "BG_Mean",
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # about words that CMUdict lacks
    elp = read_table(need("norms/ELP_Items.csv.gz")).typed_frame()
    table = optseg.annotate(elp[elp["Word"].str.fullmatch("[a-z]+")], list(COLUMNS))
    rows = []
    for name, column in COLUMNS.items():
        both = table[[name, column]].dropna().astype(float)
        means = dict(zip(["our mean", "its mean"], both.mean(), strict=True))
        agreement = {"words": f"{len(both):,}", "r": both.corr().iloc[0, 1]}
        rows.append({"feature": name, "ELP column": column} | agreement | means)
    show("Against the English Lexicon Project", rows)
