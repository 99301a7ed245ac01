"""The layouts of prices."""

from forewarn.sources.layouts.layout import Layout

LAYOUTS: list[Layout] = []
