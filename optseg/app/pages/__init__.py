"""One module a page. Each has a function `page`, which server.py gives an address."""
