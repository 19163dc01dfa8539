"""Tables, settings files, result folders, downloads and the page frame."""
