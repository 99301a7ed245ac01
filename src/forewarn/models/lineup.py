"""Which entries of the ``models`` parameter each pipeline runs.

Until earlier years say otherwise, the watchlist comes from a pipeline's first model.
"""

# Only these are blended.
SYSTEMS = ("cascade", "subspace", "factor_bp", "hybrid")
# Every report sets its model beside these.
RIVALS = ("altman_z2", "made_a_loss", "lightgbm")
# Compared, but never behind a watchlist, however lucky a few years make them look.
COMPARED_ONLY = (*RIVALS, "altman_z", "ohlson_o")
# The default pipeline sets the systems beside these.
MAIN_BASELINES = ("xgboost", "logit", *COMPARED_ONLY)
BASELINES = (
    *MAIN_BASELINES,
    "random_forest",
    "lightgbm_regularised",
    "lda",
    "decision_tree",
    "svm",
    "knn",
    "neural_network",
    "adaboost",
    "bagged_svm",
    "subspace_svm",
)
