models:
  altman_z2:
    estimator: forewarn.models.SingleScoreClassifier
    features: {indicators: [altman_z2], lags: 0}
    raw: true
  made_a_loss:
    estimator: forewarn.models.SingleScoreClassifier
    features: {indicators: [made_a_loss], lags: 0}
    raw: true
  lightgbm:
    estimator: forewarn.models.baselines.plain_lightgbm
    features: {indicators: [paper, own], lags: 0}
