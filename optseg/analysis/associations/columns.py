"""What the columns of the associations' tables mean."""

from optseg.files.codebook import INPUT_SOURCE, Meanings

# Units.
_SCORE_UNIT = "that of the scores"
_SQUARED_UNIT = "that of the scores, squared"
_PROBABILITY = "probability"

COLUMNS: dict[str, Meanings] = {
    "correlations.csv": {"r": ("The scores' correlation with nearness to the high pole", "r")},
    "weights.csv": {
        "feature": "The n-gram or sound feature. # is a word's edge",
        "weight": ("The change in the predicted score for one SD more of the feature", _SCORE_UNIT),
        "r": ("The feature's own correlation with the scores", "r"),
        "p": ("From permutations, corrected over the model's features", _PROBABILITY),
        "items": ("How many items have the feature", "count"),
    },
    "held_out.csv": {
        "score": ("The item's score", _SCORE_UNIT, INPUT_SOURCE),
        "baseline": ("The training items' mean, or what the controls predict", _SCORE_UNIT),
        "predicted": ("The score that models predicted without seeing its family", _SCORE_UNIT),
        "scaled": ("The prediction less the baseline, over its spread in the inner folds", "SDs"),
    },
    "items.csv": {
        "ipa": ("The sounds that were used", "IPA", "as ipa_source says"),
        "ipa_source": "Whether the sounds were given, found in a dictionary, or guessed",
    },
    "grid.csv": {
        "hidden_layers": ("The network's hidden layers", "count"),
        "units": ("The units in each hidden layer", "count"),
        "learning_rate": ("The network's first learning rate", "number"),
        "regularisation": ("The network's L2 penalty", "number"),
        "activation": "The hidden units' activation function",
        "inner_mse": ("The network's mean squared error in the inner folds", _SQUARED_UNIT),
        "chosen": ("Whether this network was the best in its fold", "true or false"),
    },
    "predictions.csv": {
        "predicted": ("The new item's predicted score", _SCORE_UNIT),
        "cv_rmse": ("The model's root mean squared error on held-out items", _SCORE_UNIT),
        "cv_r2": ("The share of held-out items' variance that the model explains", "share"),
    },
    "[!i]*.csv": {  # in items.csv, a control may have one of these names
        "attribute": ("What the items were scored on", "text", INPUT_SOURCE),
        "model": "What the scores are predicted from: n-grams, sound features or vectors",
        "layer": "The layer of a model of vectors. best is chosen from each fold's training items",
        "regressor": "Ridge regression, or a network",
        "fold": ("The fold of the cross-validation", "number, from 1"),
        "r": ("The correlation of the scores with held-out predictions", "r"),
        "low": ("The lower end of the 95% interval of r", "r"),
        "high": ("The upper end of the 95% interval of r", "r"),
        "p": ("From permutations, corrected over all rows of the table", _PROBABILITY),
        "p_uncorrected": ("From permutations, for this row alone", _PROBABILITY),
        "r2": ("The share of held-out items' variance that is explained", "share"),
        "mse": ("The mean squared error on held-out items", _SQUARED_UNIT),
        "n": ("The number of items", "count"),
        "families": ("The number of families", "count"),
    },
    "*.csv": {
        "item": ("The item", "text", INPUT_SOURCE),
        "item_type": "The kind of item. Each kind is analysed apart",
        "family": ("Related items share a number, and are held out together", "number, from 1"),
    },
}
