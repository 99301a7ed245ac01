# docs/factor_bp.md and docs/hybrid.md list the settings.
models:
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
