"""The stages of a run. In each, pipeline.py wires and nodes.py stays thin."""
