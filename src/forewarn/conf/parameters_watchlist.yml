# docs/watchlist.md and docs/scoring.md describe these.
alerts:
  capacity: 0.05
score:
  portfolio: null
  as_of: null
  what_if: null
