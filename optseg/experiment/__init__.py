"""Experiments: the study file, its trials, and the responses on disk."""
