"""The `optseg study` commands that make, change, run, count, collect and simulate a study."""
