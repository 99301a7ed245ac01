"""Every parameter of a run, typed. ``docs/parameters.md`` describes them."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, field_validator

from forewarn.config import Config
from forewarn.errors import ForewarnError
from forewarn.evaluation.folds import BacktestConfig
from forewarn.evaluation.metrics import AlertConfig
from forewarn.features.imputer import ImputationConfig
from forewarn.features.text.config import TextConfig
from forewarn.indicators import INDICATORS, Indicator
from forewarn.models.building import ModelConfig
from forewarn.panel.labels import HORIZONS, LabelConfig
from forewarn.panel.sample import SampleConfig
from forewarn.replication.config import ReplicateConfig
from forewarn.reporting.config import ReportConfig, ScoreConfig
from forewarn.research.config import AblationConfig, RegressionConfig
from forewarn.rules import Rule, exchange_rules
from forewarn.sources import SourceConfig
from forewarn.sources.download import DownloadConfig
from forewarn.sources.simulation import DemoConfig
from forewarn.tables import ITEMS


def _horizon_list(given: Any) -> list[int]:
    if span := re.fullmatch(r"([1-5])(?:-([1-5]))?", str(given)):
        given = list(range(int(span[1]), int(span[2] or span[1]) + 1))
    if not (isinstance(given, list) and given and all(h in HORIZONS for h in given)):
        raise ValueError("give a horizon from 1 to 5, a range such as 1-5, or a list")
    return sorted(set(given))


class Parameters(Config):
    input_dir: Path
    output_dir: Path
    horizons: Annotated[list[int], BeforeValidator(_horizon_list)] = Field(default=list(HORIZONS))
    scoring_date: Literal["04-30", "08-31", "10-31"] = "04-30"
    seed: int = Field(default=0, ge=0, lt=2**31)
    n_jobs: int = -1
    from_run: str | None = None
    cluster: str | None = None
    sample: SampleConfig = SampleConfig()
    backtest: BacktestConfig = BacktestConfig()
    labels: LabelConfig = LabelConfig()
    imputation: ImputationConfig = ImputationConfig()
    alerts: AlertConfig = AlertConfig()
    report: ReportConfig = ReportConfig()
    score: ScoreConfig = ScoreConfig()
    replicate: ReplicateConfig = ReplicateConfig()
    ablation: AblationConfig = AblationConfig()
    regression: RegressionConfig = RegressionConfig()
    text: TextConfig = TextConfig()
    sources: SourceConfig = SourceConfig()
    demo: DemoConfig = DemoConfig()
    download: DownloadConfig = DownloadConfig()
    rules: list[Rule] = Field(default_factory=exchange_rules)
    indicators: list[Indicator] = Field(default_factory=list)
    models: dict[str, ModelConfig]
    # Free for the user's own nodes.
    own: dict[str, Any] = Field(default_factory=dict)

    @field_validator("n_jobs")
    @classmethod
    def _some_workers(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("give a number of workers, or -1 for one per core")
        return n_jobs

    @field_validator("indicators")
    @classmethod
    def _new_ids(cls, indicators: list[Indicator]) -> list[Indicator]:
        if taken := [new.id for new in indicators if new.id in {*INDICATORS, *ITEMS}]:
            raise ValueError(f"the id {taken[0]} is taken; choose another")
        return indicators


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    """The keys allowed where an unknown one was found, as far as plain nesting leads."""
    model: Any = Parameters
    for key in location[:-1]:
        model = getattr(getattr(model, "model_fields", {}).get(key), "annotation", None)
    is_model = isinstance(model, type) and issubclass(model, BaseModel)
    return list(model.model_fields) if is_model else []


def _complaint(error: Any) -> str:
    location = error["loc"]
    key = ".".join(map(str, location))
    if error["type"] == "missing":
        return f"{key} is missing"
    if error["type"] != "extra_forbidden":
        return f"{key} cannot be {error['input']!r}: {error['msg'].removeprefix('Value error, ')}"
    close = get_close_matches(str(location[-1]), _keys_beside(location), n=1)
    return f"{key} is not a parameter" + (f"; did you mean {close[0]}?" if close else "")


def _reads_tokens_itself(model: ModelConfig) -> bool:
    """Such a model of the user's would not know what to make of condensed tokens."""
    takes_text = model.features.sets == "available" or "text" in model.features.sets
    return model.raw and takes_text and not model.estimator.startswith("forewarn.")


def parse_parameters(given: dict[str, Any]) -> Parameters:
    try:
        parameters = Parameters.model_validate(given)
    except ValidationError as error:
        complaints = "\n".join(f"  {_complaint(found)}" for found in error.errors())
        raise ForewarnError(f"Bad parameters (see docs/parameters.md):\n{complaints}") from error
    if any(map(_reads_tokens_itself, parameters.models.values())):
        text = parameters.text.model_copy(update={"keep_order": True})
        return parameters.model_copy(update={"text": text})
    return parameters


def changed(parameters: Parameters, **changes: Any) -> Parameters:
    """A checked copy. A nested dictionary changes only the keys that it names."""
    current = {name: getattr(parameters, name) for name in Parameters.model_fields}
    nested = {
        name: dict(current[name]) | own for name, own in changes.items() if isinstance(own, dict)
    }
    return parse_parameters(current | changes | nested)
