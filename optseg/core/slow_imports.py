"""Libraries that are imported on first use, because they are optional or slow to import.

Every other import is an ordinary one, at the top of its file. A library belongs here only if an
extra brings it, if importing it has a side effect, or if it would add a tenth to the time of a
command that does not use it. scipy needs no entry: after `import scipy`, it loads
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
        return getattr(import_module(self._module_name), attribute)


# The extra `models` brings these. Call `require` first, for a message that says how to install it.
gensim = _ImportedOnFirstUse("gensim")
sentence_transformers = _ImportedOnFirstUse("sentence_transformers")
torch = _ImportedOnFirstUse("torch")
transformers = _ImportedOnFirstUse("transformers")

# The extra `lab` brings these. Some of them need a display as soon as they are imported.
psychopy = _ImportedOnFirstUse("psychopy")
psychopy_core = _ImportedOnFirstUse("psychopy.core")
psychopy_logging = _ImportedOnFirstUse("psychopy.logging")
psychopy_visual = _ImportedOnFirstUse("psychopy.visual")
pyglet_keys = _ImportedOnFirstUse("pyglet.window.key")
pyglet_xlib = _ImportedOnFirstUse("pyglet.libs.x11.xlib")

# These are always installed, but most commands run without them.
docx = _ImportedOnFirstUse("docx")
matplotlib = _ImportedOnFirstUse("matplotlib")
matplotlib_figure = _ImportedOnFirstUse("matplotlib.figure")
matplotlib_fonts = _ImportedOnFirstUse("matplotlib.font_manager")
nltk = _ImportedOnFirstUse("nltk")
numba_events = _ImportedOnFirstUse("numba.core.event")
openpyxl = _ImportedOnFirstUse("openpyxl")
rdata = _ImportedOnFirstUse("rdata")
requests = _ImportedOnFirstUse("requests")
sklearn_ensemble = _ImportedOnFirstUse("sklearn.ensemble")
sklearn_linear_model = _ImportedOnFirstUse("sklearn.linear_model")
sklearn_neural_network = _ImportedOnFirstUse("sklearn.neural_network")
sklearn_tree = _ImportedOnFirstUse("sklearn.tree")
tqdm = _ImportedOnFirstUse("tqdm")
umap = _ImportedOnFirstUse("umap")
wordfreq = _ImportedOnFirstUse("wordfreq")
