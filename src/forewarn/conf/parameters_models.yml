# Each model's page in docs/ lists its settings. Without `features`, a model sees the default ones.
models:
  cascade:
    estimator: forewarn.models.BaggingCascadeClassifier
    features: {lags: 1}
  subspace:
    estimator: forewarn.models.FusionSubspaceClassifier
    # Financial, and sentiment and text too if the input folder has documents.
    features: {sets: available}
  factor_bp:
    estimator: forewarn.models.FactorBPClassifier
    features: {indicators: [bp, own], lags: 0}
    raw: true
  hybrid:
    estimator: forewarn.models.XGBoostCNNBiLSTMClassifier
    features:
      sets: available
      indicators: [hybrid, paper, extended, own]
      lagged: [hybrid, own]
      lags: 4
    raw: true
    extra: torch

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
    # More healthy rows would take twice as long, and make it no stronger.
    settings: {max_rows: 10000}
    features: {indicators: [paper], lags: 0}
    own_if_needed: true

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
