"""Factor analysis and a BP network."""
