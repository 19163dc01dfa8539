"""Fitting and testing: regressors, cross-validation, permutations and what is derived from them."""
