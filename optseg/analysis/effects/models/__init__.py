"""The predictors, the choice of random effects, and the model of each outcome."""
