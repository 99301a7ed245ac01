"""Any model, joined by what can be learned from history restated under today's rules."""
