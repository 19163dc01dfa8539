"""Sounds as features: how alike they are, how they change, and how far apart words are."""
