"""The one loader of word vectors."""

from optseg.vectors.store import Vectors, load_vectors

__all__ = ["Vectors", "load_vectors"]
