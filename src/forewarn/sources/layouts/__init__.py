"""From a vendor's columns to forewarn's fields."""
