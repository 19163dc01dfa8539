"""Vectors, transformers, WordNet and trained networks."""
