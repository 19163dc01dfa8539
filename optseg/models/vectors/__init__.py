"""Embeddings of words, sentences and pictures. `load_vectors` loads every kind."""

from optseg.models.vectors.load import Vectors, load_vectors

__all__ = ["Vectors", "load_vectors"]
