"""The one loader of embeddings."""

from optseg.models.vectors.load import Vectors, is_name, load_vectors

__all__ = ["Vectors", "is_name", "load_vectors"]
