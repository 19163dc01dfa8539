"""Choosing each kind of prime: transposed and substituted, related and control, and unrelated."""
