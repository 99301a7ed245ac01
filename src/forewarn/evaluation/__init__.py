"""The backtest: folds, fitting, tuning, workers and metrics."""
