"""From a name or a path to embeddings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from optseg.core.arguments import PathLike
from optseg.core.errors import OptsegError
from optseg.files import resources
from optseg.files.bounds import within_bounds
from optseg.files.disk import sha256_of
from optseg.files.pictures.read import Colour
from optseg.models import pretrained
from optseg.models.vectors import binary, models, sentence_models
from optseg.models.vectors.packed import refuse_packed
from optseg.models.vectors.store import stored

_FILE_ENDINGS = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz", ".zip", ".csv", ".tsv")


@dataclass(frozen=True)
class Vectors:
    name: str
    sha256: str  # or a hub model's revision
    embed: binary.Embed
    layers: list[int] = field(default_factory=lambda: [0])
    is_model: bool = False  # then it reads any text
    of_pictures: bool = False  # then `embed` takes the paths of files
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def directions(self, words: Sequence[str]) -> np.ndarray:
        """Unit vectors from the last layer, with a row of NaN for each word that has none."""
        new = [word for word in dict.fromkeys(words) if word not in self._known]
        for start in range(0, len(new), 2048):  # all layers of all words would be large
            some = new[start : start + 2048]
            self._known.update(zip(some, unit_length(self.embed(some)[-1]), strict=True))
        return np.array([self._known[word] for word in words] or np.zeros((0, 1)), np.float32)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt((vectors.astype(np.float64) ** 2).sum(axis=-1, keepdims=True))
    return (vectors / np.where(lengths > 0, lengths, np.nan)).astype(np.float32)


def is_name(source: PathLike, folder: Path = Path()) -> bool:
    """Whether it is "glove" or a model on the Hugging Face hub, and so no path from `folder`."""
    if not isinstance(source, str) or source.lower().endswith(_FILE_ENDINGS):
        return False
    like_a_model = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(@\d+)?", source)
    return source == "glove" or bool(like_a_model and not (folder / like_a_model[1]).exists())


def load_vectors(source: PathLike, background: Colour | None = None) -> Vectors:
    """Load "glove", a vector file, a fastText .bin, or a model by its name or folder.

    `NAME@6` takes one layer of a transformer. `background` is for a model of pictures.
    """
    given = re.fullmatch(r"(.*?)(?:@(\d+))?", str(source), re.DOTALL)
    name, layer = given.groups() if given else (str(source), None)
    path = resources.fetch("glove") if source == "glove" else within_bounds(Path(name).expanduser())
    if path.is_dir() or (source != "glove" and is_name(source)):
        where = str(path) if path.is_dir() else name
        title = Path(source).name if path.is_dir() else source
        is_pooled = pretrained.is_sentence_model(where)
        model = (pretrained.load_sentence_model if is_pooled else pretrained.load_model)(where)
        named = partial(Vectors, str(title), pretrained.identity(where), is_model=True)
        network = model.transformers_model if is_pooled else model
        if network is None or network.main_input_name != "pixel_values":
            of_texts = sentence_models.of_texts if is_pooled else models.of_texts
            return named(*of_texts(where, model, int(layer) if layer else None))
        if layer:
            raise OptsegError(f'"{name}" gives its last layer only. Leave out @{layer}.')
        return named(models.of_pictures(where, network, background), of_pictures=True)
    if not path.is_file() or layer:
        raise OptsegError(
            f'There is no file {source}. Vectors are "glove", a file of your own, or a model such '
            "as google-bert/bert-base-cased."
        )
    refuse_packed(path)
    if path.suffix.lower() == ".bin":
        return Vectors(path.name, sha256_of(path), binary.binary_file(path))
    table = stored(path)
    return Vectors("glove" if source == "glove" else path.name, table.sha256, table.embed)
