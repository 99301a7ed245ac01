# docs/parameters.md lists every parameter. These hold for all stages, and each stage has its own
# in a file beside this one. Change any of them in your project's conf/local/parameters.yml.
horizons: 1-5
scoring_date: "04-30"
seed: 0
n_jobs: -1
