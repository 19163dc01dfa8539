"""How many participants and items a study needs, by simulating it."""
