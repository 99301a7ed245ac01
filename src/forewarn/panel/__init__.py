"""From canonical tables to rows, labels, indicators and model inputs."""
