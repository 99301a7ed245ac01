"""Tests of a variable, and tables for a paper."""
