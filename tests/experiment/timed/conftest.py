import math

import pandas as pd
import pytest

from optseg import new_study
from optseg.experiment.timeline import Answer, Stopped

KINDS = ["identity", "substituted", "transposed", "unrelated"]


def primed(count=32):
    """Made-up strings. Each nonword has a word as its template."""
    rows = [
        {"target": f"{kind[0]}tem{n:02}", "prime_type": own, "prime": f"{own[0]}{kind[0]}{n:02}ß"}
        | {"lexicality": kind, "condition": ("low", "high")[n % 2], "group": (n // 2 + at) % 4 + 1}
        | {"template": f"wtem{n:02}" * (kind == "nonword")}
        for kind in ("word", "nonword")
        for n in range(count)
        for at, own in enumerate(KINDS)
    ]
    return pd.DataFrame(rows)


@pytest.fixture
def primes():
    return primed


@pytest.fixture
def timed_study(tmp_path):
    def timed_study(task="lexical-decision", items=None, folder="study", **options):
        spare = pd.DataFrame({"item": [f"spare{n}" for n in range(20)], "prime": "xx"})
        spare["lexicality"] = ["word", "nonword"] * 10
        if items is None:
            items = primed()
            plain = items.drop_duplicates("target")[["target", "condition"]]
            items = plain if task == "recognition" else items
        options = {"practice": spare, "seed": 1} | options
        return new_study(tmp_path / folder, task=task, items=items, **options)

    return timed_study


class Presser:
    """A scripted person. `answer` gets each screen that has a right answer, and its number."""

    frame_rate, is_synchronised, versions = 60.0, True, "scripted"

    def __init__(self, answer=lambda screen, _: screen["expected"], stops_at=None, picks=()):
        self.answer, self.stops_at, self.picks = answer, stops_at, list(picks)
        self.screens, self.asked = [], 0

    @property
    def texts(self):
        return [e["text"] for s in self.screens for e in s["elements"] if e.get("role") == "text"]

    def show(self, screen):
        self.screens.append(screen)
        response = screen["response"]
        if response["kind"] == "text":
            return Answer(("30",), 1, 1)
        if response["kind"] == "choice":
            picked = response["slots"][0][self.picks.pop(0) if self.picks else 0]
            return Answer((picked["value"],), 1, 1)
        value = next(iter(response["keys"].values()), None)
        if "expected" in screen:
            if (number := self.asked) == self.stops_at:
                raise Stopped
            value, self.asked = self.answer(screen, number), number + 1
        rt = math.nan if value is None else 0.5 + self.asked / 1000
        return Answer((value,), rt, rt, {own["name"]: own["ms"] for own in screen["stages"]})


@pytest.fixture
def presser():
    return Presser
