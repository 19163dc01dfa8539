"""Categorisation: press the key of the item's category, which is in a column of the items."""

from typing import Any

from optseg.experiment.timed.items import no_answers
from optseg.experiment.timed.priming import Primed

TEXTS = {
    "instructions": "Decide which category each item belongs to, as quickly and as accurately "
    "as you can. Keep a finger on each key.\n\n{keys}\n"
}


class Categorisation(Primed):
    texts = TEXTS

    @classmethod
    def settled(cls, given: dict[str, Any], columns: dict[str, str]) -> dict[str, Any]:
        usual = [columns[name] for name in ("answer", "category") if name in columns]
        if "answer" not in given and not usual:
            raise no_answers(list(columns.values()))
        return {"answer": next(iter(usual), None)} | super().settled(given, columns)


TASK = Categorisation
