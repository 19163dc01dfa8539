"""Matched stimulus lists for psycholinguists and cognitive scientists."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Loaded on first use, so that `import optseg` and `optseg --help` stay quick.
_HOMES = {
    "OptsegError": "errors",
    "anticluster": "anticlustering",
    "annotate": "features.annotate",
    "Lists": "lists.result",
    "make_lists": "lists.make",
    "remake_lists": "lists.again",
    "replace_items": "lists.again",
    "check_lists": "lists.check",
    "Nonwords": "nonwords.result",
    "make_nonwords": "nonwords.make",
    "replace_nonwords": "nonwords.again",
    "Power": "power.result",
    "simulate_power": "power.plan",
    "new_study": "experiment.new",
    "set_study": "experiment.change",
    "run_study": "experiment.run",
    "study_status": "experiment.status",
    "collect_study": "experiment.collect",
    "simulate_study": "experiment.simulate",
    "Scores": "scoring.result",
    "score": "scoring.score",
    "Associations": "association.result",
    "associate": "association.associate",
    "train_vectors": "vectors.train",
    "Puns": "puns.result",
    "screen_puns": "puns.screen",
    "compare_sounds": "sounds.compare",
    "sound_changes": "sounds.compare",
    "SoundModel": "sounds.result",
    "train_sounds": "sounds.train",
    "Cognates": "cognates.result",
    "find_cognates": "cognates.find",
    "expected_reliability": "scoring.expected",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'optseg' has no attribute {name!r}")
    return getattr(import_module(f"optseg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
