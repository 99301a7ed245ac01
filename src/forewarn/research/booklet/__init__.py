"""Tables ready to paste, as a page, a workbook, LaTeX and a Word document."""

from forewarn.research.booklet.formats import Booklet

__all__ = ["Booklet"]
