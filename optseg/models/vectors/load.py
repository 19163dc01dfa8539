"""Loading of embeddings, from a file or a model, by the name or path that the user gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.files import resources
from optseg.files.allowed_paths import require_allowed_path
from optseg.files.disk import sha256_of
from optseg.files.pictures.read import Colour
from optseg.models import pretrained
from optseg.models.vectors import binary, sentence_models, transformer_models
from optseg.models.vectors.archives import refuse_packed
from optseg.models.vectors.store import load_vector_table

_FILE_ENDINGS = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz", ".zip", ".csv", ".tsv")
_ITEMS_PER_BATCH = 2048  # All layers of all items at once would take much memory.


@dataclass(frozen=True)
class Vectors:
    """A loaded source of embeddings."""

    name: str  # as it is shown to the user
    sha256: str  # or a hub model's revision
    embed: binary.Embed
    layers: list[int] = field(default_factory=lambda: [0])  # the layers that `embed` returns
    is_model: bool = False  # If so, it reads any text, and has no fixed vocabulary.
    reads_pictures: bool = False  # If so, `embed` takes the paths of files.
    _unit_vector_of: dict[str, np.ndarray] = field(default_factory=dict)  # the items seen so far

    def unit_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Return each word's last-layer vector at length 1, or a row of NaN if it has none."""
        new_words = [word for word in dict.fromkeys(words) if word not in self._unit_vector_of]
        for start in range(0, len(new_words), _ITEMS_PER_BATCH):
            batch = new_words[start : start + _ITEMS_PER_BATCH]
            last_layer = self.embed(batch)[-1]
            self._unit_vector_of.update(zip(batch, unit_length(last_layer), strict=True))
        rows = [self._unit_vector_of[word] for word in words]
        return np.array(rows, np.float32) if rows else np.zeros((0, 1), np.float32)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scale the vectors along the last axis to length 1. A vector of zeros becomes NaN."""
    lengths = np.sqrt((vectors.astype(np.float64) ** 2).sum(axis=-1, keepdims=True))
    return (vectors / np.where(lengths > 0, lengths, np.nan)).astype(np.float32)


def _is_hub_name(source: PathLike) -> bool:
    """Return whether a source has the form "owner/model", and is not the path of anything here."""
    if not isinstance(source, str) or source.lower().endswith(_FILE_ENDINGS):
        return False
    match = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(@\d+)?", source)
    return match is not None and not Path(match[1]).exists()


def _split_name_and_layer(source: PathLike) -> tuple[str, int | None]:
    """Split "NAME@6" into "NAME" and 6. The layer is None if the source names none."""
    match = re.fullmatch(r"(.*)@(\d+)", str(source), re.DOTALL)
    return (match[1], int(match[2])) if match else (str(source), None)


def load_vectors(source: PathLike, background: Colour | None = None) -> Vectors:
    """Load "glove", a vector file, a fastText .bin, or a model by its name or folder.

    `NAME@6` takes one layer of a transformer. `background` is for a model of pictures.
    """
    if source == "glove":
        return _load_file(resources.fetch_resource("glove"), "glove")
    name, layer = _split_name_and_layer(source)
    path = require_allowed_path(Path(name).expanduser())
    if path.is_dir():
        return _load_model(str(path), Path(source).name, name, layer, background)
    if _is_hub_name(source):
        return _load_model(name, str(source), name, layer, background)
    if not path.is_file() or layer is not None:
        raise OptsegError(
            f'There is no file {source}. Vectors are "glove", a file of your own, or a model such '
            "as google-bert/bert-base-cased."
        )
    return _load_file(path, path.name)


def _load_file(path: Path, title: str) -> Vectors:
    """Load a binary or text file of word vectors. `title` is their name for the user."""
    refuse_packed(path)
    if path.suffix.lower() == ".bin":
        return Vectors(title, sha256_of(path), binary.binary_file_embedder(path))
    table = load_vector_table(path)
    return Vectors(title, table.sha256, table.embed)


def _load_model(
    location: str, title: str, typed_name: str, layer: int | None, background: Colour | None
) -> Vectors:
    """Load a pretrained model of texts or pictures, from a folder or a name on the hub.

    `title` is the vectors' name in results, and `typed_name` the model's name in errors.
    `layer` is the only layer to give, or None for all.
    """
    if pretrained.is_sentence_model(location):
        model = pretrained.load_sentence_model(location)
        network = model.transformers_model
        text_embedder = sentence_models.text_embedder
    else:
        model = network = pretrained.load_model(location)
        text_embedder = transformer_models.text_embedder
    version = pretrained.version_of_model(location)
    if network is None or network.main_input_name != "pixel_values":
        embed, layers = text_embedder(location, model, layer)
        return Vectors(title, version, embed, layers, is_model=True)
    if layer is not None:
        raise transformer_models.single_layer_error(typed_name, layer)
    embed = transformer_models.picture_embedder(location, network, background)
    return Vectors(title, version, embed, is_model=True, reads_pictures=True)
