# docs/watchlist.md and docs/scoring.md describe these.
report:
  grades: [0.002, 0.01, 0.03, 0.1, 0.3]
score:
  portfolio: null
