# Your changes to forewarn's defaults go here, or in conf/local/parameters.yml, which git ignores.
# docs/parameters.md lists every parameter. For example:
#
# horizons: 2
# backtest:
#   first_year: 2012
