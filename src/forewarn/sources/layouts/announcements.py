"""The layouts of announcements."""

from forewarn.sources.layouts.layout import Layout

LAYOUTS: list[Layout] = []
