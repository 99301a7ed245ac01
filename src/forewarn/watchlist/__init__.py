"""The saved model, and from it to a ranked, explained list of firms."""
