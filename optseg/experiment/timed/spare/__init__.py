"""Practice trials and fillers, each of which is modelled on one of the study's real trials."""
