"""The weighted-fusion random subspace."""
