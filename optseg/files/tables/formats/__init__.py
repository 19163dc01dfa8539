"""Readers of each kind of file: delimited text, JSON, workbooks, and the files of SPSS and R."""
