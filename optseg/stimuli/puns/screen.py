"""Screen sentences for homographic puns."""

import numpy as np

from optseg.core.errors import OptsegError
from optseg.core.spelling import option
from optseg.features.items import Items
from optseg.features.sentences import word_counts
from optseg.files import resources
from optseg.files.tables import Reader
from optseg.files.tables.table import kept_as
from optseg.models import pretrained
from optseg.models.puns import MOST_WORDS, shipped, token_spans, tokens_of
from optseg.stimuli.puns import SENSES_FROM
from optseg.stimuli.puns.result import Puns
from optseg.stimuli.puns.senses import two_senses
from optseg.stimuli.puns.spec import PunsSpec

MOST_SENTENCES = 50_000


def screen(spec: PunsSpec) -> Puns:
    reader = Reader(spec)
    table = reader.read(spec.sentences, [spec.id or "sentence"])
    reader.files()
    items = Items.from_table(table, spec.id or table.find("sentence"))
    texts = list(items.ids)
    if len(texts) > MOST_SENTENCES:
        raise OptsegError(f"{table.name} has more than {MOST_SENTENCES:,} sentences. Divide it.")
    counts = word_counts(texts)
    if max(counts) < 2:
        raise OptsegError(
            f'"{items.id}" in {table.name} holds no sentences. '
            f"Name their column with {option('id')}."
        )
    tokens = [tokens_of(text) for text in texts]
    for row, count, own in zip(items.ids.index, counts, tokens, strict=True):
        if count > MOST_WORDS or len(own) > 2 * MOST_WORDS:
            raise OptsegError(
                f"{table.name}, row {row}: over {MOST_WORDS} words. Give each sentence its own row."
            )
    pretrained.require_extra(pretrained.PUN_MODEL)
    resources.fetch("wordnet")  # now, so that a failed download costs no work

    judged = shipped().judge(texts)
    spans = [
        (token_spans(text) or [(0, 0)])[at] for text, at in zip(texts, judged.place, strict=True)
    ]
    likely = np.flatnonzero(judged.probability.round(4) >= SENSES_FROM)
    senses = [["", ""] for _ in texts]
    pairs = two_senses([tokens[at] for at in likely], list(judged.place[likely]))
    for at, two in zip(likely, pairs, strict=True):
        senses[at][: len(two)] = [f"{sense.name()}: {sense.definition()}" for sense in two]
    found = {
        "sentence": texts,
        "probability": judged.probability.round(4),
        "word": [text[slice(*span)] for text, span in zip(texts, spans, strict=True)],
        "sense_1": [two[0] for two in senses],
        "sense_2": [two[1] for two in senses],
    }
    own = table.tidy().drop(columns=items.id).reset_index(drop=True)
    own = own.rename(columns=kept_as(own.columns, found))
    screened = own.assign(**found)[[*found, *own.columns]]
    return Puns(screened, spans, shipped().calibration.pun_share, reader=reader, notes=table.notes)
