"""Compare sounds and words, ask what a sound may become, and train the networks that say so."""
