"""The pages, to which server.py gives their addresses, and the larger parts of those pages."""
