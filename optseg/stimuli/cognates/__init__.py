"""Which translations are cognates, and how two languages' sounds correspond."""
