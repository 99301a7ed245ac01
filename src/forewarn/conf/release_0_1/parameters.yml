# docs/parameters.md lists every parameter. Override any of them in conf/local/parameters.yml, or
# for one run with --params "horizons=2,backtest.first_year=2012".
horizons: 1-5
scoring_date: "04-30"
seed: 0
n_jobs: -1

backtest:
  first_year: null
  last_year: null
labels:
  observed_through: null
alerts:
  capacity: 0.05
report:
  language: en

# The other models have their entries in the files beside this one.
models:
  cascade:
    estimator: forewarn.models.BaggingCascadeClassifier
    features: {lags: 1}
