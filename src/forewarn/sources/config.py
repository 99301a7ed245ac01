"""The ``sources`` block of the parameters."""

from pydantic import PositiveFloat

from forewarn.config import Config


class SourceConfig(Config):
    """How to read the input folder. Vendors' files need none of this."""

    # The most that one archive may unpack to. A full CSMAR statement table is under 1 GB.
    max_unpacked_gb: PositiveFloat = 4
