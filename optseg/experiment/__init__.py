"""Experiments: the study file, its trials, and the responses on disk.

Start with `study.py`, which loads a study, and `timeline.py`, which describes its screens.
"""
