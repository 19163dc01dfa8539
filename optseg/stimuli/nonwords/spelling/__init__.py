"""Models of how a language's words are spelled, learnt from its lexicon."""
