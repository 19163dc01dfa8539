"""Pronounceable nonwords, matched to real words."""
