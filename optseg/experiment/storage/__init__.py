"""How responses are kept safe on disk: their files, the journals, the locks and the markers."""
