"""Pronounceable nonwords, matched to real words.

`make.py` and `replace.py` have the steps. `spelling/` learns how a language's words are spelled,
`generation/` proposes candidates, `screens/` rules some out, `matching/` chooses among the rest,
and `output/` describes the result.

A "form" is a spelling in lower case that is packed to one character a letter, as
`stimuli/letters.py` explains. A "cell" is one list and condition of the design.
"""
