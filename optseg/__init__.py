"""A toolkit for psycholinguists: matched stimuli, power, experiments and scores."""

from importlib import import_module
from typing import Any

__version__ = "0.4.0.dev0"

# Each public name's module. It is loaded on first use, so that `import optseg` stays quick.
# Editors read __init__.pyi, which tools/describe.py writes from these.
_STEPS = {
    "make_lists": "stimuli.lists.spec",
    "replace_items": "stimuli.lists.spec",
    "check_lists": "stimuli.lists.spec",
    "annotate": "features.spec",
    "make_nonwords": "stimuli.nonwords.spec",
    "replace_nonwords": "stimuli.nonwords.spec",
    "make_primes": "stimuli.primes.spec",
    "replace_primes": "stimuli.primes.spec",
    "screen_puns": "stimuli.puns.spec",
    "find_cognates": "stimuli.cognates.spec",
    "compare_sounds": "stimuli.sounds.spec",
    "sound_changes": "stimuli.sounds.spec",
    "train_sounds": "stimuli.sounds.spec",
    "simulate_power": "analysis.power.spec",
    "expected_reliability": "analysis.power.spec",
    "new_study": "experiment.spec",
    "set_study": "experiment.spec",
    "run_study": "experiment.spec",
    "serve_study": "experiment.spec",
    "study_timing": "experiment.spec",
    "study_status": "experiment.spec",
    "collect_study": "experiment.spec",
    "withdraw_participant": "experiment.spec",
    "close_study": "experiment.spec",
    "export_study": "experiment.spec",
    "simulate_study": "experiment.spec",
    "score": "analysis.scores.spec",
    "analyse": "analysis.effects.spec",
    "associate": "analysis.associations.spec",
    "train_vectors": "models.spec",
    "open_app": "app.spec",
}
# Each result's class, its module, and the kinds of folder that `load` opens as one.
_RESULTS = {
    "Lists": ("stimuli.lists.result", "lists", "check"),
    "Nonwords": ("stimuli.nonwords.result", "nonwords"),
    "Primes": ("stimuli.primes.result", "primes"),
    "Puns": ("stimuli.puns.result", "puns"),
    "Cognates": ("stimuli.cognates.result", "cognates"),
    "SoundModel": ("stimuli.sounds.result", "sounds"),
    "Power": ("analysis.power.result", "power"),
    "ExpectedReliability": ("analysis.power.reliability", "reliability"),
    "Status": ("experiment.status", "study"),
    "Simulated": ("experiment.simulate", "simulated"),
    "Scores": ("analysis.scores.result", "scores"),
    "Analysis": ("analysis.effects.result", "analysis"),
    "Associations": ("analysis.associations.result", "associations"),
}
_OTHERS = {
    "anticluster": "engine.anticluster",
    "fit_mixed": "stats.mixed.fit",
    "MixedFit": "stats.mixed.fit",
    "remake_lists": "stimuli.lists.replace",
    "load": "files.result",
    "repeat": "files.result",
    "Result": "files.result",
    "listening": "core.progress",
    "Cancelled": "core.progress",
    "OptsegError": "core.errors",
}
_KINDS = {kind: name for name, (_, *kinds) in _RESULTS.items() for kind in kinds}
_HOMES = _STEPS | {name: home for name, (home, *_) in _RESULTS.items()} | _OTHERS
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'optseg' has no attribute {name!r}")
    return getattr(import_module(f"optseg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
