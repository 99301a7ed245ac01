"""The bagging cascade of LightGBM."""
