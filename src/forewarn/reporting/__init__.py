"""The watchlist, the figures and the report."""
