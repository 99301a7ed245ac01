# docs/baselines.md describes these. Without `features`, a model sees the default ones.
models:
  logit: {estimator: forewarn.models.baselines.logit}
  lda: {estimator: forewarn.models.baselines.lda}
  decision_tree: {estimator: forewarn.models.baselines.decision_tree}
  svm: {estimator: forewarn.models.baselines.svm}
  knn: {estimator: forewarn.models.baselines.knn}
  neural_network: {estimator: forewarn.models.baselines.neural_network}
  random_forest: {estimator: forewarn.models.baselines.random_forest}
  adaboost: {estimator: forewarn.models.baselines.adaboost}
  xgboost: {estimator: forewarn.models.baselines.xgboost}
  lightgbm_regularised: {estimator: forewarn.models.baselines.regularised_lightgbm}
  bagged_svm: {estimator: forewarn.models.baselines.bagged_svm}
  subspace_svm: {estimator: forewarn.models.baselines.subspace_svm}

  # What one gets without forewarn: the library's defaults, on the usual ratios.
  lightgbm:
    estimator: forewarn.models.baselines.plain_lightgbm
    features: {indicators: [paper, own], lags: 0}

  altman_z:
    estimator: forewarn.models.SingleScoreClassifier
    settings: {riskier: low}
    features: {indicators: [altman_z], lags: 0}
    raw: true
  altman_z2:
    estimator: forewarn.models.SingleScoreClassifier
    settings: {riskier: low}
    features: {indicators: [altman_z2], lags: 0}
    raw: true
  ohlson_o:
    estimator: forewarn.models.SingleScoreClassifier
    settings: {riskier: high}
    features: {indicators: [ohlson_o], lags: 0}
    raw: true
  made_a_loss:
    estimator: forewarn.models.SingleScoreClassifier
    settings: {riskier: high}
    features: {indicators: [made_a_loss], lags: 0}
    raw: true
