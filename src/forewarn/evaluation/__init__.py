"""Folds, the backtest, its metrics, and explanations."""
