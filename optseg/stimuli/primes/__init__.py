"""Primes for words and nonwords, rotated over groups of participants."""
