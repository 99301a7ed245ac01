"""The ``replicate`` parameters."""

from forewarn.config import Config


class ReplicateConfig(Config):
    pass
