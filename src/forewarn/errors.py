"""The one error that users are meant to see."""


class ForewarnError(ValueError):
    """A problem with the user's data or settings. The message gives the cause and the remedy."""
