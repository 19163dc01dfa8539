"""The rules that leave out trials, participants and items, and where those losses fall."""
