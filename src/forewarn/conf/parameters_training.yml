backtest:
  first_year: null
  last_year: null
