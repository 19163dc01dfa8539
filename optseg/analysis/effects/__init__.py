"""`optseg analyse`: the effects in a study, by mixed models."""
