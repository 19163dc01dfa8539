"""Mixed models with crossed random effects. docs/mixed-models.md describes the method.

A fit passes through the modules in this order:

    formula, variables   parse the formula, and work out the values of its columns
    matrices             build the model matrices
    families             check the response, and choose the likelihood
    gaussian, logistic   give the deviance and its derivatives, using `covariance`,
                         `cross_products`, `equations` and `binary_answers`
    search               minimise the deviance
    solution, result     test the fixed effects, and make the tables

The symbols are those of Bates, Mächler, Bolker & Walker (2015), "Fitting linear mixed-effects
models using lme4". An apostrophe is a transpose.

    n, p, q   the numbers of observations, fixed effects and random effects
    y         (n,)    the response
    X, beta   (n, p), (p,)   the fixed effects' model matrix, and their coefficients
    Z, b      (n, q), (q,)   the random effects' model matrix, and their values
    eta       (n,)    the linear predictor, X beta + Z b
    W         (n, n)  the diagonal matrix of weights
    sigma^2           the residual variance, which is 1 in a logistic or ordinal model
    Lambda    (q, q)  the relative covariance factor: the covariance of b is sigma^2 Lambda Lambda'
    theta             the covariance parameters

One thing differs from the paper. There theta holds entries of Lambda. Here it holds entries of
the relative covariance S = Lambda Lambda' itself, so that S is linear in theta.
"""
