"""The ``sample`` parameters."""

from forewarn.config import Config


class SampleConfig(Config):
    pass
