# docs/subspace.md lists the model's settings, and docs/text.md those under `text`.
models:
  subspace:
    estimator: forewarn.models.FusionSubspaceClassifier
    # Financial, and sentiment and text too if the input folder has documents.
    features: {sets: available}
