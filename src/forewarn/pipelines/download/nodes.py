"""The download's one node."""

from pathlib import Path
from typing import Any

import pandas as pd

from forewarn.sources.download import DownloadConfig, download_market


def download_raw_files(
    input_dir: str, config: DownloadConfig, credentials: dict[str, Any]
) -> pd.DataFrame:
    """Writes to ``input_dir`` itself, because resuming needs each reply saved as it arrives."""
    return download_market(Path(input_dir), config, credentials)
