"""From canonical tables to what a model sees: indicators, text, lags and the imputer."""
