"""A study in a browser: what the player is given, what it sends back, and the server."""
