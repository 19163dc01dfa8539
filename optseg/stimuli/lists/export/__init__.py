"""Conditions files for PsychoPy, in the lab and online."""
