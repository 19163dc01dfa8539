"""Primes for words and nonwords, rotated over groups of participants.

`make.py` and `replace.py` have the steps. `kinds/` chooses each kind of prime from the `PrimePool`,
and `output/` describes the result.

A "form" is a spelling in lower case that is packed to one character a letter, as
`stimuli/letters.py` explains. A Series of targets or of primes holds forms, and has the rows of the
user's table as its index. A "cell" is one lexicality and condition of the design.
"""
