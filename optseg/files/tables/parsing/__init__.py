"""The way from the bytes of a file to a `Table`, which starts in parse.py."""
