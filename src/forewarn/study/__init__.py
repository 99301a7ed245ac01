"""The library's front door. It calls the functions that the pipelines' nodes call."""

from forewarn.study.backtest import Backtest
from forewarn.study.loading import load
from forewarn.study.model import Model, load_model
from forewarn.study.study import Study

__all__ = ["Backtest", "Model", "Study", "load", "load_model"]
