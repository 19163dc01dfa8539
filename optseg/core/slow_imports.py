"""Modules that are imported on first use, because they are optional or slow to import.

Every other import is an ordinary one, at the top of its file. A module belongs here only if an
extra brings it, if importing it has a side effect, or if it would measurably slow down the many
commands that never use it. scipy needs no entry: after `import scipy`, it loads
`scipy.optimize` and its other parts on first use by itself.

    from optseg.core.slow_imports import umap

    points = umap.UMAP().fit_transform(values)
"""

from importlib import import_module
from typing import Any


class _ImportedOnFirstUse:
    """Stands for a module, and imports it when one of its attributes is read."""

    def __init__(self, module_name: str) -> None:
        self._module_name = module_name

    def __getattr__(self, attribute: str) -> Any:
        """Import the module if that has not happened yet, and return its attribute."""
        # Tools such as doctest ask every object for this, and must not cause an import.
        if attribute == "__wrapped__":
            raise AttributeError(attribute)
        return getattr(import_module(self._module_name), attribute)


# The extra `models` brings these. Call `require` first, for a message that says how to install it.
gensim = _ImportedOnFirstUse("gensim")
sentence_transformers = _ImportedOnFirstUse("sentence_transformers")
torch = _ImportedOnFirstUse("torch")
transformers = _ImportedOnFirstUse("transformers")

# The extra `lab` brings these. Some of them need a display as soon as they are imported.
psychopy = _ImportedOnFirstUse("psychopy")
psychopy_logging = _ImportedOnFirstUse("psychopy.logging")
psychopy_visual = _ImportedOnFirstUse("psychopy.visual")
pyglet_keys = _ImportedOnFirstUse("pyglet.window.key")
pyglet_mouse = _ImportedOnFirstUse("pyglet.window.mouse")

# These are always installed, but most commands run without them.
docx = _ImportedOnFirstUse("docx")
espeak_wrapper = _ImportedOnFirstUse("phonemizer.backend.espeak.wrapper")
hub_constants = _ImportedOnFirstUse("huggingface_hub.constants")
hub_errors = _ImportedOnFirstUse("huggingface_hub.errors")
hub_utils = _ImportedOnFirstUse("huggingface_hub.utils")
huggingface_hub = _ImportedOnFirstUse("huggingface_hub")
joblib = _ImportedOnFirstUse("joblib")
matplotlib = _ImportedOnFirstUse("matplotlib")
matplotlib_figure = _ImportedOnFirstUse("matplotlib.figure")
matplotlib_ticker = _ImportedOnFirstUse("matplotlib.ticker")
nltk = _ImportedOnFirstUse("nltk")
numba = _ImportedOnFirstUse("numba")
numba_events = _ImportedOnFirstUse("numba.core.event")
openpyxl = _ImportedOnFirstUse("openpyxl")
phonemizer_backend = _ImportedOnFirstUse("phonemizer.backend")
phonemizer_separator = _ImportedOnFirstUse("phonemizer.separator")
rdata = _ImportedOnFirstUse("rdata")
requests = _ImportedOnFirstUse("requests")
simplemma_strategies = _ImportedOnFirstUse("simplemma.strategies")
sklearn_ensemble = _ImportedOnFirstUse("sklearn.ensemble")
sklearn_linear_model = _ImportedOnFirstUse("sklearn.linear_model")
sklearn_neural_network = _ImportedOnFirstUse("sklearn.neural_network")
sklearn_tree = _ImportedOnFirstUse("sklearn.tree")
tqdm = _ImportedOnFirstUse("tqdm")
umap = _ImportedOnFirstUse("umap")
urllib3 = _ImportedOnFirstUse("urllib3")
wordfreq = _ImportedOnFirstUse("wordfreq")

# These modules of optseg load numba, and only large inputs or features of sound need them.
edit_index = _ImportedOnFirstUse("optseg.features.edit_index")
sound_distance = _ImportedOnFirstUse("optseg.phonology.distance")
# These take a quarter of a second each, and a power analysis from options alone needs neither.
power_pilot_model = _ImportedOnFirstUse("optseg.analysis.power.sources.pilot_model")
power_user_lists = _ImportedOnFirstUse("optseg.analysis.power.sources.user_lists")
