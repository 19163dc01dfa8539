"""Lets `python -m optseg` do what the command `optseg` does."""

from optseg.cli import main

if __name__ == "__main__":
    main()
