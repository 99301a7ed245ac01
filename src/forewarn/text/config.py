"""The ``text`` parameters."""

from forewarn.config import Config


class TextConfig(Config):
    pass
